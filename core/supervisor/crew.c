#include "supervisor/crew.h"

#include <string.h>

#include "base/file.h"
#include "base/machine.h"
#include "supervisor/autopsy.h"
#include "supervisor/interrupt.h"
#include "supervisor/sanitizer.h"

void crew_init(crew *self, const run_options *options) {
    *self = (crew){0};
    size_t jobs = options->wrapper.count ? 1 : options->jobs ? options->jobs : machine_cores();
    self->recipe = (child_recipe){path_of_program(&self->memory), options->wrapper, NULL, jobs};
    self->size = size_max(size_min(jobs, machine_shared_memory() / MACHINE_WORKER_BYTES), 1);
    self->members = arena_new(&self->memory, self->size, sizeof *self->members);
    self->has_opened = arena_new(&self->memory, self->size, sizeof *self->has_opened);
}

int crew_dismiss(crew *self) {
    memset(self->has_opened, 0, self->size * sizeof *self->has_opened);
    return child_end(self->members, self->size);
}

void crew_dismiss_one(crew *self, size_t seat) {
    child_end(&self->members[seat], 1);
    self->has_opened[seat] = false;
}

void crew_free(crew *self) {
    if (self->size) crew_dismiss(self);
    text_free(&self->device);
    text_free(&self->opening);
    text_free(&self->request);
    arena_free(&self->memory);
}

text *crew_request(crew *self, request_kind kind, const strings *plugins) {
    protocol_start(&self->request, kind, plugins);
    return &self->request;
}

static bool send_request(crew *self, size_t seat, cause *why) {
    child *worker = &self->members[seat];
    if (worker->state == CHILD_NONE && !child_start(worker, &self->recipe, why)) return false;
    child_send(worker, &self->request);
    return true;
}

bool crew_send_opening(crew *self, size_t seat, bool surveys, cause *why) {
    text_truncate(&self->request, 0);
    text_add_bytes(&self->request, self->opening.data, self->opening.length);
    wire_put(&self->request, surveys);
    self->has_opened[seat] = send_request(self, seat, why);
    return self->has_opened[seat];
}

bool crew_read_reply(crew *self, size_t seat, wire *answer, cause *why) {
    self->members[seat].state = CHILD_IDLE;
    *answer = wire_of(&self->members[seat].reply);
    const char *refusal = wire_get_string(answer);
    return !refusal || FAIL(why, "%s", refusal);
}

result crew_bury(crew *self, arena *owner, size_t seat) {
    const child *worker = &self->members[seat];
    result found = autopsy(owner, worker->shared, &worker->end);
    if (found.status == STATUS_FAIL && self->asked &&
        fault_is_among(found.fault, self->asked->xfail.faults))
        found.status = STATUS_XFAIL;
    if (found.status == STATUS_ERROR && self->asked && self->asked->call &&
        !worker->end.lacked_memory &&
        (worker->end.phase == PHASE_GENERATING || worker->end.phase == PHASE_JUDGING))
        found.message = arena_format(
            owner, "%s\nif the kernel wrote over other memory, --sanitize address shows where",
            found.message);
    crew_dismiss_one(self, seat);
    return found;
}

static bool await_first(crew *self, cause *why) {
    while (self->members->state == CHILD_BUSY && !interrupt_signal()) child_await(self->members, 1);
    if (self->members->state != CHILD_BUSY) return true;
    crew_dismiss_one(self, 0);
    return FAIL(why, "interrupted");
}

static bool await_answer(crew *self, wire *answer, cause *why) {
    const child *first = self->members;
    if (!await_first(self, why)) return false;
    if (first->state == CHILD_REPLIED) return crew_read_reply(self, 0, answer, why);
    return FAIL(why, "%s", crew_bury(self, &self->memory, 0).message);
}

bool crew_ask(crew *self, wire *answer, cause *why) {
    self->has_opened[0] = false;
    return send_request(self, 0, why) && await_answer(self, answer, why);
}

static bool open_first(crew *self, bool surveys, wire *answer, cause *why) {
    self->has_opened[0] =
        crew_send_opening(self, 0, surveys, why) && await_answer(self, answer, why);
    return self->has_opened[0];
}

bool crew_open(crew *self, arena *owner, const test *asked, const strings *plugins, outline *found,
               cause *why) {
    const char *preload;
    if (!sanitizer_preload(&self->memory, asked, &preload, why)) return false;
    /* A device's driver may keep threads and signal handlers that another's kernels must not meet.
     */
    bool is_other_device =
        self->device.length && strcmp(self->device.data, asked->device.type) != 0;
    if (preload || is_other_device) crew_dismiss(self);
    text_truncate(&self->device, 0);
    text_add(&self->device, asked->device.type);
    memset(self->has_opened, 0, self->size * sizeof *self->has_opened);
    self->recipe.preload = preload;
    self->asked = asked;
    test_put(crew_request(self, REQUEST_OPEN, plugins), asked);
    text_truncate(&self->opening, 0);
    text_add_bytes(&self->opening, self->request.data, self->request.length);

    wire answer;
    if (!open_first(self, found != NULL, &answer, why)) return false;
    if (!found) return true;
    const char *skip = wire_get_string(&answer);
    *found = (outline){.skip = skip ? arena_copy(owner, skip) : NULL};
    if (skip) return true;
    found->left_out = wire_get(&answer);
    found->hash = wire_get(&answer);
    wire_get_strings(&answer, owner, &found->unrunnable);
    while (wire_has_more(&answer))
        *ARENA_PUSH(owner, found->chunks, found->chunk_count) = chunk_get(&answer);
    return true;
}

void crew_close(crew *self, bool went_well) {
    if (self->asked && (self->asked->call || !went_well)) crew_dismiss(self);
    self->asked = NULL;
    self->recipe.preload = NULL;
}

bool crew_send_to_first(crew *self, const text *request, cause *why) {
    wire answer;
    if (!self->has_opened[0] && !open_first(self, false, &answer, why)) return false;
    child_send(self->members, request);
    return await_first(self, why);
}

static bool send_one(crew *self, const char *encoded, const char *dump, cause *why) {
    text request = {0};
    protocol_start(&request, REQUEST_ONE, NULL);
    wire_put_string(&request, encoded);
    wire_put_string(&request, dump);
    bool ok = crew_send_to_first(self, &request, why);
    text_free(&request);
    return ok;
}

result crew_run_one(crew *self, arena *owner, const char *encoded, const char *dump) {
    cause why;
    if (!send_one(self, encoded, dump, &why))
        return (result){STATUS_ERROR, .message = arena_copy(owner, why.text)};
    if (self->members->state == CHILD_DEAD) return crew_bury(self, owner, 0);
    self->members->state = CHILD_IDLE;
    text posted = {0};
    child_take_results(self->members, &posted);
    wire in = wire_of(&posted);
    result found;
    if (!result_get(&in, &found)) found = (result){STATUS_ERROR, .message = RESULT_GARBLED};
    result_keep(owner, &found);
    text_free(&posted);
    if (found.status != STATUS_PASS && found.status != STATUS_SKIP) crew_dismiss_one(self, 0);
    return found;
}
