/* The `gen` hook of an operator that takes maxima or minima of its one input. */
#ifndef OPVET_KIT_QUIET_H
#define OPVET_KIT_QUIET_H

#include "common.h"

/* fmax does not pass over a signalling NaN but restarts after it, so each is made quiet. */
static inline opvet_status opvet_gen_quiet(const opvet_problem *problem, const opvet_fill *fill) {
    opvet_dtype dtype = problem->inputs[0].dtype;
    if (!opvet_dtype_is_float(dtype) || strcmp(fill->pattern, "usual") == 0) return OPVET_DECLINED;
    double x[OPVET_BLOCK];
    opvet_draw_values(problem, fill, x);
    int64_t nans = 0;
    for (size_t i = 0; i < fill->count; i++) {
        nans += x[i] != x[i];
        x[i] = x[i] == x[i] ? x[i] : copysign(NAN, x[i]);
    }
    if (nans) problem->host->store(dtype, x, fill->count, fill->elements);
    return OPVET_OK;
}

#endif
