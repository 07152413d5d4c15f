/* Medians with confidence intervals that assume nothing of how times are distributed. */
#pragma once

#include "base/memory.h"

/* A list of numbers in an arena. */
typedef struct reals {
    double *items;
    size_t count;
} reals;

static inline void reals_add(arena *owner, reals *list, double value) {
    *ARENA_PUSH(owner, list->items, list->count) = value;
}

typedef struct estimate {
    double median, low, high;
} estimate;

/* Interpolates between neighbours. The list must not be empty. */
double estimate_quantile(const reals *values, double share);

/* The interval holds the true median of independent values at least 95 times in 100. With fewer
 * than six it is their whole range, which promises less. */
estimate estimate_median(const reals *values);

/* Of first[i] / second[i], over the pairs that both lists have. */
estimate estimate_ratio(const reals *first, const reals *second);

/* Half the interval's width, as a share of the median. */
static inline double estimate_spread(estimate of) { return (of.high - of.low) / (2 * of.median); }

/* -1 or 1 if a ratio is surely below or above 1, and by more than two processes that run the same
 * code can differ; else 0. */
int estimate_direction(estimate ratio);
