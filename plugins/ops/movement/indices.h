/* The second input of gather and scatter_elements: places along an axis of the first. */
#pragma once

#include "movement.h"

enum { X, INDICES, UPDATES };
enum { AXIS, NEGATIVE_INDICES };

#define INDEX_ATTRIBUTES                                                                           \
    {"axis", OPVET_ATTRIBUTE_AXIS, "0", NULL, "along which the indices count"}, {                  \
        "negative_indices", OPVET_ATTRIBUTE_BOOL, "false", "false, true",                          \
            "make some that count back from the end, which many kernels do not take"               \
    }

static inline int64_t axis_length(const opvet_problem *problem) {
    return problem->inputs->shape[opvet_axis_of(problem)];
}

static inline opvet_status check_axis(const opvet_problem *problem) {
    const opvet_host *host = problem->host;
    if (opvet_check_axes(host, &problem->attributes[AXIS], problem->inputs->rank) != OPVET_OK)
        return OPVET_FAILED;
    if (axis_length(problem) || !opvet_size(&problem->inputs[INDICES])) return OPVET_OK;
    return host->fail(host, "axis %d of x is empty, so no index is in range",
                      opvet_axis_of(problem));
}

/* Gives places from 0. Indices from a file may be anything. */
static inline opvet_status load_indices(const opvet_problem *problem, size_t first, size_t count,
                                        int64_t *places) {
    const opvet_host *host = problem->host;
    long long length = axis_length(problem);
    host->load_integers(&problem->inputs[INDICES], first, count, places);
    for (size_t i = 0; i < count; i++) {
        int64_t place = places[i] + (places[i] >> 63 & length);
        if ((uint64_t)place >= (uint64_t)length) {
            host->fail(host, "index %lld is out of range for a length of %lld",
                       (long long)places[i], length);
            return OPVET_FAILED;
        }
        places[i] = place;
    }
    return OPVET_OK;
}

/* Fills in the places, if `are_chosen`, or else random ones with both ends among them. */
static inline opvet_status fill_indices(const opvet_problem *problem, const opvet_fill *fill,
                                        double *places, bool are_chosen) {
    uint32_t random[OPVET_BLOCK];
    double length = (double)axis_length(problem);
    double back = problem->attributes[NEGATIVE_INDICES].integer ? length : 0;
    problem->host->random(fill->seed, INDICES, fill->first, fill->count, random);
    for (size_t i = 0; !are_chosen && i < fill->count; i++) {
        places[i] = (double)(int64_t)(random[i] * 0x1p-32 * length);
        if ((random[i] & 30) == 0) places[i] = random[i] & 32 ? 0 : length - 1;
    }
    for (size_t i = 0; i < fill->count; i++) places[i] -= (random[i] & 1) * back;
    problem->host->store(problem->inputs[INDICES].dtype, places, fill->count, fill->elements);
    return OPVET_OK;
}
