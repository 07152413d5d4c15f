#include "plan/survey.h"

#include "base/machine.h"

enum {
    LARGE_BYTES = MACHINE_SMALL_BYTES, /* past this a case runs alone, on all cores */
    CASE_COST = 1000,                  /* what a case costs beside its elements, in elements */
    LEAST_CHUNK_COST = 100000,
    MOST_CHUNK_COST = 20000000,
};

typedef struct tally {
    uint64_t cases, cost;
    size_t bytes;
} tally;

typedef struct memory_check {
    size_t fits; /* the most that was found to */
    bool failed;
    cause *why;
} memory_check;

bool survey_check_memory(const planned *next, size_t held, cause *why) {
    if (machine_check_memory(next->tensors.bytes, held, why)) return true;
    cause lack = *why;
    text written = {0};
    shapes_write(&next->item.form.inputs, &written);
    cause_write(why, "shape %s in %s %s", text_string(&written), dtype_name(next->item.dtype),
                lack.text);
    text_free(&written);
    return false;
}

static bool check_case(void *context, planned *next) {
    memory_check *check = context;
    if (next->tensors.bytes <= check->fits) return true;
    check->fits = next->tensors.bytes;
    check->failed = !survey_check_memory(next, 0, check->why);
    return !check->failed;
}

static bool note_case(void *context, planned *next) {
    (void)next;
    *(uint64_t *)context = 1;
    return false;
}

/* Whether those entries hold a case, be it one that `requires` leaves out. */
static bool find_case(const plan *cases, uint64_t first, uint64_t end, bool *has_case, cause *why) {
    uint64_t found = 0;
    for (uint64_t i = first; !found && i < end; i++)
        if (!plan_walk(cases, i, note_case, &found, &found, why)) return false;
    *has_case = found || !cases->bound->variant_count;
    return true;
}

/* The operator may reject any shape of a sweep, and so it may reject them all. */
static bool check_values(const plan *cases, const member *key, cause *why) {
    subject narrowed = *cases->bound;
    plan with_one = *cases;
    with_one.bound = &narrowed;
    int32_t at;
    if (!subject_find_attribute(&narrowed, key->name, &at, why)) return false;
    for (size_t i = 0; i < key->items.count; i++) {
        bool has_case;
        narrowed.attributes[at].given =
            (value_list){&cases->bound->attributes[at].given.items[i], 1};
        if (!find_case(&with_one, 0, cases->shapes.count, &has_case, why)) return false;
        if (has_case) continue;
        cause_write(why,
                    "%s takes %s with none of the shapes that it sweeps; give a `shape` for it",
                    narrowed.op->name, key->items.items[i]);
        return setting_blame(key->from, why);
    }
    return true;
}

static bool check_shape(const plan *cases, uint64_t entry, cause *why) {
    bool has_case;
    if (!find_case(cases, entry, entry + 1, &has_case, why)) return false;
    if (has_case) return true;
    cause_write(why, "%s gives no case: it has no axis for the call to be told",
                cases->shapes.items[entry]);
    return test_blame(cases->bound->test, "shape", why);
}

bool survey_check_given(const plan *cases, cause *why) {
    const test *asked = cases->bound->test;
    memory_check check = {asked->run.build_only ? SIZE_MAX : 0, false, why};
    uint64_t left_out = 0;
    for (uint64_t i = 0; !cases->is_sweep && i < cases->shapes.count; i++) {
        if (!plan_walk(cases, i, check_case, &check, &left_out, why)) return false;
        if (check.failed) return test_blame(asked, "shape", why);
        if (!check_shape(cases, i, why)) return false;
    }
    for (size_t i = 0; cases->is_sweep && i < asked->attributes.count; i++)
        if (!check_values(cases, &asked->attributes.items[i], why)) return false;
    return true;
}

typedef struct counter {
    const plan *cases;
    uint64_t *hash;
    tally *sum;
    text scratch;
} counter;

static bool count_case(void *context, planned *next) {
    counter *self = context;
    if (!plan_is_in_shard(self->cases, next, &self->scratch, self->hash)) return true;
    tally *sum = self->sum;
    sum->cases++;
    if (next->skip) return true;
    sum->cost += CASE_COST + next->tensors.elements;
    sum->bytes = size_max(sum->bytes, next->tensors.bytes);
    return true;
}

bool survey_plan(arena *owner, const plan *cases, size_t jobs, survey *found, cause *why) {
    *found = (survey){0};
    tally *tallies = arena_new(owner, cases->entry_count, sizeof *tallies);
    uint64_t total = 0;
    for (uint64_t i = 0; i < cases->entry_count; i++) {
        counter counting = {cases, &found->hash, &tallies[i]};
        bool ok = plan_walk(cases, i, count_case, &counting, &found->left_out, why);
        text_free(&counting.scratch);
        if (!ok) return false;
        if (tallies[i].bytes <= LARGE_BYTES) total += tallies[i].cost;
    }
    uint64_t target =
        size_min(size_max(total / (16 * size_max(jobs, 1)), LEAST_CHUNK_COST), MOST_CHUNK_COST);
    chunk *last = NULL;
    for (uint64_t i = 0; i < cases->entry_count; i++) {
        bool is_large = tallies[i].bytes > LARGE_BYTES;
        if (!tallies[i].cases) continue;
        if (!last || is_large || last->runs_alone || last->cost + tallies[i].cost > target) {
            last = ARENA_PUSH(owner, found->chunks, found->chunk_count);
            *last = (chunk){{i, 0}, 0, is_large, .bytes = is_large ? tallies[i].bytes : 0};
        }
        last->end = i + 1;
        last->cost += tallies[i].cost;
    }
    return true;
}
