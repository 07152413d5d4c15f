/* The combinations of some parameters' values. Each is a point, with a number below `points`. */
#pragma once

#include <stdint.h>

#include "base/cause.h"
#include "base/memory.h"

typedef struct dimension {
    strings values; /* rising, if they are all numbers */
    bool is_ordered;
    uint64_t stride;
} dimension;

/* Starts as {.points = 1}. */
typedef struct space {
    dimension *dimensions;
    size_t count;
    uint64_t points;
    uint64_t usual; /* the point with the first value of each list */
} space;

/* Adds a parameter with one value or more. Fails if the points can't be numbered. */
bool space_add(arena *owner, space *self, const strings *values, cause *why);

/* The place of a point's value among those of dimension `at`. */
static inline size_t space_rank(const space *self, uint64_t point, size_t at) {
    const dimension *along = &self->dimensions[at];
    return point / along->stride % along->values.count;
}

/* A point's value in each dimension. */
strings space_values(arena *owner, const space *self, uint64_t point);

/* A walk over all points in a random order: each `step` below `points` gives another. */
uint64_t space_shuffled(const space *self, uint64_t seed, uint64_t step);
