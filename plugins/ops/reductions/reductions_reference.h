/* The references of the reductions that do arithmetic, and their bounds. */
#pragma once

#include <opvet/kit/fold.h>
#include <opvet/kit/ones.h>
#include <opvet/kit/sum.h>

/* A sum is value + residue, and `extra` is that of the terms' sizes. */
static inline opvet_tally exact_sum_join(opvet_tally a, opvet_tally b) {
    a.residue += b.residue;
    opvet_two_sum(&a.value, &a.residue, b.value);
    a.extra += b.extra;
    return a;
}

OPVET_FOLD(exact_sum, 3, {0}, {0}, {0})

/* Adding minus zero is no operation, which the compiler knows. */
static inline opvet_tally lift_term(opvet_f64v x, opvet_i64v index, const void *context) {
    (void)index, (void)context;
    return (opvet_tally){x, opvet_f64(-0.0), opvet_abs(x)};
}

static inline opvet_tally lift_size(opvet_f64v x, opvet_i64v index, const void *context) {
    return lift_term(opvet_abs(x), index, context);
}

static inline opvet_tally lift_square(opvet_f64v x, opvet_i64v index, const void *context) {
    return lift_term(x * x, index, context);
}

OPVET_ARITHMETIC(exact_terms, exact_sum, lift_term, NULL);
OPVET_ARITHMETIC(exact_sizes, exact_sum, lift_size, NULL);
OPVET_ARITHMETIC(exact_squares, exact_sum, lift_square, NULL);

/* Each addition rounds at the size of a partial sum, which is at most that of all the terms. */
static void conclude_sum(opvet_block *block, size_t length, opvet_totals *totals) {
    double bound = 2 * block->roundoff + opvet_sum_error(block, length);
    for (size_t i = 0; i < block->count; i++) {
        /* An infinite sum has a NaN for its residue. */
        totals->value[i] += fabs(totals->value[i]) <= DBL_MAX ? totals->residue[i] : 0;
        totals->residue[i] = bound * totals->extra[i];
    }
    block->own_relative = 2 * OPVET_ROUNDOFF;
}

/* Two more roundoffs, for the count's reciprocal and the product. */
static void conclude_mean(opvet_block *block, size_t length, opvet_totals *totals) {
    conclude_sum(block, length, totals);
    for (size_t i = 0; i < block->count; i++) {
        if (opvet_averages_ones(block, i, length, totals->value[i]))
            totals->residue[i] = 2 * block->roundoff * totals->extra[i];
        totals->value[i] /= (double)length;
        totals->residue[i] =
            (totals->residue[i] + 2 * block->roundoff * totals->extra[i]) / (double)length;
    }
    block->own_relative += OPVET_ROUNDOFF;
}

/* Each square may underflow. */
static void conclude_squares(opvet_block *block, size_t length, opvet_totals *totals) {
    double lost = (double)length * opvet_underflow_loss(block->problem);
    conclude_sum(block, length, totals);
    for (size_t i = 0; i < block->count; i++)
        totals->residue[i] += totals->value[i] < lost ? totals->value[i] : lost;
    block->own_relative += OPVET_ROUNDOFF;
    block->own_absolute *= (double)length;
}

/* An error e in the sum moves its root by at most e / root. */
static void conclude_l2(opvet_block *block, size_t length, opvet_totals *totals) {
    conclude_squares(block, length, totals);
    for (size_t i = 0; i < block->count; i++) {
        if (opvet_adds_ones(block, i, length, totals->value[i])) totals->residue[i] = 0;
        double root = totals->value[i] = sqrt(totals->value[i]);
        totals->residue[i] = totals->residue[i] / root + 4 * block->roundoff * root;
    }
    block->own_absolute = sqrt(block->own_absolute);
}

static double kernel_hypot(const opvet_problem *problem, double a, double b) {
    return problem->accumulate.roundoff < 0x1p-24 ? hypot(a, b) : (float)hypot(a, b);
}

/* The norm of so many ones, if each lane grows by hypot and the lanes are then joined in turn. */
static double chained_norm(const opvet_problem *problem, size_t length, size_t lanes) {
    double lane = 0, norm = 0;
    for (size_t i = 0; i < length / lanes; i++) lane = kernel_hypot(problem, lane, 1);
    for (size_t i = 0; i < lanes; i++)
        norm = kernel_hypot(problem, norm, kernel_hypot(problem, lane, i < length % lanes));
    return norm;
}

static bool rounds_to(const opvet_problem *problem, double value, double got) {
    problem->host->round(problem->outputs->dtype, &value, 1);
    return value == got;
}

/* A norm may also grow by hypot, which rounds on ones too: on the longest rows, by several terms.
 * So a result may lie within half a term of such a chain's, unless it looks like a miscount. */
static void forgive_hypot(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    enum { CHAINS = 6 }; /* of 1 to 32 lanes */
    size_t length = opvet_reduced_length(problem);
    double terms = (double)length, slack = fmin(0.5, terms * opvet_sum_share(problem, terms));
    double chains[CHAINS] = {0}, got;
    for (size_t i = 0; i < tile->count; i++) {
        if (!wrong[i] || length <= OPVET_BLOCK ||
            !opvet_row_is_ones(problem, tile->first + i, length))
            continue;
        problem->host->load(problem->outputs, tile->first + i, 1, &got);
        double sum = got * fabs(got);
        bool is_miscount = rounds_to(problem, sqrt(round(sum)), got);
        wrong[i] = !(fabs(sum - terms) <= slack);
        for (size_t j = 0; j < CHAINS && wrong[i]; j++) {
            if (chains[j] == 0) chains[j] = chained_norm(problem, length, (size_t)1 << j);
            bool is_near = fabs(sum - chains[j] * chains[j]) <= slack;
            wrong[i] = !rounds_to(problem, chains[j], got) && (is_miscount || !is_near);
        }
    }
}

/* A sum of floats, and whether they are all whole numbers. */
typedef struct sum_state {
    void *partial;
    bool is_whole;
} sum_state;

static bool are_all_whole(const opvet_problem *problem) {
    OPVET_ALIGNED double x[OPVET_BLOCK];
    size_t size = opvet_size(problem->inputs), others = 0;
    for (size_t first = 0, count = 4; first < size && !others; first += count) {
        count = opvet_lesser(size - first, opvet_lesser(2 * count, OPVET_BLOCK));
        problem->host->load(problem->inputs, first, count, x);
        for (size_t i = 0; i < count; i++) others += !opvet_is_whole(x[i]);
    }
    return !others;
}

static opvet_status prepare_sum(const opvet_problem *problem, opvet_work *work,
                                const opvet_arithmetic *arithmetic) {
    if (opvet_prepare_reduction(problem, work, arithmetic) != OPVET_OK) return OPVET_FAILED;
    sum_state made = {work->state, opvet_takes_floats(problem) && are_all_whole(problem)};
    work->state = malloc(sizeof made);
    if (work->state) {
        *(sum_state *)work->state = made;
        return OPVET_OK;
    }
    free(made.partial);
    return opvet_fail_memory(problem->host);
}

static void release_sum(void *state) {
    free(((sum_state *)state)->partial);
    free(state);
}

/* No term underflows, so this serves squares too. */
static void conclude_whole(opvet_block *block, size_t length, opvet_totals *totals) {
    double most = opvet_exact_up_to(block->problem);
    conclude_sum(block, length, totals);
    for (size_t i = 0; i < block->count; i++)
        totals->residue[i] = totals->extra[i] < most ? 0 : totals->residue[i];
    block->own_relative += OPVET_ROUNDOFF;
}

static opvet_status ref_sum(const opvet_problem *problem, size_t first, size_t count,
                            opvet_sink *sink, const opvet_arithmetic *arithmetic,
                            opvet_conclusion *conclude) {
    const sum_state *state = problem->state;
    opvet_problem walked = *problem;
    walked.state = state->partial;
    return opvet_ref_fold(&walked, first, count, sink, arithmetic,
                          state->is_whole ? conclude_whole : conclude);
}

/* The halves of integers are summed apart, so that nothing wraps before the end. */
static inline opvet_tally halves_join(opvet_tally a, opvet_tally b) {
    a.value = (opvet_f64v)((opvet_u64v)a.value + (opvet_u64v)b.value);
    a.residue = (opvet_f64v)((opvet_u64v)a.residue + (opvet_u64v)b.residue);
    return a;
}

OPVET_FOLD(halves, 2, {0}, {0}, {0})

static inline opvet_tally lift_halves(opvet_f64v x, opvet_i64v index, const void *context) {
    (void)index, (void)context;
    return (opvet_tally){(opvet_f64v)((opvet_u64v)x & UINT32_MAX),
                         (opvet_f64v)((opvet_u64v)x >> 32)};
}

OPVET_ARITHMETIC(exact_integers, halves, lift_halves, NULL);

static void conclude_integers(opvet_block *block, size_t length, opvet_totals *totals) {
    (void)length;
    int unused = 64 - 8 * (int)opvet_dtype_size(block->problem->outputs[0].dtype);
    for (size_t i = 0; i < block->count; i += OPVET_F64_LANES) {
        opvet_u64v sum = (opvet_u64v)opvet_load_f64(totals->value + i) +
                         ((opvet_u64v)opvet_load_f64(totals->residue + i) << 32);
        opvet_store_f64(totals->value + i, (opvet_f64v)((opvet_i64v)(sum << unused) >> unused));
    }
}

/* `residue` counts the factors that round, and `extra` is the product of those above 1 in size. */
static inline opvet_tally exact_product_join(opvet_tally a, opvet_tally b) {
    return (opvet_tally){a.value * b.value, a.residue + b.residue, a.extra * b.extra};
}

OPVET_FOLD(exact_product, 3, opvet_f64(1), {0}, opvet_f64(1))

static inline opvet_tally lift_factor(opvet_f64v x, opvet_i64v index, const void *context) {
    (void)index, (void)context;
    opvet_f64v size = opvet_abs(x), one = opvet_f64(1);
    return (opvet_tally){x, opvet_select(size == 1, opvet_f64(0), one), opvet_max(size, one)};
}

OPVET_ARITHMETIC(exact_factors, exact_product, lift_factor, NULL);

/* A partial product may underflow, and the large factors then magnify what it lost. */
static void conclude_product(opvet_block *block, size_t length, opvet_totals *totals) {
    (void)length;
    double most = 0, lost = opvet_underflow_loss(block->problem);
    double roundoff = fmax(block->roundoff, block->sum_roundoff);
    for (size_t i = 0; i < block->count; i++) {
        double rounded = totals->residue[i], size = fabs(totals->value[i]),
               large = totals->extra[i];
        double bound = (rounded + 1) * roundoff;
        most = rounded > most ? rounded : most;
        totals->residue[i] =
            (bound < 1.0 / 16 ? bound : 1.0 / 16) * size + (size > 0 ? lost * large : 0);
    }
    block->own_relative = most * OPVET_ROUNDOFF;
}

/* For the log of a sum of exponentials, `value` is the maximum so far and `residue` the sum of
 * exp(x - maximum). */

static inline double below(double x, double top) { return x == top ? 0 : x - top; }

static void exact_lse_clear(opvet_totals *totals, size_t count) {
    for (size_t i = 0; i < count; i++) totals->value[i] = -INFINITY, totals->residue[i] = 0;
}

static void exact_lse_merge(opvet_totals *to, const opvet_totals *from, const opvet_pairing *own) {
    for (size_t i = 0; i < own->count; i++) {
        size_t target = own->to + i * own->to_step, source = own->from + i * own->from_step;
        double top = to->value[target], sum = to->residue[target];
        for (size_t row = 0; row < own->rows; row++)
            if (from->value[source + row * own->stride] > top)
                top = from->value[source + row * own->stride];
        if (sum > 0) sum *= exp(below(to->value[target], top));
        for (size_t row = 0; row < own->rows; row++, source += own->stride) {
            double step = below(from->value[source], top);
            sum += from->residue[source] * (step == 0 ? 1 : step < -700 ? 0 : exp(step));
        }
        to->value[target] = top;
        to->residue[target] = sum;
    }
}

/* Below -700 a term is lost against the maximum's 1, and exp is slow. */
static inline opvet_f64v exponent_of(opvet_f64v x, opvet_f64v top) {
    return opvet_select(x == top, opvet_f64(0), opvet_max(opvet_f64(-700), x - top));
}

static void exact_lse_add(const opvet_problem *problem, const opvet_patch *patch,
                          opvet_totals *totals) {
    enum { LANES = OPVET_F64_LANES };
    OPVET_ALIGNED double x[OPVET_PATCH_ROOM], terms[(size_t)OPVET_PATCH_ROOM + OPVET_BLOCK];
    size_t columns = patch->columns;
    double *tops = totals->value + patch->total, *sums = totals->residue + patch->total;
    for (size_t row = 0, rows; row < patch->rows; row += rows) {
        /* The first row of `terms` rescales the sums so far. Strips go backwards, as the last
         * one's spare lanes lie on the next row's start. */
        rows = opvet_load_patch(problem, patch, row, x);
        for (size_t strip = opvet_ceil_div(columns, LANES); strip-- > 0;) {
            size_t column = strip * LANES, lanes = opvet_lesser(columns - column, LANES);
            opvet_f64v before = opvet_load_spaced_f64(tops + column, 1, lanes), top = before;
            for (size_t i = 0; i < rows; i++)
                top = opvet_max(opvet_load_f64(x + i * columns + column), top);
            opvet_store_spaced_f64(tops + column, 1, top, lanes);
            opvet_store_f64(terms + column, exponent_of(before, top));
            for (size_t i = 0; i < rows; i++)
                opvet_store_f64(terms + (i + 1) * columns + column,
                                exponent_of(opvet_load_f64(x + i * columns + column), top));
        }
        problem->host->math(OPVET_EXP, problem->outputs[0].dtype, terms, (rows + 1) * columns,
                            terms);
        for (size_t column = 0; column < columns; column += LANES) {
            size_t lanes = opvet_lesser(columns - column, LANES);
            opvet_f64v sum = {0};
            for (size_t i = 1; i <= rows; i++) sum += opvet_load_f64(terms + i * columns + column);
            sum += opvet_load_spaced_f64(sums + column, 1, lanes) * opvet_load_f64(terms + column);
            opvet_store_spaced_f64(sums + column, 1, sum, lanes);
        }
    }
}

/* Each merge costs an exponential, so stacks pay for longer. */
enum { LSE_STACK = 128 };

static const opvet_arithmetic exact_lse = {exact_lse_clear, exact_lse_add, exact_lse_merge,
                                           LSE_STACK};

/* The sum's relative error, as for softmax, becomes an absolute one. An online sum rounds twice for
 * each term, but by no more than the term. */
static void conclude_lse(opvet_block *block, size_t length, opvet_totals *totals) {
    const opvet_problem *problem = block->problem;
    double u = block->roundoff + OPVET_ROUNDOFF, most = opvet_sum_error(block, length);
    problem->host->math(OPVET_LOG, problem->outputs[0].dtype, totals->residue, block->count,
                        totals->residue);
    for (size_t i = 0; i < block->count; i++) {
        double top = totals->value[i], logarithm = totals->residue[i];
        totals->value[i] = top + logarithm;
        double rest = logarithm < 1 ? logarithm : 1, few = block->sum_roundoff + 2 * rest;
        totals->residue[i] =
            u * (8 + 8 * rest + 2 * fabs(top) + 8 * logarithm) + 2 * (few < most ? few : most);
    }
    block->own_relative = OPVET_ROUNDOFF;
    block->own_absolute =
        (8 + (double)opvet_lesser(length, 128) + (double)length / 64) * OPVET_ROUNDOFF;
}
