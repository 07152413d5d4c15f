/* Holds floats against their exact values: the rule of array_limit. */
#include <float.h>

#include "numeric/isa/formats.h"
#include "numeric/isa/isa.h"
#include "numeric/isa/limit.h"

/* One call's constants, and where it puts each element's verdict. */
typedef struct comparison {
    limit_terms terms;
    rounding format;
    double overflow;
    bool equal_nan;
    double ulps_per_distance;
    bool *wrong;
    double *ulps;
} comparison;

/* One vector of elements. */
typedef struct sample {
    reals got, exact, error;
} sample;

/* What the loop is compiled for. */
typedef struct loop_kind {
    opvet_dtype dtype;
    bool exact, has_error;
} loop_kind;

INLINE reals difference_of(sample in) { return reals_abs(in.got - in.exact); }

INLINE reals binade_of(const comparison *state, opvet_dtype dtype, sample in) {
    reals binade = reals_binade(in.exact, state->format.smallest);
    if (dtype != OPVET_FLOAT64) return binade;
    /* The ULP of a float64 zero is subnormal, so slow to make, and equal values have no use for it.
     */
    return reals_select((real_bits)(in.got == in.exact), reals_of(1), binade);
}

/* |got - exact| in halves of the binade: unlike 1 / ULP, 2 / binade is always a normal double. */
INLINE reals distance_of(sample in, reals binade) {
    return difference_of(in) * (reals)(REAL_EXPONENT - (real_bits)binade);
}

INLINE reals ulps_of(const comparison *state, reals distance) {
    return reals_min(distance * state->ulps_per_distance, reals_of(DBL_MAX));
}

/* The usual case: all lanes are finite, and right. Otherwise `judge` must decide. */
INLINE bool pass_plain(const comparison *state, loop_kind kind, sample in, reals *farthest) {
    if (kind.exact) return all_same_numbers(in.got, in.exact);
    reals binade = binade_of(state, kind.dtype, in);
    reals limit = limit_of_reals(&state->terms, in.exact, binade, in.error);
    if (UNLIKELY(!all_within_finite(difference_of(in), limit))) return false;
    *farthest = reals_max(distance_of(in, binade), *farthest);
    return true;
}

/* In the masks of the next two, only the top bit counts. */
INLINE real_bits are_identical(const comparison *state, opvet_dtype dtype, sample in) {
    reals wanted = dtype == OPVET_FLOAT64 ? in.exact : reals_round(&state->format, in.exact);
    real_bits same_sign = ~((real_bits)in.got ^ (real_bits)wanted);
    return ((real_bits)(in.got == wanted) & same_sign) |
           (reals_are_nan(in.got) & reals_are_nan(wanted));
}

INLINE real_bits are_within_limit(const comparison *state, sample in, reals binade) {
    reals limit = limit_of_reals(&state->terms, in.exact, binade, finite_or_zero(in.error));
    reals difference = difference_of(in);
    real_bits is_infinite = (real_bits)(reals_abs(in.got) == INFINITY);
    reals toward_got = (reals)((real_bits)in.exact ^ ((real_bits)in.got & REAL_SIGN));

    real_bits near = reals_are_finite(difference) & (real_bits)(difference <= limit);
    real_bits same_infinity = is_infinite & (real_bits)(in.got == in.exact);
    real_bits overflowed = is_infinite & reals_are_finite(in.exact) & reals_are_finite(limit) &
                           (real_bits)(toward_got + limit >= state->overflow);
    real_bits right = near | same_infinity | overflowed;
    return state->equal_nan ? right | (reals_are_nan(in.got) & reals_are_nan(in.exact)) : right;
}

/* What the vectors so far have shown, lane by lane. */
typedef struct totals {
    reals farthest;
    real_bits wrong, nans;
} totals;

/* The whole rule, for the `count` elements from index `at`. Lanes past them hold right zeros. */
INLINE void judge(const comparison *state, loop_kind kind, sample in, size_t at, size_t count,
                  totals *sum) {
    reals binade = binade_of(state, kind.dtype, in);
    real_bits right =
        kind.exact ? are_identical(state, kind.dtype, in) : are_within_limit(state, in, binade);
    real_bits wrong = ~right >> 63, finite = reals_are_finite(in.got) & reals_are_finite(in.exact);
    reals distance = (reals)((real_bits)distance_of(in, binade) & finite);
    sum->farthest = reals_max(distance, sum->farthest);
    sum->wrong += wrong;
    sum->nans |= reals_are_nan(in.got);
    if (state->wrong)
        for (size_t lane = 0; lane < count; lane++) state->wrong[at + lane] = wrong[lane];
    if (!state->ulps) return;
    reals ulps = ulps_of(state, distance);
    memcpy(state->ulps + at, &ulps, count * sizeof *state->ulps);
}

INLINE sample load_sample(loop_kind kind, const void *got, const opvet_tile *tile, size_t at) {
    return (sample){load_elements(kind.dtype, got, at), reals_load(tile->exact + at),
                    kind.has_error ? reals_load(tile->error + at) : reals_of(0)};
}

INLINE sample load_last_sample(loop_kind kind, const void *got, const opvet_tile *tile, size_t at) {
    size_t count = tile->count - at;
    size_t bytes = count * sizeof(double);
    return (sample){load_last_elements(kind.dtype, got, at, count),
                    reals_load_part(tile->exact + at, bytes),
                    kind.has_error ? reals_load_part(tile->error + at, bytes) : reals_of(0)};
}

/* A tile is taken for plain up to the first vector that is not, and then judged in full: values
 * that are not finite come by chance, and a branch on each would be mispredicted. */
INLINE array_verdict compare_tile(const comparison *state, loop_kind kind, const void *got,
                                  const opvet_tile *tile) {
    bool wants_each = state->wrong || state->ulps;
    size_t at = 0, whole = tile->count - tile->count % REAL_LANES;
    totals sum = {0};
    if (!wants_each) {
#pragma GCC unroll 2
        for (; at < whole; at += REAL_LANES)
            if (UNLIKELY(!pass_plain(state, kind, load_sample(kind, got, tile, at), &sum.farthest)))
                break;
    }
    for (; at < whole; at += REAL_LANES)
        judge(state, kind, load_sample(kind, got, tile, at), at, REAL_LANES, &sum);
    if (at < tile->count)
        judge(state, kind, load_last_sample(kind, got, tile, at), at, tile->count - at, &sum);
    array_verdict found = {0, reals_largest(ulps_of(state, sum.farthest)), any_sign(sum.nans)};
    for (int lane = 0; lane < REAL_LANES; lane++) found.wrong += sum.wrong[lane];
    return found;
}

INLINE array_verdict compare_dtype(const comparison *state, opvet_dtype dtype, bool exact,
                                   const void *got, const opvet_tile *tile) {
    if (exact) return compare_tile(state, (loop_kind){dtype, .exact = true}, got, tile);
    if (tile->error) return compare_tile(state, (loop_kind){dtype, .has_error = true}, got, tile);
    return compare_tile(state, (loop_kind){dtype}, got, tile);
}

array_verdict isa_compare(const array_limit *limit, opvet_dtype dtype, const void *got,
                          const opvet_tile *tile, bool *wrong, double *ulps) {
    const float_format *format = dtype_find(dtype)->format;
    if (!format) return isa_compare_integers(limit, dtype, got, tile, wrong, ulps);
    comparison state; /* an initialiser would clear it first, which doubles a short tile's time */
    state.terms = limit_terms_of(limit, format);
    state.format = rounding_to(format);
    /* An `overflow` left at zero must not pass every infinity. */
    state.overflow = limit->overflow >= format->precision.largest ? limit->overflow : INFINITY;
    state.equal_nan = limit->equal_nan;
    state.ulps_per_distance = ulps_in_binade(format) / 2;
    state.wrong = wrong;
    state.ulps = ulps;
    switch (dtype) {
    case OPVET_FLOAT16: return compare_dtype(&state, OPVET_FLOAT16, limit->exact, got, tile);
    case OPVET_BFLOAT16: return compare_dtype(&state, OPVET_BFLOAT16, limit->exact, got, tile);
    case OPVET_FLOAT32: return compare_dtype(&state, OPVET_FLOAT32, limit->exact, got, tile);
    default: return compare_dtype(&state, OPVET_FLOAT64, limit->exact, got, tile);
    }
}
