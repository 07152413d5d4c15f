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

/* Asks for a dense tensor's next block, so that memory works while a formula does. Unless it is
 * inlined, gcc finds that it has no effect and drops the call. */
OPVET_INLINE void opvet_prefetch(const opvet_tensor *dense, size_t first, size_t count) {
    if (first + count > opvet_size(dense)) return;
    const char *bytes = (const char *)opvet_element(dense, first);
    for (size_t i = 0; i < count * opvet_dtype_size(dense->dtype); i += 64)
        __builtin_prefetch(bytes + i);
}

/* The block's elements of an input, broadcast to the output. */
static inline void opvet_block_load(const opvet_block *block, int32_t input, double *values) {
    const opvet_problem *problem = block->problem;
    int64_t strides[OPVET_MAX_RANK];
    opvet_tensor view = opvet_broadcast(&problem->inputs[input], problem->outputs, strides);
    problem->host->load(&view, block->first, block->count, values);
    if (!view.strides) opvet_prefetch(&view, block->first + block->count, block->count);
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
