/* The core's input patterns. An element depends on the seed, the input, the pattern and its index
 * alone. */
#pragma once

#include "data/bounds.h"

/* How an input's elements fall into the rows that the operator works along. */
typedef struct rows {
    size_t length;
    size_t stride; /* between neighbours in a row */
    size_t count;
} rows;

/* Follows the operator's axis attribute, or else the last axis. Several axes count as one, with all
 * between them. */
rows rows_of(const opvet_operator *op, const opvet_problem *problem, int32_t input);

enum {
    PATTERN_FOR_ELEMENTS = 1, /* swept for operators that don't work along rows */
    PATTERN_FOR_ROWS = 2,
    PATTERN_FLOATS_ONLY = 4,
    PATTERN_NON_FINITE = 8,   /* it has NaN or infinity, so clean data should follow it */
    PATTERN_ON_USUAL = 16,    /* it starts from the usual values */
    PATTERN_ALL_LAYOUTS = 32, /* it takes a kernel's other paths, so it is also run in place */
    PATTERN_FEW_TERMS = 64,   /* a sum of any length has a few dozen that are not zero */
};

/* The largest value of that pattern. Beside its terms, a million zeros weigh nothing in a softmax.
 */
enum { PATTERN_SPARSE_PEAK = 25 };

typedef struct canvas canvas;
typedef struct stroke stroke;

typedef struct pattern {
    const char *name;
    unsigned traits;
    size_t reach; /* the most elements that the sweep runs it on */
    void (*paint)(const canvas *on, stroke *block); /* NULL for the usual values */
} pattern;

/* One input of one case. */
struct canvas {
    const pattern *paints;
    bounds limits;
    specials odd_ones;
    rows geometry;
    int lowest_exponent, highest_exponent;
    uint64_t seed;
    uint32_t input;
};

/* The i-th pattern, or NULL past the last. The first is "usual". */
const pattern *pattern_at(size_t i);
const pattern *pattern_find(const char *name);

/* The pattern whose element i has the bits of i. */
#define PATTERN_EVERY "every"

/* Completes a canvas whose pattern, limits, geometry, seed and input are set. */
void pattern_prepare(canvas *on);

void pattern_fill(const canvas *on, uint64_t first, size_t count, void *elements);
