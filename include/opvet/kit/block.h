/* The reference's side of the kit: a range of an output, a block at a time.
 *
 *     opvet_block block = opvet_blocks(problem, first, count);
 *     while (opvet_next_block(&block)) { load; compute; emit; }
 */
#ifndef OPVET_KIT_BLOCK_H
#define OPVET_KIT_BLOCK_H

#include "common.h"

typedef struct opvet_block {
    const opvet_problem *problem;
    size_t first, count; /* elements of the first output; at most OPVET_BLOCK */
    size_t end;          /* of the whole range */
    double roundoff;     /* u: that of the kernel's arithmetic */
    double sum_roundoff; /* v: that of its sums */

    /* For the formula to set: its own error, as in opvet_tile. At first they say that it is exact
     * but for underflow. */
    double own_relative, own_absolute;
} opvet_block;

static inline opvet_block opvet_blocks(const opvet_problem *problem, size_t first, size_t count) {
    opvet_block block = {problem,
                         first,
                         0,
                         first + count,
                         problem->compute.roundoff,
                         problem->accumulate.roundoff,
                         0,
                         opvet_underflow(problem->outputs[0].dtype)};
    return block;
}

static inline bool opvet_next_block(opvet_block *block) {
    block->first += block->count;
    block->count = opvet_lesser(block->end - block->first, OPVET_BLOCK);
    return block->count > 0;
}

/* The block's elements of an input, broadcast to the output. */
static inline void opvet_block_load(const opvet_block *block, int32_t input, double *values) {
    const opvet_problem *problem = block->problem;
    int64_t strides[OPVET_MAX_RANK];
    opvet_tensor view = opvet_broadcast(&problem->inputs[input], problem->outputs, strides);
    problem->host->load(&view, block->first, block->count, values);
}

static inline void opvet_block_load_integers(const opvet_block *block, int32_t input,
                                             int64_t *values) {
    const opvet_problem *problem = block->problem;
    int64_t strides[OPVET_MAX_RANK];
    opvet_tensor view = opvet_broadcast(&problem->inputs[input], problem->outputs, strides);
    problem->host->load_integers(&view, block->first, block->count, values);
}

/* `error` may be NULL. */
static inline void opvet_block_emit(const opvet_block *block, opvet_sink *sink, const double *exact,
                                    const double *error) {
    opvet_tile tile = {0,     block->first,        block->count,        exact, NULL,
                       error, block->own_relative, block->own_absolute, {0}};
    sink->emit(sink, &tile);
}

static inline void opvet_block_emit_integers(const opvet_block *block, opvet_sink *sink,
                                             const int64_t *integers) {
    opvet_tile tile = {0, block->first, block->count, NULL, integers, NULL, 0, 0, {0}};
    sink->emit(sink, &tile);
}

/* For a block's temporaries: a vector that straddles two cache lines costs double. */
#define OPVET_ALIGNED __attribute__((aligned(64)))

#endif
