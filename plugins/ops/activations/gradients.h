/* Gradients of activations. Each takes what the frameworks keep from the forward pass: the output
 * of sigmoid and of tanh, and the input of the others. */
#pragma once

#include "curves.h"

#define GRADIENT_FIELDS(first, ...)                                                                \
    .dtypes = {OPVET_FLOATS}, .inputs = {{(first), .values = {__VA_ARGS__}}, {"dy"}},              \
    .outputs = {{"dx"}}

static void relu_grad_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = in->x[0][i] <= 0 ? 0 : in->x[1][i];
}

/* A kernel may multiply dy by its mask, and may take a NaN for either side of zero. */
static bool relu_grad_excuse(const map_dispute *at) {
    return !(at->x[0] > 0) && (at->got == 0 || (isnan(at->got) && !isfinite(at->x[1])));
}

MAP_FLOATS(relu_grad, 2, (x, dy), { return opvet_select(x <= 0, MAP_LIKE(x, 0), dy); })

MAP_OP(relu_grad, OPVET_EXACT | OPVET_SAME_SHAPES,
       (relu_grad_reference, relu_grad_floats, relu_grad_excuse),
       .summary = "dy where x is above zero, else 0", .flops = 1, GRADIENT_FIELDS("x", MAP_ANY),
       .bound = "exact, but either zero, or 0 dy; a NaN in x may pass dy or stop it");

/* dy may meet a factor of up to 2 first. */
static void leave_room(const opvet_problem *problem, int32_t input, opvet_values *values) {
    if (input == 1) values->largest = problem->compute.largest / 4;
}

/* dy times a slope that a kernel may form by taking y^2 away from something. */
static void scale_by_slope(map_block *in) {
    double u = in->u;
    MAP_EACH(i, in) {
        double y = in->x[0][i], dy = in->x[1][i], slope = in->y[i];
        in->y[i] = dy * slope;
        in->error[i] = u * (4 * fabs(slope) + 2 * y * y) * fabs(dy);
    }
    in->range.own_relative = 4 * OPVET_ROUNDOFF;
}

static void sigmoid_grad_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = in->x[0][i] * (1 - in->x[0][i]);
    scale_by_slope(in);
    /* In float64, u times a tiny slope underflows. */
    double u = in->u;
    MAP_EACH(i, in) in->error[i] = map_max(4 * u * fabs(in->y[i]), in->error[i]);
}

static void tanh_grad_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = (1 - in->x[0][i]) * (1 + in->x[0][i]);
    scale_by_slope(in);
}

MAP_FLOATS(sigmoid_grad, 2, (y, dy), { return dy * (1 - y) * y; })
MAP_FLOATS(tanh_grad, 2, (y, dy), { return dy * opvet_fma(-y, y, MAP_LIKE(y, 1)); })

#define SLOPE_BOUND "u (4 |dx| + 2 y^2 |dy|): the slope may cancel; an infinite dy may give NaN"

/* Multiplied out, as in dy - dy y y, the terms are two infinities. */
static bool slope_excuse(const map_dispute *at) { return isinf(at->x[1]) && isnan(at->got); }

MAP_OP(sigmoid_grad, OPVET_SAME_SHAPES, (sigmoid_grad_reference, sigmoid_grad_floats, slope_excuse),
       .summary = "dy y (1 - y), where y is sigmoid's output", .bound = SLOPE_BOUND, .flops = 3,
       GRADIENT_FIELDS("y", {OPVET_UNIFORM, 0, 1}, 0, 1, .largest = 1, .is_finite = true),
       .tailor = leave_room);

MAP_OP(tanh_grad, OPVET_SAME_SHAPES, (tanh_grad_reference, tanh_grad_floats, slope_excuse),
       .summary = "dy (1 - y^2), where y is tanh's output", .bound = SLOPE_BOUND, .flops = 3,
       GRADIENT_FIELDS("y", {OPVET_UNIFORM, -1, 1}, -1, 1, .largest = 1, .is_finite = true),
       .tailor = leave_room);

#define NORMAL_PEAK 0.39894228040143267794 /* 1 / sqrt(2 pi) */

/* The slope is the gate plus x times the gate's own slope. These cancel near -0.75, so the
 * reference's error is no share of the result, and goes into the bound. In the tanh form a kernel
 * has 1 - tanh^2, which cancels until tanh reaches 1. */
static void gelu_grad_reference(map_block *in) {
    OPVET_ALIGNED double x[OPVET_BLOCK], bell[OPVET_BLOCK];
    bool is_tanh = in->problem->attributes[0].integer;
    gelu_gate(in, in->y);
    MAP_EACH(i, in) {
        x[i] = map_min(50, map_max(-50, in->x[0][i]));
        bell[i] = x[i] * (is_tanh ? GELU_LINEAR + GELU_CUBIC * x[i] * x[i] : x[i] / 2);
    }
    decay(in, bell, bell);
    double u = in->u;
    if (is_tanh) {
        MAP_EACH(i, in) {
            double rise = x[i] * (GELU_LINEAR + 3 * GELU_CUBIC * x[i] * x[i]);
            in->y[i] += rise * bell[i] / ((1 + bell[i]) * (1 + bell[i]));
            in->error[i] = u * (32 + (fabs(x[i]) < 8 ? 6 * fabs(rise) : 0));
        }
    } else {
        MAP_EACH(i, in) {
            in->y[i] += NORMAL_PEAK * x[i] * bell[i];
            in->error[i] = 32 * u;
        }
    }
    MAP_EACH(i, in) {
        in->y[i] *= in->x[1][i];
        in->error[i] = (in->error[i] + 8 * OPVET_ROUNDOFF) * fabs(in->x[1][i]);
    }
}

/* An infinite x meets a bell that is zero, and an infinite dy a slope of uncertain sign. */
static bool gelu_grad_excuse(const map_dispute *at) {
    if (isinf(at->x[0]) && isnan(at->got)) return true;
    return isinf(at->x[1]) && at->x[0] < -0.7 && !isfinite(at->got);
}

/* The tanh form multiplies a zero by x^3. */
static void gelu_grad_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    values->largest = cbrt(problem->compute.largest) / 2;
    leave_room(problem, input, values);
}

MAP_FLOATS(gelu_grad, 2, (x, dy, approximate), {
    MAP_VECTOR near = opvet_min(MAP_LIKE(x, 9.5), opvet_max(MAP_LIKE(x, -9.5), x));
    if (approximate[0] == 0) {
        MAP_VECTOR bell = MAP_CALL(vector_exp, near * near * MAP_LIKE(x, -0.5));
        return dy * opvet_fma(near * MAP_LIKE(x, NORMAL_PEAK), bell, MAP_CALL(normal_gate, near));
    }
    MAP_VECTOR gate = MAP_CALL(sigmoid, MAP_CALL(gelu_argument, near));
    MAP_VECTOR rise = opvet_fma(MAP_LIKE(x, 3 * GELU_CUBIC), near * near, MAP_LIKE(x, GELU_LINEAR));
    return dy * opvet_fma(near * rise, gate * (1 - gate), gate);
})

MAP_OP(gelu_grad, OPVET_SAME_SHAPES, (gelu_grad_reference, gelu_grad_floats, gelu_grad_excuse),
       .summary = "dy times the slope of gelu at x", .flops = 10, GRADIENT_FIELDS("x", MAP_ANY),
       .bound = "32 u |dy|, as the slope cancels; with tanh, u |dy| (9.6 |x| + 1.3 |x|^3) more "
                "while |x| < 8, for 1 - tanh^2; an infinite x may give NaN",
       .attributes = {GELU_APPROXIMATE}, .tailor = gelu_grad_tailor);
