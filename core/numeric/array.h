/* Maths on dense arrays, compiled for each instruction set. Pointers need only be aligned to one
 * element, a count may be zero, and nothing is touched past it. */
#pragma once

#include <opvet/operator.h>

#include "numeric/dtype.h"

/* The limit on |got - exact| for one element:
 *
 *     ulps * ULP(exact) + relative * |exact| + absolute + error[i]
 *
 * where the ULP is that of the output's dtype in the binade of `exact` (the subnormal spacing below
 * the normals), and an error[i] that is not finite counts as 0. An infinite `exact` needs that same
 * infinity; a NaN needs a NaN and `equal_nan`. For a finite one, the infinity of a sign passes too
 * where exact moved by a finite limit toward that sign reaches `overflow`. With `exact` set, any
 * NaN passes for a NaN. A tile's own_relative and own_absolute are the caller's to add. */
typedef struct array_limit {
    double ulps, relative, absolute;
    double overflow; /* the least magnitude that rounds to infinity; inf: only if the sum is */
    bool equal_nan;
    bool exact; /* ignore the limit: `got` must be `exact` rounded to the dtype, sign of zero too */
} array_limit;

typedef struct array_verdict {
    size_t wrong;   /* elements */
    double max_ulp; /* the largest finite |got - exact| / ULP; for integers the ULP is 1 */
    bool saw_nan;   /* in `got` */
} array_verdict;

/* Zero, and magnitudes from `smallest` up, between two ends; unless `is_finite`, NaN and the
 * infinities too. */
typedef struct array_range {
    double least, most, smallest;
    bool is_finite;
} array_range;

typedef struct array_functions {
    const char *isa; /* "baseline", "avx2" or "avx512" */

    /* Conversions. `widen` takes any dtype; `widen_integers` takes integers and bool, whose byte it
     * keeps as it is. `narrow` and `round` are the host's `store` and `round` (NaN becomes the
     * integer 0). `narrow_integers` wraps, and for bool keeps the lowest bit. */
    void (*widen)(opvet_dtype dtype, const void *elements, size_t count, double *values);
    void (*widen_integers)(opvet_dtype dtype, const void *elements, size_t count, int64_t *values);
    void (*narrow)(opvet_dtype dtype, const double *values, size_t count, void *elements);
    void (*narrow_integers)(opvet_dtype dtype, const int64_t *values, size_t count, void *elements);
    void (*round)(const float_format *format, double *values, size_t count);

    /* Lists the places of the values that are outside the range, or are finite and differ from
     * `rounded`, and gives their number. `places` has room for `count`, at most 65,536. */
    size_t (*find_strays)(const array_range *range, const double *values, const double *rounded,
                          size_t count, uint16_t *places);

    /* Sets each element of `size` bytes to the low bytes of `bits`. */
    void (*fill)(uint64_t bits, size_t size, size_t count, void *elements);

    /* hash_bytes with a seed of 0. */
    uint64_t (*hash)(const void *bytes, size_t count);

    /* Counter-based: element i depends on (seed, stream, i) alone, bit for bit on every CPU. In
     * `draw` floats are rounded, float64 has all its digits random, uniform values stay within
     * their ends as rounded to the dtype, and integers are truncated and wrapped, a uniform's
     * evenly from one end to the other. */
    void (*random)(uint64_t seed, uint32_t stream, uint64_t first, size_t count, uint32_t *words);
    void (*draw)(const opvet_distribution *distribution, uint64_t seed, uint32_t stream,
                 uint64_t first, size_t count, opvet_dtype dtype, void *elements);

    /* The host's `math`. */
    double (*math)(opvet_function function, opvet_dtype dtype, const double *x, size_t count,
                   double *y);

    /* Holds `got`, of `dtype`, against a tile's `exact` and `error`, or its `integers`. Integers
     * use `relative`, `absolute` and `ulps` only, and are compared as int64, not through doubles.
     * `wrong` and `ulps` may be NULL, which is the fast way; else they get each element's verdict
     * and its distance (0 where that is not finite). */
    array_verdict (*compare)(const array_limit *limit, opvet_dtype dtype, const void *got,
                             const opvet_tile *tile, bool *wrong, double *ulps);
} array_functions;

/* The fastest set that this CPU runs. */
const array_functions *array_best(void);

/* The i-th set that this CPU runs, slowest first, or NULL past the last. */
const array_functions *array_at(size_t i);

/* The limit above for one element of floats, for messages. */
double array_limit_of(const array_limit *limit, opvet_dtype dtype, double exact, double error);
