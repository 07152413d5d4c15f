/* The geometry of a window that slides over N x C x spatial axes, as ONNX describes it. */
#pragma once

#include "heavy.h"

/* The first attributes of such an operator. */
enum { STRIDES, PADS, DILATIONS, AUTO_PAD, KERNEL_SHAPE, WINDOW_ATTRIBUTE_COUNT };

#define WINDOW_ATTRIBUTES                                                                          \
    {"strides", OPVET_ATTRIBUTE_INTEGERS, "1", "1, 2", "for each spatial axis, or one for all"},   \
        {"pads", OPVET_ATTRIBUTE_INTEGERS, "0", "0, 1",                                            \
         "before each spatial axis and then after each; or one for each; or one for all"},         \
        {"dilations", OPVET_ATTRIBUTE_INTEGERS, "1", NULL, "as strides are given"}, {              \
        "auto_pad", OPVET_ATTRIBUTE_WORD, "notset", "notset, same_upper, same_lower, valid",       \
            "in place of pads: same_* keeps ceil(length / stride) outputs, and valid pads nothing" \
    }

enum { WINDOW_AXES = 3 };

typedef struct window_axis {
    int64_t input, kernel, stride, dilation, before, after, output;
} window_axis;

/* With fewer spatial axes, the first ones have length 1. */
typedef struct window {
    window_axis axes[WINDOW_AXES];
    size_t input_size, output_size, taps; /* of one channel */
} window;

/* Checks the attributes against the first input. `kernel` has a length for each spatial axis, or is
 * NULL for those of kernel_shape. */
opvet_status window_read(const opvet_problem *problem, const int64_t *kernel, bool rounds_up,
                         window *made) PER_BUILD(window_read);

opvet_shape window_output(const window *self, const opvet_tensor *x, int64_t channels)
    PER_BUILD(window_output);

/* Where a tap of the window at `output` lies in the input; outside it, that is padding. */
static inline int64_t window_place(const window_axis *axis, int64_t output, int64_t tap) {
    return output * axis->stride + tap * axis->dilation - axis->before;
}

/* The steps i below `count` for which start + i step is inside the input. */
static inline span window_inside(const window_axis *axis, int64_t start, int64_t step,
                                 int64_t count) {
    int64_t first = start < 0 ? (step - 1 - start) / step : 0, end = count;
    if (start + (count - 1) * step >= axis->input) end = (axis->input - start + step - 1) / step;
    return first < end ? (span){(size_t)first, (size_t)(end - first)} : (span){0, 0};
}

/* Neighbouring outputs, counted from the first one asked for, and the element that the first reads.
 * The others follow by the last axis's stride. */
typedef void window_visitor(void *context, span outputs, size_t source);

/* Visits those `outputs` of a channel whose window has `tap` inside the input. */
OPVET_INLINE void window_walk(const window *self, size_t tap, span outputs, window_visitor *visit,
                              void *context) {
    const window_axis *deep = self->axes, *down = deep + 1, *across = deep + 2;
    int64_t tap_row = (int64_t)tap / across->kernel, tap_x = (int64_t)tap % across->kernel;
    int64_t tap_z = tap_row / down->kernel, tap_y = tap_row % down->kernel;
    span inside =
        window_inside(across, window_place(across, 0, tap_x), across->stride, across->output);
    size_t width = (size_t)across->output, end = outputs.first + outputs.count;
    size_t row = outputs.first / width;
    int64_t out_z = (int64_t)row / down->output, out_y = (int64_t)row % down->output;
    for (size_t start = row * width; start < end; start += width) {
        int64_t z = window_place(deep, out_z, tap_z), y = window_place(down, out_y, tap_y);
        if (++out_y == down->output) out_y = 0, out_z++;
        size_t first = opvet_greater(start + inside.first, outputs.first);
        size_t last = opvet_lesser(start + inside.first + inside.count, end);
        if (z < 0 || z >= deep->input || y < 0 || y >= down->input || first >= last) continue;
        int64_t x = window_place(across, (int64_t)(first - start), tap_x);
        visit(context, (span){first - outputs.first, last - first},
              (size_t)((z * down->input + y) * across->input + x));
    }
}
