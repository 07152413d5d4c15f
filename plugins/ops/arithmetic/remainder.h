/* mod: the remainder of a division. */
#pragma once

#include "../../common/map/map.h"

static bool mod_truncates(const opvet_problem *problem) { return problem->attributes[0].integer; }

/* Where a and b have 24 digits at most and their quotient is small, float64 makes no error. */
static void mod_reference(map_block *in) {
    const opvet_tensor *inputs = in->problem->inputs;
    bool is_wide = inputs[0].dtype == OPVET_FLOAT64 || inputs[1].dtype == OPVET_FLOAT64;
    double small = is_wide ? 1 : 0x1p28, *quotient = in->error;
    MAP_EACH(i, in) {
        double a = in->x[0][i], b = in->x[1][i];
        quotient[i] = trunc(a / b);
        in->y[i] = copysign(quotient[i] == 0 ? a : a - quotient[i] * b, a);
    }
    for (size_t i = 0; i < in->range.count; i++) {
        double a = in->x[0][i], b = in->x[1][i];
        if (fabs(quotient[i]) < small) continue;
        in->y[i] = isfinite(a) && fabs(b) > 0 ? (double)fmodl(a, b) : NAN;
    }
    if (!mod_truncates(in->problem)) {
        MAP_EACH(i, in) {
            double rest = in->y[i], b = in->x[1][i];
            in->y[i] = rest == 0 ? copysign(0, b) : rest * copysign(1, b) < 0 ? rest + b : rest;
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

/* fmod, by long division of the significands. */
static __attribute__((noinline)) double long_remainder(double a, double b) {
    if (!isfinite(a) || !(fabs(b) > 0)) return NAN;
    if (fabs(a) < fabs(b)) return a;
    int top, bottom;
    uint64_t rest = (uint64_t)(int64_t)(frexp(fabs(a), &top) * 0x1p53);
    uint64_t divisor = (uint64_t)(int64_t)(frexp(fabs(b), &bottom) * 0x1p53);
    for (int left = top - bottom; left >= 0; left -= 64)
        rest = (uint64_t)(((unsigned __int128)rest << (left < 64 ? left : 64)) % divisor);
    return copysign(ldexp((double)(int64_t)rest, bottom - 53), a);
}

/* With a fused multiply-add and a small quotient the remainder is exact. The quotient may have been
 * rounded up to an integer, and then the remainder is below zero. */
MAP_FORMULA(truncated_remainder, (a, b), {
    MAP_VECTOR size = opvet_abs(b);
    MAP_VECTOR quotient = MAP_CALL(vector_floor, opvet_abs(a) / size);
    MAP_VECTOR rest = opvet_fma(-quotient, size, opvet_abs(a));
    rest = MAP_CALL(vector_copysign, opvet_select(rest < 0, rest + size, rest), a);
    MAP_VECTOR small = MAP_LIKE(a, OPVET_VECTOR_BYTES > 16 ? 0x1p22 : 1);
    MAP_VECTOR is_done = (quotient < small) & (size < MAP_LIKE(a, INFINITY));
    for (size_t i = 0; i < sizeof a / sizeof a[0]; i++)
        if (!is_done[i]) rest[i] = MAP_LIKE(a, long_remainder(a[i], b[i]))[0];
    return rest;
})

MAP_FLOATS(mod, 2, (a, b, truncates), {
    MAP_VECTOR rest = MAP_CALL(truncated_remainder, a, b);
    if (truncates[0] != 0) return rest;
    return opvet_select(((rest < 0) & (b > 0)) | ((rest > 0) & (b < 0)), rest + b, rest);
})

#define SIGNED_REST(a, b) ((b) == 0 || (b) == -1 ? 0 : (a) % (b))
#define FLOORED_REST(a, b)                                                                         \
    (SIGNED_REST(a, b) != 0 && ((a) ^ (b)) < 0 ? SIGNED_REST(a, b) + (b) : SIGNED_REST(a, b))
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
