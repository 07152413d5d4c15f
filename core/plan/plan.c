#include "plan/plan.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/nearest.h"
#include "model/tables.h"
#include "plan/forms.h"
#include "plan/geometry.h"
#include "plan/sweep.h"

enum {
    EVERY_BITS = 20,           /* an entry of level exhaustive holds 2^20 bit patterns */
    THOROUGH_ELEMENTS = 256,   /* up to here every combination of attributes is swept */
    EXTRAS_ELEMENTS = 1 << 18, /* and up to here other layouts, and the operator's own patterns */
};

static const size_t HUGE_ELEMENTS = (size_t)1 << 31;

typedef enum entry_kind { ENTRY_GIVEN, ENTRY_SWEPT, ENTRY_EVERY, ENTRY_HUGE } entry_kind;

typedef struct walker {
    const subject *bound;
    entry_kind kind;
    planned *next;
    case_visitor *visit;
    void *context;
    uint64_t left_out;
    bool is_plain;      /* the current form gets one layout and one pattern */
    bool is_left_out;   /* the current layout */
    bool has_one_shape; /* the current entry, for all inputs */
    bool failed;
    cause *why;
} walker;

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
    if (made->is_sweep) sweep_shapes(owner, bound->op, &made->shapes);

    bool is_exhaustive = bound->test->level == LEVEL_EXHAUSTIVE;
    size_t bits = input_bits(bound);
    if (is_exhaustive && bound->input_count == 1 && !bound->given_inputs && bits <= 32 &&
        !(bound->op->traits & OPVET_SUMS))
        made->every_count = (uint64_t)1 << (bits - size_min(bits, EVERY_BITS));
    made->entry_count = made->shapes.count + made->every_count + (is_exhaustive && made->is_sweep);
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
    const subject *bound = self->bound;
    planned *next = self->next;
    case_set_label(next->item.pattern, name);
    for (size_t i = 0; i < bound->variant_count; i++) {
        next->kernel = &bound->variants[i];
        if (!instance_takes_layout(bound, &next->tensors, next->item.layout,
                                   next->kernel->supports))
            continue;
        self->left_out += self->is_left_out;
        if (self->is_left_out) continue;
        case_set_label(next->item.variant, next->kernel->name);
        if (!self->visit(self->context, next)) return false;
        next->ordinal++;
    }
    return true;
}

static bool is_in_reach(const walker *self, size_t reach) {
    return self->kind == ENTRY_GIVEN || self->next->tensors.largest <= reach;
}

static bool wants_pattern(const walker *self, const pattern *each) {
    const subject *bound = self->bound;
    layout_kind kind = self->next->item.layout.kind;
    unsigned family = bound->op->traits & OPVET_SUMS ? PATTERN_FOR_ROWS : PATTERN_FOR_ELEMENTS;
    bool suits_layout =
        kind == LAYOUT_DENSE ||
        ((kind == LAYOUT_INPLACE || kind == LAYOUT_ALIASED) && each->traits & PATTERN_ALL_LAYOUTS);
    return bound->test->level > LEVEL_SMOKE && each->traits & family && suits_layout &&
           (opvet_dtype_is_float(bound->dtype) || !(each->traits & PATTERN_FLOATS_ONLY)) &&
           is_in_reach(self, each->reach);
}

static bool wants_own_pattern(const walker *self, const opvet_pattern *each) {
    const test_case *item = &self->next->item;
    bool in_level = each->flags & OPVET_PATTERN_SMOKE ||
                    (self->bound->test->level > LEVEL_SMOKE && is_in_reach(self, EXTRAS_ELEMENTS));
    /* The usual inputs may give one answer throughout, as for a comparison, and so hide a wrong
     * stride. The plainest of the operator's own patterns go with them. */
    bool is_plain = (!each->base || strcmp(each->base, pattern_at(0)->name) == 0) &&
                    !(each->flags & OPVET_PATTERN_SAME_SHAPES);
    bool suits_layout =
        item->layout.kind == LAYOUT_DENSE || (is_plain && item->layout.kind != LAYOUT_ALIASED);
    return in_level && suits_layout && !self->bound->given_inputs &&
           (!(each->flags & OPVET_PATTERN_SAME_SHAPES) || shapes_all_equal(&item->form.inputs));
}

static bool visit_patterns(walker *self) {
    const subject *bound = self->bound;
    if (!visit_variants(self, self->kind == ENTRY_EVERY ? PATTERN_EVERY : pattern_at(0)->name))
        return false;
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

/* What would stop the case later is found now, before anything has run. */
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

static bool visit_layout(walker *self, layout wanted) {
    planned *next = self->next;
    next->item.layout = wanted;
    fit fits = instance_lay_out(self->bound, wanted, &next->tensors, self->why);
    if (fits == FIT_OK && !check_runnable(self->bound, next, self->why)) fits = FIT_ERROR;
    if (fits == FIT_ERROR && self->kind != ENTRY_HUGE) return fail_here(self);
    next->skip = fits == FIT_ERROR ? self->why->text : NULL;
    self->is_left_out = fits == FIT_LEFT_OUT;
    return visit_patterns(self);
}

static bool visit_layouts(walker *self) {
    const subject *bound = self->bound;
    const instance *tensors = &self->next->tensors;
    if (!visit_layout(self, (layout){LAYOUT_DENSE})) return false;
    if (bound->test->level == LEVEL_SMOKE || self->is_plain || !tensors->elements) return true;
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

static bool visit_form(void *context, bool is_respelling) {
    walker *self = context;
    const subject *bound = self->bound;
    planned *next = self->next;
    if (self->has_one_shape && bound->op->derive) derive_shapes(bound, &next->item.form);
    fit fits = instance_shape(bound, &next->item.form, &next->tensors, self->why);
    if (fits == FIT_OK &&
        !instance_suits_call(bound, &next->tensors, self->kind != ENTRY_GIVEN, self->why))
        fits = FIT_REJECTED;
    if (fits == FIT_REJECTED && self->kind != ENTRY_GIVEN) return true;
    if (fits != FIT_OK) {
        if (fits == FIT_REJECTED) cause_write_before(self->why, "%s rejects this", bound->op->name);
        test_blame(bound->test, fits == FIT_REJECTED ? "shape" : "", self->why);
        return fail_here(self);
    }
    if (self->kind != ENTRY_GIVEN && bound->op->traits & OPVET_SUMS &&
        rows_of(bound->op, &next->tensors.problem, 0).length > LONGEST_SWEPT_SUM)
        return true;
    /* Only the reading of its attributes is new, and usual inputs show whether that is right. A
     * `requires` may leave out the other spelling, though. */
    self->is_plain = self->kind >= ENTRY_EVERY || (is_respelling && !bound->requirement);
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
    const subject *bound = self->bound;
    test_case *item = &self->next->item;
    uint32_t present;
    bool is_read = self->kind == ENTRY_GIVEN ? shapes_parse(entry, &item->form.inputs, self->why)
                                             : case_parse_form(entry, &item->form, self->why);
    if (is_read) instance_omit_inputs(bound, &item->form.inputs);
    if (!is_read || !instance_spread_shapes(bound, &item->form, self->why) ||
        !forms_complete(bound, &item->form, &present, self->why))
        return self->kind == ENTRY_GIVEN ? test_blame(bound->test, "shape", self->why)
                                         : FAIL_IN(self->why, "the sweep of %s", bound->op->name);
    self->has_one_shape = !strchr(entry, ':');
    item->seed = seed_for(bound, &item->form.inputs);
    bool is_large = shape_size(&item->form.inputs.each[0]) > THOROUGH_ELEMENTS;
    breadth how = self->kind == ENTRY_GIVEN               ? BREADTH_GIVEN
                  : self->kind != ENTRY_EVERY && is_large ? BREADTH_SPARSE
                                                          : BREADTH_ALL;
    forms_walk(bound, &item->form, present, how, visit_form, self);
    return !self->failed;
}

static bool note_visit(void *context, planned *next) {
    (void)next;
    *(bool *)context = true;
    return false;
}

/* Level exhaustive wants so many elements and does not mind their shape, so it takes the first
 * shape that the test does. If there is none, it must not pass in silence. */
static bool walk_any_shape(walker *self, size_t elements, size_t columns, bool may_be_flat) {
    char options[3][64];
    snprintf(options[0], sizeof *options, "%zu", elements);
    snprintf(options[1], sizeof *options, "%zux%zu", elements / columns, columns);
    snprintf(options[2], sizeof *options, "1x%zux%zu", elements / columns, columns);
    for (size_t i = !may_be_flat; i < COUNT_OF(options); i++) {
        bool has_case = false;
        walker probe = *self;
        probe.visit = note_visit, probe.context = &has_case;
        if (!walk_shapes(&probe, options[i])) return false;
        if (has_case) return walk_shapes(self, options[i]);
    }
    planned *next = self->next;
    next->skip = self->kind == ENTRY_HUGE ? "the test takes no shape of over 2^31 elements"
                                          : "the test takes no shape that holds every bit pattern";
    next->tensors.elements = next->tensors.bytes = 0;
    next->item.layout = (layout){LAYOUT_DENSE};
    self->is_plain = true;
    if (next->item.origin == 0) visit_patterns(self);
    return true;
}

static void start_case(const subject *bound, planned *next) {
    case_set_label(next->item.op, bound->op->name);
    case_set_label(next->item.device, bound->test->devices.items[0]);
    next->item.dtype = bound->dtype;
    next->item.form.attribute_count = 0;
    next->item.origin = next->ordinal = 0;
    next->skip = NULL;
}

bool plan_walk(const plan *cases, uint64_t entry, case_visitor *visit, void *context,
               uint64_t *left_out, cause *why) {
    const subject *bound = cases->bound;
    planned next;
    start_case(bound, &next);
    walker self = {bound,     cases->is_sweep ? ENTRY_SWEPT : ENTRY_GIVEN, &next, visit, context,
                   .why = why};
    bool ok;
    if (entry < cases->shapes.count) {
        ok = walk_shapes(&self, cases->shapes.items[entry]);
    } else if (entry < cases->shapes.count + cases->every_count) {
        size_t bits = size_min(input_bits(bound), EVERY_BITS);
        self.kind = ENTRY_EVERY;
        next.item.origin = (entry - cases->shapes.count) << bits;
        ok = walk_any_shape(&self, (size_t)1 << bits, (size_t)1 << bits / 2, true);
    } else {
        self.kind = ENTRY_HUGE;
        ok = walk_any_shape(&self, HUGE_ELEMENTS + 8192, 1024, !(bound->op->traits & OPVET_SUMS));
    }
    *left_out += self.left_out;
    return ok;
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
    start_case(bound, next);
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
    fits = instance_lay_out(bound, item->layout, &next->tensors, why);
    if (fits == FIT_LEFT_OUT) cause_write(why, "`requires` leaves it out");
    return fits == FIT_OK && !check_runnable(bound, next, why) ? FIT_ERROR : fits;
}

bool plan_is_brief(const subject *bound, const planned *next) {
    return bound->test->level == LEVEL_SMOKE || next->tensors.largest > HUGE_ELEMENTS ||
           strcmp(next->item.pattern, PATTERN_EVERY) == 0;
}
