/* Holds a kernel's outputs against the reference. */
#pragma once

#include "base/pool.h"
#include "model/test.h"
#include "numeric/array.h"

/* A test's rule for one output. */
typedef struct rule {
    array_limit limit;
    bool uses_error;         /* the operator's, as the default rule does */
    bool is_tolerance;       /* the test's own */
    double compute_overflow; /* if it comes before the output's; else 0 */
} rule;

rule rule_for(const test *asked, const opvet_operator *op, opvet_dtype output,
              const float_format *compute);

/* Where the bad elements of one kind lie in one output, and what is known of the first. */
typedef struct finding {
    size_t count, first, last;
    size_t step; /* divides every distance between two of them */
    size_t first_column, last_column;
    double exact, limit;
    int64_t integer;
} finding;

typedef struct verdict {
    finding wrong[OPVET_MAX_OUTPUTS];
    finding unwritten[OPVET_MAX_OUTPUTS]; /* wrong, and still the poison */
    double max_ulp;
    double limit_share; /* that error over its limit, if its ULPs are many; else 0 */
    size_t worst;       /* its element of the first output, if asked for */
    bool saw_nan;
    bool expects_nonzero, rejects_zeros; /* under a test's own tolerance */
} verdict;

/* A tile, with the verdict on each element. */
typedef struct heard_tile {
    const opvet_tile *tile;
    const array_limit *limit;
    const bool *wrong;
    const double *ulps;
} heard_tile;

typedef struct onlooker onlooker;
struct onlooker {
    void (*see)(onlooker *self, const heard_tile *heard, size_t thread);
};

typedef struct hearing {
    const opvet_operator *op;
    const opvet_problem *problem; /* with pristine inputs and the kernel's outputs, all dense */
    rule rules[OPVET_MAX_OUTPUTS];
    bool is_poisoned[OPVET_MAX_OUTPUTS];
    uint64_t poison[OPVET_MAX_OUTPUTS];
    bool finds_worst;
    onlooker *onlooker; /* or NULL, which is the fast way */
} hearing;

/* `verdicts` has room for one a thread of the pool; the first gets the whole. Fails only if the
 * reference does. */
bool judge(const hearing *matter, pool *threads, verdict *verdicts, cause *why);

/* The place of the first of the largest distances. */
size_t judge_worst_of(const double *ulps, size_t count);
