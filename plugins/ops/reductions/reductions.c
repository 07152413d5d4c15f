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

static opvet_f32v times_f32(opvet_f32v a, opvet_f32v b) { return a * b; }
static opvet_f64v times_f64(opvet_f64v a, opvet_f64v b) { return a * b; }

OPVET_FLATTEN static void multiply(const opvet_problem *problem, const opvet_patch *patch,
                                   opvet_totals *totals) {
    opvet_join_blocked(problem, patch, totals,
                       (opvet_blocking){add_terms_f32, add_terms_f64, times_f32, times_f64, 1});
}

static const opvet_arithmetic product = {multiplying_clear, multiply, multiplying_merge};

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

OPVET_INLINE opvet_f64v weight_under(opvet_f64v x, opvet_f64v top, bool is_precise) {
    return opvet_decay(opvet_select(x == top, opvet_f64(0), x - top), is_precise);
}

/* A block's maximum comes first, so that no term waits for the one before it. */
OPVET_INLINE void add_online(const opvet_problem *problem, const opvet_patch *patch,
                             opvet_totals *totals, bool is_precise) {
    OPVET_ALIGNED double x[OPVET_PATCH_ROOM];
    size_t columns = patch->columns;
    for (size_t row = 0, rows; row < patch->rows; row += rows) {
        rows = opvet_load_patch(problem, patch, row, x);
        for (size_t column = 0; column < columns; column += OPVET_F64_LANES) {
            size_t at = patch->total + column,
                   lanes = opvet_lesser(columns - column, OPVET_F64_LANES);
            opvet_tally before = opvet_load_tally(totals, at, 1, lanes, 2);
            opvet_f64v top = before.value;
            for (size_t i = 0; i < rows; i++)
                top = opvet_max(opvet_load_f64(x + i * columns + column), top);
            opvet_f64v sum = before.residue * weight_under(before.value, top, is_precise);
            for (size_t i = 0; i < rows; i++)
                sum += weight_under(opvet_load_f64(x + i * columns + column), top, is_precise);
            opvet_store_tally(totals, at, 1, lanes, 2, (opvet_tally){top, sum});
        }
    }
}

static void precise_add(const opvet_problem *problem, const opvet_patch *patch,
                        opvet_totals *totals) {
    add_online(problem, patch, totals, true);
}

static void quick_add(const opvet_problem *problem, const opvet_patch *patch,
                      opvet_totals *totals) {
    add_online(problem, patch, totals, false);
}

static const opvet_arithmetic precise_lse = {precise_clear, precise_add, precise_merge, LSE_STACK};
static const opvet_arithmetic quick_lse = {quick_clear, quick_add, quick_merge, LSE_STACK};

static void finish_lse(const opvet_reduction *walk, opvet_totals *totals, size_t count) {
    (void)walk;
    for (size_t i = 0; i < count; i++) totals->value[i] += log(totals->residue[i]);
}

/* OPVET_FOLD_METHOD, for a plain sum. */
#define SUM_METHOD(...) OPVET_FOLD_METHOD_BY(prepare_sum, ref_sum, __VA_ARGS__)

#define SUM_HOOKS(name)                                                                            \
    .patterns = {{"signs", .flags = OPVET_PATTERN_LONG_SUMS}}, .cases = opvet_reduction_cases,     \
    .gen = opvet_gen_signs, .prepare = name##_prepare, .release = release_sum, .ref = name##_ref,  \
    .launch = name##_launch

static void mean_cases(opvet_sweep *sweep) {
    opvet_reduction_cases(sweep);
    opvet_add_long_mean(sweep);
}

#define ONES_HOOKS(name)                                                                           \
    .patterns = {OPVET_ONES_PATTERN}, .cases = mean_cases, .gen = opvet_gen_ones,                  \
    .prepare = name##_prepare, .release = free, .ref = name##_ref, .launch = name##_launch

SUM_METHOD(reduce_sum, opvet_takes_floats(problem) ? &exact_terms : &exact_integers,
           opvet_takes_floats(problem) ? conclude_sum : conclude_integers,
           opvet_takes_floats(problem) ? opvet_launch_sums(problem, add_terms, NULL)
                                       : opvet_launch_reduction(problem, &integer_sum, NULL))
OPVET_FOLD_METHOD(reduce_mean, &exact_terms, conclude_mean,
                  opvet_launch_sums(problem, add_terms, opvet_finish_mean))
SUM_METHOD(reduce_l1, &exact_sizes, conclude_sum, opvet_launch_sums(problem, add_sizes, NULL))
SUM_METHOD(reduce_sum_square, &exact_squares, conclude_squares,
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
    size_t length = opvet_reduced_length(problem), count = fill->count;
    double range = 1 / fmax(problem->compute.smallest, problem->accumulate.smallest);
    double most = pow(range, 0.9 / (double)opvet_lesser(length, 40)), least = 1 / most;
    most = fmin(most, opvet_largest(dtype));
    OPVET_ALIGNED double x[OPVET_BLOCK], y[OPVET_BLOCK];
    opvet_draw_values(problem, fill, x);
    for (size_t i = 0; i < count; i++) y[i] = fabs(x[i]) <= DBL_MAX ? copysign(1, x[i]) : x[i];

    /* One word says whether a group of elements has such a factor, and where. */
    size_t group = length < 512 ? 1 : 32, skip = fill->first % group;
    size_t groups = opvet_ceil_div(skip + count, group);
    uint32_t words[OPVET_BLOCK],
        chance = length <= 8 ? UINT32_MAX : (uint32_t)(0x1p35 * (double)group / (double)length);
    problem->host->random(fill->seed, 1, fill->first / group, groups, words);
    for (size_t g = 0; g < groups; g++) {
        size_t i = g * group + (words[g] & (group - 1)) - skip;
        if (words[g] > chance || i >= count || !isfinite(x[i])) continue;
        double size = fabs(x[i]), held = size > most ? most : size < least ? least : size;
        y[i] = copysign(size == 0 ? 0 : held, x[i]);
    }
    problem->host->store(dtype, y, count, fill->elements);
    return OPVET_OK;
}

#define REDUCTION(called, HOOKS, ...)                                                              \
    static const opvet_operator called = {                                                         \
        .name = #called,                                                                           \
        .traits = OPVET_SUMS,                                                                      \
        .inputs = {{.name = "x"}},                                                                 \
        .outputs = {{.name = "y"}},                                                                \
        .attributes = {OPVET_AXES_ATTRIBUTES("the axis or axes to reduce; none is all of them")},  \
        .infer = opvet_infer_reduction,                                                            \
        HOOKS(called),                                                                             \
        __VA_ARGS__}

REDUCTION(reduce_sum, SUM_HOOKS, .summary = "the sum of x over axis",
          .bound = "(2 u + n v) sum(|x|), as each addition rounds a partial sum. Integers are "
                   "exact. " OPVET_WHOLE_BOUND,
          .dtypes = {OPVET_FLOATS, OPVET_INT32, OPVET_INT64}, .tailor = tailor_terms, .flops = 1);

REDUCTION(reduce_mean, ONES_HOOKS, .summary = "the mean of x over axis; of nothing, NaN",
          .bound = "(4 u + n v) mean(|x|), as each addition rounds a partial sum. " OPVET_ONES_BOUND
                   " whose length is a power of two",
          .dtypes = {OPVET_FLOATS}, .tailor = tailor_terms, .flops = 1);

REDUCTION(reduce_l1, SUM_HOOKS, .summary = "the sum of |x| over axis",
          .bound = "(2 u + n v) y: nothing cancels. " OPVET_WHOLE_BOUND, .dtypes = {OPVET_FLOATS},
          .tailor = tailor_terms, .flops = 2);

REDUCTION(reduce_sum_square, SUM_HOOKS, .summary = "the sum of x^2 over axis",
          .bound = "(2 u + n v) y: nothing cancels. Each square may underflow. " OPVET_WHOLE_BOUND,
          .dtypes = {OPVET_FLOATS}, .tailor = tailor_squares, .flops = 2);

REDUCTION(reduce_l2, ONES_HOOKS, .summary = "the root of the sum of x^2 over axis",
          .bound = "(6 u + n v) y: nothing cancels. Each square may underflow. " OPVET_ONES_BOUND
                   ", but for half a term, and for the drift of hypot in up to 32 lanes",
          .dtypes = {OPVET_FLOATS}, .compare = forgive_hypot, .tailor = tailor_squares, .flops = 2);

REDUCTION(reduce_prod, OPVET_FOLD_HOOKS, .summary = "the product of x over axis",
          .bound = "(m + 1) max(u, v) |y|, where m factors are not 1 or -1, as each rounds once. A "
                   "partial product may underflow",
          .dtypes = {OPVET_FLOATS}, .gen = generate_factors, .flops = 1);

REDUCTION(reduce_log_sum_exp, OPVET_FOLD_HOOKS,
          .summary = "log(sum(exp(x))) over axis; of nothing, -inf",
          .bound = "(8 + 8 min(s, 1) + 2 |max| + 8 s) u + 2 min(n v, v + 2 s), with s = y - max: "
                   "the relative error of the shifted sum, "
                   "and the last addition's",
          .dtypes = {OPVET_FLOATS}, .tailor = tailor_lse, .flops = 4);

OPVET_OPERATORS(&reduce_sum, &reduce_mean, &reduce_l1, &reduce_sum_square, &reduce_l2, &reduce_prod,
                &reduce_log_sum_exp);
