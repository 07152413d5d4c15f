/* Lengths and axes of tensors. */
#ifndef OPVET_KIT_SHAPE_H
#define OPVET_KIT_SHAPE_H

#include "common.h"

/* Of the lengths from one axis to before another. */
static inline size_t opvet_product(const opvet_tensor *x, int32_t from, int32_t to) {
    size_t product = 1;
    for (int32_t i = from; i < to; i++) product *= (size_t)x->shape[i];
    return product;
}

/* From one axis on. */
static inline opvet_shape opvet_shape_from(const opvet_tensor *tensor, int32_t axis) {
    opvet_shape shape = {0, {0}};
    while (axis < tensor->rank) shape.dims[shape.rank++] = tensor->shape[axis++];
    return shape;
}

static inline bool opvet_has_shape(const opvet_tensor *tensor, opvet_shape shape) {
    bool same = tensor->rank == shape.rank;
    for (int32_t i = 0; same && i < shape.rank; i++) same = tensor->shape[i] == shape.dims[i];
    return same;
}

/* An axis below zero counts back from the rank. */
static inline int32_t opvet_counted_forward(int64_t axis, int32_t rank) {
    return (int32_t)(axis < 0 ? axis + rank : axis);
}

/* The first attribute, which is one axis of the first input, counted forward. */
static inline int32_t opvet_axis_of(const opvet_problem *problem) {
    return opvet_counted_forward(problem->attributes[0].list.dims[0], problem->inputs[0].rank);
}

/* For `infer`: the output has the first input's shape. */
static inline opvet_status opvet_infer_same(const opvet_problem *problem, opvet_result *outputs) {
    outputs[0].shape = opvet_shape_from(problem->inputs, 0);
    return OPVET_OK;
}

#endif
