/* The cases of a test, made as they are asked for.
 *
 * A plan is a list of entries, each a shape for every input. An entry opens into forms, one for
 * each set of attributes, and a form into cases, one for each layout, pattern and variant. */
#pragma once

#include "plan/instance.h"

typedef struct plan {
    const subject *bound;
    strings shapes;
    bool is_sweep;        /* the shapes are not the test's own, so the operator may reject some */
    uint64_t every_count; /* entries after the shapes, which hold every bit pattern between them */
    uint64_t entry_count; /* at level exhaustive the last may be the huge tensor */
} plan;

typedef struct planned {
    test_case item;
    instance tensors;
    const variant *kernel;
    uint64_t ordinal; /* within its entry */
    const char *skip; /* why it can't be run here, or NULL */
} planned;

/* Returns whether to go on. It may set the tensors' data. */
typedef bool case_visitor(void *context, planned *next);

void plan_make(arena *owner, const subject *bound, plan *made);

/* Visits the cases of one entry in order, and adds those that `requires` leaves out to `left_out`.
 */
bool plan_walk(const plan *cases, uint64_t entry, case_visitor *visit, void *context,
               uint64_t *left_out, cause *why);

/* Whether a case falls to this run. In a sharded run its id is added to `ids`, unless that is NULL.
 */
bool plan_is_in_shard(const plan *cases, const planned *next, text *scratch, uint64_t *ids);

/* Makes ready one case from its text, whether or not the plan holds it. */
fit plan_admit(const subject *bound, const char *encoded, planned *next, cause *why);

/* Whether it is the tensor of over 2^31 elements, which is skipped where it does not fit. */
static inline bool plan_is_huge(const plan *cases, uint64_t entry) {
    return entry >= cases->shapes.count + cases->every_count;
}

/* Whether a case gets one launch only, and not the whole sequence of checks. */
bool plan_is_brief(const subject *bound, const planned *next);
