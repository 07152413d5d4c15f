#include "judge/reference.h"

#include <math.h>
#include <stdatomic.h>

#include "base/hash.h"
#include "base/memory.h"
#include "model/hook.h"
#include "numeric/array.h"

enum { DEFAULT_GRAIN = 16 * OPVET_BLOCK };

typedef struct job {
    const opvet_operator *op;
    opvet_problem problem;
    opvet_tensor outputs[OPVET_MAX_OUTPUTS];
    size_t sizes[OPVET_MAX_OUTPUTS];
    opvet_work work;
    tile_consumer *consume;
    void *context;
    _Atomic uint64_t coverage;
    _Atomic(const char *) defect;
    atomic_bool failed;
} job;

typedef struct task_sink {
    opvet_sink sink;
    job *shared;
    size_t thread;
    uint64_t coverage;
} task_sink;

typedef struct lent_tile {
    opvet_tile tile;
    void *state;
} lent_tile;

void *reference_state_of(const opvet_tile *tile) { return ((const lent_tile *)tile)->state; }

/* The sum of this over all tiles telescopes to that of the whole outputs only if the tiles meet end
 * to end, in whatever order they came. */
static uint64_t cover(int32_t output, size_t first, size_t count) {
    uint64_t base = (uint64_t)(output + 1) << 56;
    return hash_mix(base + first + count) - hash_mix(base + first);
}

static const char *find_defect(const job *shared, const opvet_tile *tile) {
    if (tile->output < 0 || tile->output >= shared->problem.output_count)
        return "emitted a tile of an output that does not exist";
    size_t size = shared->sizes[tile->output];
    if (tile->first > size || tile->count > size - tile->first)
        return "emitted a tile past the end of its output";
    if (!(tile->own_relative >= 0 && tile->own_absolute >= 0) ||
        !isfinite(tile->own_relative + tile->own_absolute))
        return "gave an own error that is negative or not finite";
    if (opvet_dtype_is_float(shared->outputs[tile->output].dtype))
        return tile->exact ? NULL : "emitted a tile without `exact` for an output of floats";
    return tile->integers ? NULL : "emitted a tile without `integers` for an output of integers";
}

static void emit(opvet_sink *sink, const opvet_tile *tile) {
    task_sink *self = (task_sink *)sink;
    if (tile->count == 0) return;
    const char *defect = find_defect(self->shared, tile);
    if (defect) {
        self->shared->defect = defect;
        return;
    }
    self->coverage += cover(tile->output, tile->first, tile->count);
    for (size_t done = 0; done < tile->count; done += OPVET_BLOCK) {
        lent_tile lent = {*tile, self->shared->work.state};
        opvet_tile *part = &lent.tile;
        part->first += done;
        part->count = size_min(tile->count - done, OPVET_BLOCK);
        if (part->exact) part->exact += done;
        if (part->integers) part->integers += done;
        if (part->error) part->error += done;
        self->shared->consume(self->shared->context, part, self->thread);
    }
}

static void run_range(void *context, size_t index, size_t thread) {
    job *shared = context;
    task_sink sink = {{emit}, shared, thread, 0};
    size_t first = index * shared->work.grain;
    size_t count = size_min(shared->work.grain, shared->work.units - first);
    if (shared->op->ref(&shared->problem, first, count, &sink.sink) != OPVET_OK)
        shared->failed = true;
    shared->coverage += sink.coverage;
}

bool reference_run(const opvet_operator *op, const opvet_problem *problem, pool *threads,
                   tile_consumer *consume, void *context, cause *why) {
    job shared = {.op = op, .problem = *problem, .consume = consume, .context = context};
    uint64_t whole = 0;
    for (int32_t i = 0; i < problem->output_count; i++) {
        shared.outputs[i] = problem->outputs[i];
        shared.outputs[i].data = NULL;
        shared.sizes[i] = opvet_size(&problem->outputs[i]);
        whole += cover(i, 0, shared.sizes[i]);
    }
    shared.problem.outputs = shared.outputs;
    shared.work = (opvet_work){shared.sizes[0], DEFAULT_GRAIN, NULL};
    if (op->prepare && !hook_check(problem->host, op->prepare(&shared.problem, &shared.work), why))
        return FAIL_IN(why, "the `prepare` of %s", op->name);
    shared.problem.state = shared.work.state;
    shared.work.grain = size_max(shared.work.grain, 1);
    pool_run(threads, ceil_div(shared.work.units, shared.work.grain), run_range, &shared);
    if (op->prepare && op->release) op->release(shared.work.state);

    if (!hook_check(problem->host, shared.failed ? OPVET_FAILED : OPVET_OK, why))
        return FAIL_IN(why, "the `ref`%s of %s", op->compare ? " or `compare`" : "", op->name);
    if (!shared.defect && shared.coverage != whole)
        shared.defect = "did not emit each output element exactly once";
    return !shared.defect || FAIL(why, "the `ref` of %s %s", op->name, shared.defect);
}

static void store_tile(void *context, const opvet_tile *tile, size_t thread) {
    (void)thread;
    const opvet_problem *target = context;
    const opvet_tensor *output = &target->outputs[tile->output];
    char *at = (char *)output->data + tile->first * opvet_dtype_size(output->dtype);
    if (opvet_dtype_is_float(output->dtype))
        array_best()->narrow(output->dtype, tile->exact, tile->count, at);
    else
        array_best()->narrow_integers(output->dtype, tile->integers, tile->count, at);
}

bool reference_store(const opvet_operator *op, const opvet_problem *problem, pool *threads,
                     const opvet_tensor *into, cause *why) {
    opvet_problem target = {.outputs = into};
    return reference_run(op, problem, threads, store_tile, &target, why);
}
