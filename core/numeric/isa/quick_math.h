/* expm1 and the inverse hyperbolic functions, in about half of libmvec's time. For math.c, on
 * x86-64. */
#pragma once

#include "numeric/isa/lanes.h"

enum { QUICK_ULPS = 5 };

INLINE reals multiply_add(reals a, reals b, reals c) {
#if VECTOR_BYTES > 16
    return X86(fmadd_pd)(a, b, c);
#else
    return a * b + c;
#endif
}

INLINE reals linear(reals r, double constant, double slope) {
    return multiply_add(r, reals_of(slope), reals_of(constant));
}

/* Two neighbouring terms of the series of 2 atanh(s) / s, from that over `odd`, in z = s^2. */
INLINE reals two_terms(reals z, double odd) { return linear(z, 2 / odd, 2 / (odd + 2)); }

/* log(1 + x), for x >= 0. 1 + x is 2^k (1 + f), with 1 + f within a factor sqrt(2) of 1, and
 * log(1 + f) = 2 atanh(s) for s = f / (2 + f). */
INLINE reals log1p_inside(reals x) {
    real_bits exponent = (real_bits)((x + 1) * M_SQRT2) >> 52;
    reals scale = (reals)((2046 - exponent) << 52);
    reals k = (reals)(exponent | (real_bits)reals_of(0x1p52)) - (0x1p52 + 1023);
    reals f = multiply_add(x, scale, scale - 1), s = f / (2 + f), z = s * s, z2 = z * z;
    reals high = multiply_add(two_terms(z, 17), z2, two_terms(z, 13));
    reals middle = multiply_add(two_terms(z, 9), z2, two_terms(z, 5));
    reals series = multiply_add(multiply_add(high, z2 * z2, middle), z2, two_terms(z, 1));
    return multiply_add(s, series, k * M_LN2);
}

INLINE reals with_sign_of(reals y, reals x) {
    return (reals)((real_bits)y | ((real_bits)x & REAL_SIGN));
}

/* With x = k ln 2 + r, it is 2^k expm1(r) + (2^k - 1), and expm1(r) is Taylor's series to r^13. The
 * head of ln 2 has 32 bits, so its product with k is exact. */
INLINE reals expm1_inside(reals x) {
    const double rounder = 0x1.8p52 + 1023;
    reals biased = linear(x, rounder, M_LOG2E), k = biased - rounder;
    reals r = multiply_add(k, reals_of(-0x1.62e42feep-1), x);
    r = multiply_add(k, reals_of(-0x1.a39ef35793c76p-33), r);
    reals r2 = r * r, r4 = r2 * r2;
    reals low = multiply_add(linear(r, 1.0 / 24, 1.0 / 120), r2, linear(r, 1.0 / 2, 1.0 / 6));
    reals middle =
        multiply_add(linear(r, 1.0 / 40320, 1.0 / 362880), r2, linear(r, 1.0 / 720, 1.0 / 5040));
    reals high = multiply_add(linear(r, 1.0 / 479001600, 1.0 / 6227020800), r2,
                              linear(r, 1.0 / 3628800, 1.0 / 39916800));
    reals series = multiply_add(multiply_add(multiply_add(high, r4, middle), r4, low), r2, r);
    reals scale = (reals)((real_bits)biased << 52);
    return with_sign_of(multiply_add(scale, series, scale - 1), x);
}

INLINE reals asinh_inside(reals x) {
    reals square = x * x;
    return with_sign_of(log1p_inside(reals_abs(x) + square / (1 + X86(sqrt_pd)(1 + square))), x);
}

INLINE reals acosh_inside(reals x) {
    return log1p_inside((x - 1) + X86(sqrt_pd)((x - 1) * (x + 1)));
}

INLINE reals atanh_inside(reals x) {
    reals size = reals_abs(x);
    return with_sign_of(0.5 * log1p_inside(2 * size / (1 - size)), x);
}

/* The function, its name, its formula, and the open range that the formula serves. */
/* clang-format off */
#define QUICK_FUNCTIONS(row) \
    row(OPVET_EXPM1, expm1, expm1_inside(x), -707, 707) \
    row(OPVET_ASINH, asinh, asinh_inside(x), -1e150, 1e150) \
    row(OPVET_ACOSH, acosh, acosh_inside(x), 1, 1e150) \
    row(OPVET_ATANH, atanh, atanh_inside(x), -1, 1)
/* clang-format on */
