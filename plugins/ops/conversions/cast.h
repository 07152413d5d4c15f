/* cast: x in another dtype. */
#pragma once

#include "../../common/map/map.h"

#define CAST_DTYPES OPVET_FLOATS, MAP_INTEGERS, OPVET_BOOL
#define CAST_NAMES                                                                                 \
    "float16, bfloat16, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, "      \
    "uint64, bool"

static opvet_dtype cast_target(const opvet_problem *problem) {
    static const opvet_dtype dtypes[] = {CAST_DTYPES};
    return dtypes[problem->attributes[0].integer];
}

static opvet_status cast_infer(const opvet_problem *problem, opvet_result *outputs) {
    outputs->dtype = cast_target(problem);
    return opvet_infer_same(problem, outputs);
}

static bool cast_truncates(const opvet_problem *problem) {
    opvet_dtype to = cast_target(problem);
    return opvet_dtype_is_float(problem->dtype) && !opvet_dtype_is_float(to) && to != OPVET_BOOL;
}

/* C leaves it undefined what a float outside an integer's range becomes, and libraries differ. */
static void cast_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    if (problem->dtype == OPVET_BOOL) *values = (opvet_values){MAP_COIN};
    if (!cast_truncates(problem)) return;
    values->is_finite = true;
    values->largest = nextafter(map_beyond(cast_target(problem)), 0);
    if (map_is_signed(cast_target(problem))) return;
    values->usual = (opvet_distribution){OPVET_UNIFORM, 0, 200};
    values->high = values->largest;
}

static bool cast_excuse(const map_dispute *at) {
    opvet_dtype to = cast_target(at->problem);
    double whole = trunc(at->x[0]);
    return cast_truncates(at->problem) && !(whole >= map_lowest(to) && whole < map_beyond(to));
}

/* The judge rounds a float to the output's dtype. Out of range, this saturates; NaN gives 0. */
static void cast_reference(map_block *in) {
    opvet_dtype to = cast_target(in->problem);
    if (opvet_dtype_is_float(to)) {
        memcpy(in->y, in->x[0], in->range.count * sizeof(double));
    } else if (to == OPVET_BOOL) {
        MAP_EACH(i, in) in->m[i] = in->x[0][i] != 0;
    } else {
        double low = map_lowest(to), beyond = map_beyond(to), high = nextafter(beyond, 0);
        uint64_t last = (uint64_t)(beyond / 2) * 2 - 1;
        MAP_EACH(i, in) {
            double x = in->x[0][i], inside = isnan(x) ? 0 : map_min(map_max(x, low), high);
            uint64_t whole = inside < 0x1p63 ? (uint64_t)(int64_t)inside : (uint64_t)inside;
            in->m[i] = (int64_t)(x >= beyond ? last : whole);
        }
    }
}

/* Past 2^53 float64 rounds. A narrower float must not round twice, so for it the low bits of a
 * large integer only mark whether any of them is set. */
static void cast_integers(map_block *in) {
    opvet_dtype from = in->problem->dtype, to = cast_target(in->problem);
    if (!opvet_dtype_is_float(to)) {
        MAP_EACH(i, in) in->m[i] = to == OPVET_BOOL ? in->n[0][i] != 0 : in->n[0][i];
    } else if (opvet_dtype_size(from) < 8) {
        opvet_block_load(&in->range, 0, in->y);
    } else {
        MAP_EACH(i, in) {
            uint64_t bits = (uint64_t)in->n[0][i], sign = -(bits >> 63 & map_is_signed(from));
            uint64_t size = (bits ^ sign) - sign;
            if (to != OPVET_FLOAT64 && size >> 53 && size & 0x7ff) size = (size | 0xfff) - 0x7ff;
            in->y[i] = sign ? -(double)size : (double)size;
        }
    }
}

/* A float32 that rounds to a 16-bit float as `x` does: the odd one of the two around it. */
#define CAST_TO_ODD(name, type)                                                                    \
    static inline float name(type x) {                                                             \
        float nearest = (float)x;                                                                  \
        type back = nearest;                                                                       \
        uint32_t bits, is_inexact = (back < x) | (back > x);                                       \
        memcpy(&bits, &nearest, sizeof bits);                                                      \
        bits = (bits - (((back < x) & (x < 0)) | ((back > x) & (x > 0)))) | is_inexact;            \
        memcpy(&nearest, &bits, sizeof bits);                                                      \
        return nearest;                                                                            \
    }
CAST_TO_ODD(odd_of_double, double)
CAST_TO_ODD(odd_of_long, long double)

#define CAST_SAME(x, unused) (x)
#define CAST_TRUTH(x, unused) ((x) != 0)
#define CAST_ODD(x, unused)                                                                        \
    _Generic((x), int64_t : odd_of_long, uint64_t : odd_of_long, default : odd_of_double)(x)
#define CAST_INSIDE(x, unused) ((x) < low ? low : (x) < beyond ? (x) : 0)

/* Integers wrap, so only the width of the target matters. */
/* clang-format off */
#define CAST_INTEGER_ROW(dtype, type, from, to, span) \
    if ((from) == (dtype)) { \
        CAST_COMMON(type, to, span) \
        else if (opvet_dtype_size(to) == 1) MAP_LOOP(span, type, uint8_t, CAST_SAME) \
        else if (opvet_dtype_size(to) == 2) MAP_LOOP(span, type, uint16_t, CAST_SAME) \
        else if (opvet_dtype_size(to) == 4) MAP_LOOP(span, type, uint32_t, CAST_SAME) \
        else MAP_LOOP(span, type, uint64_t, CAST_SAME) \
    }
/* clang-format on */

#define CAST_TRUNCATED_ROW(dtype, whole, type, to, span)                                           \
    else if ((to) == (dtype)) MAP_LOOP(span, type, whole, CAST_INSIDE)

#define CAST_FLOAT_ROW(dtype, type, from, to, span)                                                \
    if ((from) == (dtype)) {                                                                       \
        const type low = (type)map_lowest(to), beyond = (type)map_beyond(to);                      \
        CAST_COMMON(type, to, span)                                                                \
        MAP_INTEGER_TYPES(CAST_TRUNCATED_ROW, type, to, span)                                      \
    }

/* clang-format off */
#define CAST_COMMON(type, to, span) \
    if ((to) == OPVET_BOOL) MAP_LOOP(span, type, uint8_t, CAST_TRUTH) \
    else if ((to) == OPVET_FLOAT64) MAP_LOOP(span, type, double, CAST_SAME) \
    else if (map_is_half(to) && sizeof(type) > 2 && _Generic((type)0, float: false, default: true)) \
        MAP_LOOP(span, type, float, CAST_ODD) \
    else if (opvet_dtype_is_float(to)) MAP_LOOP(span, type, float, CAST_SAME)
/* clang-format on */

static void cast_floats(const opvet_span *span) {
    opvet_dtype from = map_working(span->problem->dtype), to = span->problem->outputs->dtype;
    MAP_FLOAT_TYPES(CAST_FLOAT_ROW, from, to, span)
}

static void cast_loops(const opvet_span *span) {
    opvet_dtype from = span->problem->dtype, to = span->problem->outputs->dtype;
    if (from == OPVET_BOOL) from = OPVET_UINT8;
    MAP_INTEGER_TYPES(CAST_INTEGER_ROW, from, to, span)
}

enum { TIES_STREAM = 0x74696573 };

/* Integers halfway between two floats of 8, 11, 24 or 53 digits, or one off that. Chance would
 * never give those that round wrongly by way of a wider float. */
static opvet_status cast_gen(const opvet_problem *problem, const opvet_fill *fill) {
    static const int digits[] = {8, 11, 24, 53};
    opvet_dtype dtype = problem->inputs->dtype;
    int width = 8 * (int)opvet_dtype_size(dtype);
    if (strcmp(fill->pattern, "integer_ties") != 0 || opvet_dtype_is_float(dtype) || width < 32)
        return OPVET_DECLINED;
    uint32_t words[2 * OPVET_BLOCK];
    problem->host->random(fill->seed, TIES_STREAM, 2 * fill->first, 2 * fill->count, words);
    for (size_t i = 0; i < fill->count; i++) {
        uint32_t choice = words[2 * i];
        uint64_t half = UINT64_C(1) << (63 - digits[choice & 3]);
        uint64_t tie = ((uint64_t)(words[2 * i + 1] | 0x80000000) << 32 & -half) | half;
        int64_t value = (int64_t)(tie >> (66 - width + (choice >> 2 & 3))) + (choice >> 8) % 3 - 1;
        map_put(problem, fill, i, map_is_signed(dtype) && choice & 16 ? -value : value);
    }
    return OPVET_OK;
}

MAP_OP(cast, OPVET_EXACT, (cast_reference, cast_floats, cast_excuse, cast_integers, cast_loops),
       .summary =
           "x as the dtype `to`: floats round once, to nearest even, or truncate; integers wrap",
       .bound = "exact; a float outside an integer's range may give any value",
       .dtypes = {CAST_DTYPES}, MAP_X(.usual = {OPVET_NORMAL, 0, 14}), MAP_Y,
       .attributes = {{"to", OPVET_ATTRIBUTE_WORD, "float32", CAST_NAMES, "the dtype of y"}},
       .infer = cast_infer, .tailor = cast_tailor, .patterns = {{"integer_ties"}}, .gen = cast_gen);
