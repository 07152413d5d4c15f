/* Arithmetic on two inputs, which broadcast. Integers wrap. */
#include "../../common/map/map.h"
#include "remainder.h"

#define NUMBERS .flops = 1, .dtypes = {OPVET_FLOATS, MAP_INTEGERS}, MAP_Y

/* `1U *` keeps a narrow integer from becoming an int, which may not overflow. */
#define ADD(a, b) (1U * (a) + (b))
#define SUB(a, b) (1U * (a) - (b))
#define MUL(a, b) (1U * (a) * (b))

#define ONE_STEP(op, FORMULA, text)                                                                \
    static void op##_reference(map_block *in) {                                                    \
        MAP_EACH(i, in) in->y[i] = FORMULA(in->x[0][i], in->x[1][i]);                              \
        map_allow_rounding(in);                                                                    \
    }                                                                                              \
    static void op##_integers(map_block *in) {                                                     \
        MAP_EACH(i, in) in->m[i] = (int64_t)FORMULA((uint64_t)in->n[0][i], (uint64_t)in->n[1][i]); \
    }                                                                                              \
    MAP_OP(op, 0, (op##_reference, op##_floats, NULL, op##_integers, op##_loops),                  \
           .summary = text ", broadcast; integers wrap",                                           \
           .bound = "one correct rounding; integers are exact", NUMBERS, MAP_AB(MAP_ANY))

MAP_FLOATS(add, 2, (a, b), { return a + b; })
MAP_FLOATS(sub, 2, (a, b), { return a - b; })
MAP_FLOATS(mul, 2, (a, b), { return a * b; })
MAP_BITS(add_loops, ADD)
MAP_BITS(sub_loops, SUB)
MAP_BITS(mul_loops, MUL)

ONE_STEP(add, ADD, "a + b");
ONE_STEP(sub, SUB, "a - b");
ONE_STEP(mul, MUL, "a b");

/* C leaves an integer over zero undefined, and the least one over -1. */
static opvet_status gen_divisible(const opvet_problem *problem, const opvet_fill *fill) {
    opvet_dtype dtype = problem->inputs[fill->input].dtype;
    if (opvet_dtype_is_float(dtype) || (fill->input == 0 && !map_is_signed(dtype)))
        return OPVET_DECLINED;
    int64_t values[OPVET_BLOCK], barred = fill->input ? 0 : (int64_t)map_lowest(dtype);
    map_draw(problem, fill, values);
    for (size_t i = 0; i < fill->count; i++)
        if (values[i] == barred) map_put(problem, fill, i, barred + 3);
    return OPVET_OK;
}

static void div_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = in->x[0][i] / in->x[1][i];
    map_allow(in, 4, 1);
}

static void div_integers(map_block *in) {
    bool is_signed = map_is_signed(in->problem->dtype);
    for (size_t i = 0; i < map_length(in); i++) {
        uint64_t a = (uint64_t)in->n[0][i], b = (uint64_t)in->n[1][i];
        uint64_t a_sign = -(a >> 63 & is_signed), b_sign = -(b >> 63 & is_signed);
        uint64_t size = b ? ((a ^ a_sign) - a_sign) / ((b ^ b_sign) - b_sign) : 0;
        in->m[i] = (int64_t)((size ^ a_sign ^ b_sign) - (a_sign ^ b_sign));
    }
}

MAP_FLOATS(div, 2, (a, b), { return a / b; })
#define SIGNED_DIV(a, b) ((b) == 0 ? 0 : (b) == -1 ? (int64_t)(0ULL - (a)) : (a) / (b))
#define UNSIGNED_DIV(a, b) ((b) == 0 ? 0 : (a) / (b))
MAP_LOOPS(signed_quotients, MAP_SIGNED_TYPES, SIGNED_DIV)
MAP_LOOPS(unsigned_quotients, MAP_UNSIGNED_TYPES, UNSIGNED_DIV)

static void div_loops(const opvet_span *span) {
    (map_is_signed(span->problem->dtype) ? signed_quotients : unsigned_quotients)(span);
}

MAP_OP(div, OPVET_UNLIKE_INPUTS, (div_reference, div_floats, NULL, div_integers, div_loops),
       .summary = "a / b, broadcast; integers truncate, and get no zero for b",
       .bound = "4 u |y|: a refined estimate is within 2.5 ULP; integers are exact", NUMBERS,
       MAP_AB(MAP_ANY), .gen = gen_divisible);

MAP_OP(
    mod, OPVET_UNLIKE_INPUTS, (mod_reference, mod_floats, NULL, mod_integers, mod_loops),
    .summary = "the remainder of a / b, with the sign of b, broadcast; integers get no zero for b",
    .bound = "one correct rounding, for adding b to fmod's exact result; integers are exact",
    NUMBERS,
    .inputs = {{"a", .values = {{OPVET_NORMAL, 0, 40}}}, {"b", .values = {{OPVET_NORMAL, 0, 10}}}},
    .attributes = {{"fmod", OPVET_ATTRIBUTE_BOOL, "false", "false, true",
                    "the result has the sign of a, as in C"}},
    .gen = gen_divisible);

/* exp(b log a) magnifies the roundoffs of its argument. For a narrower dtype than float64 it still
 * serves as the reference, where a is above zero and the result in range. */
static void pow_reference(map_block *in) {
    OPVET_ALIGNED double t[OPVET_BLOCK];
    MAP_EACH(i, in) t[i] = map_min(map_max(fabs(in->x[0][i]), DBL_MIN), DBL_MAX);
    double own = map_math(in, OPVET_LOG, t, t), u = in->u;
    MAP_EACH(i, in) {
        t[i] *= in->x[1][i];
        in->y[i] = fabs(t[i]) < 200 ? t[i] : 0;
    }
    bool is_wide = map_is_float64(in);
    if (!is_wide) own = 200 * (own + OPVET_ROUNDOFF) + map_math(in, OPVET_EXP, in->y, in->y);
    for (size_t i = 0; i < in->range.count; i++) {
        double a = in->x[0][i], b = in->x[1][i];
        if (is_wide || !(fabs(t[i]) < 200 && a >= DBL_MIN && a <= DBL_MAX))
            in->y[i] = a == 1 || b == 0 ? 1 : pow(a, b);
    }
    MAP_EACH(i, in) in->error[i] = u * fabs(in->y[i]) * (12 + 6 * map_min(fabs(t[i]), 760));
    in->range.own_relative = is_wide ? 2 * OPVET_ROUNDOFF : own;
}

/* NaN^0 and 1^NaN are 1, but C's pow gives NaN if that NaN signals. */
static bool pow_excuse(const map_dispute *at) {
    return isnan(at->got) && (isnan(at->x[0]) || isnan(at->x[1]));
}

/* Below zero an exponent leaves nothing, but of 1 and -1. */
static void pow_integers(map_block *in) {
    for (size_t i = 0; i < map_length(in); i++) {
        int64_t a = in->n[0][i], b = in->n[1][i];
        uint64_t power = b < 0 && a != 1 && a != -1 ? 0 : 1;
        for (int bit = 63 - __builtin_clzll((uint64_t)b | 1); bit >= 0; bit--)
            power *= power * ((uint64_t)b >> bit & 1 ? (uint64_t)a : 1);
        in->m[i] = (int64_t)power;
    }
}

static uint64_t raised(int64_t a, int64_t b) {
    if (b < 0 && (a > 1 || a < -1)) return 0;
    uint64_t power = 1, square = (uint64_t)a;
    /* Four bits at a time, so that small exponents take no branch that could be mispredicted. */
    uint64_t left = (uint64_t)b;
    do {
        for (int bit = 0; bit < 4; bit++, left /= 2, square *= square)
            power *= 1 + ((square - 1) & -(left & 1));
    } while (left);
    return power;
}

MAP_FLOATS(pow, 2, (a, b), { return MAP_CALL(vector_pow, a, b); })
#define WIDE_TYPES(row, ...)                                                                       \
    row(OPVET_INT32, int32_t, __VA_ARGS__) row(OPVET_INT64, int64_t, __VA_ARGS__)
MAP_LOOPS(pow_loops, WIDE_TYPES, raised)

/* Integer powers stay within their dtype. */
static void pow_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    if (opvet_dtype_is_float(problem->dtype)) return;
    values->largest = input ? 9 : problem->dtype == OPVET_INT32 ? 10 : 120;
    values->usual = (opvet_distribution){OPVET_UNIFORM, -values->largest, values->largest};
}

/* Libraries disagree on an integer exponent below zero. */
static opvet_status pow_gen(const opvet_problem *problem, const opvet_fill *fill) {
    if (fill->input == 0 || opvet_dtype_is_float(problem->dtype)) return OPVET_DECLINED;
    int64_t values[OPVET_BLOCK];
    map_draw(problem, fill, values);
    for (size_t i = 0; i < fill->count; i++)
        map_put(problem, fill, i, values[i] < 0 ? -(values[i] % 10) : values[i]);
    return OPVET_OK;
}

MAP_OP(
    pow, OPVET_UNLIKE_INPUTS, (pow_reference, pow_floats, pow_excuse, pow_integers, pow_loops),
    .summary = "a to the power b, broadcast, with the special cases of C's pow", .flops = 1,
    .bound = "u |y| (12 + 6 |b log a|), as for exp(b log a); NaN may give NaN; integers are exact",
    .dtypes = {OPVET_FLOATS, OPVET_INT32, OPVET_INT64},
    .inputs = {{"a", .values = {{OPVET_UNIFORM, 0.1, 4}}}, {"b"}}, MAP_Y, .tailor = pow_tailor,
    .gen = pow_gen);

/* `sense` is 1 for the maximum and -1 for the minimum. */
static void extreme(map_block *in, double sense) {
    MAP_EACH(i, in) {
        double a = in->x[0][i], b = in->x[1][i];
        in->y[i] = isnan(a) || sense * a > sense * b ? a : b;
    }
}

static void extreme_integers(map_block *in, int64_t flip) {
    flip ^= map_order_bit(in->problem->dtype);
    MAP_EACH(i, in) {
        int64_t a = in->n[0][i], b = in->n[1][i];
        in->m[i] = (a ^ flip) > (b ^ flip) ? a : b;
    }
}

static void max_reference(map_block *in) { extreme(in, 1); }
static void min_reference(map_block *in) { extreme(in, -1); }
static void max_integers(map_block *in) { extreme_integers(in, 0); }
static void min_integers(map_block *in) { extreme_integers(in, -1); }

static bool extreme_excuse(const map_dispute *at) {
    if (!isnan(at->exact)) return at->x[0] == 0 && at->x[1] == 0 && at->got == 0;
    return !at->problem->attributes[0].integer && (at->got == at->x[0] || at->got == at->x[1]);
}

MAP_FLOATS(max, 2, (a, b), { return opvet_select(opvet_abs(a) >= 0, opvet_max(a, b), a); })
MAP_FLOATS(min, 2, (a, b), { return opvet_select(opvet_abs(a) >= 0, opvet_min(a, b), a); })
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
MAP_LOOPS(max_loops, MAP_INTEGER_TYPES, GREATER)
MAP_LOOPS(min_loops, MAP_INTEGER_TYPES, LESSER)

#define EXTREME_FIELDS                                                                             \
    .bound = "exact, but either of two zeros", NUMBERS, MAP_AB(MAP_ANY),                           \
    .attributes = {MAP_STRICT_NAN}

MAP_OP(max, OPVET_EXACT, (max_reference, max_floats, extreme_excuse, max_integers, max_loops),
       .summary = "the greater of a and b, broadcast", EXTREME_FIELDS);
MAP_OP(min, OPVET_EXACT, (min_reference, min_floats, extreme_excuse, min_integers, min_loops),
       .summary = "the lesser of a and b, broadcast", EXTREME_FIELDS);

OPVET_OPERATORS(&add_op, &sub_op, &mul_op, &div_op, &mod_op, &pow_op, &max_op, &min_op);
