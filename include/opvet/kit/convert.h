/* Loads and stores of vectors, from and to a tensor's dtype. A pointer needs no alignment, and the
 * `_part` forms touch nothing past their count. Stores round to nearest even; a NaN stays one. */
#ifndef OPVET_KIT_CONVERT_H
#define OPVET_KIT_CONVERT_H

#include "vector.h"

/* As many lanes as an opvet_f32v. */
typedef uint16_t opvet_u16v __attribute__((vector_size(2 * OPVET_F32_LANES)));
typedef int8_t opvet_i8v __attribute__((vector_size(OPVET_F32_LANES)));

#if OPVET_VECTOR_BYTES == 64

typedef __m256i opvet_x86_halves;

/* gcc 12 makes several instructions of __builtin_convertvector, where one will do. */
static inline opvet_u32v opvet_widen_16(opvet_u16v x) {
    return (opvet_u32v)_mm512_cvtepu16_epi32((__m256i)x);
}

static inline opvet_u16v opvet_narrow_16(opvet_u32v x) {
    return (opvet_u16v)_mm512_cvtepi32_epi16((__m512i)x);
}

#elif OPVET_VECTOR_BYTES == 32

typedef __m128i opvet_x86_halves;

static inline opvet_u32v opvet_widen_16(opvet_u16v x) {
    return (opvet_u32v)_mm256_cvtepu16_epi32((__m128i)x);
}

static inline opvet_u16v opvet_narrow_16(opvet_u32v x) {
    return (opvet_u16v)_mm_packus_epi32(_mm256_castsi256_si128((__m256i)x),
                                        _mm256_extracti128_si256((__m256i)x, 1));
}

#elif defined(OPVET_X86)

static inline opvet_u32v opvet_widen_16(opvet_u16v x) {
    return (opvet_u32v)_mm_unpacklo_epi16(_mm_set_epi64x(0, (long long)x), _mm_setzero_si128());
}

/* SSE2 packs only signed values. */
static inline opvet_u16v opvet_narrow_16(opvet_u32v x) {
    __m128i extended = (__m128i)((opvet_i32v)(x << 16) >> 16);
    return (opvet_u16v)_mm_packs_epi32(extended, extended)[0];
}

#else

static inline opvet_u32v opvet_widen_16(opvet_u16v x) {
    return __builtin_convertvector(x, opvet_u32v);
}
static inline opvet_u16v opvet_narrow_16(opvet_u32v x) {
    return __builtin_convertvector(x, opvet_u16v);
}

#endif

static inline opvet_f32v opvet_from_float16(opvet_u16v half) {
#if OPVET_VECTOR_BYTES > 16
    return OPVET_X86(cvtph_ps)((opvet_x86_halves)half);
#else
    opvet_u32v bits = opvet_widen_16(half);
    opvet_i32v magnitude = (opvet_i32v)(bits & 0x7fff);
    opvet_i32v rebiased = (magnitude << 13) + ((127 - 15) << 23);
    opvet_f32v normal = (opvet_f32v)(rebiased | ((magnitude >= 0x7c00) & 0x7f800000));
    opvet_f32v subnormal = __builtin_convertvector(magnitude, opvet_f32v) * 0x1p-24f;
    opvet_f32v value = opvet_select(magnitude < 0x400, subnormal, normal);
    return (opvet_f32v)((opvet_u32v)value | (bits >> 15 << 31));
#endif
}

static inline opvet_u16v opvet_to_float16(opvet_f32v x) {
#if OPVET_VECTOR_BYTES > 16
    return (opvet_u16v)OPVET_X86(cvtps_ph)(x, _MM_FROUND_TO_NEAREST_INT);
#else
    /* Adding 2^13 times the value's power of two leaves 11 bits of it, which the adder rounds. */
    opvet_f32v magnitude = opvet_min(opvet_abs(x), opvet_f32(0x1p16f));
    opvet_u32v power = (opvet_u32v)opvet_max(magnitude, opvet_f32(0x1p-14f)) & 0x7f800000;
    opvet_u32v shifter = power + (13 << 23);
    opvet_u32v significand = (opvet_u32v)(magnitude + (opvet_f32v)shifter) - shifter;
    opvet_u32v bits = (power >> 13) - ((127 - 14) << 10) + significand;
    opvet_u32v quiet = (opvet_u32v)((opvet_i32v)opvet_abs(x) > 0x7f800000) & 0x200;
    return opvet_narrow_16(bits | quiet | ((opvet_u32v)x >> 31 << 15));
#endif
}

static inline opvet_f32v opvet_from_bfloat16(opvet_u16v half) {
    return (opvet_f32v)(opvet_widen_16(half) << 16);
}

static inline opvet_u16v opvet_to_bfloat16(opvet_f32v x) {
    opvet_u32v bits = (opvet_u32v)x;
    opvet_f32v rounded = (opvet_f32v)(bits + 0x7fff + (bits >> 16 & 1));
    opvet_i32v is_nan = (opvet_i32v)opvet_abs(x) > 0x7f800000;
    opvet_f32v quiet = (opvet_f32v)(bits | 0x400000);
    return opvet_narrow_16((opvet_u32v)opvet_select(is_nan, quiet, rounded) >> 16);
}

/* Truncates and saturates. A NaN gives the lowest value. */
static inline opvet_i32v opvet_to_int32(opvet_f32v x) {
    opvet_f32v inside = opvet_min(opvet_max(x, opvet_f32(-0x1p31f)), opvet_f32(0x1.fffffep30f));
    return __builtin_convertvector(inside, opvet_i32v) | ((x >= 0x1p31f) & INT32_MAX);
}

static inline opvet_i8v opvet_to_int8(opvet_f32v x) {
    opvet_f32v inside = opvet_min(opvet_max(x, opvet_f32(INT8_MIN)), opvet_f32(INT8_MAX));
    opvet_u32v bytes = (opvet_u32v) __builtin_convertvector(inside, opvet_i32v) & 0xff;
    return __builtin_convertvector(opvet_narrow_16(bytes), opvet_i8v);
}

static inline opvet_f32v opvet_from_int8(opvet_i8v x) {
    opvet_i32v wide = (opvet_i32v)(opvet_widen_16(__builtin_convertvector(x, opvet_u16v)) << 16);
    return __builtin_convertvector(wide >> 16, opvet_f32v);
}

/* `dtype`, a constant, is float16, bfloat16, float32, int8 or int32. */
OPVET_INLINE opvet_f32v opvet_load_f32(opvet_dtype dtype, const void *from) {
    if (opvet_dtype_size(dtype) == 1) {
        opvet_i8v bytes;
        memcpy(&bytes, from, sizeof bytes);
        return opvet_from_int8(bytes);
    }
    if (opvet_dtype_size(dtype) == 2) {
        opvet_u16v halves;
        memcpy(&halves, from, sizeof halves);
        return dtype == OPVET_FLOAT16 ? opvet_from_float16(halves) : opvet_from_bfloat16(halves);
    }
    opvet_i32v words;
    memcpy(&words, from, sizeof words);
    return dtype == OPVET_INT32 ? __builtin_convertvector(words, opvet_f32v) : (opvet_f32v)words;
}

OPVET_INLINE void opvet_store_f32(opvet_dtype dtype, void *to, opvet_f32v x) {
    if (opvet_dtype_size(dtype) == 1) {
        opvet_i8v bytes = opvet_to_int8(x);
        memcpy(to, &bytes, sizeof bytes);
    } else if (opvet_dtype_size(dtype) == 2) {
        opvet_u16v halves = dtype == OPVET_FLOAT16 ? opvet_to_float16(x) : opvet_to_bfloat16(x);
        memcpy(to, &halves, sizeof halves);
    } else {
        opvet_i32v words = dtype == OPVET_INT32 ? opvet_to_int32(x) : (opvet_i32v)x;
        memcpy(to, &words, sizeof words);
    }
}

static inline opvet_f64v opvet_load_f64(const void *from) {
    opvet_f64v x;
    memcpy(&x, from, sizeof x);
    return x;
}

static inline void opvet_store_f64(void *to, opvet_f64v x) { memcpy(to, &x, sizeof x); }

/* The first (0) or second (1) half of the lanes, as float64. */
OPVET_INLINE opvet_f64v opvet_widen_f32(opvet_f32v x, int half) {
    typedef float narrow __attribute__((vector_size(OPVET_VECTOR_BYTES / 2)));
    narrow lanes;
    memcpy(&lanes, (const char *)&x + (size_t)half * sizeof lanes, sizeof lanes);
#if OPVET_VECTOR_BYTES > 16
    return OPVET_X86(cvtps_pd)(lanes);
#else
    return __builtin_convertvector(lanes, opvet_f64v);
#endif
}

/* The rest of the vector is zero. AVX-512's masked moves would do, but take some 200 ns beside a
 * guard page, which is where tensors end. */
static inline opvet_u32v opvet_load_bytes(const void *from, size_t bytes) {
    opvet_u32v x = {0};
    memcpy(&x, from, bytes);
    return x;
}

/* `count` is at most all the lanes. The others load as zero. */
OPVET_INLINE opvet_f32v opvet_load_part_f32(opvet_dtype dtype, const void *from, size_t count) {
    opvet_u32v elements = opvet_load_bytes(from, count * opvet_dtype_size(dtype));
    return opvet_load_f32(dtype, &elements);
}

OPVET_INLINE void opvet_store_part_f32(opvet_dtype dtype, void *to, opvet_f32v x, size_t count) {
    opvet_u32v elements = {0};
    opvet_store_f32(dtype, &elements, x);
    memcpy(to, &elements, count * opvet_dtype_size(dtype));
}

OPVET_INLINE void opvet_convert_as(opvet_dtype from, const void *source, opvet_dtype to,
                                   void *target, size_t count) {
    const char *x = (const char *)source;
    char *y = (char *)target;
    size_t x_size = opvet_dtype_size(from), y_size = opvet_dtype_size(to), i = 0;
    for (; i + OPVET_F32_LANES <= count; i += OPVET_F32_LANES)
        opvet_store_f32(to, y + i * y_size, opvet_load_f32(from, x + i * x_size));
    if (i == count) return;
    opvet_f32v rest = opvet_load_part_f32(from, x + i * x_size, count - i);
    opvet_store_part_f32(to, y + i * y_size, rest, count - i);
}

/* An array, between float32 and a 16-bit float. */
static inline void opvet_convert_halves(opvet_dtype from, const void *source, opvet_dtype to,
                                        void *target, size_t count) {
    if (from == OPVET_FLOAT16)
        opvet_convert_as(OPVET_FLOAT16, source, OPVET_FLOAT32, target, count);
    else if (from == OPVET_BFLOAT16)
        opvet_convert_as(OPVET_BFLOAT16, source, OPVET_FLOAT32, target, count);
    else if (to == OPVET_FLOAT16)
        opvet_convert_as(OPVET_FLOAT32, source, OPVET_FLOAT16, target, count);
    else
        opvet_convert_as(OPVET_FLOAT32, source, OPVET_BFLOAT16, target, count);
}

static inline opvet_f64v opvet_load_part_f64(const void *from, size_t count) {
    return (opvet_f64v)opvet_load_bytes(from, count * sizeof(double));
}

static inline void opvet_store_part_f64(void *to, opvet_f64v x, size_t count) {
    memcpy(to, &x, count * sizeof(double));
}

/* `count` values that lie `step` apart, at least 1 and at most all the lanes. The others load as
 * the first. */
OPVET_INLINE opvet_f64v opvet_load_spaced_f64(const double *from, size_t step, size_t count) {
    if (step == 1 && count == OPVET_F64_LANES) return opvet_load_f64(from);
    opvet_f64v x = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < OPVET_F64_LANES; i++) x[i] = from[i < count ? i * step : 0];
    return x;
}

OPVET_INLINE void opvet_store_spaced_f64(double *to, size_t step, opvet_f64v x, size_t count) {
    if (step == 1 && count == OPVET_F64_LANES) {
        opvet_store_f64(to, x);
        return;
    }
    double lanes[OPVET_F64_LANES];
    opvet_store_f64(lanes, x);
    for (size_t i = 0; i < count; i++) to[i * step] = lanes[i];
}

#endif
