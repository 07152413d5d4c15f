/* The `axis` and `keepdims` attributes of a reduction, as NumPy has them. */
#ifndef OPVET_KIT_AXES_H
#define OPVET_KIT_AXES_H

#include "shape.h"

/* The first two entries of a reduction's `attributes`, where the kit looks for them. */
#define OPVET_REDUCTION_ATTRIBUTES                                                                 \
    {.name = "axis",                                                                               \
     .type = OPVET_ATTRIBUTE_AXES,                                                                 \
     .fallback = "none",                                                                           \
     .summary = "the axis or axes to reduce; none is all of them"},                                \
    {                                                                                              \
        .name = "keepdims", .type = OPVET_ATTRIBUTE_BOOL, .fallback = "false",                     \
        .sweep = "false, true", .summary = "keep each reduced axis, with length 1"                 \
    }

/* The same for `cases = opvet_reduction_cases`. keepdims moves no element, so a few cases do. */
#define OPVET_AXES_ATTRIBUTES(meaning)                                                             \
    {"axis", OPVET_ATTRIBUTE_AXES, "none", NULL, meaning}, {                                       \
        "keepdims", OPVET_ATTRIBUTE_BOOL, "false", NULL, "keep each reduced axis, with length 1"   \
    }

static inline void opvet_reduction_cases(opvet_sweep *sweep) {
    static const char *const shapes[] = {"9", "4x7", "3x4x7", "2x3x4x7"};
    sweep->add_standard(sweep);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        sweep->add(sweep, "%s attr.keepdims=true", shapes[i]);
}

enum { OPVET_AXIS_ATTRIBUTE, OPVET_KEEPDIMS_ATTRIBUTE };

static inline opvet_status opvet_check_axes(const opvet_host *host, const opvet_value *axes,
                                            int32_t rank) {
    if (axes->kind == OPVET_VALUE_NONE) return OPVET_OK;
    uint32_t seen = 0;
    for (int32_t i = 0; i < axes->list.rank; i++) {
        long long axis = axes->list.dims[i];
        if (axis < -rank || axis >= rank)
            return host->fail(host, "axis %lld is out of range for a tensor of rank %d", axis,
                              rank);
        if (axis < 0) axis += rank;
        if (seen >> axis & 1) return host->fail(host, "axis %lld is given twice", axis);
        seen |= 1u << axis;
    }
    return OPVET_OK;
}

/* A bit for each reduced axis of the first input, once `infer` has checked them. */
static inline uint32_t opvet_reduced_axes(const opvet_problem *problem) {
    const opvet_value *axes = &problem->attributes[OPVET_AXIS_ATTRIBUTE];
    int32_t rank = problem->inputs[0].rank;
    if (axes->kind == OPVET_VALUE_NONE) return (1u << rank) - 1;
    uint32_t reduced = 0;
    for (int32_t i = 0; i < axes->list.rank; i++)
        reduced |= 1u << opvet_counted_forward(axes->list.dims[i], rank);
    return reduced;
}

/* The number of elements that go into each result. */
static inline size_t opvet_reduced_length(const opvet_problem *problem) {
    const opvet_tensor *x = problem->inputs;
    uint32_t reduced = opvet_reduced_axes(problem);
    size_t length = 1;
    for (int32_t i = 0; i < x->rank; i++)
        if (reduced >> i & 1) length *= (size_t)x->shape[i];
    return length;
}

/* The `infer` hook of a reduction. */
static inline opvet_status opvet_infer_reduction(const opvet_problem *problem,
                                                 opvet_result *outputs) {
    const opvet_tensor *x = problem->inputs;
    opvet_status status =
        opvet_check_axes(problem->host, &problem->attributes[OPVET_AXIS_ATTRIBUTE], x->rank);
    if (status != OPVET_OK) return status;

    uint32_t reduced = opvet_reduced_axes(problem);
    bool keep = problem->attributes[OPVET_KEEPDIMS_ATTRIBUTE].integer != 0;
    opvet_shape *shape = &outputs[0].shape;
    shape->rank = 0;
    for (int32_t i = 0; i < x->rank; i++) {
        bool is_reduced = reduced >> i & 1;
        if (keep || !is_reduced) shape->dims[shape->rank++] = is_reduced ? 1 : x->shape[i];
    }
    return OPVET_OK;
}

#endif
