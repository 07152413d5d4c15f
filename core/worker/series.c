#include "worker/series.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "config/keys.h"
#include "worker/handover.h"
#include "worker/watch.h"

typedef struct progress {
    series *self;
    position *at;
    bool is_stopped, goes_on;
    cause *why;
} progress;

bool series_read(series *self, wire *request, cause *why) {
    const char *name;
    place at;
    settings list = {0};
    test_get(request, &self->memory, &name, &at, &list);
    if (!keys_read(&self->memory, &list, &self->asked, why)) return false;
    self->asked.name = name;
    self->asked.at = at;
    return keys_check(&self->asked, why);
}

bool series_bind(series *self, const registry *plugins, const opvet_host *services,
                 const opvet_operator *op, opvet_dtype dtype, cause *why) {
    return subject_bind(&self->memory, &self->asked, services, op, dtype, &self->bound, why) &&
           subject_choose_kernels(&self->memory, plugins, &self->bound, why);
}

bool series_open(series *self, host *services, stage *on, size_t jobs, cause *why) {
    self->kernel = (launcher){&self->memory, services, on, &self->bound};
    self->at = (bench){&self->bound, on, &self->kernel,
                       arena_new(&self->memory, jobs, sizeof(verdict)), .inputs = self->at.inputs};
    /* What a user's kernel takes from malloc is junk, and not the zeros of fresh pages. */
    if (self->asked.call && self->asked.level > LEVEL_SMOKE) mallopt(M_PERTURB, 0x84);
    return stage_open(on, &self->bound, why);
}

static bool build_case(void *context, planned *next) {
    progress *state = context;
    launcher *kernel = &state->self->kernel;
    state->goes_on =
        next->skip || (launcher_prepare(kernel, next, state->why) &&
                       (!state->self->asked.run.dump || handover_write(kernel, next, state->why)));
    return state->goes_on;
}

bool series_build(series *self, cause *why) {
    progress state = {self, .goes_on = true, .why = why};
    uint64_t left_out = 0;
    for (uint64_t i = 0; state.goes_on && i < self->cases.entry_count; i++)
        if (!plan_walk(&self->cases, i, build_case, &state, &left_out, why)) return false;
    return state.goes_on;
}

static void post(series *self, result *outcome) {
    board *shared = self->at.on->shared;
    text_truncate(&self->record, 0);
    result_put(&self->record, outcome);
    size_t used = shared->result_bytes;
    if (self->record.length > sizeof shared->results - used) abort(); /* the caller left room */
    memcpy(shared->results + used, self->record.data, self->record.length);
    atomic_store_explicit(&shared->result_bytes, used + self->record.length, memory_order_release);
    shared->has_case = false;
}

/* Returns whether the test goes on. */
static bool run_case(series *self, planned *next, bool may_not_fit) {
    cause why;
    text_truncate(&self->encoded, 0);
    case_write(&next->item, &self->encoded);
    watch_set_subject(self->at.on->shared, self->encoded.data, true);
    result outcome;
    if (next->skip)
        outcome = (result){STATUS_SKIP, .message = next->skip};
    else if (!survey_check_memory(next, stage_held(self->at.on), &why))
        outcome = (result){may_not_fit ? STATUS_SKIP : STATUS_ERROR, .message = why.text};
    else if (!trial_run(&self->at, next, &outcome, &why))
        outcome = (result){STATUS_ERROR, .message = why.text};
    outcome.encoded = self->encoded.data;
    post(self, &outcome);
    return outcome.status != STATUS_FAIL && outcome.status != STATUS_ERROR;
}

static bool run_next(void *context, planned *next) {
    progress *state = context;
    series *self = state->self;
    board *shared = self->at.on->shared;
    if (next->ordinal < state->at->ordinal) return true;
    if (!plan_is_in_shard(&self->cases, next, &self->encoded, NULL)) {
        state->at->ordinal++;
        return true;
    }
    state->is_stopped = shared->result_bytes + LARGEST_RESULT > sizeof shared->results;
    if (state->is_stopped) return false;
    shared->at = *state->at;
    state->goes_on = run_case(self, next, plan_is_huge(&self->cases, state->at->entry));
    state->at->ordinal++;
    return state->goes_on;
}

bool series_run(series *self, chunk *range) {
    cause why;
    progress state = {self, &range->from, .goes_on = true};
    uint64_t left_out = 0;
    for (; range->from.entry < range->end; range->from = (position){range->from.entry + 1, 0}) {
        if (!plan_walk(&self->cases, range->from.entry, run_next, &state, &left_out, &why)) {
            post(self, &(result){STATUS_ERROR, .message = why.text});
            return false;
        }
        if (state.is_stopped || !state.goes_on) break;
    }
    return state.goes_on;
}

void series_run_one(series *self, const char *encoded, const char *dump) {
    planned only;
    cause why;
    self->at.dump = dump;
    if (plan_admit(&self->bound, encoded, &only, &why) == FIT_OK)
        run_case(self, &only, false);
    else
        post(self, &(result){STATUS_SKIP, .message = why.text});
    self->at.dump = NULL;
}

void series_free(series *self) {
    stopwatch_free(&self->clock);
    text_free(&self->at.message);
    text_free(&self->at.worst);
    text_free(&self->at.map);
    text_free(&self->at.curve);
    kept_inputs inputs = self->at.inputs;
    kept_inputs_forget(&inputs);
    text_free(&self->encoded);
    text_free(&self->record);
    arena_free(&self->memory);
    memset(self, 0, sizeof *self);
    self->at.inputs = inputs;
}
