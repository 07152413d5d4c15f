/* The exponential that a kernel needs once it has subtracted the maximum. */
#ifndef OPVET_KIT_DECAY_H
#define OPVET_KIT_DECAY_H

#include "vector.h"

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
    /* Adding this rounds to an integer, and leaves the exponent of 2^n in the low bits. */
    const double shifter = 0x1.8p52 + 1023;
    opvet_f64v clamped = opvet_max(opvet_f64(-708), x);
    opvet_f64v shifted = opvet_fma(clamped, opvet_f64(0x1.71547652b82fep0), opvet_f64(shifter));
    opvet_f64v n = shifted - shifter;
    opvet_f64v r =
        opvet_fma(n, opvet_f64(is_precise ? -0x1.62e42feep-1 : -0x1.62e42fefa39efp-1), clamped);
    if (is_precise) r = opvet_fma(n, opvet_f64(-0x1.a39ef35793c76p-33), r);

    size_t first = is_precise ? 0 : 6;
    opvet_f64v sum = opvet_f64(series[first]);
#pragma GCC unroll 16
    for (size_t i = first + 1; i < sizeof series / sizeof *series; i++)
        sum = opvet_fma(sum, r, opvet_f64(series[i]));
    opvet_f64v scale = (opvet_f64v)((opvet_u64v)shifted << 52);
    return sum * opvet_select(x < -708, opvet_f64(0), scale);
}

#endif
