/* The references and kernels of the norms that take a row's statistics. */
#pragma once

#include <opvet/kit/panel.h>

/* It is the last attribute: batch_norm, with five inputs, has no other. */
static inline double epsilon_of(const opvet_problem *problem) {
    return problem->attributes[problem->input_count == 5 ? 0 : 1].real;
}

typedef struct statistics {
    opvet_f64v r;
    opvet_f64v shift; /* how far a kernel's mean may be off, times r */
    opvet_f64v lost;  /* the relative error of r from squares that underflow, or epsilon */
    opvet_f64v size;  /* of the mean's terms */
    opvet_f64v boost; /* how many times too large a kernel's r may be */
} statistics;

static inline statistics reference_scale(const opvet_panel *panel, const opvet_lanes *centred) {
    opvet_f64v squares = opvet_row_exact_sum(panel, opvet_term_product, centred, centred);
    opvet_f64v r = 1 / opvet_sqrt(squares / panel->length + epsilon_of(panel->problem));
    return (statistics){r, opvet_f64(0), panel->underflow * opvet_max(r * r, opvet_f64(1)),
                        opvet_f64(0), opvet_f64(1)};
}

/* Leaves x - mean in `out`. The mean's own rounding is then taken out too, for float64's sake. */
static inline statistics reference_centre(const opvet_panel *panel) {
    const opvet_lanes *x = panel->in[0];
    opvet_lanes *centred = panel->out;
    size_t count = panel->count;
    opvet_f64v mean = opvet_row_exact_sum(panel, opvet_term_first, x, x) / panel->length;
    for (size_t i = 0; i < count; i++) centred[i] = x[i] - mean;
    if (panel->problem->outputs[0].dtype == OPVET_FLOAT64) {
        mean = opvet_row_exact_sum(panel, opvet_term_first, centred, centred) / panel->length;
        for (size_t i = 0; i < count; i++) centred[i] -= mean;
    }
    statistics found = reference_scale(panel, centred);
    opvet_f64v size = opvet_row_sum(panel, opvet_term_size, x, x) / panel->length;
    found.shift = ((2 * panel->roundoff + panel->sum_error) * size + panel->underflow) * found.r;
    found.size = size;
    /* In a row that spreads over a few ULP, Welford's method may find no variance at all. */
    opvet_i64v is_flat = panel->roundoff * size * found.r > 0.125;
    found.boost =
        opvet_select(is_flat, 2 / (found.r * sqrt(epsilon_of(panel->problem))), found.boost);
    return found;
}

/* The error of a result that is 0 / 0 in some sound kernel. */
static const double UNDEFINED = DBL_MAX;

/* With no epsilon to speak of, a row has no result if its variance is lost to roundoff, or if a
 * formula's `power` of r overflows. */
static inline void mark_undefined(const opvet_panel *panel, statistics row, double power) {
    if (epsilon_of(panel->problem) >= panel->underflow) return;
    opvet_i64v is_undefined = (row.boost > 1) | (row.r > pow(4 * panel->underflow, -1 / power));
    for (size_t i = 0; i < panel->count; i++)
        panel->error[i] = opvet_select_f64(is_undefined, opvet_f64(UNDEFINED), panel->error[i]);
}

static void forgive_undefined(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    (void)problem;
    for (size_t i = 0; i < tile->count; i++) wrong[i] &= tile->error[i] != UNDEFINED;
}

static void grad_compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    forgive_undefined(problem, tile, wrong);
    opvet_forgive_non_finite(problem, tile, wrong);
}

/* A normalised value and its error. */
typedef struct bounded {
    opvet_f64v value, error;
} bounded;

static inline bounded reference_affine(bounded h, opvet_f64v gamma, opvet_f64v beta, double u) {
    return (bounded){h.value * gamma + beta, opvet_abs(gamma) * h.error + 2 * u * opvet_abs(beta)};
}

/* An error in the mean moves each result, and the variance with it. 12 roundoffs cover the
 * squares, a fast reciprocal root and the products. */
OPVET_INLINE void reference_normalise(opvet_panel *panel, bool is_affine) {
    const opvet_lanes *gamma = panel->in[1], *beta = panel->in[2];
    opvet_lanes *y = panel->out, *error = panel->error;
    statistics row = reference_centre(panel);
    double u = panel->roundoff;
    opvet_f64v shift = row.shift * row.boost,
               slope = shift + row.lost + (12 * u + panel->sum_error);
    for (size_t i = 0, count = panel->count; i < count; i++) {
        bounded h = {y[i] * row.r};
        h.error = opvet_fma(opvet_abs(h.value), slope, shift);
        if (is_affine) h = reference_affine(h, gamma[i], beta[i], u);
        y[i] = h.value;
        error[i] = h.error;
    }
    mark_undefined(panel, row, 2);
    panel->own_relative = 8 * OPVET_ROUNDOFF;
}

static void layer_reference(opvet_panel *panel) { reference_normalise(panel, true); }

static void plain_reference(opvet_panel *panel) { reference_normalise(panel, false); }

/* A kernel may multiply x by gamma first, which can underflow before r scales it up. */
static void rms_reference(opvet_panel *panel) {
    const opvet_lanes *x = panel->in[0], *gamma = panel->in[1];
    opvet_lanes *y = panel->out, *error = panel->error;
    statistics row = reference_scale(panel, x);
    opvet_f64v slope = row.lost + (12 * panel->problem->compute.roundoff + panel->sum_error);
    opvet_f64v floor = panel->underflow * opvet_max(row.r, opvet_f64(1));
    for (size_t i = 0, count = panel->count; i < count; i++) {
        y[i] = x[i] * row.r * gamma[i];
        error[i] = opvet_fma(opvet_abs_f64(y[i]), slope, floor);
    }
    mark_undefined(panel, row, 2);
    panel->own_relative = 6 * OPVET_ROUNDOFF;
}

/* With h in `out`. Each of the gradient's terms has the errors of r, of h and of its sum. What
 * underflows in h, in g or in a factor of r^3 is magnified by the other factors. */
OPVET_INLINE void reference_gradient(opvet_panel *panel, statistics row, bool is_centred) {
    const opvet_lanes *x = panel->in[0], *gamma = panel->in[1], *dy = panel->in[2];
    opvet_lanes *h = panel->out, *g = panel->error;
    size_t count = panel->count;
    for (size_t i = 0; i < count; i++) {
        h[i] = (is_centred ? h[i] : x[i]) * row.r;
        g[i] = dy[i] * gamma[i];
    }
    opvet_f64v mean = {0}, spread = {0};
    opvet_f64v tilt = opvet_row_exact_sum(panel, opvet_term_product, g, h) / panel->length;
    opvet_f64v size = 2 * opvet_row_sum(panel, opvet_term_product_size, g, h) / panel->length;
    opvet_f64v typical = opvet_row_sum(panel, opvet_term_size, g, g) / panel->length;
    if (is_centred) {
        mean = opvet_row_exact_sum(panel, opvet_term_first, g, g) / panel->length;
        spread = typical;
        size += typical;
    }
    opvet_f64v scale = row.r * (12 * panel->roundoff + 2 * panel->sum_error + 2 * row.lost +
                                2 * row.shift * (1 + row.shift));
    scale *= opvet_min(row.boost * row.boost * row.boost, opvet_f64(0x1p600));
    opvet_f64v magnified = 2 + 2 * row.size + row.r * (1 + row.r + size + typical);
    for (size_t i = 0; i < count; i++) {
        opvet_f64v z = opvet_abs_f64(h[i]), dx = row.r * (g[i] - mean - h[i] * tilt);
        g[i] = scale * (opvet_abs_f64(g[i]) + opvet_fma(z, size, spread)) +
               panel->underflow * opvet_fma(1 + z, magnified, 2 * opvet_abs_f64(x[i]));
        h[i] = dx;
    }
    mark_undefined(panel, row, 3);
    panel->own_relative = 8 * OPVET_ROUNDOFF;
}

static void layer_grad_reference(opvet_panel *panel) {
    reference_gradient(panel, reference_centre(panel), true);
}

static void rms_grad_reference(opvet_panel *panel) {
    reference_gradient(panel, reference_scale(panel, panel->in[0]), false);
}

OPVET_INLINE opvet_f64v kernel_mean(const opvet_panel *panel, opvet_pair_term *term,
                                    const opvet_lanes *a, const opvet_lanes *b) {
    return opvet_row_sum(panel, term, a, b) * (1 / panel->length);
}

static inline opvet_f64v kernel_scale(const opvet_panel *panel, const opvet_lanes *x) {
    return 1 /
           opvet_sqrt(kernel_mean(panel, opvet_term_product, x, x) + epsilon_of(panel->problem));
}

/* Leaves x - mean in `out`, and returns r. */
static inline opvet_f64v kernel_centre(const opvet_panel *panel) {
    const opvet_lanes *x = panel->in[0];
    opvet_lanes *centred = panel->out;
    opvet_f64v mean = kernel_mean(panel, opvet_term_first, x, x);
    for (size_t i = 0, count = panel->count; i < count; i++) centred[i] = x[i] - mean;
    return kernel_scale(panel, centred);
}

static void layer_kernel(opvet_panel *panel) {
    const opvet_lanes *gamma = panel->in[1], *beta = panel->in[2];
    opvet_lanes *y = panel->out;
    opvet_f64v r = kernel_centre(panel);
    for (size_t i = 0, count = panel->count; i < count; i++)
        y[i] = opvet_fma_f64(y[i], r * gamma[i], beta[i]);
}

static void plain_kernel(opvet_panel *panel) {
    opvet_lanes *y = panel->out;
    opvet_f64v r = kernel_centre(panel);
    for (size_t i = 0, count = panel->count; i < count; i++) y[i] *= r;
}

static void rms_kernel(opvet_panel *panel) {
    const opvet_lanes *x = panel->in[0], *gamma = panel->in[1];
    opvet_lanes *y = panel->out;
    opvet_f64v r = kernel_scale(panel, x);
    for (size_t i = 0, count = panel->count; i < count; i++) y[i] = x[i] * (r * gamma[i]);
}

OPVET_INLINE void kernel_gradient(opvet_panel *panel, const opvet_lanes *x, opvet_f64v r,
                                  bool is_centred) {
    const opvet_lanes *gamma = panel->in[1], *dy = panel->in[2];
    opvet_lanes *dx = panel->out, *g = panel->error;
    size_t count = panel->count;
    for (size_t i = 0; i < count; i++) g[i] = dy[i] * gamma[i];
    opvet_f64v mean = is_centred ? kernel_mean(panel, opvet_term_first, g, g) : opvet_f64(0);
    opvet_f64v tilt = kernel_mean(panel, opvet_term_product, g, x) * r * -r;
    for (size_t i = 0; i < count; i++) dx[i] = opvet_fma_f64(x[i], tilt, g[i] - mean) * r;
}

static void layer_grad_kernel(opvet_panel *panel) {
    kernel_gradient(panel, panel->out, kernel_centre(panel), true);
}

static void rms_grad_kernel(opvet_panel *panel) {
    kernel_gradient(panel, panel->in[0], kernel_scale(panel, panel->in[0]), false);
}
