/* conv's sizes, which its reference and its kernel both read. */
#pragma once

#include "window.h"

enum { X, W, BIAS };
enum { GROUP = WINDOW_ATTRIBUTE_COUNT };

typedef struct sizes {
    window slides;
    size_t groups, channels, filters; /* the last two, of one group */
    size_t depth, count;              /* terms of a sum; products */
    bool has_bias;
} sizes;

static inline sizes sizes_of(const opvet_problem *problem) {
    const opvet_tensor *w = &problem->inputs[W];
    sizes all = {.groups = (size_t)problem->attributes[GROUP].integer};
    window_read(problem, w->shape + 2, false, &all.slides);
    all.channels = (size_t)w->shape[1];
    all.filters = (size_t)w->shape[0] / all.groups;
    all.depth = all.channels * all.slides.taps;
    all.count = (size_t)problem->inputs[X].shape[0] * all.groups;
    all.has_bias = !opvet_is_absent(&problem->inputs[BIAS]);
    return all;
}

opvet_status conv_launch(const opvet_problem *problem) PER_BUILD(conv_launch);
