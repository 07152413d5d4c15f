/* An operator that stands in for another, and hands it the same work in other ranges. */
#pragma once

#include <opvet/operator.h>

/* It points into itself. */
typedef struct split {
    opvet_operator op;
    opvet_problem problem; /* what `op` must be given */
    const opvet_operator *real;
    size_t piece, units;
} split;

/* `gen` and `ref` get ranges of at most `piece`, counted from the end, and the last one first. */
void split_make(split *self, const opvet_operator *real, const opvet_problem *problem,
                size_t piece);
