/* What the kit's headers share: inlining, limits of the float dtypes, and tasks. */
#ifndef OPVET_KIT_COMMON_H
#define OPVET_KIT_COMMON_H

#include <float.h>
#include <math.h>
#include <string.h>

#include "../operator.h"

#ifdef __FAST_MATH__
#error "-ffast-math would remove a reference's NaNs, infinities and compensated sums"
#endif

/* For a function whose constant arguments choose its code. Call it by name, not by pointer. */
#define OPVET_INLINE static inline __attribute__((always_inline))

/* For a function that hands formulas to a driver, so that they end up inside its loops. */
#define OPVET_FLATTEN __attribute__((flatten))

/* The unit roundoff of float64, in which a reference counts its own error. */
#define OPVET_ROUNDOFF 0x1p-53

static inline size_t opvet_lesser(size_t a, size_t b) { return a < b ? a : b; }

static inline size_t opvet_greater(size_t a, size_t b) { return a > b ? a : b; }

static inline size_t opvet_ceil_div(size_t a, size_t b) { return (a + b - 1) / b; }

static inline void *opvet_element(const opvet_tensor *dense, size_t index) {
    return (char *)dense->data + index * opvet_dtype_size(dense->dtype);
}

/* The largest finite value of a float dtype. */
static inline double opvet_largest(opvet_dtype dtype) {
    switch (dtype) {
    case OPVET_FLOAT16: return 0x1.ffcp15;
    case OPVET_BFLOAT16: return 0x1.fep127;
    case OPVET_FLOAT32: return FLT_MAX;
    default: return DBL_MAX;
    }
}

/* The largest relative error of rounding to a float dtype. */
static inline double opvet_roundoff(opvet_dtype dtype) {
    switch (dtype) {
    case OPVET_FLOAT16: return 0x1p-11;
    case OPVET_BFLOAT16: return 0x1p-8;
    case OPVET_FLOAT32: return 0x1p-24;
    default: return OPVET_ROUNDOFF;
    }
}

/* What underflow adds to a reference's own error. No narrower dtype can tell. */
static inline double opvet_underflow(opvet_dtype dtype) {
    return dtype == OPVET_FLOAT64 ? 0x1p-1074 : 0;
}

static inline bool opvet_computes_in_half(const opvet_problem *problem) {
    return problem->compute.smallest >= 0x1p-14;
}

/* What one of a kernel's operations may lose to underflow: it may flush, unless it is float16's. */
static inline double opvet_underflow_loss(const opvet_problem *problem) {
    double smallest = fmax(problem->compute.smallest, problem->accumulate.smallest);
    return smallest >= 0x1p-14 ? 0x1p-24 : smallest;
}

/* n v: the relative error that a sound kernel's sum of so many terms may have. Each addition can
 * add one roundoff; the caps refuse sums so long, for their precision, that they lose their way. */
static inline double opvet_sum_share(const opvet_problem *problem, double terms) {
    double share = (terms < 65536 ? terms : 65536) * problem->accumulate.roundoff;
    return share < 0x1p-4 ? share : 0x1p-4;
}

/* The largest of `length` terms whose sum can't overflow. Half the room is left for roundoff. */
static inline double opvet_largest_term(const opvet_problem *problem, size_t length) {
    double share = problem->accumulate.largest / (double)opvet_greater(length, 1);
    return fmin(problem->compute.largest, share) / 2;
}

/* Wide elements are float64, or int64 for a tensor that is not of floats. */
static inline void opvet_load_wide(const opvet_host *host, const opvet_tensor *tensor, size_t first,
                                   size_t count, void *wide) {
    if (opvet_dtype_is_float(tensor->dtype))
        host->load(tensor, first, count, (double *)wide);
    else
        host->load_integers(tensor, first, count, (int64_t *)wide);
}

/* Integers wrap. */
static inline void opvet_store_wide(const opvet_host *host, const opvet_tensor *dense, size_t first,
                                    size_t count, const void *wide) {
    char *to = (char *)opvet_element(dense, first);
    const char *from = (const char *)wide;
    size_t size = opvet_dtype_size(dense->dtype);
    if (opvet_dtype_is_float(dense->dtype)) {
        host->store(dense->dtype, (const double *)wide, count, to);
        return;
    }
    if (size == 8) memcpy(to, from, 8 * count);
    for (size_t i = 0; size == 4 && i < count; i++) memcpy(to + 4 * i, from + 8 * i, 4);
    for (size_t i = 0; size == 2 && i < count; i++) memcpy(to + 2 * i, from + 8 * i, 2);
    for (size_t i = 0; size == 1 && i < count; i++) to[i] = from[8 * i];
}

/* For `gen`: fills the range as the core's pattern has it, and gives those values as float64. */
static inline void opvet_draw_values(const opvet_problem *problem, const opvet_fill *fill,
                                     double *values) {
    int64_t count = (int64_t)fill->count;
    opvet_dtype dtype = problem->inputs[fill->input].dtype;
    opvet_tensor drawn = {fill->elements, 1, 0, 1, dtype, &count, NULL, 0};
    fill->draw(fill, fill->input, fill->first, fill->count, fill->elements);
    problem->host->load(&drawn, 0, fill->count, values);
}

static inline opvet_status opvet_fail_memory(const opvet_host *host) {
    host->fail(host, "out of memory");
    return OPVET_FAILED;
}

/* host->parallel_for, for tasks of a few microseconds: two are done before a pool could wake. */
static inline void opvet_run_tasks(const opvet_host *host, size_t count, opvet_task *task,
                                   void *context) {
    if (count > 2) {
        host->parallel_for(host, count, task, context);
        return;
    }
    for (size_t i = 0; i < count; i++) task(context, i);
}

#endif
