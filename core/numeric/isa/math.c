/* Elementary functions for references.
 *
 * glibc's libmvec is about twice as fast as SLEEF, and its 4 ULP are far below what an output
 * narrower than float64 can show. But it falls back to slow scalar calls for NaNs and for extreme
 * arguments, so those go to SLEEF. */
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

/* Without its ends. An empty one stands for all arguments. */
typedef struct range {
    double low, high;
} range;

typedef struct routine {
    vector_function *vector; /* or else: */
    double (*scalar)(double);
    double ulps;
    range within;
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

#define DEFINE(function, name, formula, ...)                                                       \
    static reals quicker_##name(reals x) { return formula; }
QUICK_FUNCTIONS(DEFINE)

#define QUICKER(function, name, formula, low, high)                                                \
    [function] = {(vector_function *)quicker_##name, NULL, QUICK_ULPS, {low, high}},
static const routine quicker[COUNT_OF(accurate)] = {QUICK_FUNCTIONS(QUICKER)};

/* Where libmvec makes no scalar call. For the other functions it never does. */
static const range libmvec_ranges[COUNT_OF(accurate)] = {
    [OPVET_SINH] = {-707, 707}, [OPVET_TANH] = {-1e300, 1e300}, [OPVET_SIN] = {-8e6, 8e6},
    [OPVET_COS] = {-8e6, 8e6},  [OPVET_TAN] = {-8e6, 8e6},      [OPVET_ASIN] = {-1, 1},
    [OPVET_ACOS] = {-1, 1},     [OPVET_ERFC] = {-1e300, 26},    [OPVET_EXP] = {-707, 707},
    [OPVET_COSH] = {-707, 707}, [OPVET_LOG] = {1e-300, 1e300},  [OPVET_LOG1P] = {-1, 1e300},
};

static routine for_narrow_outputs(opvet_function function) {
    if (quicker[function].vector) return quicker[function];
    routine chosen = quick[function];
    chosen.within = libmvec_ranges[function];
    return chosen;
}
#else
static routine for_narrow_outputs(opvet_function function) { return (void)function, (routine){0}; }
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

static void apply_accurately(opvet_function function, const double *x, size_t count, double *y) {
    const routine *chosen = &accurate[function];
    if (!chosen->vector) {
        for (size_t i = 0; i < count; i++) y[i] = chosen->scalar(x[i]);
    } else if (gaps[function].filler) {
        apply_around(&gaps[function], chosen->vector, x, count, y);
    } else {
        apply(chosen->vector, x, count, y);
    }
}

static bool are_inside(range within, const double *x, size_t count) {
    float_bits inside = ~(float_bits){0}; /* gcc has no SSE2 code for wider masks */
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + REAL_LANES <= count; i += REAL_LANES) {
        reals some = reals_load(x + i);
        inside &= (float_bits)(some > within.low) & (float_bits)(some < within.high);
    }
    while (i < count && x[i] > within.low && x[i] < within.high) i++;
    return i == count && !any_sign((real_bits)~inside);
}

/* For at most a chunk. An element's own value decides which routine it gets. */
static void apply_quickly(opvet_function function, const routine *chosen, const double *x,
                          size_t count, double *y) {
    range within = chosen->within;
    if (within.low == within.high || are_inside(within, x, count)) {
        apply(chosen->vector, x, count, y);
        return;
    }
    double others[CHUNK];
    uint16_t places[CHUNK] = {0};
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        double value = x[i];
        y[i] = others[found] = value;
        places[found] = (uint16_t)i;
        found += ((value > within.low) & (value < within.high)) ? 0 : 1;
    }
    double ordinary = fmax(within.low, 0) + 0.5;
    for (size_t i = 0; i < found; i++) y[places[i]] = ordinary;
    apply(chosen->vector, y, count, y);
    apply_accurately(function, others, found, others);
    for (size_t i = 0; i < found; i++) y[places[i]] = others[i];
}

double isa_math(opvet_function function, opvet_dtype dtype, const double *x, size_t count,
                double *y) {
    /* A plugin built for a later host may ask for a function that this one lacks. */
    if ((size_t)function >= COUNT_OF(accurate)) {
        for (size_t i = 0; i < count; i++) y[i] = NAN;
        return NAN;
    }
    routine chosen = for_narrow_outputs(function);
    if (dtype == OPVET_FLOAT64 || !chosen.vector) {
        apply_accurately(function, x, count, y);
        return accurate[function].ulps * DBL_EPSILON;
    }
    for (size_t done = 0; done < count; done += CHUNK)
        apply_quickly(function, &chosen, x + done, size_min(count - done, CHUNK), y + done);
    return fmax(chosen.ulps, accurate[function].ulps) * DBL_EPSILON;
}
