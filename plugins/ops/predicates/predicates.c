/* Tests of numbers, logic on their results and on bits, and the choice between two inputs. */
#include <opvet/kit/pairs.h>

#include "../../common/map/map.h"

#define EXACT .bound = "exact", .flops = 1

/* Tests of one float. */

static void is_nan_reference(map_block *in) { MAP_EACH(i, in) in->m[i] = isnan(in->x[0][i]) != 0; }

#define IS_NAN(x, unused) !((x) <= INFINITY)
MAP_TESTS(is_nan_loops, MAP_FLOAT_TYPES, IS_NAN)

MAP_OP(is_nan, OPVET_EXACT, (is_nan_reference, is_nan_loops), .summary = "whether x is NaN", EXACT,
       .dtypes = {OPVET_FLOATS}, MAP_X(MAP_ANY), MAP_BOOL_Y);

static void is_inf_reference(map_block *in) {
    int64_t negative = in->problem->attributes[0].integer;
    int64_t positive = in->problem->attributes[1].integer;
    MAP_EACH(i, in)
    in->m[i] = (negative & (in->x[0][i] < -DBL_MAX)) | (positive & (in->x[0][i] > DBL_MAX));
}

static void is_inf_loops(const opvet_span *span) {
    const opvet_value *detects = span->problem->attributes;
    const float low = detects[0].integer ? -INFINITY : NAN;
    const float high = detects[1].integer ? INFINITY : NAN;
    opvet_dtype seen = map_working(span->problem->dtype);
#define IS_INF(x, unused) (((x) == low) | ((x) == high))
    MAP_FLOAT_TYPES(MAP_BOOL_ROW, seen, span, IS_INF)
}

MAP_OP(is_inf, OPVET_EXACT, (is_inf_reference, is_inf_loops), .summary = "whether x is infinite",
       EXACT, .dtypes = {OPVET_FLOATS}, MAP_X(MAP_ANY), MAP_BOOL_Y,
       .attributes = {
           {"detect_negative", OPVET_ATTRIBUTE_BOOL, "true", "true, false", "-inf counts"},
           {"detect_positive", OPVET_ATTRIBUTE_BOOL, "true", "true, false", "inf counts"}});

/* Comparisons. The references have one relation, and take the others from it. */

static void order(map_block *in, int first, int64_t or_equal) {
    const double *a = in->x[first], *b = in->x[1 - first];
    const int64_t *m = in->n[first], *n = in->n[1 - first];
    int64_t flip = map_order_bit(in->problem->dtype);
    if (opvet_dtype_is_float(in->problem->dtype)) {
        MAP_EACH(i, in) in->m[i] = (a[i] < b[i]) | (or_equal & (a[i] == b[i]));
    } else {
        MAP_EACH(i, in) in->m[i] = ((m[i] ^ flip) < (n[i] ^ flip)) | (or_equal & (m[i] == n[i]));
    }
}

#define COMPARISON(op, FORMULA, first, or_equal, text)                                             \
    static void op##_reference(map_block *in) { order(in, first, or_equal); }                      \
    MAP_TESTS(op##_loops, MAP_NUMBER_TYPES, FORMULA)                                               \
    MAP_OP(op, OPVET_EXACT, (op##_reference, op##_loops, NULL, op##_reference, op##_loops),        \
           .summary = text ", broadcast, as bool; false with a NaN", EXACT,                        \
           .dtypes = {OPVET_FLOATS, MAP_INTEGERS}, MAP_AB(MAP_ANY), MAP_BOOL_Y,                    \
           .patterns = {OPVET_PAIR_PATTERNS}, .gen = opvet_gen_pairs)

#define LESS(a, b) ((a) < (b))
#define AT_MOST(a, b) ((a) <= (b))
#define GREATER(a, b) ((a) > (b))
#define AT_LEAST(a, b) ((a) >= (b))

COMPARISON(less, LESS, 0, false, "a < b");
COMPARISON(less_or_equal, AT_MOST, 0, true, "a <= b");
COMPARISON(greater, GREATER, 1, false, "a > b");
COMPARISON(greater_or_equal, AT_LEAST, 1, true, "a >= b");

/* Logic. A bool is 0 or 1, so the kernels for bits serve for it too. */

#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))

#define LOGIC(op, FORMULA, truth, text)                                                            \
    static void op##_truths(map_block *in) {                                                       \
        MAP_EACH(i, in)                                                                            \
        in->m[i] = (int64_t)((uint64_t)(truth) >> (uint64_t)(in->n[0][i] + in->n[1][i]) & 1);      \
    }                                                                                              \
    static void op##_bits(map_block *in) {                                                         \
        MAP_EACH(i, in) in->m[i] = FORMULA(in->n[0][i], in->n[1][i]);                              \
    }                                                                                              \
    MAP_BITS(op##_loops, FORMULA)                                                                  \
    MAP_OP(op, OPVET_EXACT, (NULL, NULL, NULL, op##_truths, op##_loops),                           \
           .summary = "whether " text " true, broadcast", EXACT, .dtypes = {OPVET_BOOL},           \
           MAP_AB(MAP_COIN), MAP_Y);                                                               \
    MAP_OP(bitwise_##op, OPVET_EXACT, (NULL, NULL, NULL, op##_bits, op##_loops),                   \
           .summary = "the bits where " text " 1, broadcast", EXACT, .dtypes = {MAP_INTEGERS},     \
           MAP_AB(MAP_ANY), MAP_Y)

/* Bit k of `truth` is the result when k inputs are true. */
/* clang-format off */
LOGIC(and, AND, INT64_C(4), "both a and b are");
LOGIC(or, OR, INT64_C(6), "a or b is");
LOGIC(xor, XOR, INT64_C(2), "just one of a and b is");
/* clang-format on */

static void not_truths(map_block *in) { MAP_EACH(i, in) in->m[i] = 1 - in->n[0][i]; }
static void not_bits(map_block *in) { MAP_EACH(i, in) in->m[i] = -1 - in->n[0][i]; }

#define NOT(x, unused) ((x) == 0)
#define COMPLEMENT(x, unused) (~(x))
MAP_BITS(complement_loops, COMPLEMENT)

/* clang-format off */
static void not_loops(const opvet_span *span) { MAP_LOOP(span, uint8_t, uint8_t, NOT) }

MAP_OP(not, OPVET_EXACT, (NULL, NULL, NULL, not_truths, not_loops),
       .summary = "whether x is false", EXACT, .dtypes = {OPVET_BOOL}, MAP_X(MAP_COIN), MAP_Y);
/* clang-format on */
MAP_OP(bitwise_not, OPVET_EXACT, (NULL, NULL, NULL, not_bits, complement_loops),
       .summary = "x with each bit flipped", EXACT, .dtypes = {MAP_INTEGERS}, MAP_X(MAP_ANY),
       MAP_Y);

/* Shifts. A distance of the whole width or more, or below zero, shifts every bit out. */

static void shift_reference(map_block *in) {
    bool is_right = in->problem->attributes[0].integer;
    uint64_t is_signed = map_is_signed(in->problem->dtype);
    MAP_EACH(i, in) {
        uint64_t a = (uint64_t)in->n[0][i], b = (uint64_t)in->n[1][i];
        uint64_t fill = is_right ? -(a >> 63 & is_signed) : 0;
        uint64_t moved = is_right ? (a ^ fill) >> (b & 63) : a << (b & 63);
        in->m[i] = (int64_t)((b < 64 ? moved : 0) ^ fill);
    }
}

#define IS_WITHIN(a, b) (((b) & -(int)(8 * sizeof(a))) == 0)
#define LEFT(a, b) (IS_WITHIN(a, b) ? 1U * (a) << (b) : 0)
#define RIGHT(a, b) (IS_WITHIN(a, b) ? (a) >> (b) : (a) >> (8 * sizeof(a) - 1) >> 1)
MAP_BITS(left_loops, LEFT)
MAP_LOOPS(right_loops, MAP_INTEGER_TYPES, RIGHT)

/* No instruction shifts each byte by its own distance, so bytes move by 1, by 2 and by 4. */
static inline uint8_t byte_left(uint8_t a, uint8_t b) {
    a = b & 1 ? (uint8_t)(a << 1) : a;
    a = b & 2 ? (uint8_t)(a << 2) : a;
    a = b & 4 ? (uint8_t)(a << 4) : a;
    return b < 8 ? a : 0;
}

static void shift_loops(const opvet_span *span) {
    if (!span->problem->attributes[0].integer && opvet_dtype_size(span->problem->dtype) == 1) {
        MAP_LOOP(span, uint8_t, uint8_t, byte_left)
        return;
    }
    (span->problem->attributes[0].integer ? right_loops : left_loops)(span);
}

/* Processors disagree on distances past the width. */
static opvet_status shift_gen(const opvet_problem *problem, const opvet_fill *fill) {
    if (fill->input == 0) return OPVET_DECLINED;
    size_t size = opvet_dtype_size(problem->dtype), count = fill->count;
    fill->draw(fill, fill->input, fill->first, count, fill->elements);
#define KEEP_WITHIN(dtype, type, elements)                                                         \
    for (size_t i = 0; size == sizeof(type) && i < count; i++)                                     \
        ((type *)(elements))[i] &= 8 * sizeof(type) - 1;
    void *elements = fill->elements;
    MAP_UNSIGNED_TYPES(KEEP_WITHIN, elements)
    return OPVET_OK;
}

MAP_OP(bit_shift, OPVET_EXACT | OPVET_UNLIKE_INPUTS,
       (NULL, NULL, NULL, shift_reference, shift_loops),
       .summary = "a shifted by b bits, fewer than it has, broadcast; to the right a sign stays",
       EXACT, .dtypes = {MAP_INTEGERS}, MAP_AB(MAP_ANY), MAP_Y, .gen = shift_gen,
       .attributes = {{"direction", OPVET_ATTRIBUTE_WORD, "left", "left, right",
                       "left is toward the high bits"}});

/* The choice. */

static void where_reference(map_block *in) {
    MAP_EACH(i, in) in->y[i] = in->x[0][i] != 0 ? in->x[1][i] : in->x[2][i];
}

static void where_integers(map_block *in) {
    MAP_EACH(i, in) in->m[i] = in->n[0][i] ? in->n[1][i] : in->n[2][i];
}

#define WHERE_ROW(dtype, type, seen, span)                                                         \
    if ((seen) == (dtype)) {                                                                       \
        typedef type bits;                                                                         \
        const uint8_t *condition = (span)->inputs[0];                                              \
        const bits *a = (span)->inputs[1], *b = (span)->inputs[2];                                 \
        bits *y = (span)->output;                                                                  \
        size_t count = (span)->count & ~(size_t)(MAP_GROUP - 1);                                   \
        MAP_INDEPENDENT for (size_t i = 0; i < count; i++) y[i] =                                  \
            b[i] ^ ((a[i] ^ b[i]) & -(bits)(condition[i] != 0));                                   \
    }

static void where_loops(const opvet_span *span) {
    opvet_dtype seen = map_bits_of(span->problem->dtype);
    MAP_UNSIGNED_TYPES(WHERE_ROW, seen, span)
}

static void where_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    if (problem->inputs[input].dtype == OPVET_BOOL) *values = (opvet_values){MAP_COIN};
}

MAP_OP(where, OPVET_EXACT, (where_reference, where_loops, NULL, where_integers, where_loops),
       .summary = "a where the condition is true, else b, broadcast", EXACT,
       .dtypes = {OPVET_FLOATS, MAP_INTEGERS, OPVET_BOOL},
       .inputs = {{"condition", OPVET_BOOL}, {"a"}, {"b"}}, MAP_Y, .tailor = where_tailor);

OPVET_OPERATORS(&is_nan_op, &is_inf_op, &less_op, &less_or_equal_op, &greater_op,
                &greater_or_equal_op, &and_op, &or_op, &xor_op, &not_op, &bitwise_and_op,
                &bitwise_or_op, &bitwise_xor_op, &bitwise_not_op, &bit_shift_op, &where_op);
