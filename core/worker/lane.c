#include "worker/lane.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "model/hook.h"
#include "plan/survey.h"
#include "worker/watch.h"

enum {
    ELEMENTS_FOR_SPOT = 16384, /* a spot may move a cache line between cores, so they are few */
    PAGE_BYTES = 4096,
    LANE_SKEW = 512, /* so that lanes don't meet in the same sets of a cache */
};

static uint64_t draw(lane *self) { return hash_mix(self->next.item.seed + ++self->draws); }

static char *element_of(const opvet_tensor *tensor, size_t index) {
    return (char *)tensor->data + index * opvet_dtype_size(tensor->dtype);
}

/* The first, the last, and one in each equal part of the rest. */
static void choose_places(lane *self, const opvet_tensor *tensor, spots *chosen) {
    size_t size = opvet_size(tensor);
    chosen->count = size_min(size_min(4 + size / ELEMENTS_FOR_SPOT, MOST_SPOTS), size);
    for (size_t i = 0; i < chosen->count; i++) {
        size_t part = i < 2 ? 0 : (size - 2) / (chosen->count - 2);
        chosen->places[i] = i < 2 ? i * (size - 1) : 1 + (i - 2) * part + draw(self) % part;
    }
}

/* The values are the last draw's, so they suit the input. A file has one draw, and lends others of
 * its elements. An input with a dtype of its own, such as indices, may need to stay whole. */
static void choose_changes(lane *self, int32_t input) {
    const subject *bound = self->at->bound;
    const opvet_tensor *tensor = &self->next.tensors.tensors[input];
    spots *chosen = &self->changes[input];
    if (bound->op->gen && bound->op->inputs[input].dtype) return;
    choose_places(self, tensor, chosen);
    for (size_t i = 0; i < chosen->count; i++) {
        size_t from =
            bound->sources[input].file ? draw(self) % opvet_size(tensor) : chosen->places[i];
        memcpy(&chosen->values[i], element_of(tensor, from), opvet_dtype_size(tensor->dtype));
    }
}

static bool fill(lane *self, uint64_t seed, cause *why) {
    supply from = instance_supply(self->at->bound, &self->next.tensors, &self->next.item);
    from.seed = self->seed = seed;
    watch_enter(self->on.shared, PHASE_GENERATING, watch_patience(self->next.tensors.elements));
    return supply_fill(&from, 0, self->on.threads, why);
}

static bool fill_again(lane *self, uint64_t seed, cause *why) {
    for (int32_t i = 0; i < self->at->bound->input_count; i++) choose_changes(self, i);
    return fill(self, seed, why);
}

/* Inputs stay where they were, with their data, unless a buffer has to grow. */
static bool place_case(lane *self, const char *encoded, cause *why) {
    const subject *bound = self->at->bound;
    return plan_admit(bound, encoded, &self->next, why) == FIT_OK &&
           survey_check_memory(&self->next, stage_held(&self->on), why) &&
           stage_place(&self->on, bound, &self->next, SIDE_START, why);
}

bool lane_open(lane *self, const char *encoded, size_t number, cause *why) {
    self->on = stage_beside(self->at->on);
    self->on.skew = number * size_max(LANE_SKEW, self->at->bound->test->align) % PAGE_BYTES;
    return place_case(self, encoded, why) && fill(self, draw(self), why) &&
           (!self->keeps_data || fill_again(self, self->next.item.seed, why));
}

void lane_close(lane *self) {
    stage_release(&self->on);
    for (size_t i = 0; i < COUNT_OF(self->expected); i++) kept_reference_free(&self->expected[i]);
}

bool lane_refit(lane *self, const char *encoded, cause *why) {
    self->on.keeps_slots = true;
    return place_case(self, encoded, why);
}

static bool make_ready(lane *self, cause *why) {
    return stage_send_inputs(&self->on, why) && stage_start_outputs(&self->on, POISON_NAN, why);
}

bool lane_refill(lane *self, cause *why) {
    return (self->keeps_data || fill_again(self, draw(self), why)) && make_ready(self, why);
}

bool lane_rewrite(lane *self, cause *why) {
    return fill_again(self, self->seed, why) && make_ready(self, why);
}

static void swap_values(const opvet_tensor *tensor, spots *changes) {
    size_t size = opvet_dtype_size(tensor->dtype);
    for (size_t i = 0; i < changes->count; i++) {
        uint64_t old = 0;
        memcpy(&old, element_of(tensor, changes->places[i]), size);
        memcpy(element_of(tensor, changes->places[i]), &changes->values[i], size);
        changes->values[i] = old;
    }
}

static void change(const opvet_tensor *tensor, spots *changes, bool is_real) {
    swap_values(tensor, changes);
    __asm__ volatile("" : : : "memory");
    if (!is_real) swap_values(tensor, changes);
}

/* Whether outputs and buffers can be left as the last launch left them. */
static bool starts_in_place(const lane *self) {
    const subject *bound = self->at->bound;
    for (int32_t i = bound->input_count; i < bound->tensor_count; i++)
        if (bound->tensors[i].start != START_POISONED || self->next.tensors.placed[i].strides ||
            !self->on.others[i - bound->input_count].memory.host_view)
            return false;
    return true;
}

bool lane_stir(lane *self, bool is_real, cause *why) {
    const subject *bound = self->at->bound;
    const opvet_tensor *tensors = self->next.tensors.tensors;
    for (int32_t i = 0; i < bound->input_count; i++)
        change(&tensors[i], &self->changes[i], is_real);
    self->is_changed ^= is_real;
    if (!stage_send_inputs(&self->on, why)) return false;
    if (!starts_in_place(self)) return stage_start_outputs(&self->on, POISON_NAN, why);
    for (int32_t i = bound->input_count; i < bound->input_count + bound->output_count; i++) {
        spots poisoned;
        choose_places(self, &tensors[i], &poisoned);
        for (size_t j = 0; j < poisoned.count; j++)
            stage_poison_of(&self->on, i, POISON_NAN, &poisoned.values[j]);
        change(&tensors[i], &poisoned, is_real);
    }
    return true;
}

bool lane_evict(lane *self, cause *why) {
    const subject *bound = self->at->bound;
    const stage *on = &self->on;
    if (!on->device->evict)
        return FAIL(why, "a %s device can't empty its caches, so it has no cold mode",
                    on->device->type);
    const opvet_memory *memories[MAX_TENSORS + 1] = {0};
    for (int32_t i = 0; i < bound->tensor_count; i++)
        memories[i] = i < bound->input_count ? &on->inputs[i].memory
                                             : &on->others[i - bound->input_count].memory;
    return hook_check(on->host, on->device->evict(on->handle, memories), why);
}

static bool hear_kept(lane *self, const char *occasion, result *outcome, cause *why) {
    kept_reference *expected = &self->expected[self->is_changed];
    opvet_problem *problem = &self->next.tensors.problem;
    const opvet_operator *op = self->at->bound->op;
    uint64_t hash = stage_hash_outputs(&self->on);
    if (hash && hash == self->passed[self->is_changed]) {
        outcome->max_ulp = fmax(outcome->max_ulp, self->ulps[self->is_changed]);
        return true;
    }
    if (!expected->is_made && !kept_reference_make(expected, op, problem, self->on.threads, why))
        return false;
    if (kept_reference_serves(expected)) {
        op = &expected->op;
        problem->state = expected;
    }
    bool ok = trial_hear(self->at, &self->on, op, occasion, outcome, why);
    problem->state = NULL;
    if (!ok || outcome->status != STATUS_PASS) return ok;
    self->passed[self->is_changed] = hash;
    self->ulps[self->is_changed] = outcome->max_ulp;
    return true;
}

bool lane_check(lane *self, const char *occasion, result *outcome, cause *why) {
    text *message = &self->at->message;
    fault trespass;
    text_truncate(message, 0);
    if (!stage_collect(&self->on, &trespass, message, why)) return false;
    if (message->length) {
        *outcome = (result){STATUS_FAIL, trespass, .message = message->data};
        return true;
    }
    return self->keeps_data
               ? hear_kept(self, occasion, outcome, why)
               : trial_hear(self->at, &self->on, self->at->bound->op, occasion, outcome, why);
}
