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

#define MAP_FUNCTION(name)                                                                         \
    opvet_f32v vector_##name##_f32(opvet_f32v x) __asm__(MAP_ABI_F32 "v_" #name "f");              \
    opvet_f64v vector_##name##_f64(opvet_f64v x) __asm__(MAP_ABI_F64 "v_" #name);

opvet_f32v vector_pow_f32(opvet_f32v a, opvet_f32v b) __asm__(MAP_ABI_F32 "vv_powf");
opvet_f64v vector_pow_f64(opvet_f64v a, opvet_f64v b) __asm__(MAP_ABI_F64 "vv_pow");

#else

#define MAP_SCALAR(name, x) _Generic((x), float : name##f, double : (name))
#define MAP_FUNCTION(name)                                                                         \
    MAP_FORMULA(vector_##name, (x), {                                                              \
        MAP_EACH_LANE(i, x) x[i] = MAP_SCALAR(name, x[0])(x[i]);                                   \
        return x;                                                                                  \
    })

MAP_FORMULA(vector_pow, (a, b), {
    MAP_EACH_LANE(i, a) a[i] = MAP_SCALAR(pow, a[0])(a[i], b[i]);
    return a;
})

#endif

/* clang-format off */
MAP_FUNCTION(exp) MAP_FUNCTION(expm1) MAP_FUNCTION(log) MAP_FUNCTION(log1p) MAP_FUNCTION(erf)
MAP_FUNCTION(sin) MAP_FUNCTION(cos) MAP_FUNCTION(tan)
MAP_FUNCTION(asin) MAP_FUNCTION(acos) MAP_FUNCTION(atan)
MAP_FUNCTION(sinh) MAP_FUNCTION(cosh) MAP_FUNCTION(tanh)
MAP_FUNCTION(asinh) MAP_FUNCTION(acosh) MAP_FUNCTION(atanh)
/* clang-format on */

/* A value in each lane of a vector like `x`, and the type of such a vector. */
#define MAP_LIKE(x, value)                                                                         \
    _Generic((x), opvet_f32v : opvet_f32((float)(value)), opvet_f64v : opvet_f64(value))
#define MAP_VECTOR __auto_type

                MAP_FORMULA(vector_copysign, (magnitude, x),
                            {
                                typedef __typeof__(x < 0) bits;
                                return (__typeof__(x))((bits)opvet_abs(magnitude) |
                                                       ((bits)x & (bits)MAP_LIKE(x, -0.0)));
                            })

    /* To the nearest integer, or the even one of two. From `whole` on, the adder keeps no fraction.
     */
    MAP_FORMULA(vector_round, (x),
                {
                    MAP_VECTOR whole = MAP_LIKE(x, sizeof x[0] == 4 ? 0x1p23 : 0x1p52);
                    MAP_VECTOR rounded =
                        MAP_CALL(vector_copysign, (opvet_abs(x) + whole) - whole, x);
                    return opvet_select(opvet_abs(x) < whole, rounded, x);
                })

        MAP_FORMULA(vector_floor, (x), {
            MAP_VECTOR nearest = MAP_CALL(vector_round, x);
            return opvet_select(nearest > x, nearest - 1, nearest);
        })
