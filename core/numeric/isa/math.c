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

#ifdef OPVET_HAS_SLEEF
static const routine accurate[] = {
    [OPVET_EXP] = {SLEEF(exp, u10), NULL, 1}, [OPVET_EXPM1] = {SLEEF(expm1, u10), NULL, 1},
    [OPVET_LOG] = {SLEEF(log, u10), NULL, 1}, [OPVET_SIN] = {SLEEF(sin, u10), NULL, 1},
    [OPVET_COS] = {SLEEF(cos, u10), NULL, 1}, [OPVET_TANH] = {SLEEF(tanh, u10), NULL, 1},
    [OPVET_ERF] = {SLEEF(erf, u10), NULL, 1}, [OPVET_ERFC] = {SLEEF(erfc, u15), NULL, 1.5},
};
#else
static const routine accurate[] = {
    [OPVET_EXP] = {NULL, exp, 1}, [OPVET_EXPM1] = {NULL, expm1, 1}, [OPVET_LOG] = {NULL, log, 1},
    [OPVET_SIN] = {NULL, sin, 1}, [OPVET_COS] = {NULL, cos, 1},     [OPVET_TANH] = {NULL, tanh, 3},
    [OPVET_ERF] = {NULL, erf, 2}, [OPVET_ERFC] = {NULL, erfc, 6},
};
#endif

#ifdef OPVET_HAS_LIBMVEC
/* glibc declares these only under -ffast-math. The names are those of the vector function ABI. */
vector_function libmvec_exp __asm__(LIBMVEC_PREFIX "exp");
vector_function libmvec_expm1 __asm__(LIBMVEC_PREFIX "expm1");
vector_function libmvec_log __asm__(LIBMVEC_PREFIX "log");
vector_function libmvec_sin __asm__(LIBMVEC_PREFIX "sin");
vector_function libmvec_cos __asm__(LIBMVEC_PREFIX "cos");
vector_function libmvec_tanh __asm__(LIBMVEC_PREFIX "tanh");
vector_function libmvec_erf __asm__(LIBMVEC_PREFIX "erf");
vector_function libmvec_erfc __asm__(LIBMVEC_PREFIX "erfc");

static const routine quick[] = {
    [OPVET_EXP] = {libmvec_exp, NULL, 4}, [OPVET_EXPM1] = {libmvec_expm1, NULL, 4},
    [OPVET_LOG] = {libmvec_log, NULL, 4}, [OPVET_SIN] = {libmvec_sin, NULL, 4},
    [OPVET_COS] = {libmvec_cos, NULL, 4}, [OPVET_TANH] = {libmvec_tanh, NULL, 4},
    [OPVET_ERF] = {libmvec_erf, NULL, 4}, [OPVET_ERFC] = {libmvec_erfc, NULL, 4},
};
#else
static const routine *const quick = accurate;
#endif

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

double isa_math(opvet_function function, opvet_dtype dtype, const double *x, size_t count,
                double *y) {
    /* A plugin built for a later host may ask for a function that this one lacks. */
    if ((size_t)function >= COUNT_OF(accurate)) {
        for (size_t i = 0; i < count; i++) y[i] = NAN;
        return NAN;
    }
    const routine *chosen = dtype == OPVET_FLOAT64 ? &accurate[function] : &quick[function];
    if (chosen->vector) {
        apply(chosen->vector, x, count, y);
    } else {
        for (size_t i = 0; i < count; i++) y[i] = chosen->scalar(x[i]);
    }
    return chosen->ulps * DBL_EPSILON;
}
