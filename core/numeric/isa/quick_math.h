/* The commonest functions without libmvec's tables, whose gathers take most of its time. A lane
 * outside the usual range must not come here. For math.c, on x86-64. */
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

/* The coefficients start at the highest power. */
INLINE reals polynomial(reals x, const double *coefficients, size_t count) {
    reals sum = reals_of(coefficients[0]);
#pragma GCC unroll 16
    for (size_t i = 1; i < count; i++) sum = multiply_add(sum, x, reals_of(coefficients[i]));
    return sum;
}

INLINE reals with_sign_of(reals y, reals x) {
    return (reals)((real_bits)y | ((real_bits)x & REAL_SIGN));
}

/* 2^n exp(r), with |r| <= ln 2 / 2. ln 2 is split, so that n times its head is exact. */
INLINE reals exp_inside(reals x) {
    static const double series[] = {1.0 / 479001600,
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
    reals shifted = multiply_add(x, reals_of(M_LOG2E), reals_of(0x1.8p52)), n = shifted - 0x1.8p52;
    reals r = multiply_add(n, reals_of(-0x1.62e42feep-1), x);
    r = multiply_add(n, reals_of(-0x1.a39ef35793c76p-33), r);
    return (reals)((real_bits)polynomial(r, series, COUNT_OF(series)) + ((real_bits)shifted << 52));
}

/* log(x + offset), for an offset of 0 or 1. That sum is 2^k (1 + f), with 1 + f within a factor
 * sqrt(2) of 1, and log(1 + f) = 2 atanh(f / (2 + f)). */
INLINE reals log_inside(reals x, double offset) {
    static const double series[] = {2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11,
                                    2.0 / 9,  2.0 / 7,  2.0 / 5,  2.0 / 3,  2};
    real_bits exponent = (real_bits)((x + offset) * M_SQRT2) >> 52;
    reals scale = (reals)((2046 - exponent) << 52);
    reals k = (reals)(exponent | (real_bits)reals_of(0x1p52)) - (0x1p52 + 1023);
    reals f = multiply_add(x, scale, offset * scale - 1), s = f / (2 + f);
    return multiply_add(k, reals_of(M_LN2), s * polynomial(s * s, series, COUNT_OF(series)));
}

INLINE reals log1p_inside(reals x) { return with_sign_of(log_inside(x, 1), x); }

INLINE reals cosh_inside(reals x) {
    reals grown = exp_inside(reals_abs(x));
    return 0.5 * grown + 0.5 / grown;
}

INLINE reals asinh_inside(reals x) {
    reals square = x * x;
    return with_sign_of(log_inside(reals_abs(x) + square / (1 + X86(sqrt_pd)(1 + square)), 1), x);
}

INLINE reals acosh_inside(reals x) {
    return log_inside((x - 1) + X86(sqrt_pd)((x - 1) * (x + 1)), 1);
}

INLINE reals atanh_inside(reals x) {
    reals size = reals_abs(x);
    return with_sign_of(0.5 * log_inside(2 * size / (1 - size), 1), x);
}

/* The function, its name, its formula, and the open range that the formula serves. */
/* clang-format off */
#define QUICK_FUNCTIONS(row) \
    row(OPVET_EXP, exp, exp_inside(x), -705, 705) \
    row(OPVET_LOG, log, log_inside(x, 0), 1e-300, 1e300) \
    row(OPVET_LOG1P, log1p, log1p_inside(x), -1, 1e300) \
    row(OPVET_COSH, cosh, cosh_inside(x), -705, 705) \
    row(OPVET_ASINH, asinh, asinh_inside(x), -1e150, 1e150) \
    row(OPVET_ACOSH, acosh, acosh_inside(x), 1, 1e150) \
    row(OPVET_ATANH, atanh, atanh_inside(x), -1, 1)
/* clang-format on */
