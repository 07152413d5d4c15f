#include "plan/forms.h"

#include <string.h>

#include "model/tables.h"
#include "model/value.h"

enum { MOST_AXES = OPVET_MAX_RANK + 6 };

typedef struct walk {
    const subject *bound;
    form *shaped;
    uint32_t present;
    breadth how;
    form_visitor *visit;
    void *context;
} walk;

bool forms_complete(const subject *bound, form *shaped, uint32_t *present, cause *why) {
    opvet_value values[OPVET_MAX_ATTRIBUTES];
    *present = 0;
    for (int32_t i = 0, at; i < shaped->attribute_count; i++) {
        if (!subject_find_attribute(bound, shaped->names[i], &at, why)) return false;
        values[at] = shaped->attributes[i];
        if (!value_conform(&bound->op->attributes[at], &values[at], why)) return false;
        *present |= 1U << at;
    }
    shaped->attribute_count = bound->attribute_count;
    for (int32_t i = 0; i < bound->attribute_count; i++) {
        case_set_label(shaped->names[i], bound->op->attributes[i].name);
        shaped->attributes[i] = *present >> i & 1 ? values[i] : bound->attributes[i].fallback;
    }
    return true;
}

static opvet_value pair_of(int64_t first, int64_t second) {
    return (opvet_value){OPVET_VALUE_LIST, .list = {2, {first, second}}};
}

/* A call is given each axis as a number from 0, the one form that every kernel takes. */
static size_t list_axes(const walk *self, int32_t i, opvet_value *axes) {
    int32_t rank = self->shaped->inputs.each[0].rank;
    bool is_plain =
        self->bound->attributes[i].needs_number || self->bound->attributes[i].needs_list;
    bool is_thorough = self->how == BREADTH_ALL;
    bool takes_lists = !is_plain && self->bound->op->attributes[i].type == OPVET_ATTRIBUTE_AXES;
    size_t count = 0;
    for (int32_t axis = 0; axis < rank; axis++) axes[count++] = value_of_integer(axis);
    if (!is_plain && is_thorough && rank > 0) axes[count++] = value_of_integer(-1);
    if (takes_lists && (is_thorough || rank != 1)) axes[count++] = (opvet_value){OPVET_VALUE_NONE};
    if (takes_lists && rank >= (is_thorough ? 2 : 3)) axes[count++] = pair_of(-1, 0);
    if (takes_lists && rank >= 3) axes[count++] = pair_of(0, 1);
    if (takes_lists && rank >= 3) axes[count++] = pair_of(1, rank > 3 ? 3 : 2);
    return count;
}

/* For a value from list_axes. */
static bool is_respelling(const opvet_value *axes, int32_t rank) {
    if (axes->kind == OPVET_VALUE_NONE) return rank == 1;
    return axes->kind == OPVET_VALUE_LIST ? rank == 2 : axes->integer < 0;
}

static bool is_same(const opvet_value *a, const opvet_value *b) {
    return a->kind == b->kind && a->real == b->real && shape_equal(&a->list, &b->list);
}

/* `turn` picks the value of each attribute that is swept by turns. */
static bool walk_from(const walk *self, int32_t i, size_t turn, bool respells) {
    const subject *bound = self->bound;
    if (i == bound->attribute_count) return self->visit(self->context, respells);
    const attribute_rule *rule = &bound->attributes[i];
    opvet_value axes[MOST_AXES], *value = &self->shaped->attributes[i];
    bool sweeps = rule->is_free && (self->how != BREADTH_GIVEN || bound->test->call);
    value_list values = {value, 1};
    if (rule->given.count) {
        values = rule->given;
    } else if (self->present >> i & 1) {
        /* These shapes were chosen for a value that this kernel can't be told. */
        if (!rule->is_free && !is_same(value, &rule->fallback)) return true;
        if (rule->needs_number && value->kind == OPVET_VALUE_LIST) return true;
        if ((rule->needs_number || rule->needs_list) && value->kind == OPVET_VALUE_NONE)
            return true;
    } else if (sweeps && tables_is_axis(&bound->op->attributes[i])) {
        values = (value_list){axes, list_axes(self, i, axes)};
    } else if (sweeps && rule->sweep.count) {
        values = rule->sweep;
        if (self->how == BREADTH_SPARSE)
            values = (value_list){&values.items[turn % values.count], 1};
        turn /= rule->sweep.count;
    }
    for (size_t j = 0; j < values.count; j++) {
        if (&values.items[j] != value) *value = values.items[j];
        bool is_known =
            values.items == axes && is_respelling(value, self->shaped->inputs.each[0].rank);
        if (!walk_from(self, i + 1, turn + j, respells || is_known)) return false;
    }
    return true;
}

void forms_walk(const subject *bound, form *shaped, uint32_t present, breadth how,
                form_visitor *visit, void *context) {
    walk self = {bound, shaped, present, how, visit, context};
    walk_from(&self, 0, shape_size(&shaped->inputs.each[0]), false);
}
