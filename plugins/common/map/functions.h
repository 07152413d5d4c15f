/* Elementary functions of vectors, for kernels: MAP_CALL(vector_exp, x).
 *
 * They are glibc's libmvec where it has them all, and libm lane by lane elsewhere. A reference
 * calls other routines: float64 ones for a narrower dtype, and SLEEF's for float64. */
#pragma once

#include "kernel.h"

#define MAP_EACH_LANE(i, x) for (size_t i = 0; (i) < sizeof(x) / sizeof((x)[0]); (i)++)

#if defined(__x86_64__) && defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 35)

/* The names are those of the vector function ABI. */
#if OPVET_VECTOR_BYTES == 64
#define MAP_ABI_F32 "_ZGVeN16"
#define MAP_ABI_F64 "_ZGVeN8"
#elif OPVET_VECTOR_BYTES == 32
#define MAP_ABI_F32 "_ZGVdN8"
#define MAP_ABI_F64 "_ZGVdN4"
#else
#define MAP_ABI_F32 "_ZGVbN4"
#define MAP_ABI_F64 "_ZGVbN2"
#endif

#define MAP_LIBRARY(name)                                                                          \
    opvet_f32v library_##name##_f32(opvet_f32v x) __asm__(MAP_ABI_F32 "v_" #name "f");             \
    opvet_f64v library_##name##_f64(opvet_f64v x) __asm__(MAP_ABI_F64 "v_" #name);

opvet_f32v vector_pow_f32(opvet_f32v a, opvet_f32v b) __asm__(MAP_ABI_F32 "vv_powf");
opvet_f64v vector_pow_f64(opvet_f64v a, opvet_f64v b) __asm__(MAP_ABI_F64 "vv_pow");

#else

#define MAP_SCALAR(name, x) _Generic((x), float : name##f, double : (name))
#define MAP_LIBRARY(name)                                                                          \
    MAP_FORMULA(library_##name, (x), {                                                             \
        MAP_EACH_LANE(i, x) x[i] = MAP_SCALAR(name, x[0])(x[i]);                                   \
        return x;                                                                                  \
    })

MAP_FORMULA(vector_pow, (a, b), {
    MAP_EACH_LANE(i, a) a[i] = MAP_SCALAR(pow, a[0])(a[i], b[i]);
    return a;
})

#endif

/* A value in each lane of a vector like `x`, and the type of such a vector. */
#define MAP_LIKE(x, value)                                                                         \
    _Generic((x), opvet_f32v : opvet_f32((float)(value)), opvet_f64v : opvet_f64(value))
#define MAP_VECTOR __auto_type
#define MAP_BY_WIDTH(x, narrow, wide) (sizeof(x)[0] == 4 ? (narrow) : (wide))

/* Masks are joined as 32-bit lanes, since gcc has no SSE2 code for wider ones. */
#define MAP_BOTH(a, b) ((opvet_u32v)(a) & (opvet_u32v)(b))

static inline bool map_all(opvet_u32v mask) {
#if OPVET_VECTOR_BYTES == 64
    return _mm512_cmpeq_epi32_mask((__m512i)mask, _mm512_setzero_si512()) == 0;
#elif defined(OPVET_X86)
    return OPVET_X86(movemask_ps)((opvet_f32v)mask) == (1 << OPVET_F32_LANES) - 1;
#else
    return mask[0] & mask[1] & mask[2] & mask[3];
#endif
}

#define MAP_PLAIN_FUNCTION(name)                                                                   \
    MAP_LIBRARY(name)                                                                              \
    MAP_FORMULA(vector_##name, (x), { return MAP_CALL(library_##name, x); })

/* libmvec makes a slow scalar call for each extreme lane, so it gets only those between `low` and
 * `high`. Beyond them a function stays as it is there if it `levels`, and else is NaN. */
#define MAP_FUNCTION(name, low, at_low, high, at_high, levels)                                     \
    MAP_LIBRARY(name)                                                                              \
    MAP_FORMULA(vector_##name, (x), {                                                              \
        MAP_VECTOR least = MAP_LIKE(x, low);                                                       \
        MAP_VECTOR most = MAP_LIKE(x, high);                                                       \
        opvet_u32v inside = MAP_BOTH(x > least, x < most);                                         \
        if (__builtin_expect(map_all(inside), 1)) return MAP_CALL(library_##name, x);              \
        MAP_VECTOR mask = (__typeof__(x < 0))inside;                                               \
        MAP_VECTOR y = opvet_select(mask, x, MAP_LIKE(x, (low) < 1 ? 0.5 : 2));                    \
        y = opvet_select(mask, MAP_CALL(library_##name, y), MAP_LIKE(x, NAN));                     \
        y = opvet_select((levels) ? x <= least : x == least, MAP_LIKE(x, at_low), y);              \
        return opvet_select((levels) ? x >= most : x == most, MAP_LIKE(x, at_high), y);            \
    })

/* clang-format off */
MAP_PLAIN_FUNCTION(erf)
MAP_PLAIN_FUNCTION(atan)
MAP_FUNCTION(exp, MAP_BY_WIDTH(x, -104, -746), 0, MAP_BY_WIDTH(x, 89, 710), INFINITY, true)
MAP_FUNCTION(expm1, -40, -1, MAP_BY_WIDTH(x, 89, 710), INFINITY, true)
MAP_FUNCTION(log, 0, -INFINITY, INFINITY, INFINITY, false)
MAP_FUNCTION(log1p, -1, -INFINITY, INFINITY, INFINITY, false)
MAP_FUNCTION(sin, -INFINITY, NAN, INFINITY, NAN, false)
MAP_FUNCTION(cos, -INFINITY, NAN, INFINITY, NAN, false)
MAP_FUNCTION(tan, -INFINITY, NAN, INFINITY, NAN, false)
MAP_FUNCTION(asin, -1, -M_PI_2, 1, M_PI_2, false)
MAP_FUNCTION(acos, -1, M_PI, 1, 0, false)
MAP_FUNCTION(sinh, MAP_BY_WIDTH(x, -90, -711), -INFINITY, MAP_BY_WIDTH(x, 90, 711), INFINITY, true)
MAP_FUNCTION(cosh, MAP_BY_WIDTH(x, -90, -711), INFINITY, MAP_BY_WIDTH(x, 90, 711), INFINITY, true)
MAP_FUNCTION(tanh, -20, -1, 20, 1, true)
MAP_FUNCTION(asinh, -INFINITY, -INFINITY, INFINITY, INFINITY, false)
MAP_FUNCTION(acosh, 1, 0, INFINITY, INFINITY, false)
MAP_FUNCTION(atanh, -1, -INFINITY, 1, INFINITY, false)

MAP_FORMULA(vector_copysign, (magnitude, x), {
    typedef __typeof__(x < 0) bits;
    return (__typeof__(x))((bits)opvet_abs(magnitude) | ((bits)x & (bits)MAP_LIKE(x, -0.0)));
})

/* To the nearest integer, or the even one of two. From `whole` on, the adder keeps no fraction. */
MAP_FORMULA(vector_round, (x), {
    MAP_VECTOR whole = MAP_LIKE(x, MAP_BY_WIDTH(x, 0x1p23, 0x1p52));
    MAP_VECTOR rounded = MAP_CALL(vector_copysign, (opvet_abs(x) + whole) - whole, x);
    return opvet_select(opvet_abs(x) < whole, rounded, x);
})

MAP_FORMULA(vector_floor, (x), {
    MAP_VECTOR nearest = MAP_CALL(vector_round, x);
    return opvet_select(nearest > x, nearest - 1, nearest);
})
/* clang-format on */
