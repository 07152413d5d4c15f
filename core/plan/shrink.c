#include "plan/shrink.h"

#include <stdlib.h>
#include <string.h>

typedef struct candidate {
    const char *encoded;
    size_t elements, lengths, order;
} candidate;

typedef struct search {
    arena *owner;
    const test_case *failed;
    candidate *candidates;
    size_t count;
} search;

/* `lengths` tells apart empty tensors, and shapes with and without a dimension of 1. */
static candidate measure(const shapes *inputs) {
    candidate size = {0};
    for (int32_t i = 0; i < inputs->count; i++) {
        size.elements += shape_size(&inputs->each[i]);
        for (int32_t axis = 0; axis < inputs->each[i].rank; axis++)
            size.lengths += (size_t)inputs->each[i].dims[axis] + 1;
    }
    return size;
}

static int compare_sizes(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    if (a->elements != b->elements) return a->elements < b->elements ? -1 : 1;
    if (a->lengths != b->lengths) return a->lengths < b->lengths ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void offer(search *self, test_case *smaller) {
    candidate added = measure(&smaller->form.inputs),
              original = measure(&self->failed->form.inputs);
    if (compare_sizes(&added, &original) >= 0) return;
    /* An attribute that is a shape fits the old size only. */
    for (int32_t i = 0; i < smaller->form.attribute_count; i++)
        if (smaller->form.attributes[i].kind == OPVET_VALUE_SHAPE)
            smaller->form.attributes[i].kind = OPVET_VALUE_NONE;
    text encoded = {0};
    case_write(smaller, &encoded);
    added.encoded = arena_copy(self->owner, text_string(&encoded));
    added.order = self->count;
    text_free(&encoded);
    *ARENA_PUSH(self->owner, self->candidates, self->count) = added;
}

/* Inputs must still fit each other, so a length changes in all that have it: `back` axes from the
 * end, as broadcasting pairs them, or with `back` 0 anywhere, as a product does. */
static void offer_length(search *self, int32_t back, int64_t from, int64_t to) {
    if (to >= from) return;
    test_case smaller = *self->failed;
    for (int32_t i = 0; i < smaller.form.inputs.count; i++) {
        opvet_shape *shape = &smaller.form.inputs.each[i];
        for (int32_t axis = 0; axis < shape->rank; axis++)
            if (shape->dims[axis] == from && (!back || shape->rank - axis == back))
                shape->dims[axis] = to;
    }
    offer(self, &smaller);
}

/* A fault in a tail needs the length's remainder, and one past a threshold needs that too. */
static void offer_lengths(search *self, int32_t back, int64_t from, uint64_t first_wrong) {
    for (int64_t to = 1; to <= 131; to++) offer_length(self, back, from, to);
    for (int64_t power = 256; power < from; power *= 2) {
        const int64_t options[] = {from % power, power, power + 1, power + from % 256};
        for (size_t i = 0; i < COUNT_OF(options); i++)
            if (options[i] > 131) offer_length(self, back, from, options[i]);
    }
    if (back == 1 && first_wrong > 131) offer_length(self, back, from, (int64_t)first_wrong + 1);
}

static void offer_fewer_axes(search *self) {
    test_case smaller = *self->failed;
    for (int32_t i = 0; i < smaller.form.inputs.count; i++) {
        opvet_shape *shape = &smaller.form.inputs.each[i];
        if (shape->rank < 2 || shape->dims[0] != 1) continue;
        memmove(shape->dims, shape->dims + 1, --shape->rank * sizeof *shape->dims);
    }
    offer(self, &smaller);
}

/* A fault of one rare value: start the data there, and keep the value's lane if that matters. */
static void offer_window(search *self, uint64_t first_wrong, int64_t length) {
    test_case smaller = *self->failed;
    smaller.origin += first_wrong - first_wrong % (uint64_t)length;
    for (int32_t i = 0; i < smaller.form.inputs.count; i++) {
        opvet_shape *shape = &smaller.form.inputs.each[i];
        for (int32_t axis = 0; axis < shape->rank; axis++)
            shape->dims[axis] = axis + 1 < shape->rank ? 1 : length;
    }
    offer(self, &smaller);
}

void shrink_candidates(arena *owner, const test_case *failed, uint64_t first_wrong,
                       strings *found) {
    search self = {owner, failed};
    const shapes *inputs = &failed->form.inputs;
    bool are_alike = shapes_all_equal(inputs);
    for (int32_t i = 0; i < (are_alike ? 1 : inputs->count); i++) {
        const opvet_shape *shape = &inputs->each[i];
        for (int32_t axis = 0; axis < shape->rank; axis++) {
            offer_lengths(&self, shape->rank - axis, shape->dims[axis], first_wrong);
            if (inputs->count > 1) offer_lengths(&self, 0, shape->dims[axis], 0);
        }
    }
    offer_fewer_axes(&self);
    if (are_alike && first_wrong) {
        offer_window(&self, first_wrong, 1);
        offer_window(&self, first_wrong, 64);
    }
    if (self.count) qsort(self.candidates, self.count, sizeof *self.candidates, compare_sizes);
    for (size_t i = 0; i < self.count; i++)
        if (strings_find(found, self.candidates[i].encoded) < 0)
            strings_add(owner, found, self.candidates[i].encoded);
}
