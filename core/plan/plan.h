/* The cases of a test, made as they are asked for. A plan is a list of entries. */
#pragma once

#include "plan/entry.h"

typedef struct plan {
    const subject *bound;
    strings shapes;
    bool is_sweep;        /* the shapes are not the test's own, so the operator may reject some */
    uint64_t every_count; /* entries after the shapes, which hold every bit pattern between them */
    uint64_t entry_count; /* at level exhaustive the last may be the huge tensor */
} plan;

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
