/* Elementary functions for references.
 *
 * glibc's libmvec is about twice as fast as SLEEF, and its 4 ULP are far below what an output
 * narrower than float64 can show. It does fall back to scalar calls, lane by lane, for NaNs and for
 * huge arguments: right, but slow. */
#include <float.h>

#include "numeric/isa/isa.h"
#include "numeric/isa/lanes.h"

#ifdef OPVET_HAS_SLEEF
#include <sleef.h>
#endif

#if VECTOR_BYTES == 64
#define SLEEF(name, accuracy) Sleef_##name##d8_##accuracy##avx512f
#define LIBMVEC_PREFIX "_ZGVeN8v_"
#elif VECTOR_BYTES == 32
#define SLEEF(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#define LIBMVEC_PREFIX "_ZGVdN4v_"
#else
#define SLEEF(name, accuracy) Sleef_##name##d2_##accuracy
#define LIBMVEC_PREFIX "_ZGVbN2v_"
#endif

#ifdef OPVET_HAS_SLEEF
typedef __typeof__(SLEEF(exp, u10)) vector_function; /* its result is const, which clang minds */
#else
typedef reals vector_function(reals x);
#endif

typedef struct routine {
    vector_function *vector; /* or else: */
    double (*scalar)(double);
    double ulps;
} routine;

/* The function, its name, SLEEF's suffix and ULPs, and libm's ULPs. */
/* clang-format off */
#define FUNCTIONS(row) \
    row(OPVET_EXP, exp, u10, 1, 1) \
    row(OPVET_EXPM1, expm1, u10, 1, 1) \
    row(OPVET_LOG, log, u10, 1, 1) \
    row(OPVET_SIN, sin, u10, 1, 1) \
    row(OPVET_COS, cos, u10, 1, 1) \
    row(OPVET_TANH, tanh, u10, 1, 3) \
    row(OPVET_ERF, erf, u10, 1, 2) \
    row(OPVET_ERFC, erfc, u15, 1.5, 6) \
    row(OPVET_LOG1P, log1p, u10, 1, 1) \
    row(OPVET_TAN, tan, u10, 1, 1) \
    row(OPVET_ASIN, asin, u10, 1, 1) \
    row(OPVET_ACOS, acos, u10, 1, 1) \
    row(OPVET_ATAN, atan, u10, 1, 1) \
    row(OPVET_SINH, sinh, u10, 1, 2) \
    row(OPVET_COSH, cosh, u10, 1, 2) \
    row(OPVET_ASINH, asinh, u10, 1, 2) \
    row(OPVET_ACOSH, acosh, u10, 1, 2) \
    row(OPVET_ATANH, atanh, u10, 1, 2)
/* clang-format on */

#ifdef OPVET_HAS_SLEEF
#define ACCURATE(function, name, suffix, ulps, libm_ulps)                                          \
    [function] = {SLEEF(name, suffix), NULL, ulps},
#else
#define ACCURATE(function, name, suffix, ulps, libm_ulps) [function] = {NULL, name, libm_ulps},
#endif
static const routine accurate[] = {FUNCTIONS(ACCURATE)};

#ifdef OPVET_HAS_LIBMVEC
/* glibc declares these only under -ffast-math. The names are those of the vector function ABI. */
#define DECLARE(function, name, ...) vector_function libmvec_##name __asm__(LIBMVEC_PREFIX #name);
FUNCTIONS(DECLARE)

#define QUICK(function, name, ...) [function] = {libmvec_##name, NULL, 4},
static const routine quick[] = {FUNCTIONS(QUICK)};

#include "numeric/isa/quick_math.h"

#define DEFINE(function, name, formula, low, high)                                                 \
    static reals quicker_##name(reals x) {                                                         \
        real_bits is_outside = ~((real_bits)(x > (low)) & (real_bits)(x < (high)));                \
        if (!any_sign(is_outside)) return formula;                                                 \
        reals outside = libmvec_##name(x);                                                         \
        x = reals_select(is_outside, reals_of(0.5 + ((low) > 0.5)), x);                            \
        return reals_select(is_outside, outside, formula);                                         \
    }
QUICK_FUNCTIONS(DEFINE)

#define QUICKER(function, name, ...)                                                               \
    [function] = {(vector_function *)quicker_##name, NULL, QUICK_ULPS},
static const routine quicker[COUNT_OF(accurate)] = {QUICK_FUNCTIONS(QUICKER)};

static const routine *for_narrow_outputs(opvet_function function) {
    return quicker[function].vector ? &quicker[function] : &quick[function];
}
#else
static const routine *for_narrow_outputs(opvet_function function) { return &accurate[function]; }
#endif

/* Between these magnitudes SLEEF overflows on its way to a finite result. */
typedef struct gap {
    long double (*filler)(long double);
    double from, to;
} gap;

static const gap gaps[COUNT_OF(accurate)] = {
    [OPVET_LOG1P] = {log1pl, 1e307, DBL_MAX}, [OPVET_SINH] = {sinhl, 709, 711},
    [OPVET_COSH] = {coshl, 709, 711},         [OPVET_ASINH] = {asinhl, 1e153, DBL_MAX},
    [OPVET_ACOSH] = {acoshl, 1e153, DBL_MAX},
};

static void apply(vector_function *function, const double *x, size_t count, double *y) {
    size_t i = 0;
    for (; i + REAL_LANES <= count; i += REAL_LANES) {
        reals_store(y + i, function(reals_load(x + i)));
    }
    if (i == count) return;
    /* Padding with ones keeps `log` off its slow path. */
    size_t bytes = (count - i) * sizeof(double);
    real_bits all = ~(real_bits){0};
    real_bits used = (real_bits)reals_load_part(&all, bytes);
    reals last = reals_select(used, reals_load_part(x + i, bytes), reals_of(1));
    reals_store_part(y + i, function(last), bytes);
}

static void apply_around(const gap *hole, vector_function *function, const double *x, size_t count,
                         double *y) {
    double kept[CHUNK];
    for (size_t done = 0; done < count; done += CHUNK) {
        size_t part = size_min(count - done, CHUNK);
        memcpy(kept, x + done, part * sizeof *kept);
        apply(function, kept, part, y + done);
        for (size_t i = 0; i < part; i++)
            if (fabs(kept[i]) > hole->from && fabs(kept[i]) <= hole->to)
                y[done + i] = (double)hole->filler(kept[i]);
    }
}

double isa_math(opvet_function function, opvet_dtype dtype, const double *x, size_t count,
                double *y) {
    /* A plugin built for a later host may ask for a function that this one lacks. */
    if ((size_t)function >= COUNT_OF(accurate)) {
        for (size_t i = 0; i < count; i++) y[i] = NAN;
        return NAN;
    }
    const routine *chosen =
        dtype == OPVET_FLOAT64 ? &accurate[function] : for_narrow_outputs(function);
    if (chosen->vector && chosen == &accurate[function] && gaps[function].filler) {
        apply_around(&gaps[function], chosen->vector, x, count, y);
    } else if (chosen->vector) {
        apply(chosen->vector, x, count, y);
    } else {
        for (size_t i = 0; i < count; i++) y[i] = chosen->scalar(x[i]);
    }
    return chosen->ulps * DBL_EPSILON;
}
