/* The exponential that a kernel needs once it has subtracted the maximum. */
#ifndef OPVET_KIT_DECAY_H
#define OPVET_KIT_DECAY_H

#include "math.h"

/* exp(x) for x <= 0 or NaN, and 0 where that is near the subnormals. It is within 2 ULP if
 * `is_precise`, a constant, and else within 2^-27.
 *
 * With x = n ln 2 + r, it is 2^n times Taylor's series in r. */
OPVET_INLINE opvet_f64v opvet_decay(opvet_f64v x, bool is_precise) {
    static const double series[] = {1.0 / 6227020800,
                                    1.0 / 479001600,
                                    1.0 / 39916800,
                                    1.0 / 3628800,
                                    1.0 / 362880,
                                    1.0 / 40320,
                                    1.0 / 5040,
                                    1.0 / 720,
                                    1.0 / 120,
                                    1.0 / 24,
                                    1.0 / 6,
                                    1.0 / 2,
                                    1,
                                    1};
    opvet_octave_f64 parts = opvet_split_f64(opvet_max(opvet_f64(-708), x), 0);
    opvet_f64v r = parts.head + parts.tail;
    size_t first = is_precise ? 0 : 6;
    opvet_f64v sum = opvet_f64(series[first]);
#pragma GCC unroll 16
    for (size_t i = first + 1; i < sizeof series / sizeof *series; i++)
        sum = opvet_fma(sum, r, opvet_f64(series[i]));
    return sum * opvet_select(x < -708, opvet_f64(0), parts.power);
}

/* The same, within 2 ULP. */
static inline opvet_f32v opvet_decay_f32(opvet_f32v x) {
    static const float series[] = {1.0f / 5040, 1.0f / 720, 1.0f / 120, 1.0f / 24,
                                   1.0f / 6,    0.5f,       1,          1};
    opvet_octave_f32 parts = opvet_split_f32(opvet_max(opvet_f32(-87), x), 0);
    opvet_f32v r = parts.head + parts.tail, sum = opvet_f32(series[0]);
#pragma GCC unroll 8
    for (size_t i = 1; i < sizeof series / sizeof *series; i++)
        sum = opvet_fma(sum, r, opvet_f32(series[i]));
    return sum * opvet_select(x < -87, opvet_f32(0), parts.power);
}

#endif
