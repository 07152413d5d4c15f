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
        size_t place = (size_t)(rank < 0 ? ~rank : rank);
        if (axes->columns > 1) place /= axes->columns;
        place %= axes->length;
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
