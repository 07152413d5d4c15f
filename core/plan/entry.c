#include "plan/entry.h"

#include <string.h>

#include "base/hash.h"
#include "model/tables.h"
#include "plan/forms.h"
#include "plan/geometry.h"

enum {
    THOROUGH_ELEMENTS = 256,   /* up to here every combination of attributes is swept */
    EXTRAS_ELEMENTS = 1 << 18, /* and up to here other layouts, and the operator's own patterns */
    LONGEST_SHORT_SUM = 1024,  /* see OPVET_PATTERN_LONG_SUMS */
};

typedef struct walker {
    entry_order order;
    planned *next;
    size_t sum_length;  /* of the current form, or 0 */
    bool is_plain;      /* the current form gets one layout and one pattern */
    bool is_left_out;   /* the current layout */
    bool has_one_shape; /* the current entry, for all inputs */
    bool probes;        /* it stops at the first form that the test takes, and says so */
    bool is_taken, failed;
    cause *why;
} walker;

bool planned_is_usual(const planned *next) {
    return strcmp(next->item.pattern, pattern_at(0)->name) == 0;
}

static bool fail_here(walker *self) {
    text where = {0};
    case_write_form(&self->next->item.form, &where);
    cause_append(self->why, " (at %s)", text_string(&where));
    text_free(&where);
    self->failed = true;
    return false;
}

static bool visit_variants(walker *self, const char *name) {
    const subject *bound = self->order.bound;
    planned *next = self->next;
    case_set_label(next->item.pattern, name);
    for (size_t i = 0; i < bound->variant_count; i++) {
        next->kernel = &bound->variants[i];
        if (!instance_takes_layout(bound, &next->tensors, next->item.layout,
                                   next->kernel->supports))
            continue;
        *self->order.left_out += self->is_left_out;
        if (self->is_left_out) continue;
        case_set_label(next->item.variant, next->kernel->name);
        if (!self->order.visit(self->order.context, next)) return false;
        next->ordinal++;
    }
    return true;
}

static bool is_in_reach(const walker *self, size_t reach) {
    return self->order.kind == ENTRY_GIVEN || self->next->tensors.largest <= reach;
}

static bool is_too_long_for_dense(const walker *self) {
    return self->order.kind != ENTRY_GIVEN && self->sum_length > LONGEST_DENSE_SUM;
}

static bool wants_pattern(const walker *self, const pattern *each) {
    const subject *bound = self->order.bound;
    layout_kind kind = self->next->item.layout.kind;
    unsigned family = bound->op->traits & OPVET_SUMS ? PATTERN_FOR_ROWS : PATTERN_FOR_ELEMENTS;
    bool suits_layout =
        kind == LAYOUT_DENSE ||
        ((kind == LAYOUT_INPLACE || kind == LAYOUT_ALIASED) && each->traits & PATTERN_ALL_LAYOUTS);
    return bound->test->level > LEVEL_SMOKE && each->traits & family && suits_layout &&
           (opvet_dtype_is_float(bound->dtype) || !(each->traits & PATTERN_FLOATS_ONLY)) &&
           (is_too_long_for_dense(self) ? each->traits & PATTERN_FEW_TERMS
                                        : is_in_reach(self, each->reach));
}

static bool wants_own_pattern(const walker *self, const opvet_pattern *each) {
    const test_case *item = &self->next->item;
    bool is_for_long = each->flags & OPVET_PATTERN_LONG_SUMS;
    bool suits_size =
        is_for_long ? self->sum_length > LONGEST_SHORT_SUM : is_in_reach(self, EXTRAS_ELEMENTS);
    bool in_level = (each->flags & OPVET_PATTERN_SMOKE && !is_too_long_for_dense(self)) ||
                    (self->order.bound->test->level > LEVEL_SMOKE && suits_size);
    /* The usual inputs may give one answer throughout, as for a comparison, and so hide a wrong
     * stride. The plainest of the operator's own patterns go with them, unless it sums. */
    bool is_plain = (!each->base || strcmp(each->base, pattern_at(0)->name) == 0) &&
                    !(each->flags & OPVET_PATTERN_SAME_SHAPES) &&
                    !(self->order.bound->op->traits & OPVET_SUMS);
    bool suits_layout =
        item->layout.kind == LAYOUT_DENSE || (is_plain && item->layout.kind != LAYOUT_ALIASED);
    return in_level && suits_layout && !self->order.bound->given_inputs &&
           (!(each->flags & OPVET_PATTERN_SAME_SHAPES) || shapes_all_equal(&item->form.inputs));
}

static const char *first_pattern(const walker *self) {
    return self->order.kind == ENTRY_EVERY ? PATTERN_EVERY : pattern_at(0)->name;
}

static bool visit_patterns(walker *self) {
    const subject *bound = self->order.bound;
    if (!is_too_long_for_dense(self) && !visit_variants(self, first_pattern(self))) return false;
    if (self->is_plain || bound->given_inputs == bound->input_count ||
        self->next->tensors.elements == 0)
        return true;
    const pattern *each;
    for (size_t i = 1; bound->test->level > LEVEL_SMOKE && (each = pattern_at(i)); i++)
        if (wants_pattern(self, each) && !visit_variants(self, each->name)) return false;
    for (int i = 0; i < tables_patterns(bound->op); i++) {
        const opvet_pattern *own = &bound->op->patterns[i];
        if (wants_own_pattern(self, own) && !visit_variants(self, own->name)) return false;
    }
    return true;
}

static bool check_runnable(const subject *bound, const planned *next, cause *why) {
    opvet_argument arguments[CALL_MAX_ARGUMENTS];
    opvet_call sized;
    if (bound->test->call && (!instance_bind_call(bound, &next->tensors, arguments, why) ||
                              !geometry_evaluate(bound, &next->tensors, &sized, why)))
        return false;
    for (size_t i = 0; i < bound->test->domains.count; i++) {
        supply from = instance_supply(bound, &next->tensors, &next->item);
        bounds limits;
        int32_t at;
        if (!subject_find_tensor(bound, &bound->test->domains.items[i], 0, bound->input_count, &at,
                                 why))
            return false;
        if (!supply_bounds(&from, at, &limits, why))
            return place_blame(bound->test->domains.items[i].from->at, why);
    }
    return true;
}

fit entry_lay_out(const subject *bound, planned *next, cause *why) {
    fit fits = instance_lay_out(bound, next->item.layout, &next->tensors, why);
    return fits == FIT_OK && !check_runnable(bound, next, why) ? FIT_ERROR : fits;
}

static bool visit_layout(walker *self, layout wanted) {
    planned *next = self->next;
    next->item.layout = wanted;
    fit fits = entry_lay_out(self->order.bound, next, self->why);
    if (fits == FIT_ERROR && self->order.kind != ENTRY_HUGE) return fail_here(self);
    if (self->probes) {
        self->is_taken = fits != FIT_LEFT_OUT;
        return !self->is_taken;
    }
    next->skip = fits == FIT_ERROR ? self->why->text : NULL;
    self->is_left_out = fits == FIT_LEFT_OUT;
    return visit_patterns(self);
}

static bool visit_layouts(walker *self) {
    const subject *bound = self->order.bound;
    const instance *tensors = &self->next->tensors;
    if (!visit_layout(self, (layout){LAYOUT_DENSE})) return false;
    if (bound->test->level == LEVEL_SMOKE || self->is_plain || self->probes ||
        is_too_long_for_dense(self) || !tensors->elements)
        return true;
    uint32_t supports = 0;
    for (size_t i = 0; i < bound->variant_count; i++) supports |= bound->variants[i].supports;
    for (layout_kind kind = LAYOUT_OFFSET; kind <= LAYOUT_ALIASED; kind++)
        for (int32_t which = 0; which < bound->tensor_count + STRIDE_KINDS; which++) {
            layout wanted = {kind, which};
            bool is_wanted = kind == LAYOUT_OFFSET || kind == LAYOUT_INPLACE ||
                             is_in_reach(self, EXTRAS_ELEMENTS);
            if (is_wanted && instance_takes_layout(bound, tensors, wanted, supports) &&
                !visit_layout(self, wanted))
                return false;
        }
    return true;
}

static void derive_shapes(const subject *bound, form *shaped) {
    opvet_problem problem = {.host = bound->host, .attributes = shaped->attributes};
    for (int32_t i = 1; i < bound->input_count; i++) {
        bool is_left_out =
            bound->op->inputs[i].is_optional && shape_equal(&shaped->inputs.each[i], &ABSENT);
        if (bound->sources[i].file || is_left_out) continue;
        shaped->inputs.each[i] = shaped->inputs.each[0];
        bound->op->derive(&problem, i, &shaped->inputs.each[i]);
    }
}

/* Not where the test's own inputs, or a narrow range, would fill in the zeros. */
static bool is_sparse_long_sum(const walker *self) {
    const subject *bound = self->order.bound;
    supply from = instance_supply(bound, &self->next->tensors, &self->next->item);
    bounds limits;
    cause ignored; /* the shorter sums report it */
    return self->order.kind == ENTRY_SWEPT && self->sum_length >= LONG_SUM &&
           !bound->given_inputs && supply_bounds(&from, 0, &limits, &ignored) &&
           limits.least <= 0 && limits.most >= PATTERN_SPARSE_PEAK;
}

static bool visit_form(void *context, bool is_respelling) {
    walker *self = context;
    const subject *bound = self->order.bound;
    planned *next = self->next;
    if (self->has_one_shape && bound->op->derive) derive_shapes(bound, &next->item.form);
    fit fits = instance_shape(bound, &next->item.form, &next->tensors, self->why);
    if (fits == FIT_OK &&
        !instance_suits_call(bound, &next->tensors, self->order.kind != ENTRY_GIVEN, self->why))
        fits = FIT_REJECTED;
    if (fits == FIT_REJECTED && self->order.kind != ENTRY_GIVEN) return true;
    if (fits != FIT_OK) {
        if (fits == FIT_REJECTED) cause_write_before(self->why, "%s rejects this", bound->op->name);
        test_blame(bound->test, fits == FIT_REJECTED ? "shape" : "", self->why);
        return fail_here(self);
    }
    if (bound->op->traits & OPVET_SUMS)
        self->sum_length = rows_of(bound->op, &next->tensors.problem, 0).length;
    if (is_too_long_for_dense(self) && !is_sparse_long_sum(self)) return true;
    /* Only the reading of its attributes is new, and usual inputs show whether that is right. A
     * `requires` may leave out the other spelling, though. */
    self->is_plain = self->order.kind >= ENTRY_EVERY || (is_respelling && !bound->requirement);
    return visit_layouts(self);
}

/* Each shape has its own data, whatever else the test holds. */
static uint64_t seed_for(const subject *bound, const shapes *inputs) {
    uint64_t seed = bound->test->run.seed;
    for (int32_t i = 0; i < inputs->count; i++)
        seed = hash_bytes(inputs->each[i].dims, inputs->each[i].rank * sizeof(int64_t), seed);
    return (uint32_t)seed;
}

static bool walk_shapes(walker *self, const char *entry) {
    const subject *bound = self->order.bound;
    test_case *item = &self->next->item;
    uint32_t present;
    bool is_read = self->order.kind == ENTRY_GIVEN
                       ? shapes_parse(entry, &item->form.inputs, self->why)
                       : case_parse_form(entry, &item->form, self->why);
    if (is_read) instance_omit_inputs(bound, &item->form.inputs);
    if (!is_read || !instance_spread_shapes(bound, &item->form, self->why) ||
        !forms_complete(bound, &item->form, &present, self->why))
        return self->order.kind == ENTRY_GIVEN
                   ? test_blame(bound->test, "shape", self->why)
                   : FAIL_IN(self->why, "the sweep of %s", bound->op->name);
    self->has_one_shape = !strchr(entry, ':');
    item->seed = seed_for(bound, &item->form.inputs);
    bool is_large = shape_size(&item->form.inputs.each[0]) > THOROUGH_ELEMENTS;
    breadth how = self->order.kind == ENTRY_GIVEN               ? BREADTH_GIVEN
                  : self->order.kind != ENTRY_EVERY && is_large ? BREADTH_SPARSE
                                                                : BREADTH_ALL;
    forms_walk(bound, &item->form, present, how, visit_form, self);
    return !self->failed;
}

void entry_start_case(const subject *bound, planned *next) {
    case_set_label(next->item.op, bound->op->name);
    case_set_label(next->item.device, bound->test->devices.items[0]);
    next->item.dtype = bound->dtype;
    next->item.form.attribute_count = 0;
    next->item.origin = next->ordinal = 0;
    next->skip = NULL;
}

static walker start_walk(const entry_order *order, planned *next, cause *why) {
    entry_start_case(order->bound, next);
    next->item.origin = order->origin;
    return (walker){*order, next, .why = why};
}

bool entry_walk(const entry_order *order, const char *entry, cause *why) {
    planned next;
    walker self = start_walk(order, &next, why);
    return walk_shapes(&self, entry);
}

bool entry_skip(const entry_order *order, const char *entry, const char *reason, cause *why) {
    planned next;
    walker self = start_walk(order, &next, why);
    self.probes = true;
    if (!walk_shapes(&self, entry)) return false;
    next.skip = reason;
    next.tensors.elements = next.tensors.bytes = 0;
    next.item.layout = (layout){LAYOUT_DENSE};
    visit_variants(&self, first_pattern(&self));
    return true;
}

bool entry_is_taken(const subject *bound, entry_kind kind, const char *entry) {
    planned next;
    cause ignored;
    walker self = start_walk(&(entry_order){bound, kind}, &next, &ignored);
    self.probes = true;
    return walk_shapes(&self, entry) && self.is_taken;
}
