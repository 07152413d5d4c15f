#include "plan/timed.h"

#include <string.h>

#include "base/words.h"
#include "plan/survey.h"

/* A test gets the first shape of each size that it takes. */
static const char *const USUAL_SHAPES[] = {
    "16x256, 4096, 4x4x256, 2x2x4x256",
    "128x512, 65536, 4x32x512, 2x4x16x512",
    "1024x1024, 1048576, 8x128x1024, 2x8x64x1024",
    "8192x4096, 33554432, 32x256x4096, 4x16x128x4096",
    NULL,
};

typedef struct lister {
    arena *owner;
    const subject *bound;
    timed_cases *found;
    bool must_fit; /* a case too large for the memory is passed over */
} lister;

static opvet_counts count_work(const subject *bound, const instance *tensors) {
    opvet_counts counts = {.flops = bound->op->flops * (double)tensors->largest};
    for (int32_t i = 0; i < bound->input_count + bound->output_count; i++) {
        const opvet_tensor *tensor = &tensors->tensors[i];
        *(i < bound->input_count ? &counts.read : &counts.written) +=
            (double)(opvet_size(tensor) * opvet_dtype_size(tensor->dtype));
    }
    if (bound->op->count) bound->op->count(&tensors->problem, &counts);
    return counts;
}

static bool list_case(void *context, planned *next) {
    lister *self = context;
    const subject *bound = self->bound;
    cause ignored;
    if (next->skip || next->item.layout.kind != LAYOUT_DENSE || !planned_is_usual(next) ||
        (!bound->test->variants.count &&
         next->kernel != &bound->variants[bound->variant_count - 1]) ||
        (self->must_fit && !survey_check_memory(next, 0, &ignored)))
        return true;
    text encoded = {0};
    case_write(&next->item, &encoded);
    *ARENA_PUSH(self->owner, self->found->items, self->found->count) =
        (timed_case){arena_copy(self->owner, encoded.data), count_work(bound, &next->tensors)};
    text_free(&encoded);
    return true;
}

static bool list_shapes(lister *self, strings listed, cause *why) {
    plan given = {self->bound, listed, .entry_count = listed.count};
    uint64_t left_out = 0;
    for (size_t i = 0; i < listed.count; i++)
        if (!plan_walk(&given, i, list_case, self, &left_out, why)) return false;
    return true;
}

static bool list_size(lister *self, const char *choices) {
    strings listed = {0};
    cause ignored; /* the operator or the test need not take a shape that it did not ask for */
    size_t before = self->found->count;
    words_split_list(self->owner, choices, &listed, &ignored);
    for (size_t i = 0; i < listed.count && self->found->count == before; i++)
        list_shapes(self, (strings){&listed.items[i], 1}, &ignored);
    return self->found->count > before;
}

bool timed_list(arena *owner, const plan *cases, bool one_size, timed_cases *found, cause *why) {
    lister self = {owner, cases->bound, found, .must_fit = cases->is_sweep};
    *found = (timed_cases){0};
    if (!cases->is_sweep) return list_shapes(&self, cases->shapes, why);
    const char *const *sizes = cases->bound->op->timed_shapes;
    if (!sizes) sizes = USUAL_SHAPES;
    size_t count = 0;
    while (sizes[count]) count++;
    for (size_t i = 0; !one_size && i < count; i++) list_size(&self, sizes[i]);
    for (size_t i = count / 2 + (count > 0); one_size && i-- > 0;)
        if (list_size(&self, sizes[i])) break;
    return true;
}
