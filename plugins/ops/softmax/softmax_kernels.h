/* The kernels of softmax, log_softmax and softmax_grad: for any rows, and then for long ones. */
#pragma once

#include <opvet/kit/decay.h>
#include <opvet/kit/panel.h>

#include "../../common/lines.h"

OPVET_INLINE opvet_f64v kernel_terms_as(opvet_panel *panel, opvet_f64v top, bool is_precise) {
    const opvet_lanes *x = panel->in[0];
    opvet_lanes *terms = panel->out;
    size_t last = panel->count - 1;
    opvet_f64v sum = {0};
    for (size_t i = 0; i < last; i++) sum += terms[i] = opvet_decay(x[i] - top, is_precise);
    terms[last] =
        opvet_decay(opvet_select_f64(panel->last, x[last] - top, opvet_f64(-INFINITY)), is_precise);
    return opvet_across(panel, opvet_term_sum, sum + terms[last]);
}

/* Leaves exp(x - top) in `out`, and returns its sum. */
static opvet_f64v kernel_terms(opvet_panel *panel, opvet_f64v top) {
    return panel->problem->compute.roundoff < 0x1p-24 ? kernel_terms_as(panel, top, true)
                                                      : kernel_terms_as(panel, top, false);
}

static void softmax_kernel(opvet_panel *panel) {
    opvet_lanes *y = panel->out;
    opvet_f64v scale = 1 / kernel_terms(panel, opvet_row_max(panel, panel->in[0]));
    for (size_t i = 0, count = panel->count; i < count; i++) y[i] *= scale;
}

static void log_softmax_kernel(opvet_panel *panel) {
    const opvet_lanes *x = panel->in[0];
    opvet_lanes *y = panel->out;
    opvet_f64v top = opvet_row_max(panel, x), shift = kernel_terms(panel, top);
    if (panel->is_one_row) shift = opvet_f64(log(shift[0]));
    for (size_t lane = 0; !panel->is_one_row && lane < OPVET_F64_LANES; lane++)
        shift[lane] = log(shift[lane]);
    for (size_t i = 0, count = panel->count; i < count; i++) y[i] = x[i] - top - shift;
}

static void grad_kernel(opvet_panel *panel) {
    const opvet_lanes *y = panel->in[0], *dy = panel->in[1];
    opvet_lanes *dx = panel->out;
    opvet_f64v sum = opvet_row_sum(panel, opvet_term_product, y, dy);
    for (size_t i = 0, count = panel->count; i < count; i++) dx[i] = (dy[i] - sum) * y[i];
}

enum { TOP, TOTAL };

static inline opvet_f32v weight(const opvet_f32v *x, const float *given) {
    return opvet_decay_f32(x[0] - given[TOP]);
}

static inline opvet_f32v share_of(const opvet_f32v *x, const float *given) {
    return weight(x, given) * given[TOTAL];
}

static inline opvet_f32v log_share_of(const opvet_f32v *x, const float *given) {
    return x[0] - given[TOP] - given[TOTAL];
}

OPVET_INLINE void softmax_line(line row) {
    float given[2] = {line_max(&row)};
    given[TOTAL] = (float)(1 / line_sum(&row, 1, weight, given));
    line_map(&row, 1, share_of, given);
}

OPVET_INLINE void log_softmax_line(line row) {
    float given[2] = {line_max(&row)};
    given[TOTAL] = (float)log(line_sum(&row, 1, weight, given));
    line_map(&row, 1, log_share_of, given);
}

static inline opvet_f32v product_of(const opvet_f32v *x, const float *given) {
    return (void)given, x[0] * x[1];
}

static inline opvet_f32v gradient_of(const opvet_f32v *x, const float *sum) {
    return (x[1] - *sum) * x[0];
}

OPVET_INLINE void grad_line(line row) {
    const float sum = (float)line_sum(&row, 2, product_of, NULL);
    line_map(&row, 2, gradient_of, &sum);
}
