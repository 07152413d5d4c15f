/* Chooses the cases that an operator is tried on, from its own sweep. */
#include "base/hash.h"
#include "conform/conform.h"
#include "conform/purity.h"
#include "conform/sanity.h"
#include "conform/spoil.h"
#include "model/tables.h"

/* For one dtype, by level: the shapes to take, and the most elements in one tensor. */
static const struct {
    size_t shapes, elements;
} BUDGETS[] = {[LEVEL_SMOKE] = {8, 1100},
               [LEVEL_FULL] = {64, 1 << 14},
               [LEVEL_EXHAUSTIVE] = {SIZE_MAX, 1 << 21}};

/* A prime above the length of any sweep, so that steps of it meet each entry once. */
static const uint64_t ENTRY_STEP = 2654435761;

typedef struct sampler {
    const examiner *by;
    subject bound;
    level depth;
    arena memory;
    strings patterns; /* that were tried on several ranges' worth of elements */
    spoil_tally spoils;
    size_t tried;
    uint64_t forms, chosen_form; /* of the current entry */
    bool failed;
    cause *why;
} sampler;

static bool try_case(sampler *self, planned *next) {
    specimen one = {&self->bound, next, self->by->threads};
    for (int32_t i = 0; i < self->bound.tensor_count; i++)
        next->tensors.tensors[i].data =
            arena_new(&one.memory, specimen_bytes(&next->tensors.tensors[i]), 1);
    self->by->announce(self->by->context, PHASE_GENERATING);
    bool ok = purity_check_gen(&one, self->why);
    self->by->announce(self->by->context, PHASE_JUDGING);
    ok = ok && purity_check_ref(&one, self->why) && spoil_try(&one, &self->spoils, self->why);
    self->by->announce(self->by->context, PHASE_PLANNING);
    for (int32_t i = 0; i < self->bound.tensor_count; i++) next->tensors.tensors[i].data = NULL;
    arena_free(&one.memory);
    self->tried++;
    if (ok) return true;
    text where = {0};
    case_write_form(&next->item.form, &where);
    cause_append(self->why, "\nat %s pattern=%s", text_string(&where), next->item.pattern);
    text_free(&where);
    self->failed = true;
    return false;
}

static bool is_candidate(const sampler *self, const planned *next) {
    return next->item.layout.kind == LAYOUT_DENSE && !next->skip &&
           next->tensors.largest <= BUDGETS[self->depth].elements;
}

/* Each form starts with its usual case. */
static bool count_form(void *context, planned *next) {
    sampler *self = context;
    self->forms += is_candidate(self, next) && planned_is_usual(next);
    return true;
}

/* Of one form: the usual case, the patterns that are new, and a quarter of the others. */
static bool visit(void *context, planned *next) {
    sampler *self = context;
    if (!is_candidate(self, next)) return true;
    if (self->depth == LEVEL_EXHAUSTIVE) return try_case(self, next);
    self->forms += planned_is_usual(next);
    if (self->forms != self->chosen_form) return self->forms < self->chosen_form;
    bool is_new =
        next->tensors.largest > ODD_PIECE && strings_find(&self->patterns, next->item.pattern) < 0;
    if (is_new)
        strings_add(&self->memory, &self->patterns, arena_copy(&self->memory, next->item.pattern));
    bool is_drawn = hash_string(next->item.pattern, next->item.seed) % 4 == 0;
    return !(is_new || is_drawn || planned_is_usual(next)) || try_case(self, next);
}

static bool sample(sampler *self, const plan *cases) {
    uint64_t draw = hash_mix(self->bound.test->run.seed + self->bound.dtype), left_out = 0;
    size_t taken = 0;
    for (uint64_t i = 0; i < cases->entry_count && taken < BUDGETS[self->depth].shapes; i++) {
        uint64_t entry = (draw % cases->entry_count + i * ENTRY_STEP) % cases->entry_count;
        self->forms = 0;
        if (!plan_walk(cases, entry, count_form, self, &left_out, self->why)) return false;
        if (!self->forms) continue;
        self->chosen_form = 1 + hash_mix(draw + entry) % self->forms;
        self->forms = 0;
        taken++;
        if (!plan_walk(cases, entry, visit, self, &left_out, self->why) || self->failed)
            return false;
    }
    return true;
}

/* An operator whose shapes are all large is tried on them, whatever the level. */
static bool examine_dtype(sampler *self, const test *asked, const opvet_operator *op,
                          opvet_dtype dtype) {
    plan cases;
    if (!subject_bind(&self->memory, asked, self->by->host, op, dtype, &self->bound, self->why))
        return false;
    self->bound.variants = arena_new(&self->memory, 1, sizeof(variant));
    self->bound.variants->name = "none";
    self->bound.variant_count = 1;
    plan_make(&self->memory, &self->bound, &cases);
    for (; self->depth <= LEVEL_EXHAUSTIVE; self->depth++) {
        if (!sample(self, &cases)) return false;
        if (self->tried) return spoil_check_tally(&self->bound, &self->spoils, self->why);
    }
    return FAIL(self->why, "it takes none of the shapes that it sweeps, up to %zu elements",
                BUDGETS[LEVEL_EXHAUSTIVE].elements);
}

bool conform_operator(const examiner *by, const test *asked, const opvet_operator *op,
                      text *summary, cause *why) {
    /* The level sets how much is drawn from the plan, which is always the full one. */
    test planned_as = *asked;
    planned_as.level = LEVEL_FULL;
    dtypes found;
    if (!sanity_check(by->plugins, op, why) || !subject_dtypes(asked, op, &found, why))
        return false;
    size_t cases = 0;
    int count = tables_dtypes(found.items);
    for (int i = 0; i < count; i++) {
        sampler self = {.by = by, .depth = asked->level, .why = why};
        bool ok = examine_dtype(&self, &planned_as, op, found.items[i]);
        arena_free(&self.memory);
        if (!ok) return FAIL_IN(why, "%s", dtype_name(found.items[i]));
        cases += self.tried;
    }
    text_add_format(summary, "%d dtype%s, %zu cases", count, count == 1 ? "" : "s", cases);
    return true;
}
