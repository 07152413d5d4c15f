#include "worker/timing_requests.h"

#include "model/hook.h"
#include "model/tables.h"
#include "plan/parameters.h"
#include "plan/timed.h"
#include "worker/watch.h"

typedef struct inquiry {
    series *open;
    wire *request;
    text *reply;
    arena scratch;
    cause *why;
} inquiry;

static bool describe_space(inquiry *self) {
    const variant *tuned = parameters_variant(&self->open->bound);
    const opvet_parameter *declared = tuned->entry ? tuned->entry->kernel.parameters : NULL;
    wire_put_string(self->reply, declared ? tuned->name : NULL);
    for (int i = 0; declared && i < tables_parameters(declared); i++) {
        wire_put_string(self->reply, declared[i].name);
        wire_put_string(self->reply, declared[i].values);
    }
    return true;
}

static bool list_cases(inquiry *self) {
    series *open = self->open;
    strings values = {0};
    timed_cases found;
    wire_get_strings(self->request, &self->scratch, &values);
    parameters_choose(&open->memory, &open->bound, &values);
    if (!timed_list(&self->scratch, &open->cases, wire_get(self->request), &found, self->why))
        return false;
    timed_cases_put(self->reply, &found);
    return true;
}

static bool take_turn(inquiry *self) {
    series *open = self->open;
    board *shared = open->at.on->shared;
    timing_order order = timing_order_get(self->request, &self->scratch);
    reals samples = {0};
    result outcome;
    parameters_choose(&open->memory, &open->bound, &order.values);
    open->kernel.is_searching = order.values.count > 0;
    watch_set_subject(shared, order.encoded, true);
    if (!stopwatch_run(&open->clock, &open->at, &order, &self->scratch, &samples, &outcome,
                       self->why))
        outcome = (result){STATUS_ERROR, .message = self->why->text};
    shared->has_case = false;
    outcome.encoded = order.encoded;
    result_put(self->reply, &outcome);
    for (size_t i = 0; i < samples.count; i++) wire_put_real(self->reply, samples.items[i]);
    return true;
}

static bool measure_roofline(inquiry *self) {
    series *open = self->open;
    const stage *on = open->at.on;
    opvet_roofline limits = {0};
    opvet_counts work = {0};
    work.read = wire_get_real(self->request);
    work.written = wire_get_real(self->request);
    stopwatch_free(&open->clock);
    if (on->device->roofline &&
        !hook_check(on->host,
                    on->device->roofline(on->handle, &work, open->bound.dtype, open->asked.is_cold,
                                         &limits),
                    self->why))
        return FAIL_IN(self->why, "measuring the roofline");
    wire_put_real(self->reply, limits.bytes_per_second);
    wire_put_real(self->reply, limits.flops_per_second);
    return true;
}

bool timing_requests_serve(series *open, request_kind kind, wire *request, text *reply,
                           cause *why) {
    static bool (*const handlers[])(inquiry *) = {[REQUEST_SPACE] = describe_space,
                                                  [REQUEST_TIMED] = list_cases,
                                                  [REQUEST_TIME] = take_turn,
                                                  [REQUEST_ROOFLINE] = measure_roofline};
    inquiry self = {open, request, reply, .why = why};
    bool ok = handlers[kind](&self);
    arena_free(&self.scratch);
    return ok;
}
