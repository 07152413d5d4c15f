/* Launches source/sum.cl. */
#include <opvet/kit/axes.h>

#include "program.h"
#include "sources.h"

enum { ROWS, COLUMNS, PARTIAL };

enum {
    LEAST_TURNS = 8,      /* packs for a thread to add, which pay for its part in a team's sum */
    MOST_TURNS = 512,     /* so that rounding errors stay small, and columns stay in the cache */
    BLOCKS_FOR_UNIT = 32, /* that keep a device busy to the end */
    WARP = 32,            /* threads whose loads should be neighbours */
};

opvet_status sum_build(const opvet_problem *problem, const recipe *wanted, void **state) {
    static const char *const symbols[] = {
        [ROWS] = "sum_rows", [COLUMNS] = "sum_columns", [PARTIAL] = "sum_partial", NULL};
    return program_build(problem, wanted, SOURCE_SUM, symbols, state);
}

/* Sets the nests and the width. Returns which kernel fits. */
static int split_axes(const opvet_problem *problem, sum_plan *plan) {
    const opvet_tensor *x = problem->inputs;
    uint32_t reduced = opvet_reduced_axes(problem);
    int32_t axis = x->rank - 1;
    while (axis >= 0 && x->shape[axis] == 1) axis--;
    bool is_rows = axis >= 0 && reduced >> axis & 1;
    int64_t stride = 1;
    for (; axis >= 0 && (x->shape[axis] == 1 || (reduced >> axis & 1) == is_rows); axis--)
        stride *= x->shape[axis];
    plan->width = stride;
    for (; axis >= 0; stride *= x->shape[axis--])
        nest_add(reduced >> axis & 1 ? &plan->lines : &plan->groups, x->shape[axis], &stride, 1);
    return is_rows ? ROWS : COLUMNS;
}

static size_t positions_of(const loop_nest *nest) {
    size_t count = 1;
    for (long i = 0; i < nest->rank; i++) count *= (size_t)nest->sizes[i];
    return count;
}

/* The largest team, of at most `threads`, whose members each have `turns` of `terms` to add. */
static size_t team_shift_for(size_t terms, size_t turns, size_t threads) {
    size_t shift = 0;
    while ((size_t)2 << shift <= threads && turns * 2 << shift <= terms) shift++;
    return shift;
}

/* Cuts each of `sums` into segments: enough to fill the device, and none too long. */
static void cut(const opvet_problem *problem, size_t sums, size_t team, sum_plan *plan) {
    const program *built = problem->state;
    size_t terms = (size_t)plan->terms;
    size_t wanted =
        problem->facts->is_serial ? 1 : built->threads * problem->facts->units * BLOCKS_FOR_UNIT;
    size_t turns = opvet_ceil_div(sums * terms, opvet_greater(wanted, 1));
    turns = opvet_lesser(opvet_greater(turns, 2 * (size_t)LEAST_TURNS), MOST_TURNS);
    size_t segments = opvet_greater(opvet_ceil_div(terms, turns * team), 1);
    plan->share = (long)(opvet_ceil_div(terms, segments * team) * team);
    plan->segments = (long)segments;
    plan->tasks = (long)(sums * segments);
}

static int make_plan(const opvet_problem *problem, sum_plan *plan) {
    const program *built = problem->state;
    *plan = (sum_plan){.is_aligned = program_is_aligned(problem, problem->inputs)};
    int kernel = split_axes(problem, plan);
    size_t width = (size_t)plan->width, packs = opvet_ceil_div(width, built->lanes);
    size_t sums = positions_of(&plan->groups), terms = positions_of(&plan->lines);
    size_t threads = built->threads, turns = LEAST_TURNS;
    if (kernel == ROWS) {
        /* A row that starts inside a pack may reach into one more. */
        packs += width % built->lanes != 0 && sums * terms > 1;
        terms *= packs;
        if (terms < (size_t)WARP * LEAST_TURNS) turns = opvet_greater(terms / WARP, 2);
    } else {
        sums *= packs;
        for (size_t across = 1; across < opvet_lesser(packs, WARP) && threads > 1; across *= 2)
            threads /= 2;
    }
    plan->packs = (long)packs;
    plan->terms = (long)terms;
    plan->team_shift = (long)team_shift_for(terms, turns, threads);
    cut(problem, sums, (size_t)1 << plan->team_shift, plan);
    return kernel;
}

static opvet_argument pass_real(opvet_dtype dtype, double value) {
    opvet_argument argument = {OPVET_ARGUMENT_VALUE, dtype};
    float narrow = (float)value;
    if (dtype == OPVET_FLOAT64)
        memcpy(&argument.bits, &value, sizeof value);
    else
        memcpy(&argument.bits, &narrow, sizeof narrow);
    return argument;
}

opvet_status sum_launch(const opvet_problem *problem) {
    const opvet_tensor *y = problem->outputs;
    size_t size = opvet_size(y), threads = ((const program *)problem->state)->threads;
    if (!size) return OPVET_OK;
    sum_plan plan;
    int kernel = make_plan(problem, &plan);
    size_t segments = (size_t)plan.segments;
    opvet_tensor partial = {.dtype =
                                problem->dtype == OPVET_FLOAT64 ? OPVET_FLOAT64 : OPVET_FLOAT32};
    opvet_argument reciprocal = pass_real(partial.dtype, 1 / (double)opvet_reduced_length(problem));
    size_t bytes = size * segments * opvet_dtype_size(partial.dtype);
    if (segments > 1 && problem->queue->scratch(problem->device, bytes, &partial) != OPVET_OK)
        return OPVET_FAILED;
    size_t blocks = opvet_ceil_div((size_t)plan.tasks << plan.team_shift, threads);
    opvet_status status = PROGRAM_ENQUEUE(
        problem, kernel, blocks, pass_tensor(y), pass_tensor(segments > 1 ? &partial : NULL),
        pass_tensor(problem->inputs), reciprocal, pass_struct(&plan, sizeof plan));
    if (status != OPVET_OK || segments == 1) return status;
    size_t shift = team_shift_for(segments, 1, threads);
    return PROGRAM_ENQUEUE(problem, PARTIAL, opvet_ceil_div(size << shift, threads), pass_tensor(y),
                           pass_tensor(&partial), reciprocal, pass_size(size), pass_size(segments),
                           pass_size(shift));
}
