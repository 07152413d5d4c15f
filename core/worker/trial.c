#include "worker/trial.h"

#include <string.h>

#include "base/hash.h"
#include "judge/explain.h"
#include "judge/sketch.h"
#include "worker/bulk.h"
#include "worker/tensor_files.h"
#include "worker/watch.h"

typedef struct trial {
    bench *at;
    planned *next;
    result *outcome;
    hearing matter;
    const char *occasion; /* what sets the current launch apart from the first */
    text found;           /* the words for a fault, while they are being put together */
    bool sketches;        /* for a report, now or later */
    kept_set *kept;       /* that holds the current inputs, or NULL */
    uint64_t heard_hash;  /* then: of the outputs that were last judged */
    bool has_erred;
    cause *why;
} trial;

/* Steps return whether to go on: not after an error, nor after a fault that the test does not
 * expect. */
static bool succeeds(trial *self, bool ok) {
    self->has_erred |= !ok;
    return ok;
}

/* Takes the fault that `found` describes, if any. An expected one must not hide another. */
static bool accuse(trial *self, fault kind) {
    if (!self->found.length) return true;
    bench *at = self->at;
    bool is_expected = fault_is_among(kind, at->bound->test->xfail.faults);
    if (!is_expected || self->outcome->status == STATUS_PASS) {
        self->outcome->status = is_expected ? STATUS_XFAIL : STATUS_FAIL;
        self->outcome->fault = kind;
        text_truncate(&at->curve, 0);
        text_truncate(&at->message, 0);
        text_add(&at->message, self->found.data);
        if (self->occasion) text_add_format(&at->message, "\n%s", self->occasion);
    }
    text_truncate(&self->found, 0);
    if (!is_expected && at->dump)
        succeeds(self,
                 tensor_files_dump_actual(at->dump, at->bound, &self->next->tensors, self->why));
    return is_expected;
}

static bool fill_inputs(trial *self, const supply *from) {
    bench *at = self->at;
    const test_case *item = &self->next->item;
    uint32_t skipped = item->layout.kind == LAYOUT_ALIASED ? 1U << item->layout.which : 0;
    self->kept = NULL;
    if (plan_is_brief(at->bound, self->next)) {
        kept_inputs_free(&at->inputs);
        return supply_fill(from, skipped, at->on->threads, self->why);
    }
    return kept_inputs_fill(&at->inputs, &item->form, from, skipped, at->on->threads, &self->kept,
                            self->why);
}

static bool load(trial *self, side flush, const char *pattern_name, uint64_t seed) {
    bench *at = self->at;
    planned *next = self->next;
    supply from = instance_supply(at->bound, &next->tensors, &next->item);
    from.pattern = pattern_name;
    from.seed = seed;
    watch_enter(at->on->shared, PHASE_GENERATING, watch_patience(next->tensors.elements));
    return succeeds(
        self, stage_place(at->on, at->bound, next, flush, self->why) && fill_inputs(self, &from) &&
                  stage_send_inputs(at->on, self->why) &&
                  (!at->dump || tensor_files_dump_expected(at->dump, at->bound, &next->tensors,
                                                           at->on->threads, self->why)));
}

static void note_poison(trial *self, const stage *on, poison kind) {
    for (int32_t i = 0; i < on->bound->output_count; i++)
        self->matter.is_poisoned[i] =
            stage_poison_of(on, on->bound->input_count + i, kind, &self->matter.poison[i]);
}

static bool launch(trial *self, poison kind) {
    bench *at = self->at;
    note_poison(self, at->on, kind);
    fault offence = FAULT_CRASH, trespass = FAULT_CRASH;
    text trespass_found = {0};
    bool goes_on =
        succeeds(self,
                 stage_start_outputs(at->on, kind, self->why) &&
                     stage_seal(at->on, true, self->why) &&
                     launcher_run(at->kernel, self->next, &offence, &self->found, self->why) &&
                     stage_seal(at->on, false, self->why) &&
                     stage_collect(at->on, &trespass, &trespass_found, self->why)) &&
        accuse(self, offence);
    if (goes_on && trespass_found.length) {
        text_add(&self->found, trespass_found.data);
        goes_on = accuse(self, trespass);
    }
    text_free(&trespass_found);
    return goes_on;
}

static double *record_of(const trial *self) {
    return &self->at->records[curve_slot(self->next->item.pattern)];
}

/* Only a pattern's worst case is drawn, so a case that sets no record costs nothing more. */
static void sketch_if_worst(trial *self) {
    enum { LARGEST_SKETCHED = 1 << 20 };
    bench *at = self->at;
    if (!self->sketches || self->outcome->status != STATUS_PASS ||
        self->next->tensors.largest > LARGEST_SKETCHED ||
        self->outcome->max_ulp <= *record_of(self))
        return;
    text_truncate(&at->curve, 0);
    sketch_output(&self->matter, 0, at->on->threads, NULL, &at->curve);
}

/* Bits that have passed on these inputs need no second hearing. After an expected fault the inputs
 * may no longer be those that were kept. */
static bool find_verdict(trial *self) {
    bench *at = self->at;
    if (self->outcome->status != STATUS_PASS) self->kept = NULL;
    if (self->kept) {
        self->heard_hash = stage_hash_outputs(at->on);
        if (kept_set_recall(self->kept, self->heard_hash, at->verdicts)) return true;
    }
    if (!judge(&self->matter, at->on->threads, at->verdicts, self->why)) return false;
    if (self->kept) kept_set_note(self->kept, self->heard_hash, at->verdicts);
    return true;
}

static bool hear(trial *self) {
    bench *at = self->at;
    if (!succeeds(self, find_verdict(self))) return false;
    const verdict *heard = at->verdicts;
    if (heard->max_ulp > self->outcome->max_ulp) {
        self->outcome->max_ulp = heard->max_ulp;
        self->outcome->limit_share = heard->limit_share;
        text_truncate(&at->worst, 0);
        if (self->matter.finds_worst) explain_inputs(&self->matter, heard->worst, &at->worst);
        sketch_if_worst(self);
    }
    return true;
}

static bool accuse_of(trial *self, int32_t output, fault kind) {
    const verdict *heard = self->at->verdicts;
    const finding *bad = &(kind == FAULT_UNWRITTEN ? heard->unwritten : heard->wrong)[output];
    if (!bad->count) return true;
    explain_finding(&self->matter, output, bad, kind == FAULT_UNWRITTEN, &self->found);
    self->outcome->first_wrong = bad->first;
    if (accuse(self, kind)) return true;
    bench *at = self->at;
    watch_enter(at->on->shared, PHASE_JUDGING, watch_patience(self->next->tensors.elements));
    if (self->sketches) sketch_output(&self->matter, output, at->on->threads, &at->map, &at->curve);
    return false;
}

/* Among many wrong bytes a few are the poison by chance. */
static bool is_unwritten(const verdict *heard, int32_t output) {
    return heard->unwritten[output].count > heard->wrong[output].count / 16;
}

static bool accuse_of_values(trial *self) {
    for (int32_t i = 0; i < self->at->bound->output_count; i++)
        if ((is_unwritten(self->at->verdicts, i) && !accuse_of(self, i, FAULT_UNWRITTEN)) ||
            !accuse_of(self, i, FAULT_MISMATCH))
            return false;
    return true;
}

static bool check(trial *self, poison kind) {
    return launch(self, kind) && hear(self) && accuse_of_values(self);
}

/* Describes the first element in which the outputs differ from a copy of earlier ones. */
static bool find_difference(trial *self, const opvet_tensor *earlier) {
    const opvet_problem *problem = self->matter.problem;
    for (int32_t i = 0; i < problem->output_count; i++) {
        const opvet_tensor *now = &problem->outputs[i];
        size_t size = opvet_dtype_size(now->dtype), count = opvet_size(now), at = 0;
        while (at < count &&
               !memcmp((char *)now->data + at * size, (char *)earlier[i].data + at * size, size))
            at++;
        if (at == count) continue;
        text_add(&self->found, "two launches on the same inputs differ\n");
        shape_write_element(self->matter.op->outputs[i].name, now, at, &self->found);
        text_add(&self->found, " was ");
        explain_value(&earlier[i], at, &self->found);
        text_add(&self->found, ", then ");
        explain_value(now, at, &self->found);
        return true;
    }
    return false;
}

/* The second launch differed from the first. Was it chance, or the other poison? */
static bool tell_chance_from_poison(trial *self, uint64_t first_hash, const opvet_tensor *second) {
    if (!launch(self, POISON_JUNK)) return false;
    if (find_difference(self, second)) return accuse(self, FAULT_NONDETERMINISTIC);
    if (!launch(self, POISON_NAN)) return false;
    if (stage_hash_outputs(self->at->on) == first_hash) {
        self->occasion = "the result depends on what the output held before the launch";
        if (!check(self, POISON_JUNK)) return false;
        if (self->outcome->status == STATUS_XFAIL) return true;
        if (!launch(self, POISON_NAN)) return false;
    }
    if (!find_difference(self, second))
        text_add(&self->found, "the first launch differs from later ones on the same inputs");
    return accuse(self, FAULT_NONDETERMINISTIC);
}

static bool explain_difference(trial *self, uint64_t first_hash) {
    const opvet_problem *problem = self->matter.problem;
    if (!hear(self)) return false;
    for (int32_t i = 0; i < problem->output_count; i++)
        if (is_unwritten(self->at->verdicts, i)) return accuse_of_values(self);
    pages copies[OPVET_MAX_OUTPUTS] = {0};
    opvet_tensor second[OPVET_MAX_OUTPUTS] = {0};
    bool goes_on = succeeds(self, tensor_files_allocate(problem->outputs, problem->output_count, 0,
                                                        copies, second, self->why));
    for (int32_t i = 0; goes_on && i < problem->output_count; i++)
        bulk_copy(self->at->on->threads, &problem->outputs[i], &second[i]);
    goes_on = goes_on && tell_chance_from_poison(self, first_hash, second);
    for (int32_t i = 0; i < problem->output_count; i++) pages_free(&copies[i]);
    return goes_on;
}

/* The same inputs at the same addresses, over the other poison. The same bits need no second
 * hearing. */
static bool repeat(trial *self) {
    if (!self->at->bound->test->deterministic) return check(self, POISON_JUNK);
    uint64_t first_hash = self->kept ? self->heard_hash : stage_hash_outputs(self->at->on);
    return launch(self, POISON_JUNK) &&
           (stage_hash_outputs(self->at->on) == first_hash || explain_difference(self, first_hash));
}

static bool relaunch_with_new_data(trial *self, const pattern *base) {
    const test_case *item = &self->next->item;
    bool is_dirty = base->traits & PATTERN_NON_FINITE;
    self->occasion = is_dirty ? "on a later launch, with clean data after NaN and infinity"
                              : "on a later launch, with new data at the same addresses";
    if (!load(self, SIDE_END, is_dirty ? pattern_at(0)->name : item->pattern,
              hash_mix(item->seed + 1)) ||
        !check(self, POISON_NAN))
        return false;
    self->occasion = "on a later launch, with new data, and each tensor at the start of a page";
    return load(self, SIDE_START, item->pattern, hash_mix(item->seed + 2)) &&
           check(self, POISON_JUNK);
}

/* It is judged afresh, since a sound sum may round otherwise in another order. */
static void relaunch_reordered(trial *self) {
    bench *at = self->at;
    if (!at->on->facts.reorders || self->next->kernel->entry) return;
    self->occasion = NULL; /* what the device itself sees needs no other order to explain it */
    at->kernel->reorders = true;
    bool goes_on = launch(self, POISON_JUNK);
    at->kernel->reorders = false;
    self->occasion = "on a later launch, with its threads in another order: it has a race, such as "
                     "a missing barrier";
    if (goes_on && hear(self)) accuse_of_values(self);
}

static void run_launches(trial *self) {
    const subject *bound = self->at->bound;
    const planned *next = self->next;
    const verdict *heard = self->at->verdicts;
    const pattern *base = supply_base_pattern(bound->op, next->item.pattern);
    if (!load(self, SIDE_END, next->item.pattern, next->item.seed) || !check(self, POISON_NAN))
        return;
    /* One or two values may be small by chance. */
    self->outcome->passes_zeros =
        base == pattern_at(0) && heard->expects_nonzero && !heard->rejects_zeros &&
        (bound->test->shapes.count || opvet_size(self->matter.problem->outputs) >= 16);
    if (plan_is_brief(bound, next)) {
        /* Where NaN is right, an element that was never written looks right too. */
        if (heard->saw_nan) check(self, POISON_JUNK);
        return;
    }
    bool is_varied = next->item.layout.kind != LAYOUT_OFFSET &&
                     strcmp(base->name, next->item.pattern) == 0 &&
                     (base == pattern_at(0) || base->traits & PATTERN_NON_FINITE);
    if (repeat(self) && is_varied && relaunch_with_new_data(self, base)) relaunch_reordered(self);
}

static void set_rules(trial *self) {
    const subject *bound = self->at->bound;
    for (int32_t i = 0; i < bound->output_count; i++)
        self->matter.rules[i] = rule_for(bound->test, bound->op,
                                         self->matter.problem->outputs[i].dtype, bound->compute);
}

bool trial_run(bench *at, planned *next, result *outcome, cause *why) {
    const subject *bound = at->bound;
    *outcome = (result){STATUS_PASS};
    text_truncate(&at->message, 0);
    text_truncate(&at->worst, 0);
    text_truncate(&at->map, 0);
    text_truncate(&at->curve, 0);
    if (!launcher_prepare(at->kernel, next, why)) return false;
    trial self = {at, next, outcome, {bound->op, &next->tensors.problem}, .why = why};
    self.matter.finds_worst = bound->test->level == LEVEL_EXHAUSTIVE;
    self.sketches = bound->test->run.json || bound->test->run.html;
    set_rules(&self);
    run_launches(&self);
    text_free(&self.found);
    outcome->message = at->message.length ? at->message.data : NULL;
    outcome->worst = at->worst.length ? at->worst.data : NULL;
    outcome->map = at->map.length ? at->map.data : NULL;
    outcome->curve = at->curve.length ? at->curve.data : NULL;
    if (outcome->curve && outcome->status == STATUS_PASS) *record_of(&self) = outcome->max_ulp;
    return !self.has_erred;
}

bool trial_hear(bench *at, stage *on, const opvet_operator *op, const char *occasion,
                result *outcome, cause *why) {
    trial self = {at,       on->current, outcome, {op, &on->current->tensors.problem},
                  occasion, .why = why};
    set_rules(&self);
    note_poison(&self, on, POISON_NAN);
    if (hear(&self)) accuse_of_values(&self);
    text_free(&self.found);
    if (outcome->status != STATUS_PASS) outcome->message = at->message.data;
    return !self.has_erred;
}
