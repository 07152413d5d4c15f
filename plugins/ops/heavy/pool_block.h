/* A pool's walk, for any shape. It moves data and has no arithmetic.
 *
 * Channels count as a first axis, whose window is one element. A block is a box of neighbouring
 * outputs, with the box of x that they read. */
#pragma once

#include "pool.h"

enum { POOL_AXES = WINDOW_AXES + 1 };

typedef struct pool_plan {
    window_axis axes[POOL_AXES];
    size_t taps;
    size_t sides[POOL_AXES], across[POOL_AXES]; /* of a block; and blocks, along each axis */
    size_t blocks, per_task, room;              /* the last, for what a block reads */
} pool_plan;

typedef struct pool_block {
    const opvet_problem *problem;
    const pool_plan *plan;
    int64_t corner[POOL_AXES];   /* its first output */
    window_axis axes[POOL_AXES]; /* as if it were the whole */
    span outputs;
    double *x;
} pool_block;

pool_plan pool_plan_of(const opvet_problem *problem) PER_BUILD(pool_plan_of);

/* Loads each of some blocks, and hands it to `finish`. */
typedef void pool_finish(const pool_block *block, void *context);
opvet_status pool_each_block(const opvet_problem *problem, span blocks, pool_finish *finish,
                             void *context) PER_BUILD(pool_each_block);

/* The divisor of each of a block's means. */
void pool_count_terms(const pool_block *block, double *terms) PER_BUILD(pool_count_terms);

/* Output `first + i * spacing` of the block has the element x[i * stride], for each i below
 * `count`. */
typedef void pool_visitor(void *context, size_t first, size_t spacing, const double *x,
                          size_t count, size_t stride);

typedef struct pool_loop {
    size_t count, spacing, stride;
} pool_loop;

/* The outputs whose window has a tap inside x. */
typedef struct pool_nest {
    size_t first, source;
    pool_loop loops[POOL_AXES];
} pool_nest;

/* `tap` has a place on each axis. The last loop is one that is worth a call. */
static inline pool_nest pool_nest_of(const pool_block *block, const int64_t *tap) {
    pool_nest nest = {0};
    size_t spacing = 1, pitch = 1, longest = POOL_AXES - 1;
    for (size_t i = POOL_AXES; i-- > 0;) {
        const window_axis *axis = &block->axes[i];
        span inside =
            window_inside(axis, window_place(axis, 0, tap[i]), axis->stride, axis->output);
        nest.loops[i] = (pool_loop){inside.count, spacing, pitch * (size_t)axis->stride};
        nest.first += inside.first * spacing;
        nest.source += (size_t)window_place(axis, (int64_t)inside.first, tap[i]) * pitch;
        spacing *= (size_t)axis->output, pitch *= (size_t)axis->input;
        if (nest.loops[longest].count < opvet_lesser(inside.count, 12)) longest = i;
    }
    pool_loop last = nest.loops[longest];
    nest.loops[longest] = nest.loops[POOL_AXES - 1];
    nest.loops[POOL_AXES - 1] = last;
    return nest;
}

OPVET_INLINE void pool_visit(const pool_nest *nest, const double *x, pool_visitor *visit,
                             void *context) {
    const pool_loop a = nest->loops[0], b = nest->loops[1], c = nest->loops[2],
                    run = nest->loops[3];
    for (size_t i = 0; run.count && i < a.count; i++)
        for (size_t j = 0; j < b.count; j++)
            for (size_t k = 0; k < c.count; k++) {
                size_t first = nest->first + i * a.spacing + j * b.spacing + k * c.spacing;
                const double *from = x + nest->source + i * a.stride + j * b.stride + k * c.stride;
                if (run.spacing == 1)
                    WITH_STRIDE(visit, run.stride, context, first, 1, from, run.count);
                else
                    visit(context, first, run.spacing, from, run.count, run.stride);
            }
}

/* Visits every element of every window, a tap at a time. */
OPVET_INLINE void pool_walk(const pool_block *block, pool_visitor *visit, void *context) {
    int64_t tap[POOL_AXES] = {0};
    for (size_t done = 0; done < block->plan->taps; done++) {
        pool_nest nest = pool_nest_of(block, tap);
        pool_visit(&nest, block->x, visit, context);
        for (size_t i = POOL_AXES - 1; i > 0 && ++tap[i] == block->axes[i].kernel; i--) tap[i] = 0;
    }
}
