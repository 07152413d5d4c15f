/* my_operator: y = x / (1 + |x|), until you write your own formula. */
#include <opvet/kit.h>

/* What is right: the exact result, and the error that a sound kernel may have. One add and one
 * divide round, so 4 unit roundoffs cover any sound evaluation. */
static void reference(opvet_block *block, const double *x, double *y, double *error) {
    for (size_t i = 0; i < block->count; i++) {
        y[i] = x[i] / (1 + fabs(x[i]));
        error[i] = 4 * block->roundoff * fabs(y[i]);
    }
    block->own_relative = 2 * OPVET_ROUNDOFF;
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    return opvet_ref_unary(problem, first, count, sink, reference);
}

/* The kernel under test, on vectors of the CPU's width. 16-bit floats go through float32. */
static opvet_f32v formula_f32(const opvet_f32v *x) { return *x / (1 + opvet_abs(*x)); }

static opvet_f64v formula_f64(const opvet_f64v *x) { return *x / (1 + opvet_abs(*x)); }

OPVET_FLATTEN static void kernel(const opvet_span *span) {
    opvet_map_floats(span, 1, formula_f32, formula_f64);
}

static opvet_status launch(const opvet_problem *problem) {
    return opvet_launch_elementwise(problem, kernel);
}

static const opvet_operator definition = {
    .name = "my_operator",
    .summary = "x / (1 + |x|)",
    .bound = "4 u |y|",
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .ref = ref,
    .launch = launch,
    .supports = OPVET_SUPPORTS_INPLACE | OPVET_SUPPORTS_STRIDES,
    .flops = 3,
};

OPVET_OPERATORS(&definition);
