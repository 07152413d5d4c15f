/* Holds floats against their exact values: the rule of array_limit. */
#include <float.h>

#include "numeric/isa/formats.h"
#include "numeric/isa/isa.h"
#include "numeric/isa/limit.h"

/* One call's constants, and what it has found so far. */
typedef struct comparison {
    limit_terms terms;
    rounding format;
    double overflow;
    bool equal_nan;
    double ulps_per_distance;
    array_verdict verdict;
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

INLINE double ulps_of(const comparison *state, double distance) {
    double ulps = distance * state->ulps_per_distance;
    return ulps < DBL_MAX ? ulps : DBL_MAX;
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

/* The whole rule, for the `count` elements from index `at`. Returns their distances. */
static __attribute__((noinline)) reals judge(comparison *state, loop_kind kind, reals got,
                                             reals exact, reals error, size_t at, size_t count) {
    sample in = {got, exact, error};
    reals binade = binade_of(state, kind.dtype, in);
    real_bits right =
        kind.exact ? are_identical(state, kind.dtype, in) : are_within_limit(state, in, binade);
    real_bits finite = reals_are_finite(got) & reals_are_finite(exact);
    reals distance = (reals)((real_bits)distance_of(in, binade) & finite);
    state->verdict.saw_nan |= any_sign(reals_are_nan(got));
    if (!state->wrong && !state->ulps && !any_sign(~right)) return distance;

    for (size_t lane = 0; lane < count; lane++) {
        bool is_wrong = !(right[lane] & REAL_SIGN);
        state->verdict.wrong += is_wrong;
        if (state->wrong) state->wrong[at + lane] = is_wrong;
        if (state->ulps) state->ulps[at + lane] = ulps_of(state, distance[lane]);
    }
    return distance;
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

/* Passes over plain vectors from `at`, and returns where it stopped. With no call in it, the loop
 * keeps its constants in registers. */
INLINE size_t skip_plain(const comparison *state, loop_kind kind, const void *got,
                         const opvet_tile *tile, size_t at, reals *farthest) {
    size_t whole = tile->count - tile->count % REAL_LANES;
#pragma GCC unroll 2
    for (; at < whole; at += REAL_LANES) {
        if (UNLIKELY(!pass_plain(state, kind, load_sample(kind, got, tile, at), farthest))) break;
    }
    return at;
}

INLINE void compare_tile(comparison *state, loop_kind kind, const void *got,
                         const opvet_tile *tile) {
    bool wants_each = state->wrong || state->ulps;
    reals farthest = reals_of(0);
    for (size_t at = 0; at < tile->count; at += REAL_LANES) {
        if (!wants_each) at = skip_plain(state, kind, got, tile, at, &farthest);
        size_t count = size_min(tile->count - at, REAL_LANES);
        if (!count) break;
        bool is_last = count < REAL_LANES;
        sample in =
            is_last ? load_last_sample(kind, got, tile, at) : load_sample(kind, got, tile, at);
        if (is_last && !wants_each && pass_plain(state, kind, in, &farthest)) break;
        farthest = reals_max(judge(state, kind, in.got, in.exact, in.error, at, count), farthest);
    }
    state->verdict.max_ulp = ulps_of(state, reals_largest(farthest));
}

INLINE void compare_dtype(comparison *state, opvet_dtype dtype, bool exact, const void *got,
                          const opvet_tile *tile) {
    if (exact) {
        compare_tile(state, (loop_kind){dtype, .exact = true}, got, tile);
    } else if (tile->error) {
        compare_tile(state, (loop_kind){dtype, .has_error = true}, got, tile);
    } else {
        compare_tile(state, (loop_kind){dtype}, got, tile);
    }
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
    state.verdict = (array_verdict){0};
    state.wrong = wrong;
    state.ulps = ulps;
    switch (dtype) {
    case OPVET_FLOAT16: compare_dtype(&state, OPVET_FLOAT16, limit->exact, got, tile); break;
    case OPVET_BFLOAT16: compare_dtype(&state, OPVET_BFLOAT16, limit->exact, got, tile); break;
    case OPVET_FLOAT32: compare_dtype(&state, OPVET_FLOAT32, limit->exact, got, tile); break;
    default: compare_dtype(&state, OPVET_FLOAT64, limit->exact, got, tile); break;
    }
    return state.verdict;
}
