/* The inputs of a product: patterns that keep its bound tight at any depth, and their range. */
#pragma once

#include "heavy.h"

/* Sums of signs are exact, so they show one lost term. Sums of a few terms have a small bound, so
 * they show a narrow type. */
#define FACTOR_PATTERNS                                                                            \
    {.name = "signs"}, {.name = "few_left"}, { .name = "few_right" }

enum { FEW_TERMS = 4 };

/* For the `gen` of an operator whose first inputs are factors, with `depth` terms to a sum. */
static inline opvet_status gen_factors(const opvet_problem *problem, const opvet_fill *fill,
                                       size_t depth) {
    const opvet_host *host = problem->host;
    opvet_dtype dtype = problem->inputs[fill->input].dtype;
    bool is_signs = strcmp(fill->pattern, "signs") == 0;
    bool is_few = fill->input < 2 && !strcmp(fill->pattern, fill->input ? "few_right" : "few_left");
    if (!is_signs && !is_few) return OPVET_DECLINED;

    uint32_t words[OPVET_BLOCK];
    double values[OPVET_BLOCK];
    host->random(fill->seed, 0x5eed + (uint32_t)fill->input, fill->first, fill->count, words);
    double chance = is_signs ? 1 : fmin(0.5, FEW_TERMS / (double)opvet_greater(depth, 1));
    double below = chance * 0x1p31, spread = is_signs ? 0 : 1 / below;
    for (size_t i = 0; i < fill->count; i++) {
        double draw = (int32_t)(words[i] >> 1), sign = 1 - 2 * (int32_t)(words[i] & 1);
        /* The factor fills the significand, however few values the draw can take. */
        values[i] = draw < below ? sign * (1 + draw * spread * M_SQRT1_2) : 0;
    }
    host->store(dtype, values, fill->count, fill->elements);
    return OPVET_OK;
}

/* The magnitude of factors up to which `scale` times their sum leaves room for an addend. */
static inline double largest_factor(const opvet_problem *problem, size_t depth, double scale) {
    double terms = (double)opvet_greater(depth, 1);
    if (!opvet_dtype_is_float(problem->dtype)) return floor(sqrt(INT32_MAX / terms));
    double room = fmin(problem->compute.largest, problem->accumulate.largest / terms);
    return sqrt(room / 4 / fmax(fabs(scale), 1));
}

static inline double largest_addend(const opvet_problem *problem, double scale) {
    return fmin(problem->compute.largest, problem->accumulate.largest) / 4 / fmax(fabs(scale), 1);
}
