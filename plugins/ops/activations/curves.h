/* Activations that bend smoothly. */
#pragma once

#include <opvet/kit/math.h>

#include "rectifiers.h"

/* e = exp(-|t|), which can't overflow; t may be e. Returns its relative error. Past 700 it is far
 * below what a dtype narrower than float64 can show, and host->math would be slow. */
static double decay(const map_block *in, const double *t, double *e) {
    double end = map_is_float64(in) ? 746 : 700;
    OPVET_ALIGNED double scale[OPVET_BLOCK];
    MAP_EACH(i, in) {
        double depth = fabs(t[i]);
        scale[i] = depth > end ? 0 : 1;
        e[i] = depth > end ? 0 : -depth;
    }
    double own = map_math(in, OPVET_EXP, e, e);
    MAP_EACH(i, in) e[i] *= scale[i];
    return own;
}

/* s = 1 / (1 + exp(-t)); s must not be t. Returns its relative error. */
static double logistic(const map_block *in, const double *restrict t, double *restrict s) {
    double own = decay(in, t, s);
    MAP_EACH(i, in) s[i] = (t[i] < 0 ? s[i] : 1) / (1 + s[i]);
    return own + 2 * OPVET_ROUNDOFF;
}

/* x times a gate, whose limit at minus infinity is 0. */
static inline double gated(double x, double gate) { return map_max(-DBL_MAX, x) * gate; }

/* A gate of float64 underflows where x times it does not yet. */
static void allow_own_underflow(map_block *in) {
    in->range.own_absolute = 0x1p12 * opvet_underflow(in->problem->outputs->dtype);
}

/* How far below zero a block goes, up to `end`. Only float64 can show what depends on that. */
static double depth_of(const map_block *in, const double *t, double end) {
    if (!map_is_float64(in)) return end;
    double depth = 0;
    MAP_EACH(i, in) depth = map_max(-t[i] < end ? -t[i] : 0, depth);
    return depth;
}

/* alpha expm1(x / divisor) below zero. The bound is absolute there, so that the defining
 * exp(x) - 1 passes though it cancels. */
static void exponential_linear(map_block *in, double alpha, double divisor) {
    MAP_EACH(i, in) in->y[i] = in->x[0][i] < 0 ? map_max(in->x[0][i] / divisor, -40) : 0;
    double own = map_math(in, OPVET_EXPM1, in->y, in->y), error = 10 * in->u * fabs(alpha);
    MAP_EACH(i, in) {
        double x = in->x[0][i];
        in->y[i] = x < 0 ? alpha * in->y[i] : x;
        in->error[i] = x <= 0 ? error : 0;
    }
    in->range.own_relative = own + 2 * OPVET_ROUNDOFF;
}

static void elu_reference(map_block *in) {
    exponential_linear(in, in->problem->attributes[0].real, 1);
}

static void celu_reference(map_block *in) {
    exponential_linear(in, in->problem->attributes[0].real, in->problem->attributes[0].real);
}

static opvet_status celu_infer(const opvet_problem *problem, opvet_result *outputs) {
    double alpha = problem->attributes[0].real;
    if (alpha > 0) return opvet_infer_same(problem, outputs);
    return problem->host->fail(problem->host, "alpha is %g, and must be above zero", alpha);
}

MAP_FLOATS(elu, 1, (x, alpha), { return opvet_select(x < 0, alpha * opvet_expm1(x), x); })
MAP_FLOATS(celu, 1, (x, alpha), { return opvet_select(x < 0, alpha * opvet_expm1(x / alpha), x); })

#define ELU_FIELDS                                                                                 \
    .bound = "10 u |alpha| below zero, so that exp(x) - 1 passes; else none",                      \
    .dtypes = {OPVET_FLOATS}, MAP_X(MAP_ANY), MAP_Y,                                               \
    .attributes = {{"alpha", OPVET_ATTRIBUTE_REAL, "1", "1, 1.7", "minus the limit at -inf"}}

MAP_OP(elu, 0, (elu_reference, elu_floats), .summary = "alpha (exp(x) - 1) below zero, else x",
       .flops = 3, ELU_FIELDS);
MAP_OP(celu, 0, (celu_reference, celu_floats), .flops = 4, .infer = celu_infer,
       .summary = "alpha (exp(x / alpha) - 1) below zero, else x", ELU_FIELDS);

static void sigmoid_reference(map_block *in) {
    in->range.own_relative = logistic(in, in->x[0], in->y);
    double u = in->u;
    MAP_EACH(i, in) in->error[i] = u * in->y[i] * (12 - 2 * map_min(in->x[0][i], 0));
}

/* 1 + exp(-x). Above 80 the exponential adds nothing, and may take a slow path. */
MAP_FORMULA(odds, (x), { return 1 + MAP_CALL(vector_exp, -opvet_min(MAP_LIKE(x, 80), x)); })
MAP_FLOATS(sigmoid, 1, (x), { return 1 / MAP_CALL(odds, x); })

MAP_OP(sigmoid, 0, (sigmoid_reference, sigmoid_floats), .summary = "1 / (1 + exp(-x))", .flops = 3,
       .bound = "u y (12 + 2 max(-x, 0)): exp's, and two more steps", .dtypes = {OPVET_FLOATS},
       MAP_X(MAP_ANY), MAP_Y);

/* A kernel may lose a sigmoid that underflows, though x times it would not. */
static void silu_reference(map_block *in) {
    in->range.own_relative = logistic(in, in->x[0], in->y) + OPVET_ROUNDOFF;
    allow_own_underflow(in);
    double u = in->u, smallest = in->problem->compute.smallest, lost = -smallest * log(smallest);
    MAP_EACH(i, in) {
        double x = in->x[0][i], gate = in->y[i], y = gated(x, gate);
        in->y[i] = y;
        in->error[i] = u * fabs(y) * (14 - 2 * map_max(map_min(x, 0), -746));
        in->error[i] += gate < 2 * smallest ? 2 * lost : 0;
    }
}

MAP_FLOATS(silu, 1, (x), { return x / MAP_CALL(odds, x); })

MAP_OP(silu, 0, (silu_reference, silu_floats, gate_excuse), .summary = "x sigmoid(x)", .flops = 3,
       .bound = "u |y| (14 + 2 max(-x, 0)), from sigmoid's, which may underflow; -inf may give NaN",
       .dtypes = {OPVET_FLOATS}, MAP_X(MAP_ANY), MAP_Y);

/* silu(a) may underflow before b scales it. Only float64 needs a subnormal term for that. */
static void swiglu_reference(map_block *in) {
    silu_reference(in);
    double u = in->u, smallest = in->problem->compute.smallest;
    MAP_EACH(i, in) {
        double b = in->x[1][i], silu = fabs(in->y[i]);
        in->error[i] = (in->error[i] + 2 * u * silu + (silu < smallest ? smallest : 0)) * fabs(b);
        in->y[i] *= b;
    }
    in->range.own_relative += OPVET_ROUNDOFF;
}

/* An infinite b meets a gate that may or may not have underflowed to zero. */
static bool swiglu_excuse(const map_dispute *at) {
    bool may_close = at->x[0] < 4 * at->problem->compute.smallest;
    bool is_other = isnan(at->got) || (isinf(at->got) && isnan(at->exact));
    return gate_excuse(at) || (isinf(at->x[1]) && may_close && is_other);
}

/* a b may be formed first. */
static void swiglu_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    values->largest = 0.99 * sqrt(problem->compute.largest);
}

MAP_FLOATS(swiglu, 2, (a, b), { return MAP_CALL(silu, a) * b; })

MAP_OP(swiglu, OPVET_SAME_SHAPES, (swiglu_reference, swiglu_floats, swiglu_excuse),
       .summary = "silu(a) b", .bound = "|b| times silu's, and 2 u |y| for the product", .flops = 4,
       .dtypes = {OPVET_FLOATS}, MAP_AB(MAP_ANY), MAP_Y, .tailor = swiglu_tailor);

static void softplus_reference(map_block *in) {
    double own = decay(in, in->x[0], in->y), u = in->u;
    own += map_math(in, OPVET_LOG1P, in->y, in->y);
    MAP_EACH(i, in) {
        in->y[i] += map_max(0, in->x[0][i]);
        in->error[i] = 16 * u * in->y[i] + 4 * u;
    }
    in->range.own_relative = own + OPVET_ROUNDOFF;
}

MAP_FLOATS(softplus, 1, (x), {
    MAP_VECTOR small = MAP_CALL(vector_exp, -opvet_min(MAP_LIKE(x, 80), opvet_abs(x)));
    return opvet_max(MAP_LIKE(x, 0), x) + MAP_CALL(vector_log1p, small);
})

MAP_OP(softplus, 0, (softplus_reference, softplus_floats), .summary = "log(1 + exp(x))", .flops = 4,
       .bound = "u (16 y + 4): two functions, and the rounding of 1 + exp(x)",
       .dtypes = {OPVET_FLOATS}, MAP_X(MAP_ANY), MAP_Y);

/* With w = 1 + exp(x), the gate is (w^2 - 1) / (w^2 + 1). In e = exp(-|x|) nothing cancels. */
static void mish_reference(map_block *in) {
    double own = decay(in, in->x[0], in->y), u = in->u;
    MAP_EACH(i, in) {
        double x = in->x[0][i], e = in->y[i];
        double top = x < 0 ? e * (2 + e) : 1 + 2 * e, rest = x < 0 ? 2 : 2 * e * e;
        in->y[i] = gated(x, top / (top + rest));
        in->error[i] = 24 * u * fabs(in->y[i]) + 8 * u * map_min(fabs(x), 64);
    }
    in->range.own_relative = 2 * own + 6 * OPVET_ROUNDOFF;
    allow_own_underflow(in);
}

MAP_FLOATS(mish, 1, (x), {
    MAP_VECTOR grown = MAP_CALL(vector_exp, opvet_min(MAP_LIKE(x, 20), x));
    MAP_VECTOR top = grown * (grown + 2);
    return x * (top / (top + 2));
})

MAP_OP(mish, 0, (mish_reference, mish_floats, gate_excuse), .summary = "x tanh(softplus(x))",
       .bound = "u (24 |y| + 8 min(|x|, 64)), from softplus's and tanh's; -inf may give NaN",
       .flops = 6, .dtypes = {OPVET_FLOATS}, MAP_X(MAP_ANY), MAP_Y);

static void softsign_reference(map_block *in) {
    MAP_EACH(i, in) {
        double x = map_min(DBL_MAX, map_max(-DBL_MAX, in->x[0][i]));
        in->y[i] = x / (1 + fabs(x));
    }
    map_allow(in, 6, 2);
}

static bool softsign_excuse(const map_dispute *at) { return isinf(at->x[0]) && isnan(at->got); }

MAP_FLOATS(softsign, 1, (x), { return x / (1 + opvet_abs(x)); })

MAP_OP(softsign, 0, (softsign_reference, softsign_floats, softsign_excuse),
       .summary = "x / (1 + |x|)", .flops = 3, .dtypes = {OPVET_FLOATS}, MAP_X(MAP_ANY), MAP_Y,
       .bound = "6 u |y|: a sum and a division; an infinity may give NaN");

/* gelu's gate is the normal distribution, or sigmoid(x (GELU_LINEAR + GELU_CUBIC x^2)). */
#define GELU_LINEAR 1.5957691216057307118 /* sqrt(8 / pi) */
#define GELU_CUBIC (0.044715 * GELU_LINEAR)
#define GELU_APPROXIMATE                                                                           \
    { "approximate", OPVET_ATTRIBUTE_WORD, "none", "none, tanh", "the form of the gate" }

/* Returns the gate's relative error. Far below zero it magnifies the roundoffs of its argument. */
static double gelu_gate(const map_block *in, double *restrict gate) {
    OPVET_ALIGNED double t[OPVET_BLOCK];
    const double *x = in->x[0];
    if (in->problem->attributes[0].integer) {
        MAP_EACH(i, in) t[i] = x[i] * (GELU_LINEAR + GELU_CUBIC * x[i] * x[i]);
        return logistic(in, t, gate) + (2 + 6 * depth_of(in, t, 746)) * OPVET_ROUNDOFF;
    }
    /* erfc is slow where it underflows, which only float64 can show. */
    double end = map_is_float64(in) ? 40 : 30;
    MAP_EACH(i, in) t[i] = x[i] < -end ? 0 : -M_SQRT1_2 * map_min(10, x[i]);
    double own = map_math(in, OPVET_ERFC, t, gate), depth = depth_of(in, x, 40);
    MAP_EACH(i, in) gate[i] = x[i] < -end ? 0 : gate[i] / 2;
    return own + 2 * (1 + depth * depth) * OPVET_ROUNDOFF;
}

static void gelu_reference(map_block *in) {
    in->range.own_relative = gelu_gate(in, in->y) + OPVET_ROUNDOFF;
    allow_own_underflow(in);
    double u = in->u;
    MAP_EACH(i, in) {
        in->y[i] = gated(in->x[0][i], in->y[i]);
        in->error[i] = 32 * u * fabs(in->x[0][i]);
    }
}

MAP_FORMULA(gelu_argument, (x),
            { return x * opvet_fma(MAP_LIKE(x, GELU_CUBIC), x * x, MAP_LIKE(x, GELU_LINEAR)); })
MAP_FORMULA(normal_gate, (x),
            { return MAP_LIKE(x, 0.5) * (1 + MAP_CALL(vector_erf, x * MAP_LIKE(x, M_SQRT1_2))); })
MAP_FLOATS(gelu, 1, (x, approximate), {
    if (approximate[0] != 0) return x / MAP_CALL(odds, MAP_CALL(gelu_argument, x));
    return x * MAP_CALL(normal_gate, x);
})

MAP_OP(gelu, 0, (gelu_reference, gelu_floats, gate_excuse), .flops = 5,
       .summary = "x (1 + erf(x / sqrt(2))) / 2; or with tanh(sqrt(2 / pi) (x + 0.044715 x^3))",
       .bound = "32 u |x|: below zero 1 + erf cancels; -inf may give NaN", .dtypes = {OPVET_FLOATS},
       MAP_X(MAP_ANY), MAP_Y, .attributes = {GELU_APPROXIMATE});
