/* Vector maths for kernels. A reference must not share it, and calls host->math. */
#ifndef OPVET_KIT_MATH_H
#define OPVET_KIT_MATH_H

#include "vector.h"

/* x = n ln 2 + r, with |r| <= ln 2 / 2. ln 2 is cut in two, so that the `head` of r is exact. */
typedef struct opvet_octave_f32 {
    opvet_f32v power, head, tail;
} opvet_octave_f32;

typedef struct opvet_octave_f64 {
    opvet_f64v power, head, tail;
} opvet_octave_f64;

/* `power` is 2^(n - less), which must be normal. */
static inline opvet_octave_f32 opvet_split_f32(opvet_f32v x, float less) {
    /* Adding this rounds to an integer, and leaves the power's exponent in the low bits. */
    const float shifter = 0x1.8p23f + 127 - less;
    opvet_f32v shifted = opvet_fma(x, opvet_f32(0x1.715476p0f), opvet_f32(shifter));
    opvet_f32v n = shifted - shifter;
    opvet_octave_f32 parts = {(opvet_f32v)((opvet_u32v)shifted << 23),
                              opvet_fma(n, opvet_f32(-0x1.62e4p-1f), x), n * -0x1.7f7d1cp-20f};
    return parts;
}

static inline opvet_octave_f64 opvet_split_f64(opvet_f64v x, double less) {
    const double shifter = 0x1.8p52 + 1023 - less;
    opvet_f64v shifted = opvet_fma(x, opvet_f64(0x1.71547652b82fep0), opvet_f64(shifter));
    opvet_f64v n = shifted - shifter;
    opvet_octave_f64 parts = {(opvet_f64v)((opvet_u64v)shifted << 52),
                              opvet_fma(n, opvet_f64(-0x1.62e42feep-1), x),
                              n * -0x1.a39ef35793c76p-33};
    return parts;
}

/* exp(x) - 1, within 2 ULP.
 *
 * It is 2^n p + (2^n - 1), where p = expm1(r) comes from Taylor's series. The sum is made at half
 * scale, as 2^n can overflow where the result does not. */
#define opvet_expm1(x) OPVET_GENERIC(opvet_expm1, x)(x)

static inline opvet_f32v opvet_expm1_f32(opvet_f32v x) {
    static const float series[] = {1.0f / 5040, 1.0f / 720, 1.0f / 120,
                                   1.0f / 24,   1.0f / 6,   1.0f / 2};
    opvet_octave_f32 parts =
        opvet_split_f32(opvet_min(opvet_f32(89), opvet_max(opvet_f32(-20), x)), 1);
    opvet_f32v r = parts.head + parts.tail, scale = parts.power;

    /* Two terms at a time, which halves the chain of dependent steps. */
    opvet_f32v square = r * r, sum = opvet_fma(r, opvet_f32(series[0]), opvet_f32(series[1]));
#pragma GCC unroll 16
    for (size_t i = 2; i < sizeof series / sizeof *series; i += 2)
        sum = opvet_fma(sum, square, opvet_fma(r, opvet_f32(series[i]), opvet_f32(series[i + 1])));
    opvet_f32v p = parts.head + opvet_fma(square, sum, parts.tail);
    return opvet_select(opvet_abs(x) < 0x1p-25f, x, 2 * opvet_fma(scale, p, scale - 0.5f));
}

static inline opvet_f64v opvet_expm1_f64(opvet_f64v x) {
    static const double series[] = {
        1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
        1.0 / 5040,       1.0 / 720,       1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2};
    opvet_octave_f64 parts =
        opvet_split_f64(opvet_min(opvet_f64(710), opvet_max(opvet_f64(-40), x)), 1);
    opvet_f64v r = parts.head + parts.tail, scale = parts.power;

    opvet_f64v sum = opvet_f64(series[0]);
#pragma GCC unroll 16
    for (size_t i = 1; i < sizeof series / sizeof *series; i++)
        sum = opvet_fma(sum, r, opvet_f64(series[i]));
    opvet_f64v p = parts.head + opvet_fma(r * r, sum, parts.tail);
    return opvet_select(opvet_abs(x) < 0x1p-54, x, 2 * opvet_fma(scale, p, scale - 0.5));
}

#endif
