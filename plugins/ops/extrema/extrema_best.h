/* The best element of each row: reduce_max, reduce_min, arg_max and arg_min. */
#pragma once

#include "extrema_order.h"

enum { TIES = 2 };
enum { TIES_ANY, TIES_FIRST, TIES_LAST };

static inline bool wants_last_tie(const opvet_problem *problem) {
    return problem->attributes[TIES].integer == TIES_LAST;
}

/* The reference's tally is a key, a rank among equals, and the element. */
static inline opvet_tally keyed_join(opvet_tally a, opvet_tally b) {
    opvet_i64v wins = ((opvet_i64v)b.value > (opvet_i64v)a.value) |
                      (((opvet_i64v)b.value == (opvet_i64v)a.value) &
                       ((opvet_i64v)b.residue < (opvet_i64v)a.residue));
    return (opvet_tally){opvet_select(wins, b.value, a.value),
                         opvet_select(wins, b.residue, a.residue),
                         opvet_select(wins, b.extra, a.extra)};
}

OPVET_FOLD(keyed, 3, opvet_bits_of(INT64_MIN), opvet_bits_of(INT64_MAX), {0})

typedef struct search {
    order by;
    int64_t backwards; /* all ones if the last of a tie wins */
} search;

static inline opvet_tally lift_key(opvet_f64v x, opvet_i64v index, const void *context) {
    const search *own = context;
    return (opvet_tally){(opvet_f64v)keys_of(own->by, x), (opvet_f64v)(index ^ own->backwards), x};
}

static inline order order_of(const opvet_problem *problem, bool wants_least) {
    return (order){opvet_takes_floats(problem), wants_least, true};
}

OPVET_ARITHMETIC(exact_max, keyed, lift_key, (&(search){order_of(problem, false), 0}));
OPVET_ARITHMETIC(exact_min, keyed, lift_key, (&(search){order_of(problem, true), 0}));
OPVET_ARITHMETIC(exact_last_max, keyed, lift_key, (&(search){order_of(problem, false), -1}));
OPVET_ARITHMETIC(exact_last_min, keyed, lift_key, (&(search){order_of(problem, true), -1}));

/* The worst value of the output's dtype, as a wide element: the result for an empty row. */
static inline opvet_f64v worst_value(const opvet_problem *problem, bool wants_least) {
    opvet_dtype dtype = problem->outputs[0].dtype;
    if (opvet_dtype_is_float(dtype)) return opvet_f64(wants_least ? INFINITY : -INFINITY);
    bool is_signed = opvet_dtype_code(dtype) == OPVET_CODE_INT;
    int bits = dtype == OPVET_BOOL ? 1 : 8 * (int)opvet_dtype_size(dtype) - is_signed;
    int64_t highest = (int64_t)(UINT64_MAX >> (64 - bits));
    return opvet_bits_of(wants_least ? highest : is_signed ? ~highest : 0);
}

static inline void conclude_value(const opvet_block *block, size_t length, opvet_totals *totals,
                                  bool wants_least) {
    for (size_t i = 0; i < block->count; i += OPVET_F64_LANES) {
        opvet_store_f64(totals->value + i, length ? opvet_load_f64(totals->extra + i)
                                                  : worst_value(block->problem, wants_least));
        opvet_store_f64(totals->residue + i, opvet_f64(0));
    }
}

static void conclude_max(opvet_block *block, size_t length, opvet_totals *totals) {
    conclude_value(block, length, totals, false);
}

static void conclude_min(opvet_block *block, size_t length, opvet_totals *totals) {
    conclude_value(block, length, totals, true);
}

static inline opvet_reduction axes_of(const opvet_problem *problem) {
    opvet_reduction axes = {.problem = problem};
    opvet_reduction_join_axes(&axes);
    return axes;
}

/* Turns ranks in `residue` into places in their rows, in `value`. */
static inline void place_ranks(const opvet_reduction *axes, opvet_totals *totals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int64_t rank;
        memcpy(&rank, totals->residue + i, sizeof rank);
        size_t place = (size_t)(rank < 0 ? ~rank : rank) / axes->columns % axes->length;
        memcpy(totals->value + i, &place, sizeof place);
    }
}

static void conclude_place(opvet_block *block, size_t length, opvet_totals *totals) {
    (void)length;
    opvet_reduction axes = axes_of(block->problem);
    place_ranks(&axes, totals, block->count);
}

/* Judging, for a result that differs from the reference's. */

static inline int64_t element_of(const opvet_reduction *axes, size_t result, size_t place) {
    size_t index = opvet_nest_offset(&axes->groups, result / axes->columns) +
                   result % axes->columns + opvet_nest_offset(&axes->lines, place);
    return bits_at(axes->problem->host, axes->problem->inputs, index);
}

/* The place of the best element that is not NaN, or with none the row's length. */
static inline size_t best_number(const opvet_reduction *axes, size_t result, order by,
                                 bool wants_last) {
    size_t best = axes->length;
    int64_t best_key = INT64_MIN;
    for (size_t place = 0; place < axes->length; place++) {
        int64_t key = key_of(by, element_of(axes, result, place));
        if (is_nan_key(by, key) || key < best_key || (key == best_key && !wants_last)) continue;
        best = place;
        best_key = key;
    }
    return best;
}

/* NaN may be passed over, as by fmax, and the two zeros tie. */
static inline bool is_sound_value(const opvet_reduction *axes, size_t result, order by,
                                  int64_t got) {
    size_t best = best_number(axes, result, by, false);
    if (best == axes->length)
        return got == ((opvet_i64v)worst_value(axes->problem, by.wants_least))[0];
    if (key_of(by, got) != key_of(by, element_of(axes, result, best))) return false;
    while (best < axes->length && element_of(axes, result, best) != got) best++;
    return best < axes->length;
}

static inline void compare_values(const opvet_problem *problem, const opvet_tile *tile, bool *wrong,
                                  bool wants_least) {
    opvet_reduction axes = axes_of(problem);
    for (size_t i = 0; i < tile->count && tile->exact; i++) {
        if (!wrong[i] || !(isnan(tile->exact[i]) || tile->exact[i] == 0)) continue;
        int64_t got = bits_at(problem->host, problem->outputs, tile->first + i);
        wrong[i] = !is_sound_value(&axes, tile->first + i, order_of(problem, wants_least), got);
    }
}

static inline bool is_sound_place(const opvet_reduction *axes, size_t result, order by, size_t got,
                                  size_t expected) {
    int64_t ties = axes->problem->attributes[TIES].integer;
    if (got >= axes->length) return false;
    int64_t key = key_of(by, element_of(axes, result, got));
    if (is_nan_key(by, key_of(by, element_of(axes, result, expected))) && !is_nan_key(by, key))
        expected = best_number(axes, result, by, ties == TIES_LAST);
    return got == expected ||
           (ties == TIES_ANY && key == key_of(by, element_of(axes, result, expected)));
}

static inline void compare_places(const opvet_problem *problem, const opvet_tile *tile, bool *wrong,
                                  bool wants_least) {
    opvet_reduction axes = axes_of(problem);
    for (size_t i = 0; i < tile->count; i++) {
        if (!wrong[i]) continue;
        size_t got = (size_t)bits_at(problem->host, problem->outputs, tile->first + i);
        wrong[i] = !is_sound_place(&axes, tile->first + i, order_of(problem, wants_least), got,
                                   (size_t)tile->integers[i]);
    }
}

/* The kernels seek a maximum: for a minimum they turn each element over, and the result back. */

static inline opvet_i64v are_nan(opvet_f64v x) { return ~(opvet_abs(x) <= INFINITY); }

static inline int64_t turning(const opvet_problem *problem) {
    return opvet_takes_floats(problem) ? INT64_MIN : -1;
}

static inline opvet_tally lift_turned(opvet_f64v x, opvet_i64v index, const void *turn) {
    (void)index;
    return (opvet_tally){(opvet_f64v)((opvet_i64v)x ^ *(const int64_t *)turn),
                         (opvet_f64v)are_nan(x)};
}

/* `residue` is all ones, a NaN, once one has been seen. */
static inline opvet_tally floats_join(opvet_tally a, opvet_tally b) {
    return (opvet_tally){opvet_max(b.value, a.value),
                         (opvet_f64v)((opvet_i64v)a.residue | (opvet_i64v)b.residue)};
}

static inline opvet_tally integers_join(opvet_tally a, opvet_tally b) {
    return (opvet_tally){opvet_select((opvet_i64v)a.value < (opvet_i64v)b.value, b.value, a.value)};
}

OPVET_FOLD(floats, 2, opvet_f64(-INFINITY), {0})
OPVET_FOLD(integers, 1, opvet_bits_of(INT64_MIN))

/* Whole vectors of float32 are widened only once their rows have been joined. */
static inline void add_floats(const opvet_problem *problem, const opvet_patch *patch,
                              opvet_totals *totals, int64_t turn) {
    enum { BATCH = 64 };
    if (problem->inputs->dtype != OPVET_FLOAT32 || patch->columns % OPVET_F32_LANES) {
        opvet_fold_add(problem, patch, totals, floats_fields, floats_join, lift_turned, &turn);
        return;
    }
    size_t stride = patch->stride, batch = stride > BATCH ? 8 : BATCH;
    for (size_t row = 0; row < patch->rows; row += batch) {
        const float *x = opvet_element(problem->inputs, patch->first + row * stride);
        size_t rows = opvet_lesser(batch, patch->rows - row);
        for (size_t column = 0; column < patch->columns; column += OPVET_F32_LANES) {
            opvet_f32v best = opvet_f32(-INFINITY);
            opvet_i32v is_number = ~(opvet_i32v){0};
            for (size_t i = 0; i < rows; i++) {
                opvet_f32v next = opvet_load_f32(OPVET_FLOAT32, x + i * stride + column);
                best = opvet_max(turn ? -next : next, best);
                is_number &= next <= INFINITY;
            }
            best = opvet_select(is_number, best, opvet_f32(NAN));
            for (int half = 0; half < 2; half++) {
                size_t at = patch->total + column + (size_t)half * OPVET_F64_LANES;
                opvet_tally tally = opvet_load_tally(totals, at, 1, OPVET_F64_LANES, floats_fields);
                tally = floats_join(tally, lift_turned(opvet_widen_f32(best, half), (opvet_i64v){0},
                                                       &(int64_t){0}));
                opvet_store_tally(totals, at, 1, OPVET_F64_LANES, floats_fields, tally);
            }
        }
    }
}

OPVET_FLATTEN static void add_max(const opvet_problem *problem, const opvet_patch *patch,
                                  opvet_totals *totals) {
    add_floats(problem, patch, totals, 0);
}

OPVET_FLATTEN static void add_min(const opvet_problem *problem, const opvet_patch *patch,
                                  opvet_totals *totals) {
    add_floats(problem, patch, totals, INT64_MIN);
}

static const opvet_arithmetic max_floats = {floats_clear, add_max, floats_merge};
static const opvet_arithmetic min_floats = {floats_clear, add_min, floats_merge};
OPVET_ARITHMETIC(max_integers, integers, lift_turned, &(int64_t){0});
OPVET_ARITHMETIC(min_integers, integers, lift_turned, &(int64_t){-1});

static inline void finish_value(const opvet_reduction *walk, opvet_totals *totals, size_t count,
                                bool wants_least) {
    for (size_t i = 0; i < count; i += OPVET_F64_LANES) {
        opvet_i64v best = (opvet_i64v)opvet_load_f64(totals->value + i);
        if (wants_least) best ^= turning(walk->problem);
        if (opvet_takes_floats(walk->problem))
            best |= (opvet_i64v)opvet_load_f64(totals->residue + i);
        opvet_store_f64(totals->value + i,
                        walk->length ? (opvet_f64v)best : worst_value(walk->problem, wants_least));
    }
}

static void finish_max(const opvet_reduction *walk, opvet_totals *totals, size_t count) {
    finish_value(walk, totals, count, false);
}

static void finish_min(const opvet_reduction *walk, opvet_totals *totals, size_t count) {
    finish_value(walk, totals, count, true);
}

/* For a place, the tally is the element and its rank. Beside floats a rank is a float too, with the
 * index in its significand, and a NaN is infinity with a lower rank. */
static inline opvet_tally placed_join(opvet_tally a, opvet_tally b) {
    opvet_f64v tied = opvet_min(a.residue, b.residue);
    opvet_f64v rank = opvet_select(b.value > a.value, b.residue, tied);
    return (opvet_tally){opvet_max(a.value, b.value),
                         opvet_select(a.value > b.value, a.residue, rank)};
}

static inline opvet_tally counted_join(opvet_tally a, opvet_tally b) {
    opvet_i64v is_later = (opvet_i64v)b.residue > (opvet_i64v)a.residue;
    opvet_i64v stays = ((opvet_i64v)a.value > (opvet_i64v)b.value) |
                       (((opvet_i64v)a.value >= (opvet_i64v)b.value) & is_later);
    return (opvet_tally){opvet_select(stays, a.value, b.value),
                         opvet_select(stays, a.residue, b.residue)};
}

OPVET_FOLD(placed, 2, opvet_f64(-INFINITY), opvet_f64(INFINITY))
OPVET_FOLD(counted, 2, opvet_bits_of(INT64_MIN), opvet_bits_of(INT64_MAX))

typedef struct course {
    int64_t turn, backwards;
} course;

static const int64_t RANKS = ((int64_t)1 << 52) - 1;

static inline opvet_tally lift_counted(opvet_f64v x, opvet_i64v index, const void *context) {
    const course *own = context;
    return (opvet_tally){(opvet_f64v)((opvet_i64v)x ^ own->turn),
                         (opvet_f64v)(index ^ own->backwards)};
}

static inline opvet_tally lift_placed(opvet_f64v x, opvet_i64v index, const void *context) {
    opvet_tally tally = lift_counted(x, index, context);
    opvet_f64v binade = opvet_select(opvet_abs(x) <= INFINITY, opvet_f64(2), opvet_f64(1));
    return (opvet_tally){opvet_min(tally.value, opvet_f64(INFINITY)),
                         (opvet_f64v)((opvet_i64v)tally.residue | (opvet_i64v)binade)};
}

static inline int64_t rank_mask(const opvet_problem *problem) {
    return wants_last_tie(problem) ? RANKS : 0;
}

OPVET_ARITHMETIC(place_max_floats, placed, lift_placed, (&(course){0, rank_mask(problem)}));
OPVET_ARITHMETIC(place_min_floats, placed, lift_placed, (&(course){INT64_MIN, rank_mask(problem)}));
OPVET_ARITHMETIC(place_max_integers, counted, lift_counted, (&(course){0, rank_mask(problem)}));
OPVET_ARITHMETIC(place_min_integers, counted, lift_counted, (&(course){-1, rank_mask(problem)}));

static void finish_place(const opvet_reduction *walk, opvet_totals *totals, size_t count) {
    for (size_t i = 0; i < count; i += OPVET_F64_LANES) {
        opvet_i64v ranks = (opvet_i64v)opvet_load_f64(totals->residue + i);
        opvet_store_f64(totals->residue + i,
                        (opvet_f64v)((ranks & RANKS) ^ rank_mask(walk->problem)));
    }
    place_ranks(walk, totals, count);
}
