/* Moves one vector between the float dtypes and the lanes that arithmetic is done in. */
#pragma once

#include "numeric/dtype.h"
#include "numeric/isa/lanes.h"

/* As many as `reals` has lanes, and as many as `floats` has. */
typedef float few_floats __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef uint16_t half_bits __attribute__((vector_size(VECTOR_BYTES / 2)));

INLINE reals reals_from_floats(few_floats x) {
#if VECTOR_BYTES > 16
    return X86(cvtps_pd)(x);
#else
    return __builtin_convertvector(x, reals);
#endif
}

INLINE reals load_float16(const uint16_t *source) {
#if VECTOR_BYTES == 64
    return reals_from_floats(_mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)source)));
#elif VECTOR_BYTES == 32
    return reals_from_floats(_mm_cvtph_ps(_mm_loadl_epi64((const __m128i *)source)));
#else
    /* Moved into a double's fields, a subnormal has gained a hidden one, which `lower` takes off
     * again, and an infinity or a NaN has become 2^16 or more. */
    real_bits half = {source[0], source[1]};
    reals moved = (reals)(((half & 0x7fff) << 42) + ((uint64_t)(1023 - 15) << 52));
    reals lower = moved + moved - 0x1p-14;
    real_bits special = (real_bits)(moved >= 0x1p16) & REAL_EXPONENT;
    real_bits quiet = (real_bits)(moved > 0x1p16) & UINT64_C(1) << 51;
    return (reals)((real_bits)reals_min(moved, lower) | special | quiet | half >> 15 << 63);
#endif
}

INLINE reals load_bfloat16(const uint16_t *source) {
#if VECTOR_BYTES == 64
    __m256i words = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)source));
    return reals_from_floats((few_floats)_mm256_slli_epi32(words, 16));
#elif VECTOR_BYTES == 32
    __m128i halves = _mm_loadl_epi64((const __m128i *)source);
    return reals_from_floats((few_floats)_mm_unpacklo_epi16(_mm_setzero_si128(), halves));
#else
    typedef uint32_t few_words __attribute__((vector_size(8)));
    return reals_from_floats((few_floats)((few_words){source[0], source[1]} << 16));
#endif
}

INLINE reals load_float32(const void *source) {
    few_floats x;
    memcpy(&x, source, sizeof x);
    return reals_from_floats(x);
}

/* REAL_LANES elements of a float dtype, from index `at`. */
INLINE reals load_elements(opvet_dtype dtype, const void *elements, size_t at) {
    switch (dtype) {
    case OPVET_FLOAT16: return load_float16((const uint16_t *)elements + at);
    case OPVET_BFLOAT16: return load_bfloat16((const uint16_t *)elements + at);
    case OPVET_FLOAT32: return load_float32((const float *)elements + at);
    default: return reals_load((const double *)elements + at);
    }
}

/* The same for a `count` below REAL_LANES; the other lanes are zero. */
INLINE reals load_last_elements(opvet_dtype dtype, const void *elements, size_t at, size_t count) {
    size_t size = opvet_dtype_size(dtype);
    reals part = reals_load_part((const char *)elements + at * size, count * size);
    uint16_t padded[VECTOR_BYTES / 2];
    memcpy(padded, &part, sizeof padded);
    return load_elements(dtype, padded, 0);
}

/* These two round to nearest even, and keep a NaN's sign and leading digits. */
INLINE half_bits float16_from_floats(floats x) {
#if VECTOR_BYTES > 16
    return (half_bits)X86(cvtps_ph)(x, _MM_FROUND_TO_NEAREST_INT);
#else
    float_bits magnitude = (float_bits)x & INT32_MAX;
    floats capped = floats_min((floats)magnitude, floats_of(0x1p16F));
    /* Adding 2^13 times the binade leaves the rounded significand in the sum's low bits. */
    floats binade = floats_max((floats)((float_bits)capped & 0x7f800000), floats_of(0x1p-14F));
    floats shifter = binade * 0x1p13F;
    float_bits significand = (float_bits)(capped + shifter) - (float_bits)shifter;
    float_bits half = significand + ((float_bits)binade >> 13) - ((127 - 14) << 10);
    float_bits is_nan = (float_bits)((signed_words)magnitude > 0x7f800000);
    half |= is_nan & (0x200 | (magnitude >> 13 & 0x3ff));
    return __builtin_convertvector(half | ((float_bits)x >> 16 & 0x8000), half_bits);
#endif
}

INLINE half_bits bfloat16_from_floats(floats x) {
    float_bits bits = (float_bits)x;
    float_bits is_nan = (float_bits)((signed_words)(bits & INT32_MAX) > 0x7f800000);
    float_bits rounded = bits + (~is_nan & (0x7fff + (bits >> 16 & 1)));
    return __builtin_convertvector((rounded | (is_nan & 0x400000)) >> 16, half_bits);
}

/* What `reals_round` needs of a format narrower than float64. */
typedef struct rounding {
    reals smallest, largest, shift;
} rounding;

INLINE rounding rounding_to(const float_format *format) {
    return (rounding){reals_of(format->precision.smallest), reals_of(format->precision.largest),
                      reals_of((double)(INT64_C(1) << (53 - format->digits)))};
}

/* The last digit of `shifter` is the format's, so the addition is the one rounding. */
INLINE reals reals_round(const rounding *to, reals x) {
    reals shifter = reals_min(reals_binade(x, to->smallest), reals_of(0x1p128)) * to->shift;
    reals rounded = reals_abs(x) + shifter - shifter;
    rounded = reals_select((real_bits)(rounded > to->largest), reals_of(INFINITY), rounded);
    return (reals)((real_bits)rounded | ((real_bits)x & REAL_SIGN));
}
