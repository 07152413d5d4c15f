/* Patterns for operators that compare two inputs of one dtype. Independent random values are never
 * equal or close, so here one input follows the other. */
#ifndef OPVET_KIT_PAIRS_H
#define OPVET_KIT_PAIRS_H

#include "block.h"

/* Entries of `patterns`, which opvet_gen_pairs makes. In "self", b is a copy of a. */
#define OPVET_PAIR_PATTERNS                                                                        \
    {.name = "self", .flags = OPVET_PATTERN_SMOKE | OPVET_PATTERN_SAME_SHAPES},                    \
        {.name = "pairs", .base = "usual"}, {.name = "pairs_magnitudes", .base = "magnitudes"}, {  \
        .name = "pairs_special", .base = "special"                                                 \
    }

enum { OPVET_PAIRS_STREAM = 0x70616972, OPVET_PAIRS_WINDOW = 256 };

/* The index of an element of `leader` that broadcasting pairs with this one of `follower`. */
static inline size_t opvet_partner(const opvet_tensor *follower, const opvet_tensor *leader,
                                   size_t index) {
    size_t partner = 0, stride = 1;
    for (int32_t i = 1; i <= leader->rank && i <= follower->rank; i++) {
        size_t own = (size_t)follower->shape[follower->rank - i];
        size_t other = (size_t)leader->shape[leader->rank - i];
        if (other > 1) partner += index % own * stride;
        index /= own;
        stride *= other;
    }
    return partner;
}

/* Gives each element its partner's value. That is drawn again, a window at a time, as the leader
 * may be the input that is filled last. */
OPVET_INLINE void opvet_copy_partners(const opvet_problem *problem, const opvet_fill *fill,
                                      size_t size) {
    int32_t other = 1 - fill->input;
    const opvet_tensor *follower = &problem->inputs[fill->input], *leader = &problem->inputs[other];
    size_t leaders = opvet_size(leader), drawn = SIZE_MAX;
    if (leaders == opvet_size(follower) && leaders == opvet_size(problem->outputs)) {
        fill->draw(fill, other, fill->first, fill->count, fill->elements);
        return;
    }
    uint64_t window[OPVET_PAIRS_WINDOW];
    for (size_t i = 0; i < fill->count; i++) {
        size_t partner = opvet_partner(follower, leader, fill->first + i);
        size_t start = partner - partner % OPVET_PAIRS_WINDOW;
        if (i == 0 || start != drawn)
            fill->draw(fill, other, start, opvet_lesser(OPVET_PAIRS_WINDOW, leaders - start),
                       window);
        drawn = start;
        memcpy((char *)fill->elements + i * size, (char *)window + (partner - start) * size, size);
    }
}

/* The lowest bit of a float dtype's exponent. */
static inline uint64_t opvet_smallest_normal_bits(opvet_dtype dtype) {
    switch (dtype) {
    case OPVET_FLOAT16: return UINT64_C(1) << 10;
    case OPVET_BFLOAT16: return UINT64_C(1) << 7;
    case OPVET_FLOAT32: return UINT64_C(1) << 23;
    default: return UINT64_C(1) << 52;
    }
}

/* Whether a float may become `changed`. A test may rule out subnormals, infinities and NaN, so
 * there are none but those that the core's pattern drew. */
static inline bool opvet_keeps_kind(uint64_t bits, uint64_t changed, uint64_t sign,
                                    uint64_t normal) {
    uint64_t before = bits & (sign - 1), after = changed & (sign - 1);
    bool is_normal = after - normal < sign - 2 * normal;
    bool both_subnormal = (before - 1 < normal - 1) & (after < normal);
    return is_normal | both_subnormal | (before == after);
}

/* Leaves half of the elements alone. The others go one step up or down, have one bit flipped, or
 * are negated. */
OPVET_INLINE void opvet_nudge(const opvet_problem *problem, const opvet_fill *fill, size_t size) {
    opvet_dtype dtype = problem->inputs[fill->input].dtype;
    bool is_float = opvet_dtype_is_float(dtype);
    uint64_t sign = UINT64_C(1) << (8 * size - 1), normal = opvet_smallest_normal_bits(dtype);
    char *elements = (char *)fill->elements;
    size_t count = fill->count;
    OPVET_ALIGNED uint32_t words[OPVET_BLOCK];
    problem->host->random(fill->seed, OPVET_PAIRS_STREAM, fill->first, count, words);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, elements + i * size, size);
        uint64_t changes[] = {bits + 1, bits - 1, bits ^ sign >> (words[i] >> 3) % (8 * size),
                              is_float ? bits ^ sign : 0 - bits};
        uint64_t changed = changes[words[i] & 3];
        bool allowed = !is_float || opvet_keeps_kind(bits, changed, sign, normal);
        bits ^= (bits ^ changed) & (0 - (uint64_t)(words[i] >> 2 & allowed));
        memcpy(elements + i * size, &bits, size);
    }
}

OPVET_INLINE void opvet_follow(const opvet_problem *problem, const opvet_fill *fill, size_t size) {
    opvet_copy_partners(problem, fill, size);
    opvet_nudge(problem, fill, size);
}

/* The `gen` hook for OPVET_PAIR_PATTERNS. The larger input follows the smaller, so that against a
 * scalar every lane sees equal values. */
static inline opvet_status opvet_gen_pairs(const opvet_problem *problem, const opvet_fill *fill) {
    const opvet_tensor *a = &problem->inputs[0], *b = &problem->inputs[1];
    if (fill->input == 1 && strcmp(fill->pattern, "self") == 0) {
        problem->host->gather(a, fill->first, fill->count, fill->elements);
        return OPVET_OK;
    }
    int32_t follower = opvet_size(a) > opvet_size(b) ? 0 : 1;
    if (fill->input != follower || strncmp(fill->pattern, "pairs", 5) != 0) return OPVET_DECLINED;
    if (opvet_size(&problem->inputs[1 - follower]) == 0) return OPVET_DECLINED;
    switch (opvet_dtype_size(a->dtype)) {
    case 1: opvet_follow(problem, fill, 1); break;
    case 2: opvet_follow(problem, fill, 2); break;
    case 4: opvet_follow(problem, fill, 4); break;
    default: opvet_follow(problem, fill, 8); break;
    }
    return OPVET_OK;
}

#endif
