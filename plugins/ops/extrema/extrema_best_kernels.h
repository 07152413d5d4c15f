/* The kernels of reduce_max, reduce_min, arg_max and arg_min. They seek a maximum: for a minimum
 * they turn each element over, and the result back. */
#pragma once

#include <opvet/kit/blocked.h>

#include "extrema_best.h"

static inline int64_t turning(const opvet_problem *problem) {
    return opvet_takes_floats(problem) ? INT64_MIN : -1;
}

static inline opvet_tally lift_turned(opvet_f64v x, opvet_i64v index, const void *turn) {
    (void)index;
    return (opvet_tally){(opvet_f64v)((opvet_i64v)x ^ *(const int64_t *)turn)};
}

/* A total that is NaN stays, and a NaN makes it one by setting all its bits. */
#define FLOAT_STEPS(lane, mask)                                                                    \
    static opvet_##lane##v greater_##lane(opvet_##lane##v total, opvet_##lane##v next) {           \
        return (opvet_##lane##v)((mask)opvet_max(next, total) | ~(next <= INFINITY));              \
    }                                                                                              \
    static opvet_##lane##v upright_##lane(opvet_##lane##v x) { return x; }                         \
    static opvet_##lane##v turned_##lane(opvet_##lane##v x) { return -x; }

FLOAT_STEPS(f32, opvet_i32v)
FLOAT_STEPS(f64, opvet_i64v)

static inline opvet_tally floats_join(opvet_tally a, opvet_tally b) {
    return (opvet_tally){greater_f64(a.value, b.value)};
}

static inline opvet_tally integers_join(opvet_tally a, opvet_tally b) {
    return (opvet_tally){opvet_select((opvet_i64v)a.value < (opvet_i64v)b.value, b.value, a.value)};
}

OPVET_FOLD(floats, 1, opvet_f64(-INFINITY))
OPVET_FOLD(integers, 1, opvet_bits_of(INT64_MIN))

OPVET_FLATTEN static void add_max(const opvet_problem *problem, const opvet_patch *patch,
                                  opvet_totals *totals) {
    opvet_join_blocked(
        problem, patch, totals,
        (opvet_blocking){upright_f32, upright_f64, greater_f32, greater_f64, -INFINITY});
}

OPVET_FLATTEN static void add_min(const opvet_problem *problem, const opvet_patch *patch,
                                  opvet_totals *totals) {
    opvet_join_blocked(
        problem, patch, totals,
        (opvet_blocking){turned_f32, turned_f64, greater_f32, greater_f64, -INFINITY});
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
