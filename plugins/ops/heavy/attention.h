/* attention's shapes, which its reference and its kernel both read. */
#pragma once

#include "heavy.h"

enum { Q, K, V, MASK, BOOL_MASK };
enum { SCALE, IS_CAUSAL, CAUSAL_CORNER };

typedef struct attention_sizes {
    size_t heads; /* of q, in all batches */
    size_t group; /* heads of q to one of k and v */
    size_t queries, keys, depth, width;
    double scale;
    int64_t ahead; /* query i sees the keys before i + ahead */
} attention_sizes;

static inline attention_sizes attention_sizes_of(const opvet_problem *problem) {
    const opvet_tensor *q = &problem->inputs[Q], *k = &problem->inputs[K];
    const opvet_value *attributes = problem->attributes;
    attention_sizes all = {length_back(q, 3) * length_back(q, 2),
                           length_back(q, 2) / opvet_greater(length_back(k, 2), 1),
                           length_back(q, 1),
                           length_back(k, 1),
                           length_back(q, 0),
                           length_back(&problem->inputs[V], 0),
                           attributes[SCALE].real,
                           (int64_t)length_back(k, 1)};
    if (attributes[SCALE].kind == OPVET_VALUE_NONE) all.scale = 1 / sqrt((double)all.depth);
    if (attributes[IS_CAUSAL].integer)
        all.ahead = 1 + (attributes[CAUSAL_CORNER].integer ? all.ahead - (int64_t)all.queries : 0);
    return all;
}

static inline size_t keys_seen(const attention_sizes *all, size_t query) {
    int64_t end = (int64_t)query + all->ahead;
    return end < 0 ? 0 : opvet_lesser((size_t)end, all->keys);
}

/* The first element of a mask's row for one query. */
static inline size_t mask_row(const opvet_problem *problem, int32_t which, size_t head,
                              size_t query) {
    const opvet_tensor *mask = &problem->inputs[which], *q = &problem->inputs[Q];
    size_t rows = length_back(mask, 1);
    return (stacked_index(mask, q, q->rank - 2, head) * rows + (rows > 1 ? query : 0)) *
           length_back(mask, 0);
}

opvet_status attention_launch(const opvet_problem *problem) PER_BUILD(attention_launch);

void attention_cases(opvet_sweep *sweep) PER_BUILD(attention_cases);
void attention_tailor(const opvet_problem *problem, int32_t input, opvet_values *values)
    PER_BUILD(attention_tailor);
opvet_status attention_gen(const opvet_problem *problem, const opvet_fill *fill)
    PER_BUILD(attention_gen);
