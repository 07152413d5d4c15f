/* Vectors as wide as this build's registers. Every operation here is exact or correctly rounded, so
 * all builds give the same bits. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(OPVET_BUILD_AVX512)
#define VECTOR_BYTES 64
#define X86(name) _mm512_##name
#define X86_INTEGERS __m512i
#elif defined(OPVET_BUILD_AVX2)
#define VECTOR_BYTES 32
#define X86(name) _mm256_##name
#define X86_INTEGERS __m256i
#elif defined(__x86_64__)
#define VECTOR_BYTES 16
#define X86(name) _mm_##name
#define X86_INTEGERS __m128i
#else
#define VECTOR_BYTES 16
#endif

/* For functions that are only quick once their constant arguments are folded. */
#define INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(condition, 0)

enum { REAL_LANES = VECTOR_BYTES / 8, FLOAT_LANES = VECTOR_BYTES / 4 };

/* A cast between two of these keeps the bits. A comparison gives a lane of ones for true. */
typedef double reals __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t real_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t float_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t signed_words __attribute__((vector_size(VECTOR_BYTES)));

#define REAL_SIGN UINT64_C(0x8000000000000000)
#define REAL_EXPONENT UINT64_C(0x7ff0000000000000)

/* Subtracting zero, unlike adding it, keeps the sign of a zero. */
INLINE reals reals_of(double value) { return value - (reals){0}; }
INLINE floats floats_of(float value) { return value - (floats){0}; }

INLINE reals reals_load(const void *source) {
    reals value;
    memcpy(&value, source, sizeof value);
    return value;
}

INLINE floats floats_load(const void *source) { return (floats)reals_load(source); }
INLINE void reals_store(void *target, reals value) { memcpy(target, &value, sizeof value); }
INLINE void floats_store(void *target, floats value) { memcpy(target, &value, sizeof value); }

/* The first `bytes` of a vector, which are fewer than all; the rest is zero. */
INLINE reals reals_load_part(const void *source, size_t bytes) {
#if VECTOR_BYTES == 64
    return (reals)_mm512_maskz_loadu_epi8((UINT64_C(1) << bytes) - 1, source);
#else
    reals value = {0};
    memcpy(&value, source, bytes);
    return value;
#endif
}

INLINE void reals_store_part(void *target, reals value, size_t bytes) {
#if VECTOR_BYTES == 64
    _mm512_mask_storeu_epi8(target, (UINT64_C(1) << bytes) - 1, (__m512i)value);
#else
    memcpy(target, &value, bytes);
#endif
}

INLINE reals reals_select(real_bits mask, reals yes, reals no) {
    return (reals)((mask & (real_bits)yes) | (~mask & (real_bits)no));
}

INLINE floats floats_select(float_bits mask, floats yes, floats no) {
    return (floats)((mask & (float_bits)yes) | (~mask & (float_bits)no));
}

INLINE reals reals_abs(reals x) { return (reals)((real_bits)x & ~REAL_SIGN); }
INLINE real_bits reals_are_finite(reals x) { return (real_bits)(reals_abs(x) < INFINITY); }
INLINE real_bits reals_are_nan(reals x) { return ~(real_bits)(reals_abs(x) <= INFINITY); }

/* Minima and maxima give `b` where the two are equal or either is a NaN. */
#ifdef X86
INLINE reals reals_min(reals a, reals b) { return X86(min_pd)(a, b); }
INLINE reals reals_max(reals a, reals b) { return X86(max_pd)(a, b); }
INLINE floats floats_min(floats a, floats b) { return X86(min_ps)(a, b); }
INLINE floats floats_max(floats a, floats b) { return X86(max_ps)(a, b); }
#else
INLINE reals reals_min(reals a, reals b) { return reals_select((real_bits)(a < b), a, b); }
INLINE reals reals_max(reals a, reals b) { return reals_select((real_bits)(a > b), a, b); }
INLINE floats floats_min(floats a, floats b) { return floats_select((float_bits)(a < b), a, b); }
INLINE floats floats_max(floats a, floats b) { return floats_select((float_bits)(a > b), a, b); }
#endif

/* For lanes without a NaN. */
INLINE double reals_largest(reals x) {
#if VECTOR_BYTES == 64
    return _mm512_reduce_max_pd(x);
#else
    double largest = x[0];
    for (int lane = 1; lane < REAL_LANES; lane++) largest = x[lane] > largest ? x[lane] : largest;
    return largest;
#endif
}

/* The power of two at or below |x|, but at least `smallest`; infinite if x is not finite. */
INLINE reals reals_binade(reals x, reals smallest) {
    return reals_max((reals)((real_bits)x & REAL_EXPONENT), smallest);
}

INLINE floats floats_sqrt(floats x) {
#ifdef X86
    return X86(sqrt_ps)(x);
#else
    for (int lane = 0; lane < FLOAT_LANES; lane++) x[lane] = sqrtf(x[lane]);
    return x;
#endif
}

/* Whether any lane has its top bit set. */
INLINE bool any_sign(real_bits x) {
#if VECTOR_BYTES == 64
    return _mm512_movepi64_mask((__m512i)x) != 0;
#elif defined(X86)
    return X86(movemask_pd)((reals)x) != 0;
#else
    return (x[0] | x[1]) >> 63;
#endif
}

/* Whether a <= b < infinity in every lane, which no NaN is. */
INLINE bool all_within_finite(reals a, reals b) {
#if VECTOR_BYTES == 64
    __mmask8 within = _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
    within = _mm512_mask_cmp_pd_mask(within, b, reals_of(INFINITY), _CMP_LT_OQ);
    return _kortestc_mask8_u8(within, within);
#elif defined(X86)
    return X86(movemask_pd)(X86(and_pd)((reals)(a <= b), (reals)(b < INFINITY))) ==
           (1 << REAL_LANES) - 1;
#else
    return !any_sign(~((real_bits)(a <= b) & (real_bits)(b < INFINITY)));
#endif
}

/* Whether every lane holds the same bits in both, and no NaN. */
INLINE bool all_same_numbers(reals a, reals b) {
#if VECTOR_BYTES == 64
    __mmask8 same = _mm512_cmpeq_epi64_mask((__m512i)a, (__m512i)b);
    same = _mm512_mask_cmp_pd_mask(same, b, b, _CMP_ORD_Q);
    return _kortestc_mask8_u8(same, same);
#else
    return !any_sign((real_bits)(a != b) | ((real_bits)a ^ (real_bits)b));
#endif
}

/* The 64-bit products of the low 32 bits of each lane. */
INLINE real_bits multiply_low_words(real_bits a, real_bits b) {
#if defined(X86)
    return (real_bits)X86(mul_epu32)((X86_INTEGERS)a, (X86_INTEGERS)b);
#elif defined(__aarch64__)
    return (real_bits)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
#else
    return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}
