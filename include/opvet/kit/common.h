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

/* What underflow adds to a reference's own error. No narrower dtype can tell. */
static inline double opvet_underflow(opvet_dtype dtype) {
    return dtype == OPVET_FLOAT64 ? 0x1p-1074 : 0;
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
