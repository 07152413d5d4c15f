/* The reductions that do arithmetic: sums, norms, the product, and the log of a sum of exp. */
#include <opvet/kit/decay.h>
#include <opvet/plugin.h>

#include "reductions_reference.h"

#define BLOCKED(name, term)                                                                        \
    static opvet_f32v name##_f32(opvet_f32v x) { return term; }                                    \
    static opvet_f64v name##_f64(opvet_f64v x) { return term; }                                    \
    OPVET_FLATTEN static void name(const opvet_problem *problem, const opvet_patch *patch,         \
                                   opvet_totals *totals) {                                         \
        opvet_add_blocked(problem, patch, totals, name##_f32, name##_f64);                         \
    }

BLOCKED(add_terms, x)
BLOCKED(add_sizes, opvet_abs(x))
BLOCKED(add_squares, (x * x))

static void finish_root(const opvet_reduction *walk, opvet_totals *totals, size_t count) {
    (void)walk;
    for (size_t i = 0; i < count; i++) totals->value[i] = sqrt(totals->value[i]);
}

static inline opvet_tally lift_plain(opvet_f64v x, opvet_i64v index, const void *context) {
    (void)index, (void)context;
    return (opvet_tally){x, opvet_f64(1)};
}

static inline opvet_tally wrapping_join(opvet_tally a, opvet_tally b) {
    return (opvet_tally){(opvet_f64v)((opvet_u64v)a.value + (opvet_u64v)b.value)};
}

OPVET_FOLD(wrapping, 1, {0})
OPVET_ARITHMETIC(integer_sum, wrapping, lift_plain, NULL);

static inline opvet_tally multiplying_join(opvet_tally a, opvet_tally b) {
    return (opvet_tally){a.value * b.value};
}

OPVET_FOLD(multiplying, 1, opvet_f64(1))
OPVET_ARITHMETIC(product, multiplying, lift_plain, NULL);

/* A maximum, and the sum of exp(x - maximum): the side with the lesser maximum is scaled down. */
OPVET_INLINE opvet_tally online_join(opvet_tally a, opvet_tally b, bool is_precise) {
    opvet_f64v gap = opvet_select(a.value == b.value, opvet_f64(0), -opvet_abs(a.value - b.value));
    opvet_i64v rises = b.value > a.value;
    opvet_f64v sum =
        opvet_fma(opvet_select(rises, a.residue, b.residue), opvet_decay(gap, is_precise),
                  opvet_select(rises, b.residue, a.residue));
    return (opvet_tally){opvet_max(b.value, a.value), sum};
}

static inline opvet_tally precise_join(opvet_tally a, opvet_tally b) {
    return online_join(a, b, true);
}

static inline opvet_tally quick_join(opvet_tally a, opvet_tally b) {
    return online_join(a, b, false);
}

OPVET_FOLD(precise, 2, opvet_f64(-INFINITY), {0})
OPVET_FOLD(quick, 2, opvet_f64(-INFINITY), {0})
OPVET_ARITHMETIC(precise_lse, precise, lift_plain, NULL);
OPVET_ARITHMETIC(quick_lse, quick, lift_plain, NULL);

static void finish_lse(const opvet_reduction *walk, opvet_totals *totals, size_t count) {
    (void)walk;
    for (size_t i = 0; i < count; i++) totals->value[i] += log(totals->residue[i]);
}

OPVET_FOLD_METHOD(reduce_sum, opvet_takes_floats(problem) ? &exact_terms : &exact_integers,
                  opvet_takes_floats(problem) ? conclude_sum : conclude_integers,
                  opvet_takes_floats(problem) ? opvet_launch_sums(problem, add_terms, NULL)
                                              : opvet_launch_reduction(problem, &integer_sum, NULL))
OPVET_FOLD_METHOD(reduce_mean, &exact_terms, conclude_mean,
                  opvet_launch_sums(problem, add_terms, opvet_finish_mean))
OPVET_FOLD_METHOD(reduce_l1, &exact_sizes, conclude_sum,
                  opvet_launch_sums(problem, add_sizes, NULL))
OPVET_FOLD_METHOD(reduce_sum_square, &exact_squares, conclude_squares,
                  opvet_launch_sums(problem, add_squares, NULL))
OPVET_FOLD_METHOD(reduce_l2, &exact_squares, conclude_l2,
                  opvet_launch_sums(problem, add_squares, finish_root))
OPVET_FOLD_METHOD(reduce_prod, &exact_factors, conclude_product,
                  opvet_launch_reduction(problem, &product, NULL))
OPVET_FOLD_METHOD(reduce_log_sum_exp, &exact_lse, conclude_lse,
                  opvet_launch_reduction(problem,
                                         problem->compute.roundoff < 0x1p-24 ? &precise_lse
                                                                             : &quick_lse,
                                         finish_lse))

static void tailor_terms(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    opvet_tailor_summands(problem, opvet_reduced_length(problem), values);
}

static void tailor_squares(const opvet_problem *problem, int32_t input, opvet_values *values) {
    tailor_terms(problem, input, values);
    values->largest = sqrt(values->largest);
}

/* x - max, scaled for exp2, must not overflow. */
static void tailor_lse(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    values->largest = problem->compute.largest / 4;
}

/* No order of multiplying may overflow or underflow. So in a long row all but about 8 factors keep
 * only their sign, which still tells if one is dropped, and the others are held near 1. */
static opvet_status generate_factors(const opvet_problem *problem, const opvet_fill *fill) {
    opvet_dtype dtype = problem->inputs[0].dtype;
    size_t length = opvet_reduced_length(problem);
    double range = 1 / fmax(problem->compute.smallest, problem->accumulate.smallest);
    double most = pow(range, 0.9 / (double)opvet_lesser(length, 40)), least = 1 / most;
    uint32_t words[OPVET_BLOCK],
        chance = length <= 8 ? UINT32_MAX : (uint32_t)(0x1p35 / (double)length);
    double x[OPVET_BLOCK];
    opvet_draw_values(problem, fill, x);
    problem->host->random(fill->seed, 1, fill->first, fill->count, words);
    most = fmin(most, opvet_largest(dtype));
    for (size_t i = 0; i < fill->count; i++) {
        double size = fabs(x[i]), held = size > most ? most : size < least ? least : size;
        held = words[i] <= chance ? (size == 0 ? 0 : held) : 1;
        x[i] = size <= DBL_MAX ? copysign(held, x[i]) : x[i];
    }
    problem->host->store(dtype, x, fill->count, fill->elements);
    return OPVET_OK;
}

#define REDUCTION(called, ...)                                                                     \
    static const opvet_operator called = {                                                         \
        .name = #called,                                                                           \
        .traits = OPVET_SUMS,                                                                      \
        .inputs = {{.name = "x"}},                                                                 \
        .outputs = {{.name = "y"}},                                                                \
        .attributes = {OPVET_AXES_ATTRIBUTES("the axis or axes to reduce; none is all of them")},  \
        .infer = opvet_infer_reduction,                                                            \
        OPVET_FOLD_HOOKS(called),                                                                  \
        __VA_ARGS__}

REDUCTION(
    reduce_sum, .summary = "the sum of x over axis",
    .bound = "(2 u + n v) sum(|x|), as each addition rounds a partial sum. Integers are exact",
    .dtypes = {OPVET_FLOATS, OPVET_INT32, OPVET_INT64}, .tailor = tailor_terms, .flops = 1);

REDUCTION(reduce_mean, .summary = "the mean of x over axis; of nothing, NaN",
          .bound = "(4 u + n v) mean(|x|), as each addition rounds a partial sum",
          .dtypes = {OPVET_FLOATS}, .tailor = tailor_terms, .flops = 1);

REDUCTION(reduce_l1, .summary = "the sum of |x| over axis",
          .bound = "(2 u + n v) y: nothing cancels", .dtypes = {OPVET_FLOATS},
          .tailor = tailor_terms, .flops = 2);

REDUCTION(reduce_sum_square, .summary = "the sum of x^2 over axis",
          .bound = "(2 u + n v) y: nothing cancels. Each square may underflow",
          .dtypes = {OPVET_FLOATS}, .tailor = tailor_squares, .flops = 2);

REDUCTION(reduce_l2, .summary = "the root of the sum of x^2 over axis",
          .bound = "(6 u + n v) y: nothing cancels. Each square may underflow",
          .dtypes = {OPVET_FLOATS}, .tailor = tailor_squares, .flops = 2);

REDUCTION(reduce_prod, .summary = "the product of x over axis",
          .bound = "(m + 1) max(u, v) |y|, where m factors are not 1 or -1, as each rounds once. A "
                   "partial product may underflow",
          .dtypes = {OPVET_FLOATS}, .gen = generate_factors, .flops = 1);

REDUCTION(reduce_log_sum_exp, .summary = "log(sum(exp(x))) over axis; of nothing, -inf",
          .bound = "(16 + 2 |max| + 8 (y - max)) u + 2 n v: the relative error of the shifted sum, "
                   "and the last addition's",
          .dtypes = {OPVET_FLOATS}, .tailor = tailor_lse, .flops = 4);

OPVET_OPERATORS(&reduce_sum, &reduce_mean, &reduce_l1, &reduce_sum_square, &reduce_l2, &reduce_prod,
                &reduce_log_sum_exp);
