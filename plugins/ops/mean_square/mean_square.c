/* mean_square: the mean of x^2 over some axes. The mean of nothing is NaN. */
#include <opvet/kit.h>
#include <opvet/kit/ones.h>

static opvet_f64v reference_term(opvet_f64v x) { return x * x; }

OPVET_FLATTEN static void reference_add(const opvet_problem *problem, const opvet_patch *patch,
                                        opvet_totals *totals) {
    opvet_add_compensated(problem, patch, totals, reference_term);
}

/* The terms have one sign, so nothing cancels and the bound is relative: that of the sum, and 4
 * roundoffs for the square, the count, its reciprocal and the product. */
static void reference(opvet_block *block, size_t length, double *y, double *error) {
    double bound = 4 * block->roundoff + opvet_sum_error(block, length);
    for (size_t i = 0; i < block->count; i++) {
        bool is_exact = opvet_averages_ones(block, i, length, y[i]);
        y[i] /= (double)length;
        error[i] = (is_exact ? 4 * block->roundoff : bound) * y[i];
    }
    block->own_relative += 2 * OPVET_ROUNDOFF; /* the square and the division */
}

static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    return opvet_prepare_sums(problem, work, reference_add);
}

OPVET_FLATTEN static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                                      opvet_sink *sink) {
    return opvet_ref_sums(problem, first, count, sink, reference_add, reference);
}

static void cases(opvet_sweep *sweep) {
    sweep->add_standard(sweep);
    opvet_add_long_mean(sweep);
}

/* Neither a square nor the sum may overflow. */
static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    values->largest = sqrt(opvet_largest_term(problem, opvet_reduced_length(problem)));
}

static opvet_f32v kernel_f32(opvet_f32v x) { return x * x; }

static opvet_f64v kernel_f64(opvet_f64v x) { return x * x; }

OPVET_FLATTEN static void kernel_add(const opvet_problem *problem, const opvet_patch *patch,
                                     opvet_totals *totals) {
    opvet_add_blocked(problem, patch, totals, kernel_f32, kernel_f64);
}

static opvet_status launch(const opvet_problem *problem) {
    return opvet_launch_sums(problem, kernel_add, opvet_finish_mean);
}

static const opvet_operator mean_square = {
    .name = "mean_square",
    .summary = "the mean of x^2 over axis",
    .flops = 2,
    .bound = "(4 u + n v) y, with n = min(length of the sum, 65536, 1 / (16 v)). " OPVET_ONES_BOUND
             " whose length is a power of two",
    .traits = OPVET_SUMS,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x", .values = {{OPVET_NORMAL, 1, 0.1}}}},
    .outputs = {{.name = "y"}},
    .attributes = {OPVET_REDUCTION_ATTRIBUTES},
    .patterns = {OPVET_ONES_PATTERN},
    .infer = opvet_infer_reduction,
    .cases = cases,
    .tailor = tailor,
    .gen = opvet_gen_ones,
    .prepare = prepare,
    .release = free,
    .ref = ref,
    .launch = launch,
};

OPVET_OPERATORS(&mean_square);
