#include "window.h"

enum { NOTSET, SAME_UPPER, SAME_LOWER, VALID };

/* No product of two can overflow. */
static const int64_t LARGEST = 1 << 30;

static opvet_status check_list(const opvet_problem *problem, int32_t which, const char *name) {
    const opvet_host *host = problem->host;
    const opvet_value *value = &problem->attributes[which];
    int32_t axes = problem->inputs->rank - 2, count = value->list.rank, least = which != PADS;
    if (value->kind == OPVET_VALUE_NONE) count = 0;
    if (count != 1 && count != axes && !(which == PADS && count == 2 * axes))
        return host->fail(host, "%s has %d values, and x has %d spatial axes", name, count, axes);
    for (int32_t i = 0; i < count; i++)
        if (value->list.dims[i] < least || value->list.dims[i] > LARGEST)
            return host->fail(host, "%s must be from %d to 2^30", name, least);
    return OPVET_OK;
}

static int64_t entry(const opvet_problem *problem, int32_t which, int32_t i) {
    const opvet_shape *list = &problem->attributes[which].list;
    return list->dims[i % list->rank];
}

static bool fit_axis(window_axis *axis, int64_t auto_pad, bool rounds_up) {
    int64_t extent = (axis->kernel - 1) * axis->dilation + 1, stride = axis->stride;
    if (auto_pad == SAME_UPPER || auto_pad == SAME_LOWER) {
        int64_t total = ((axis->input + stride - 1) / stride - 1) * stride + extent - axis->input;
        if (total < 0) total = 0;
        axis->before = (total + (auto_pad == SAME_LOWER)) / 2;
        axis->after = total - axis->before;
    }
    int64_t room = axis->input + axis->before + axis->after - extent;
    if (rounds_up && auto_pad == NOTSET) {
        if (room + stride <= 0) return false;
        axis->output = (room + stride - 1) / stride + 1;
        /* No window starts in the padding after the input. */
        if (window_place(axis, axis->output - 1, 0) >= axis->input) axis->output--;
        return axis->output > 0;
    }
    axis->output = room / stride + 1;
    return room >= 0;
}

opvet_status window_read(const opvet_problem *problem, const int64_t *kernel, bool rounds_up,
                         window *made) {
    const opvet_host *host = problem->host;
    const opvet_tensor *x = problem->inputs;
    int32_t axes = x->rank - 2;
    *made = (window){.input_size = 1, .output_size = 1, .taps = 1};
    for (int32_t i = 0; i < WINDOW_AXES; i++) made->axes[i] = (window_axis){1, 1, 1, 1, 0, 0, 1};
    if (axes < 1 || axes > WINDOW_AXES)
        return host->fail(host, "x must be N x C x 1 to 3 spatial axes; it has rank %d", x->rank);
    if (check_list(problem, STRIDES, "strides") || check_list(problem, PADS, "pads") ||
        check_list(problem, DILATIONS, "dilations") ||
        (!kernel && check_list(problem, KERNEL_SHAPE, "kernel_shape")))
        return OPVET_FAILED;

    int64_t auto_pad = problem->attributes[AUTO_PAD].integer;
    for (int32_t i = 0; i < axes; i++) {
        window_axis axis = {x->shape[2 + i],
                            kernel ? kernel[i] : entry(problem, KERNEL_SHAPE, i),
                            entry(problem, STRIDES, i),
                            entry(problem, DILATIONS, i),
                            auto_pad == NOTSET ? entry(problem, PADS, i) : 0,
                            auto_pad == NOTSET ? entry(problem, PADS, axes + i) : 0};
        if (axis.kernel < 1 || axis.kernel > LARGEST || !fit_axis(&axis, auto_pad, rounds_up))
            return host->fail(host, "a window of %lld does not fit the %lld of axis %d",
                              (long long)axis.kernel, (long long)axis.input, 2 + i);
        made->axes[WINDOW_AXES - axes + i] = axis;
        made->input_size *= (size_t)axis.input;
        made->output_size *= (size_t)axis.output;
        made->taps *= (size_t)axis.kernel;
    }
    return OPVET_OK;
}

opvet_shape window_output(const window *self, const opvet_tensor *x, int64_t channels) {
    opvet_shape shape = {x->rank, {x->shape[0], channels}};
    for (int32_t i = 2; i < x->rank; i++)
        shape.dims[i] = self->axes[WINDOW_AXES - x->rank + i].output;
    return shape;
}
