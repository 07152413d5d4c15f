/* selu: y = SCALE x above zero, else SCALE_ALPHA (exp(x) - 1).
 *
 * On integers it is defined by its steps, as in AKG: the input, the constants and every step are
 * rounded to float16, the negative part of an int8 takes its ceiling, and the sum of the two parts
 * is truncated and saturated. */
#include <opvet/kit.h>

#define SCALE 1.0507009873554805
#define SCALE_ALPHA 1.7580993408473768

/* Past this, the product with SCALE overflows float16. */
#define LARGEST_INTEGER 62352

/* The argument for host->math, which is slow on NaN and on huge values. exp(-40) is too small to
 * change exp(x) - 1 in float64. */
static double negative_part(double x) { return x <= 0 ? (x > -40 ? x : -40) : 0; }

/* Above zero the constant and the product round, and 4 roundoffs of y cover that. Below, the bound
 * is absolute, so that the defining exp(x) - 1 passes though it cancels near zero: 14 roundoffs are
 * 8 for the exponential and the steps after it, times SCALE_ALPHA. */
static void float_reference(opvet_block *block, const double *x, double *y, double *error) {
    const opvet_problem *problem = block->problem;
    size_t count = block->count;
    double u = block->roundoff;
    for (size_t i = 0; i < count; i++) y[i] = negative_part(x[i]);
    double math_error = problem->host->math(OPVET_EXPM1, problem->dtype, y, count, y);
    for (size_t i = 0; i < count; i++) {
        y[i] = x[i] <= 0 ? SCALE_ALPHA * y[i] : SCALE * x[i];
        error[i] = x[i] <= 0 ? 14 * u : 4 * u * y[i];
    }
    block->own_relative = math_error + 2 * OPVET_ROUNDOFF;
}

/* Gives the sum of the two parts, before it is truncated. */
static void float16_steps(const opvet_problem *problem, double *x, size_t count, double *y) {
    const opvet_host *host = problem->host;
    double constants[] = {SCALE, SCALE_ALPHA};
    host->round(OPVET_FLOAT16, constants, 2);
    host->round(OPVET_FLOAT16, x, count);

    for (size_t i = 0; i < count; i++) y[i] = negative_part(x[i]);
    host->math(OPVET_EXP, OPVET_FLOAT16, y, count, y);
    host->round(OPVET_FLOAT16, y, count);
    for (size_t i = 0; i < count; i++) y[i] -= 1;
    host->round(OPVET_FLOAT16, y, count);

    /* One of the parts is zero, so their sum is the other, and exact. */
    for (size_t i = 0; i < count; i++) y[i] = x[i] > 0 ? constants[0] * x[i] : constants[1] * y[i];
    host->round(OPVET_FLOAT16, y, count);
}

/* The ceiling of a negative part is what truncation gives too. */
static opvet_status integer_ref(const opvet_problem *problem, size_t first, size_t count,
                                opvet_sink *sink) {
    OPVET_ALIGNED double x[OPVET_BLOCK], y[OPVET_BLOCK];
    OPVET_ALIGNED int64_t integers[OPVET_BLOCK];
    double highest = problem->dtype == OPVET_INT8 ? INT8_MAX : INT32_MAX;
    opvet_block block = opvet_blocks(problem, first, count);
    while (opvet_next_block(&block)) {
        size_t length = block.count;
        opvet_block_load(&block, 0, x);
        float16_steps(problem, x, length, y);
        for (size_t i = 0; i < length; i++)
            integers[i] = (int32_t)(y[i] < highest ? y[i] : highest);
        opvet_block_emit_integers(&block, sink, integers);
    }
    return OPVET_OK;
}

OPVET_FLATTEN static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                                      opvet_sink *sink) {
    if (!opvet_dtype_is_float(problem->dtype)) return integer_ref(problem, first, count, sink);
    return opvet_ref_unary(problem, first, count, sink, float_reference);
}

static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    if (problem->dtype == OPVET_INT8) {
        values->usual = (opvet_distribution){OPVET_UNIFORM, INT8_MIN, INT8_MAX};
    } else if (problem->dtype == OPVET_INT32) {
        values->usual = (opvet_distribution){OPVET_UNIFORM, -1000, 1000};
        values->largest = LARGEST_INTEGER;
    } else if (problem->compute.largest < opvet_largest(problem->dtype)) {
        /* The kernel's product would overflow before the output does. */
        values->largest = problem->compute.largest / 1.125;
    }
}

static opvet_f32v kernel_f32(const opvet_f32v *x) {
    opvet_f32v negative = (float)SCALE_ALPHA * opvet_expm1(opvet_min(opvet_f32(0), *x));
    return opvet_select(*x > 0, (float)SCALE * *x, negative);
}

static opvet_f64v kernel_f64(const opvet_f64v *x) {
    opvet_f64v negative = SCALE_ALPHA * opvet_expm1(opvet_min(opvet_f64(0), *x));
    return opvet_select(*x > 0, SCALE * *x, negative);
}

static opvet_f32v half(opvet_f32v x) { return opvet_from_float16(opvet_to_float16(x)); }

/* The store truncates, which for the negative part is also int8's ceiling. */
static opvet_f32v kernel_integers(const opvet_f32v *integers) {
    opvet_f32v x = half(*integers), zero = opvet_f32(0);
    opvet_f32v exponential = half(opvet_expm1(opvet_min(x, zero)) + 1);
    opvet_f32v negative = half(half(exponential - 1) * half(opvet_f32((float)SCALE_ALPHA)));
    return negative + half(opvet_max(x, zero) * half(opvet_f32((float)SCALE)));
}

OPVET_FLATTEN static void kernel(const opvet_span *span) {
    switch (span->problem->dtype) {
    case OPVET_INT8: opvet_map_f32(span, 1, OPVET_INT8, kernel_integers); break;
    case OPVET_INT32: opvet_map_f32(span, 1, OPVET_INT32, kernel_integers); break;
    default: opvet_map_floats(span, 1, kernel_f32, kernel_f64); break;
    }
}

static opvet_status launch(const opvet_problem *problem) {
    return opvet_launch_elementwise(problem, kernel);
}

static const opvet_operator selu = {
    .name = "selu",
    .summary = "1.0507009873554805 x above zero, else 1.7580993408473768 (exp(x) - 1)",
    .flops = 4,
    .bound = "4 u y above zero, else 14 u; integers are exact",
    .dtypes = {OPVET_FLOATS, OPVET_INT8, OPVET_INT32},
    .inputs = {{.name = "x", .values = {{OPVET_UNIFORM, -1, 1}}}},
    .outputs = {{.name = "y"}},
    .tailor = tailor,
    .ref = ref,
    .launch = launch,
    .supports = OPVET_SUPPORTS_INPLACE | OPVET_SUPPORTS_STRIDES,
};

OPVET_OPERATORS(&selu);
