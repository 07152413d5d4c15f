/* Vector maths for kernels. A reference must not share it, and calls host->math. */
#ifndef OPVET_KIT_MATH_H
#define OPVET_KIT_MATH_H

#include "vector.h"

/* exp(x) - 1, within 2 ULP.
 *
 * With x = n ln 2 + r and |r| <= ln 2 / 2, it is 2^n p + (2^n - 1), where p = expm1(r) comes from
 * Taylor's series. ln 2 is split so that the `head` of r is exact. The sum is made at half scale,
 * as 2^n can overflow where the result does not. */
#define opvet_expm1(x) OPVET_GENERIC(opvet_expm1, x)(x)

static inline opvet_f32v opvet_expm1_f32(opvet_f32v x) {
    static const float series[] = {1.0f / 5040, 1.0f / 720, 1.0f / 120,
                                   1.0f / 24,   1.0f / 6,   1.0f / 2};
    /* Adding this rounds to an integer, and leaves the exponent of 2^(n-1) in the low bits. */
    const float shifter = 0x1.8p23f + 126;

    opvet_f32v clamped = opvet_min(opvet_f32(89), opvet_max(opvet_f32(-20), x));
    opvet_f32v shifted = opvet_fma(clamped, opvet_f32(0x1.715476p0f), opvet_f32(shifter));
    opvet_f32v n = shifted - shifter;
    opvet_f32v head = opvet_fma(n, opvet_f32(-0x1.62e4p-1f), clamped);
    opvet_f32v tail = n * -0x1.7f7d1cp-20f;
    opvet_f32v r = head + tail;

    /* Two terms at a time, which halves the chain of dependent steps. */
    opvet_f32v square = r * r, sum = opvet_fma(r, opvet_f32(series[0]), opvet_f32(series[1]));
#pragma GCC unroll 16
    for (size_t i = 2; i < sizeof series / sizeof *series; i += 2)
        sum = opvet_fma(sum, square, opvet_fma(r, opvet_f32(series[i]), opvet_f32(series[i + 1])));
    opvet_f32v p = head + opvet_fma(square, sum, tail);

    opvet_f32v scale = (opvet_f32v)((opvet_u32v)shifted << 23);
    return opvet_select(opvet_abs(x) < 0x1p-25f, x, 2 * opvet_fma(scale, p, scale - 0.5f));
}

static inline opvet_f64v opvet_expm1_f64(opvet_f64v x) {
    static const double series[] = {
        1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
        1.0 / 5040,       1.0 / 720,       1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2};
    const double shifter = 0x1.8p52 + 1022;

    opvet_f64v clamped = opvet_min(opvet_f64(710), opvet_max(opvet_f64(-40), x));
    opvet_f64v shifted = opvet_fma(clamped, opvet_f64(0x1.71547652b82fep0), opvet_f64(shifter));
    opvet_f64v n = shifted - shifter;
    opvet_f64v head = opvet_fma(n, opvet_f64(-0x1.62e42feep-1), clamped);
    opvet_f64v tail = n * -0x1.a39ef35793c76p-33;
    opvet_f64v r = head + tail;

    opvet_f64v sum = opvet_f64(series[0]);
#pragma GCC unroll 16
    for (size_t i = 1; i < sizeof series / sizeof *series; i++)
        sum = opvet_fma(sum, r, opvet_f64(series[i]));
    opvet_f64v p = head + opvet_fma(r * r, sum, tail);

    opvet_f64v scale = (opvet_f64v)((opvet_u64v)shifted << 52);
    return opvet_select(opvet_abs(x) < 0x1p-54, x, 2 * opvet_fma(scale, p, scale - 0.5));
}

#endif
