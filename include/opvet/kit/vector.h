/* Vectors as wide as the instruction set that this file is compiled for.
 *
 * They are GCC vector types: C's operators work on them, with a scalar on either side, and a
 * comparison gives a mask, all ones in each lane where it holds. */
#ifndef OPVET_KIT_VECTOR_H
#define OPVET_KIT_VECTOR_H

#include "common.h"

/* gcc 12 warns, in C++, of the undefined operands inside its own intrinsics. */
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#if defined(__AVX512F__) && defined(__AVX512BW__)
#include <immintrin.h>
#define OPVET_VECTOR_BYTES 64
#define OPVET_X86(name) _mm512_##name
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#include <immintrin.h>
#define OPVET_VECTOR_BYTES 32
#define OPVET_X86(name) _mm256_##name
#elif defined(__SSE2__)
#include <emmintrin.h>
#define OPVET_VECTOR_BYTES 16
#define OPVET_X86(name) _mm_##name
#else
#define OPVET_VECTOR_BYTES 16
#endif
#pragma GCC diagnostic pop

enum { OPVET_F32_LANES = OPVET_VECTOR_BYTES / 4, OPVET_F64_LANES = OPVET_VECTOR_BYTES / 8 };

typedef float opvet_f32v __attribute__((vector_size(OPVET_VECTOR_BYTES)));
typedef double opvet_f64v __attribute__((vector_size(OPVET_VECTOR_BYTES)));
typedef int32_t opvet_i32v __attribute__((vector_size(OPVET_VECTOR_BYTES))); /* a mask, too */
typedef int64_t opvet_i64v __attribute__((vector_size(OPVET_VECTOR_BYTES))); /* a mask, too */
typedef uint32_t opvet_u32v __attribute__((vector_size(OPVET_VECTOR_BYTES)));
typedef uint64_t opvet_u64v __attribute__((vector_size(OPVET_VECTOR_BYTES)));

/* Picks name_f32 or name_f64 by the type of a vector. */
#ifdef __cplusplus
template <class F, class G> static inline F *opvet_pick(opvet_f32v, F *f32, G *) { return f32; }
template <class F, class G> static inline G *opvet_pick(opvet_f64v, F *, G *f64) { return f64; }
#define OPVET_GENERIC(name, x) opvet_pick(decltype(+(x))(), name##_f32, name##_f64)
#else
#define OPVET_GENERIC(name, x) _Generic((x), opvet_f32v : name##_f32, opvet_f64v : name##_f64)
#endif

/* For either type of vector. Minimum and maximum give `b` where a lane of either is NaN. The
 * multiply-add is fused where the instruction set can do that. */
#define opvet_select(mask, yes, no) OPVET_GENERIC(opvet_select, yes)(mask, yes, no)
#define opvet_abs(x) OPVET_GENERIC(opvet_abs, x)(x)
#define opvet_min(a, b) OPVET_GENERIC(opvet_min, a)(a, b)
#define opvet_max(a, b) OPVET_GENERIC(opvet_max, a)(a, b)
#define opvet_sqrt(x) OPVET_GENERIC(opvet_sqrt, x)(x)
#define opvet_fma(a, b, c) OPVET_GENERIC(opvet_fma, a)(a, b, c)

/* A value in every lane. Subtracting zero, unlike adding it, keeps the sign of a zero. */
static inline opvet_f32v opvet_f32(float value) {
    const opvet_f32v zero = {0};
    return value - zero;
}

static inline opvet_f64v opvet_f64(double value) {
    const opvet_f64v zero = {0};
    return value - zero;
}

/* The mask of the first `count` lanes, at most all. */
static inline opvet_i32v opvet_first_lanes_f32(size_t count) {
    static const int32_t order[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    opvet_i32v lanes;
    memcpy(&lanes, order, sizeof lanes);
    return lanes < (int32_t)count;
}

static inline opvet_i64v opvet_first_lanes_f64(size_t count) {
    return (opvet_i64v)opvet_first_lanes_f32(2 * count);
}

static inline opvet_f32v opvet_select_f32(opvet_i32v mask, opvet_f32v yes, opvet_f32v no) {
    return (opvet_f32v)((mask & (opvet_i32v)yes) | (~mask & (opvet_i32v)no));
}

static inline opvet_f64v opvet_select_f64(opvet_i64v mask, opvet_f64v yes, opvet_f64v no) {
    return (opvet_f64v)((mask & (opvet_i64v)yes) | (~mask & (opvet_i64v)no));
}

static inline opvet_f32v opvet_abs_f32(opvet_f32v x) {
    return (opvet_f32v)((opvet_i32v)x & INT32_MAX);
}

static inline opvet_f64v opvet_abs_f64(opvet_f64v x) {
    return (opvet_f64v)((opvet_i64v)x & INT64_MAX);
}

#ifdef OPVET_X86

static inline opvet_f32v opvet_min_f32(opvet_f32v a, opvet_f32v b) {
    return OPVET_X86(min_ps)(a, b);
}
static inline opvet_f64v opvet_min_f64(opvet_f64v a, opvet_f64v b) {
    return OPVET_X86(min_pd)(a, b);
}
static inline opvet_f32v opvet_max_f32(opvet_f32v a, opvet_f32v b) {
    return OPVET_X86(max_ps)(a, b);
}
static inline opvet_f64v opvet_max_f64(opvet_f64v a, opvet_f64v b) {
    return OPVET_X86(max_pd)(a, b);
}
static inline opvet_f32v opvet_sqrt_f32(opvet_f32v x) { return OPVET_X86(sqrt_ps)(x); }
static inline opvet_f64v opvet_sqrt_f64(opvet_f64v x) { return OPVET_X86(sqrt_pd)(x); }

#else

static inline opvet_f32v opvet_min_f32(opvet_f32v a, opvet_f32v b) {
    return opvet_select(a < b, a, b);
}
static inline opvet_f64v opvet_min_f64(opvet_f64v a, opvet_f64v b) {
    return opvet_select(a < b, a, b);
}
static inline opvet_f32v opvet_max_f32(opvet_f32v a, opvet_f32v b) {
    return opvet_select(a > b, a, b);
}
static inline opvet_f64v opvet_max_f64(opvet_f64v a, opvet_f64v b) {
    return opvet_select(a > b, a, b);
}

static inline opvet_f32v opvet_sqrt_f32(opvet_f32v x) {
    for (int i = 0; i < OPVET_F32_LANES; i++) x[i] = __builtin_sqrtf(x[i]);
    return x;
}

static inline opvet_f64v opvet_sqrt_f64(opvet_f64v x) {
    for (int i = 0; i < OPVET_F64_LANES; i++) x[i] = __builtin_sqrt(x[i]);
    return x;
}

#endif

static inline opvet_f32v opvet_fma_f32(opvet_f32v a, opvet_f32v b, opvet_f32v c) {
#if OPVET_VECTOR_BYTES > 16
    return OPVET_X86(fmadd_ps)(a, b, c);
#elif defined(__ARM_FEATURE_FMA)
    for (int i = 0; i < OPVET_F32_LANES; i++) c[i] = __builtin_fmaf(a[i], b[i], c[i]);
    return c;
#else
    return a * b + c;
#endif
}

static inline opvet_f64v opvet_fma_f64(opvet_f64v a, opvet_f64v b, opvet_f64v c) {
#if OPVET_VECTOR_BYTES > 16
    return OPVET_X86(fmadd_pd)(a, b, c);
#elif defined(__ARM_FEATURE_FMA)
    for (int i = 0; i < OPVET_F64_LANES; i++) c[i] = __builtin_fma(a[i], b[i], c[i]);
    return c;
#else
    return a * b + c;
#endif
}

#endif
