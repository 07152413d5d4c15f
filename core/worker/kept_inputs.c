#include "worker/kept_inputs.h"

#include <string.h>

#include "base/machine.h"

static size_t bytes_of(const opvet_tensor *tensor) {
    return opvet_size(tensor) * opvet_dtype_size(tensor->dtype);
}

static void copy_set(const opvet_problem *problem, uint32_t skipped, char *set, bool keeps) {
    for (int32_t i = 0; i < problem->input_count; i++) {
        const opvet_tensor *input = &problem->inputs[i];
        size_t bytes = bytes_of(input);
        if (bytes && !(skipped >> i & 1))
            memcpy(keeps ? set : input->data, keeps ? input->data : set, bytes);
        set += bytes;
    }
}

static void turn_to(kept_inputs *self, const form *shaped) {
    text_truncate(&self->next_form, 0);
    case_write_form(shaped, &self->next_form);
    if (strcmp(text_string(&self->form), text_string(&self->next_form)) == 0) return;
    text_truncate(&self->form, 0);
    text_add(&self->form, text_string(&self->next_form));
    self->count = 0;
}

/* It is asked once for a test, as the answer takes longer than a small case. */
static bool reserve(kept_inputs *self) {
    cause ignored;
    if (!self->memory.data && !self->lacks_room)
        self->lacks_room =
            !machine_check_memory(KEPT_INPUTS_BYTES + MACHINE_SMALL_BYTES, 0, &ignored) ||
            !pages_reserve(&self->memory, KEPT_INPUTS_BYTES, &ignored);
    return !self->lacks_room;
}

/* The first sets stay, since those are the usual inputs, which most layouts take. */
bool kept_inputs_fill(kept_inputs *self, const form *shaped, const supply *from, uint32_t skipped,
                      pool *threads, kept_set **set, cause *why) {
    *set = NULL;
    size_t bytes = 0;
    for (int32_t i = 0; i < from->problem->input_count; i++)
        bytes += bytes_of(&from->problem->inputs[i]);
    turn_to(self, shaped);
    if (5 * bytes > KEPT_INPUTS_BYTES) {
        pages_free(&self->memory); /* or it would add to a large case's peak */
        return supply_fill(from, skipped, threads, why);
    }
    for (size_t i = 0; i < self->count; i++) {
        if (self->sets[i].seed != from->seed || self->sets[i].origin != from->origin ||
            strcmp(self->sets[i].pattern, from->pattern) != 0)
            continue;
        copy_set(from->problem, skipped, (char *)self->memory.data + i * bytes, false);
        *set = &self->sets[i];
        (*set)->skipped = skipped;
        return true;
    }
    if (!supply_fill(from, skipped, threads, why)) return false;
    size_t next = self->count;
    if (skipped || next == KEPT_INPUTS_SETS || (next + 1) * bytes > KEPT_INPUTS_BYTES ||
        !reserve(self))
        return true;
    copy_set(from->problem, 0, (char *)self->memory.data + next * bytes, true);
    *set = &self->sets[self->count++];
    **set = (kept_set){.seed = from->seed, .origin = from->origin};
    case_set_label((*set)->pattern, from->pattern);
    return true;
}

void kept_inputs_forget(kept_inputs *self) {
    pages_disown(&self->memory);
    self->lacks_room = false;
    self->count = 0;
}

void kept_inputs_free(kept_inputs *self) {
    text_free(&self->form);
    text_free(&self->next_form);
    pages_free(&self->memory);
    self->count = 0;
}

bool kept_set_recall(const kept_set *set, uint64_t hash, verdict *heard) {
    for (const kept_pass *pass = set->passes; pass < set->passes + set->pass_count; pass++) {
        if (pass->hash != hash || pass->skipped != set->skipped) continue;
        *heard = (verdict){.max_ulp = pass->max_ulp,
                           .limit_share = pass->limit_share,
                           .worst = pass->worst,
                           .saw_nan = pass->saw_nan,
                           .expects_nonzero = pass->expects_nonzero,
                           .rejects_zeros = pass->rejects_zeros};
        return true;
    }
    return false;
}

void kept_set_note(kept_set *set, uint64_t hash, const verdict *heard) {
    for (size_t i = 0; i < OPVET_MAX_OUTPUTS; i++)
        if (heard->wrong[i].count || heard->unwritten[i].count) return;
    if (set->pass_count == KEPT_PASSES) return;
    set->passes[set->pass_count++] =
        (kept_pass){hash,         set->skipped,   heard->max_ulp,         heard->limit_share,
                    heard->worst, heard->saw_nan, heard->expects_nonzero, heard->rejects_zeros};
}
