/* Functions of one number. */
#include "../../common/map/map.h"

/* Changes of sign. Integers wrap, so the least is its own negative. */

static void abs_reference(map_block *in) { MAP_EACH(i, in) in->y[i] = fabs(in->x[0][i]); }

static void abs_integers(map_block *in) {
    MAP_EACH(i, in) in->m[i] = in->n[0][i] < 0 ? (int64_t) - (uint64_t)in->n[0][i] : in->n[0][i];
}

MAP_FLOATS(abs, 1, (x), { return opvet_abs(x); })
#define ABS(x, unused) ((x) < 0 ? 0ULL - (x) : 0ULL + (x))
MAP_LOOPS(abs_loops, MAP_SIGNED_TYPES, ABS)

MAP_OP(abs, OPVET_EXACT, (abs_reference, abs_floats, NULL, abs_integers, abs_loops),
       .summary = "|x|; integers wrap", .bound = "exact", .flops = 1,
       .dtypes = {OPVET_FLOATS, MAP_SIGNED}, MAP_X(MAP_ANY), MAP_Y);

static void neg_reference(map_block *in) { MAP_EACH(i, in) in->y[i] = -in->x[0][i]; }

static void neg_integers(map_block *in) {
    MAP_EACH(i, in) in->m[i] = (int64_t) - (uint64_t)in->n[0][i];
}

MAP_FLOATS(neg, 1, (x), { return -x; })
#define NEG(x, unused) (~(x) + 1U)
MAP_BITS(neg_loops, NEG)

MAP_OP(neg, OPVET_EXACT, (neg_reference, neg_floats, NULL, neg_integers, neg_loops),
       .summary = "-x; integers wrap", .bound = "exact", .flops = 1,
       .dtypes = {OPVET_FLOATS, MAP_SIGNED}, MAP_X(MAP_ANY), MAP_Y);

static void sign_reference(map_block *in) {
    MAP_EACH(i, in) {
        double x = in->x[0][i];
        in->y[i] = x > 0 ? 1 : x < 0 ? -1 : fabs(x);
    }
}

static void sign_integers(map_block *in) {
    MAP_EACH(i, in) in->m[i] = in->n[0][i] > 0 ? 1 : in->n[0][i] < 0 ? -1 : 0;
}

static bool sign_excuse(const map_dispute *at) { return at->got == 0 && !(fabs(at->x[0]) > 0); }

MAP_FLOATS(sign, 1, (x), {
    MAP_VECTOR one = MAP_CALL(vector_copysign, MAP_LIKE(x, 1), x);
    return opvet_select(opvet_abs(x) > 0, one, opvet_abs(x));
})
#define SIGN(x, unused) (((x) > 0) - ((x) < 0))
MAP_LOOPS(sign_loops, MAP_SIGNED_TYPES, SIGN)

MAP_OP(sign, OPVET_EXACT, (sign_reference, sign_floats, sign_excuse, sign_integers, sign_loops),
       .summary = "-1, 0 or 1, as x is below, at or above zero", .flops = 1,
       .bound = "exact, but either zero; NaN may give NaN, as in NumPy, or 0, as in PyTorch",
       .dtypes = {OPVET_FLOATS, MAP_SIGNED}, MAP_X(MAP_ANY), MAP_Y);

/* Whole numbers. */

#define ROUNDING(op, function, formula, text)                                                      \
    static void op##_reference(map_block *in) {                                                    \
        MAP_EACH(i, in) in->y[i] = function(in->x[0][i]);                                          \
    }                                                                                              \
    MAP_FLOATS(op, 1, (x), { return formula(x); })                                                 \
    MAP_OP(op, OPVET_EXACT, (op##_reference, op##_floats), .summary = (text), .flops = 1,          \
           .bound = "exact; a zero has the sign of x", .dtypes = {OPVET_FLOATS},                   \
           MAP_X(.usual = {OPVET_NORMAL, 0, 10}), MAP_Y)

#define FLOOR(x) MAP_CALL(vector_floor, x)
#define CEIL(x) (-MAP_CALL(vector_floor, -(x)))
#define ROUND(x) MAP_CALL(vector_round, x)

ROUNDING(floor, floor, FLOOR, "the greatest integer that is at most x");
ROUNDING(ceil, ceil, CEIL, "the least integer that is at least x");
ROUNDING(round, rint, ROUND, "the integer nearest to x; of two, the even one");

/* Roots and reciprocals. */

#define POSITIVE .usual = {OPVET_UNIFORM, 0.01, 4}, .low = 0, .high = INFINITY

static void sqrt_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = sqrt(in->x[0][i]);
    map_allow(in, 6, 1);
}

MAP_FLOATS(sqrt, 1, (x), { return opvet_sqrt(x); })

MAP_OP(sqrt, 0, (sqrt_reference, sqrt_floats), .summary = "the square root of x", .flops = 1,
       .bound = "6 u y: a refined estimate is within 3 ULP", .dtypes = {OPVET_FLOATS},
       MAP_X(POSITIVE), MAP_Y);

static void rsqrt_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = 1 / sqrt(in->x[0][i]);
    map_allow(in, 8, 2);
}

MAP_FLOATS(rsqrt, 1, (x), { return 1 / opvet_sqrt(x); })

MAP_OP(rsqrt, 0, (rsqrt_reference, rsqrt_floats), .summary = "1 / sqrt(x)", .flops = 2,
       .bound = "8 u y: a root and a division, or a refined estimate", .dtypes = {OPVET_FLOATS},
       MAP_X(POSITIVE), MAP_Y);

static void reciprocal_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = 1 / in->x[0][i];
    map_allow(in, 4, 1);
}

MAP_FLOATS(reciprocal, 1, (x), { return 1 / x; })

MAP_OP(reciprocal, 0, (reciprocal_reference, reciprocal_floats), .summary = "1 / x", .flops = 1,
       .bound = "4 u |y|: a refined estimate is within 2.5 ULP", .dtypes = {OPVET_FLOATS},
       MAP_X(MAP_ANY), MAP_Y);

/* Elementary functions. Vector libraries promise 4 to 6 ULP, and an ULP is at most 2 u |y|. */

static void plain(map_block *in, opvet_function function, double roundoffs) {
    in->range.own_relative = map_math(in, function, in->x[0], in->y);
    map_allow(in, roundoffs, 0);
}

/* As 2^(x log2 e), the roundoffs of the constant and of the product grow by |x|. */
static void growing(map_block *in, opvet_function function, double roundoffs) {
    in->range.own_relative = map_math(in, function, in->x[0], in->y);
    double u = in->u, least = function == OPVET_EXPM1 ? 0 : -INFINITY;
    MAP_EACH(i, in) {
        double reach = fabs(map_max(least, in->x[0][i]));
        in->error[i] = u * fabs(in->y[i]) * (roundoffs + 2 * reach);
    }
}

/* Taking away multiples of pi may leave an error that does not shrink with the result. */
static void periodic(map_block *in, opvet_function function, double roundoffs) {
    in->range.own_relative = map_math(in, function, in->x[0], in->y);
    double u = in->u;
    MAP_EACH(i, in)
    in->error[i] = u * (roundoffs * fabs(in->y[i]) + 2 * map_min(fabs(in->x[0][i]), 1));
}

/* Half of exp(|x|) is finite a little further than exp(|x|) is. */
static bool overflows_early(const map_dispute *at) {
    return at->got == copysign(INFINITY, at->exact) &&
           fabs(at->x[0]) > log(at->problem->compute.largest) - 1;
}

/* log(x + sqrt(x^2 + 1)) squares x. */
static void keep_square_finite(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    values->largest = 0.99 * sqrt(problem->compute.largest);
}

#define FUNCTION(op, function, kind, roundoffs, excuse, ...)                                       \
    static void op##_reference(map_block *in) { kind(in, function, roundoffs); }                   \
    MAP_FLOATS(op, 1, (x), { return MAP_CALL(vector_##op, x); })                                   \
    MAP_OP(op, 0, (op##_reference, op##_floats, excuse), .flops = 1, .dtypes = {OPVET_FLOATS},     \
           MAP_Y, __VA_ARGS__)

#define LIBRARY "12 u |y|: vector libraries are within 6 ULP"
#define PERIODIC "u (12 |y| + 2 min(|x|, 1)): 6 ULP, and what reducing x by pi may leave"
#define HYPERBOLIC "u |y| (12 + 2 |x|), as for exp; infinity passes where exp(|x| + 1) overflows"
#define UNIT .usual = {OPVET_UNIFORM, -1, 1}, .low = -1, .high = 1

FUNCTION(exp, OPVET_EXP, growing, 8, NULL, .summary = "e^x", MAP_X(MAP_ANY),
         .bound = "u y (8 + 2 |x|): 4 ULP, and the roundoffs of x log2(e)");
FUNCTION(expm1, OPVET_EXPM1, growing, 12, NULL, .summary = "e^x - 1", MAP_X(MAP_ANY),
         .bound = "u |y| (12 + 2 max(x, 0)), as for exp; exp(x) - 1 cancels, and fails");
FUNCTION(log, OPVET_LOG, plain, 12, NULL, .summary = "the natural logarithm of x", MAP_X(POSITIVE),
         .bound = LIBRARY);
FUNCTION(log1p, OPVET_LOG1P, plain, 12, NULL, .summary = "log(1 + x)",
         MAP_X(.usual = {OPVET_UNIFORM, -0.9, 3}, .low = -1, .high = INFINITY),
         .bound = LIBRARY "; rounding 1 + x first fails");
FUNCTION(sin, OPVET_SIN, periodic, 12, NULL, .summary = "the sine of x", MAP_X(MAP_ANY),
         .bound = PERIODIC);
FUNCTION(cos, OPVET_COS, periodic, 12, NULL, .summary = "the cosine of x", MAP_X(MAP_ANY),
         .bound = PERIODIC);
FUNCTION(tan, OPVET_TAN, plain, 16, NULL, .summary = "the tangent of x", MAP_X(MAP_ANY),
         .bound = "16 u |y|: a sine over a cosine, each within 4 ULP");
FUNCTION(asin, OPVET_ASIN, plain, 12, NULL, .summary = "the inverse sine of x", MAP_X(UNIT),
         .bound = LIBRARY);
FUNCTION(acos, OPVET_ACOS, plain, 12, NULL, .summary = "the inverse cosine of x", MAP_X(UNIT),
         .bound = LIBRARY);
FUNCTION(atan, OPVET_ATAN, plain, 12, NULL, .summary = "the inverse tangent of x", MAP_X(MAP_ANY),
         .bound = LIBRARY);
FUNCTION(sinh, OPVET_SINH, growing, 12, overflows_early, .summary = "the hyperbolic sine of x",
         MAP_X(MAP_ANY), .bound = HYPERBOLIC);
FUNCTION(cosh, OPVET_COSH, growing, 12, overflows_early, .summary = "the hyperbolic cosine of x",
         MAP_X(MAP_ANY), .bound = HYPERBOLIC);
FUNCTION(tanh, OPVET_TANH, plain, 12, NULL, .summary = "the hyperbolic tangent of x",
         MAP_X(MAP_ANY), .bound = LIBRARY);
FUNCTION(asinh, OPVET_ASINH, plain, 12, NULL, .summary = "the inverse hyperbolic sine of x",
         MAP_X(MAP_ANY), .tailor = keep_square_finite, .bound = LIBRARY);
FUNCTION(acosh, OPVET_ACOSH, plain, 12, NULL, .summary = "the inverse hyperbolic cosine of x",
         MAP_X(.usual = {OPVET_UNIFORM, 1, 8}, .low = 1, .high = INFINITY),
         .tailor = keep_square_finite, .bound = LIBRARY);
FUNCTION(atanh, OPVET_ATANH, plain, 12, NULL, .summary = "the inverse hyperbolic tangent of x",
         MAP_X(UNIT), .bound = LIBRARY);
FUNCTION(erf, OPVET_ERF, plain, 32, NULL, .summary = "the error function of x", MAP_X(MAP_ANY),
         .bound = "32 u |y|: OpenCL allows its erf 16 ULP");

OPVET_OPERATORS(&abs_op, &neg_op, &sign_op, &floor_op, &ceil_op, &round_op, &sqrt_op, &rsqrt_op,
                &reciprocal_op, &exp_op, &expm1_op, &log_op, &log1p_op, &sin_op, &cos_op, &tan_op,
                &asin_op, &acos_op, &atan_op, &sinh_op, &cosh_op, &tanh_op, &asinh_op, &acosh_op,
                &atanh_op, &erf_op);
