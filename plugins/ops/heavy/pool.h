/* The pools' windows, which their references and their kernel both read. */
#pragma once

#include "window.h"

enum { CEIL_MODE = WINDOW_ATTRIBUTE_COUNT, COUNT_INCLUDE_PAD };
enum { TASK_ELEMENTS = 1 << 15 };

static inline window window_of(const opvet_problem *problem) {
    window slides;
    window_read(problem, NULL, problem->attributes[CEIL_MODE].integer, &slides);
    return slides;
}

static inline span taps_inside(const window_axis *axis, int64_t output) {
    return window_inside(axis, window_place(axis, output, 0), axis->dilation, axis->kernel);
}

/* What ceil_mode adds past the padding never counts. */
static inline double counted_taps(const opvet_problem *problem, const window_axis *axis,
                                  int64_t output) {
    window_axis counted = *axis;
    if (problem->attributes[COUNT_INCLUDE_PAD].integer) {
        counted.input += axis->before + axis->after;
        counted.before = 0;
    }
    return (double)taps_inside(&counted, output).count;
}

/* A constant stride vectorises. */
#define WITH_STRIDE(function, stride, ...)                                                         \
    ((stride) == 1   ? function(__VA_ARGS__, 1)                                                    \
     : (stride) == 2 ? function(__VA_ARGS__, 2)                                                    \
                     : function(__VA_ARGS__, stride))

opvet_status max_pool_launch(const opvet_problem *problem) PER_BUILD(max_pool_launch);
opvet_status average_pool_launch(const opvet_problem *problem) PER_BUILD(average_pool_launch);
