/* mod: the remainder of a division. */
#pragma once

#include "../../common/map/map.h"

static bool mod_truncates(const opvet_problem *problem) { return problem->attributes[0].integer; }

/* While float64 holds the quotient, one fused step gives the exact remainder. It is below zero if
 * the quotient was rounded up to an integer. */
static void mod_reference(map_block *in) {
    double *quotient = in->error;
    MAP_EACH(i, in) {
        double a = fabs(in->x[0][i]), b = fabs(in->x[1][i]), whole = trunc(a / b);
        double rest = whole == 0 ? a : fma(-whole, b, a);
        bool is_defined = (a <= DBL_MAX) & (b > 0);
        quotient[i] = is_defined ? whole : 0;
        in->y[i] = is_defined ? copysign(rest < 0 ? rest + b : rest, in->x[0][i]) : NAN;
    }
    for (size_t i = 0; i < in->range.count; i++)
        if (quotient[i] > 0x1p51) in->y[i] = (double)fmodl(in->x[0][i], in->x[1][i]);
    if (!mod_truncates(in->problem)) {
        MAP_EACH(i, in) {
            double rest = in->y[i], b = in->x[1][i];
            double turn = rest * copysign(1, b) < 0 ? b : 0;
            in->y[i] = copysign(rest + turn, b);
        }
    }
    map_allow_rounding(in);
}

static void mod_integers(map_block *in) {
    bool is_signed = map_is_signed(in->problem->dtype), floors = !mod_truncates(in->problem);
    for (size_t i = 0; i < map_length(in); i++) {
        int64_t a = in->n[0][i], b = in->n[1][i];
        if (b == 0 || (is_signed && b == -1)) {
            in->m[i] = 0;
            continue;
        }
        int64_t rest = is_signed ? a % b : (int64_t)((uint64_t)a % (uint64_t)b);
        in->m[i] = rest + (b & -(int64_t)(is_signed & floors & (rest != 0) & ((rest ^ b) < 0)));
    }
}

/* A finite magnitude is its significand times 2^(exponent - 1075). */
static inline uint64_t significand_of(double magnitude, int *exponent) {
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    *exponent = bits >> 52 ? (int)(bits >> 52) : 1;
    return bits - ((uint64_t)(*exponent - 1) << 52);
}

/* fmod for 0 < b <= a, both finite, by long division of the significands. */
static __attribute__((noinline)) double long_remainder(double a, double b) {
    int top, bottom;
    uint64_t rest = significand_of(a, &top), divisor = significand_of(b, &bottom);
    for (int left = top - bottom; left >= 0; left -= 64)
        rest = (uint64_t)(((unsigned __int128)rest << (left < 64 ? left : 64)) % divisor);
    return b / (double)(int64_t)divisor * (double)(int64_t)rest;
}

/* The divisor is cut in two, so that its products with a small quotient are exact. That quotient
 * may be one too large. */
MAP_FORMULA(remainder_of_sizes, (a, b), {
    typedef __typeof__(a < b) bits;
    enum { CUT = sizeof a[0] == 4 ? 12 : 26 };
    MAP_VECTOR high = (__typeof__(a))((bits)b & -(1 << CUT));
    MAP_VECTOR quotient = MAP_CALL(vector_floor, a / b);
    MAP_VECTOR rest = (a - quotient * high) - quotient * (b - high);
    opvet_u32v is_defined = MAP_BOTH(b > 0, a < MAP_LIKE(a, INFINITY));
    opvet_u32v is_quick =
        MAP_BOTH(rest > MAP_LIKE(a, -INFINITY), quotient < MAP_LIKE(a, 1 << (CUT - 2)));
    bits is_slow = (bits)MAP_BOTH(is_defined & ~is_quick, a >= b);
    rest = opvet_select(a < b, a, opvet_select(rest < 0, rest + b, rest));
    rest = opvet_select((bits)is_defined, rest, MAP_LIKE(a, NAN));
    if (map_all(~(opvet_u32v)is_slow)) return rest;
    MAP_EACH_LANE(i, a) {
        if (is_slow[i]) rest[i] = MAP_LIKE(a, long_remainder(a[i], b[i]))[0];
    }
    return rest;
})

MAP_FLOATS(mod, 2, (a, b, truncates), {
    MAP_VECTOR rest = MAP_CALL(remainder_of_sizes, opvet_abs(a), opvet_abs(b));
    rest = MAP_CALL(vector_copysign, rest, a);
    if (truncates[0] != 0) return rest;
    return opvet_select(rest * MAP_CALL(vector_copysign, MAP_LIKE(b, 1), b) < 0, rest + b, rest);
})

#define SIGNED_REST(a, b) ((b) == 0 || (b) == -1 ? 0 : (a) % (b))
#define FLOORED_REST(a, b)                                                                         \
    (SIGNED_REST(a, b) + ((b) & -((SIGNED_REST(a, b) != 0) & (((a) ^ (b)) < 0))))
#define UNSIGNED_REST(a, b) ((b) == 0 ? 0 : (a) % (b))
MAP_LOOPS(signed_rests, MAP_SIGNED_TYPES, SIGNED_REST)
MAP_LOOPS(floored_rests, MAP_SIGNED_TYPES, FLOORED_REST)
MAP_LOOPS(unsigned_rests, MAP_UNSIGNED_TYPES, UNSIGNED_REST)

static void mod_loops(const opvet_span *span) {
    if (!map_is_signed(span->problem->dtype))
        unsigned_rests(span);
    else
        (mod_truncates(span->problem) ? signed_rests : floored_rests)(span);
}
