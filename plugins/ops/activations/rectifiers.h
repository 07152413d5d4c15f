/* Activations that are straight lines, in pieces. */
#pragma once

#include "../../common/map/map.h"

static void relu_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = in->x[0][i] <= 0 ? 0 : in->x[0][i];
}

static void relu_integers(map_block *in) {
    MAP_EACH(i, in) in->m[i] = in->n[0][i] <= 0 ? 0 : in->n[0][i];
}

static bool relu_excuse(const map_dispute *at) {
    return at->got == 0 &&
           (isnan(at->exact) ? !at->problem->attributes[0].integer : at->exact == 0);
}

MAP_FLOATS(relu, 1, (x), { return opvet_max(MAP_LIKE(x, 0), x); })
#define RELU(x, unused) ((x) > 0 ? (x) : 0)
MAP_LOOPS(relu_loops, MAP_SIGNED_TYPES, RELU)

MAP_OP(relu, OPVET_EXACT, (relu_reference, relu_floats, relu_excuse, relu_integers, relu_loops),
       .summary = "max(x, 0)", .bound = "exact, but either zero", .flops = 1,
       .dtypes = {OPVET_FLOATS, MAP_SIGNED}, MAP_X(MAP_ANY), MAP_Y, .attributes = {MAP_STRICT_NAN});

static void leaky_relu_reference(map_block *in) {
    double alpha = in->problem->attributes[0].real, u = in->u;
    MAP_EACH(i, in) {
        double x = in->x[0][i];
        in->y[i] = x < 0 ? alpha * x : x;
        in->error[i] = x < 0 ? 3 * u * fabs(alpha * x) : 0;
    }
    in->range.own_relative = OPVET_ROUNDOFF;
}

MAP_FLOATS(leaky_relu, 1, (x, alpha), { return opvet_select(x < 0, alpha * x, x); })

MAP_OP(leaky_relu, 0, (leaky_relu_reference, leaky_relu_floats),
       .summary = "alpha x below zero, else x", .flops = 2,
       .bound = "3 u |y| below zero, where alpha and the product round; else none",
       .dtypes = {OPVET_FLOATS}, MAP_X(MAP_ANY), MAP_Y,
       .attributes = {
           {"alpha", OPVET_ATTRIBUTE_REAL, "0.01", "0.01, 1.7", "the slope below zero"}});

static void prelu_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = in->x[0][i] < 0 ? in->x[1][i] * in->x[0][i] : in->x[0][i];
    map_allow_rounding(in);
}

MAP_FLOATS(prelu, 2, (x, slope), { return opvet_select(x < 0, slope * x, x); })

MAP_OP(prelu, OPVET_UNLIKE_INPUTS, (prelu_reference, prelu_floats),
       .summary = "slope x below zero, else x, broadcast", .flops = 2,
       .bound = "one correct rounding", .dtypes = {OPVET_FLOATS},
       .inputs = {{"x"}, {"slope", .values = {{OPVET_NORMAL, 0.25, 0.5}, .is_finite = true}}},
       MAP_Y);

static double clip_limit(const opvet_problem *problem, int which) {
    const opvet_value *limit = &problem->attributes[which];
    if (limit->kind != OPVET_VALUE_NONE) return limit->real;
    return which ? INFINITY : -INFINITY;
}

static void clip_reference(map_block *in) {
    double low = clip_limit(in->problem, 0), high = clip_limit(in->problem, 1);
    MAP_EACH(i, in) in->y[i] = map_min(high, map_max(low, in->x[0][i]));
}

/* Truncated, and kept within the dtype. */
static int64_t clip_integer_limit(const opvet_problem *problem, int which) {
    double limit = map_max(clip_limit(problem, which), map_lowest(problem->dtype));
    double beyond = map_beyond(problem->dtype);
    return limit < beyond ? (int64_t)limit : (int64_t)((uint64_t)beyond - 1);
}

static void clip_integers(map_block *in) {
    int64_t low = clip_integer_limit(in->problem, 0), high = clip_integer_limit(in->problem, 1);
    MAP_EACH(i, in) {
        int64_t raised = in->n[0][i] < low ? low : in->n[0][i];
        in->m[i] = raised > high ? high : raised;
    }
}

static bool clip_excuse(const map_dispute *at) {
    const opvet_problem *problem = at->problem;
    if (!isnan(at->exact)) return map_is_other_zero(at);
    double limits[] = {clip_limit(problem, 0), clip_limit(problem, 1)};
    problem->host->round(problem->outputs->dtype, limits, 2);
    return !problem->attributes[2].integer && (at->got == limits[0] || at->got == limits[1]);
}

/* The limits are rounded to the dtype first: through float32, a 16-bit one would round twice. */
static void clip_loops(const opvet_span *span) {
    const opvet_problem *problem = span->problem;
    opvet_dtype seen = map_working(problem->dtype);
    double reals[] = {clip_limit(problem, 0), clip_limit(problem, 1)};
    int64_t integers[2] = {0};
    if (opvet_dtype_is_float(seen))
        problem->host->round(problem->dtype, reals, 2);
    else
        for (int i = 0; i < 2; i++) integers[i] = clip_integer_limit(problem, i);
#define RAISED(x) ((x) < low ? low : (x))
#define CLIP(x, unused) (RAISED(x) > high ? high : RAISED(x))
#define CLIP_ROW(dtype, type, limits)                                                              \
    if (seen == (dtype)) {                                                                         \
        const type low = (type)(limits)[0], high = (type)(limits)[1];                              \
        MAP_LOOP(span, type, type, CLIP)                                                           \
    }
    MAP_FLOAT_TYPES(CLIP_ROW, reals)
    MAP_SIGNED_TYPES(CLIP_ROW, integers)
    CLIP_ROW(OPVET_UINT8, uint8_t, integers)
}

MAP_OP(clip, OPVET_EXACT, (clip_reference, clip_loops, clip_excuse, clip_integers, clip_loops),
       .summary = "min(max(x, min), max)", .bound = "exact, but either zero", .flops = 2,
       .dtypes = {OPVET_FLOATS, MAP_SIGNED, OPVET_UINT8}, MAP_X(.usual = {OPVET_NORMAL, 0, 3}),
       MAP_Y,
       .attributes = {{"min", OPVET_ATTRIBUTE_REAL, "none", "-1, 0", "the least result"},
                      {"max", OPVET_ATTRIBUTE_REAL, "none", "2", "the greatest result"},
                      MAP_STRICT_NAN});

static void hard_sigmoid_reference(map_block *in) {
    double alpha = in->problem->attributes[0].real, beta = in->problem->attributes[1].real;
    double u = in->u;
    MAP_EACH(i, in) {
        double x = in->x[0][i];
        in->y[i] = map_min(1, map_max(0, fma(alpha, x, beta)));
        in->error[i] = 4 * u * (map_min(fabs(alpha * x), 1 + fabs(beta)) + fabs(beta));
    }
    in->range.own_relative = OPVET_ROUNDOFF;
}

static bool hard_sigmoid_excuse(const map_dispute *at) {
    return isnan(at->exact) && !at->problem->attributes[2].integer &&
           (at->got == 0 || at->got == 1);
}

MAP_FLOATS(hard_sigmoid, 1, (x, alpha, beta),
           { return opvet_min(MAP_LIKE(x, 1), opvet_max(MAP_LIKE(x, 0), alpha * x + beta)); })

MAP_OP(hard_sigmoid, 0, (hard_sigmoid_reference, hard_sigmoid_floats, hard_sigmoid_excuse),
       .summary = "min(max(alpha x + beta, 0), 1)", .flops = 4,
       .bound = "4 u (min(|alpha x|, 1 + |beta|) + |beta|): the sum may cancel",
       .dtypes = {OPVET_FLOATS}, MAP_X(.usual = {OPVET_NORMAL, 0, 2}), MAP_Y,
       .attributes = {{"alpha", OPVET_ATTRIBUTE_REAL, "0.2", "0.2, 0.7", "the slope"},
                      {"beta", OPVET_ATTRIBUTE_REAL, "0.5", "0.4", "the value at zero"},
                      MAP_STRICT_NAN});

/* For x times a gate that closes: at minus infinity the limit is 0, and the product is NaN. */
static bool gate_excuse(const map_dispute *at) { return at->x[0] == -INFINITY && isnan(at->got); }

static void hard_swish_reference(map_block *in) {
    double u = in->u;
    MAP_EACH(i, in) {
        double x = in->x[0][i];
        in->y[i] = x <= -3 ? -0.0 : x >= 3 ? x : x * (x + 3) / 6;
        in->error[i] = x < -4 ? 0 : 5 * u * fabs(x);
    }
    in->range.own_relative = 3 * OPVET_ROUNDOFF;
}

/* x min(x + 3, 6) is formed before the division. */
static void hard_swish_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    values->largest = problem->compute.largest / 8;
}

MAP_FLOATS(hard_swish, 1, (x),
           { return x * MAP_CALL(hard_sigmoid, x, MAP_LIKE(x, 1.0 / 6), MAP_LIKE(x, 0.5)); })

MAP_OP(hard_swish, 0, (hard_swish_reference, hard_swish_floats, gate_excuse),
       .summary = "x min(max(x / 6 + 1 / 2, 0), 1)", .flops = 5,
       .bound = "5 u |x| from -4 up, as the gate may cancel; -inf may give NaN",
       .dtypes = {OPVET_FLOATS}, MAP_X(.usual = {OPVET_NORMAL, 0, 2}), MAP_Y,
       .tailor = hard_swish_tailor);
