#include "plan/plan.h"

#include <stdio.h>
#include <string.h>

#include "base/nearest.h"
#include "plan/forms.h"
#include "plan/sweep.h"

enum { EVERY_BITS = 20 }; /* an entry of level exhaustive holds 2^20 bit patterns */

static const size_t HUGE_ELEMENTS = (size_t)1 << 31;

static const char *shapes_of_files(arena *owner, const subject *bound) {
    const opvet_shape *first = NULL;
    for (int32_t i = 0; !first && i < bound->input_count; i++)
        if (bound->sources[i].file) first = &bound->sources[i].header.shape;
    if (!first) return NULL;
    shapes all = {bound->input_count};
    for (int32_t i = 0; i < all.count; i++)
        all.each[i] = bound->sources[i].file             ? bound->sources[i].header.shape
                      : bound->op->inputs[i].is_optional ? ABSENT
                                                         : *first;
    text written = {0};
    shapes_write(&all, &written);
    const char *entry = arena_copy(owner, text_string(&written));
    text_free(&written);
    return entry;
}

static size_t input_bits(const subject *bound) {
    opvet_dtype dtype =
        bound->tensors[0].dtype ? bound->tensors[0].dtype : bound->op->inputs[0].dtype;
    return 8 * opvet_dtype_size(dtype ? dtype : bound->dtype);
}

void plan_make(arena *owner, const subject *bound, plan *made) {
    *made = (plan){bound, bound->test->shapes};
    const char *from_files = made->shapes.count ? NULL : shapes_of_files(owner, bound);
    if (from_files) strings_add(owner, &made->shapes, from_files);
    made->is_sweep = made->shapes.count == 0;
    if (made->is_sweep) sweep_shapes(owner, bound, &made->shapes);

    bool is_exhaustive = bound->test->level == LEVEL_EXHAUSTIVE;
    size_t bits = input_bits(bound);
    if (is_exhaustive && bound->input_count == 1 && !bound->given_inputs && bits <= 32 &&
        !(bound->op->traits & OPVET_SUMS))
        made->every_count = (uint64_t)1 << (bits - size_min(bits, EVERY_BITS));
    made->entry_count = made->shapes.count + made->every_count + (is_exhaustive && made->is_sweep);
}

/* Level exhaustive wants so many elements and does not mind their shape, so it takes the first
 * shape that the test does. If there is none, it must not pass in silence. */
static bool walk_any_shape(const entry_order *order, size_t elements, size_t columns,
                           bool may_be_flat, cause *why) {
    char options[3][64];
    snprintf(options[0], sizeof *options, "%zu", elements);
    snprintf(options[1], sizeof *options, "%zux%zu", elements / columns, columns);
    snprintf(options[2], sizeof *options, "1x%zux%zu", elements / columns, columns);
    for (size_t i = !may_be_flat; i < COUNT_OF(options); i++)
        if (entry_is_taken(order->bound, order->kind, options[i]))
            return entry_walk(order, options[i], why);
    const char *reason = order->kind == ENTRY_HUGE
                             ? "the test takes no shape of over 2^31 elements"
                             : "the test takes no shape that holds every bit pattern";
    return order->origin || entry_skip(order, options[2], reason, why);
}

bool plan_walk(const plan *cases, uint64_t entry, case_visitor *visit, void *context,
               uint64_t *left_out, cause *why) {
    const subject *bound = cases->bound;
    entry_order order = {bound,   cases->is_sweep ? ENTRY_SWEPT : ENTRY_GIVEN, 0, visit, context,
                         left_out};
    if (entry < cases->shapes.count) return entry_walk(&order, cases->shapes.items[entry], why);
    if (plan_is_huge(cases, entry)) {
        order.kind = ENTRY_HUGE;
        return walk_any_shape(&order, HUGE_ELEMENTS + 8192, 1024, !(bound->op->traits & OPVET_SUMS),
                              why);
    }
    size_t bits = size_min(input_bits(bound), EVERY_BITS);
    order.kind = ENTRY_EVERY;
    order.origin = (entry - cases->shapes.count) << bits;
    return walk_any_shape(&order, (size_t)1 << bits, (size_t)1 << bits / 2, true, why);
}

bool plan_is_in_shard(const plan *cases, const planned *next, text *scratch, uint64_t *ids) {
    const test *asked = cases->bound->test;
    if (!asked->run.shard.count) return true;
    text_truncate(scratch, 0);
    case_write(&next->item, scratch);
    uint64_t id = case_id(asked->name, scratch->data);
    if (ids) *ids += id;
    return shard_has(asked->run.shard, id);
}

static bool find_variant(const subject *bound, planned *next, cause *why) {
    nearest search = {.word = next->item.variant};
    for (size_t i = 0; i < bound->variant_count; i++) {
        next->kernel = &bound->variants[i];
        if (strcmp(next->kernel->name, search.word) == 0) return true;
        nearest_offer(&search, next->kernel->name);
    }
    cause_write(why, "no variant '%s' runs here", search.word);
    nearest_suggest(&search, why);
    return false;
}

fit plan_admit(const subject *bound, const char *encoded, planned *next, cause *why) {
    test_case *item = &next->item;
    uint32_t present;
    entry_start_case(bound, next);
    if (!case_parse(encoded, item, why) || !instance_spread_shapes(bound, &item->form, why) ||
        !forms_complete(bound, &item->form, &present, why) || !find_variant(bound, next, why) ||
        !(supply_base_pattern(bound->op, item->pattern) ||
          FAIL(why, "unknown pattern '%s'", item->pattern)))
        return FIT_ERROR;
    fit fits = instance_shape(bound, &item->form, &next->tensors, why);
    if (fits != FIT_OK) return fits;
    if (!instance_takes_layout(bound, &next->tensors, item->layout, next->kernel->supports)) {
        cause_write(why, "the test does not take that layout");
        return FIT_REJECTED;
    }
    fits = entry_lay_out(bound, next, why);
    if (fits == FIT_LEFT_OUT) cause_write(why, "`requires` leaves it out");
    return fits;
}

bool plan_is_brief(const subject *bound, const planned *next) {
    return bound->test->level == LEVEL_SMOKE || next->tensors.largest > HUGE_ELEMENTS ||
           strcmp(next->item.pattern, PATTERN_EVERY) == 0;
}
