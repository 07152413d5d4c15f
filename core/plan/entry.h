/* An entry is a shape for every input. It opens into forms, one for each set of attributes, and a
 * form into cases, one for each layout, pattern and variant. */
#pragma once

#include "plan/instance.h"

typedef struct planned {
    test_case item;
    instance tensors;
    const variant *kernel;
    uint64_t ordinal; /* within its entry */
    const char *skip; /* why it can't be run here, or NULL */
} planned;

/* Whether it has the operator's usual inputs. */
bool planned_is_usual(const planned *next);

/* Returns whether to go on. It may set the tensors' data. */
typedef bool case_visitor(void *context, planned *next);

typedef enum entry_kind {
    ENTRY_GIVEN, /* by the test, so the operator must take it */
    ENTRY_SWEPT,
    ENTRY_EVERY, /* a share of all bit patterns */
    ENTRY_HUGE,
} entry_kind;

/* Past this a running sum in float32, which is sound, may lose more of dense terms than the bounds
 * allow. So the sweep has one longer sum, and gives it only sparse or exact terms. */
enum { LONGEST_DENSE_SUM = (1 << 17) + 1, LONG_SUM = 1 << 20 };

typedef struct entry_order {
    const subject *bound;
    entry_kind kind;
    uint64_t origin; /* of its cases */
    case_visitor *visit;
    void *context;
    uint64_t *left_out; /* grows by the cases that `requires` leaves out */
} entry_order;

/* Visits the cases of an entry in order. */
bool entry_walk(const entry_order *order, const char *entry, cause *why);

/* Visits one case for each variant, with a reason to skip it. */
bool entry_skip(const entry_order *order, const char *entry, const char *reason, cause *why);

/* Whether the entry has a case for this test, and no error before it. */
bool entry_is_taken(const subject *bound, entry_kind kind, const char *entry);

/* Sets what all of a test's cases share. */
void entry_start_case(const subject *bound, planned *next);

/* Lays out a case whose shapes are set. What would stop it later is found now, before any run. */
fit entry_lay_out(const subject *bound, planned *next, cause *why);
