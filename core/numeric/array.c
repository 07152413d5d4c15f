/* Chooses among the builds of isa/. */
#include "numeric/array.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "numeric/cpu.h"
#include "numeric/isa/limit.h"

extern const array_functions array_functions_baseline, array_functions_avx2, array_functions_avx512;

/* Each needs all that the one before it needs. */
static const struct {
    const array_functions *functions;
    const char *features;
} builds[] = {
    {&array_functions_baseline, NULL},
#ifdef OPVET_HAS_BUILDS
    {&array_functions_avx2, "avx2 fma f16c"},
    {&array_functions_avx512, "avx2 fma f16c avx512f avx512bw avx512dq avx512vl"},
#endif
};

const array_functions *array_at(size_t i) {
    return i < COUNT_OF(builds) && cpu_has_all(builds[i].features) ? builds[i].functions : NULL;
}

const array_functions *array_best(void) {
    static const array_functions *_Atomic chosen; /* threads that race store the same value */
    const array_functions *best = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (best) return best;
    for (size_t i = COUNT_OF(builds); !best; i--) best = array_at(i - 1);
    atomic_store_explicit(&chosen, best, memory_order_relaxed);
    return best;
}

double array_limit_of(const array_limit *limit, opvet_dtype dtype, double exact, double error) {
    if (limit->exact) return 0;
    const float_format *format = dtype_find(dtype)->format;
    if (!format) return limit_of_integer(limit, fabs(exact));
    limit_terms terms = limit_terms_of(limit, format);
    reals value = reals_of(exact);
    reals binade = reals_binade(value, reals_of(format->precision.smallest));
    return limit_of_reals(&terms, value, binade, finite_or_zero(reals_of(error)))[0];
}
