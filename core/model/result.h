/* What came of one case. */
#pragma once

#include "base/wire.h"

typedef enum status { STATUS_PASS, STATUS_FAIL, STATUS_XFAIL, STATUS_SKIP, STATUS_ERROR } status;

enum { STATUS_COUNT = STATUS_ERROR + 1 };

typedef enum fault {
    FAULT_MISMATCH,
    FAULT_UNWRITTEN,
    FAULT_OUT_OF_BOUNDS,
    FAULT_INPUT_MODIFIED,
    FAULT_NONDETERMINISTIC,
    FAULT_FP_STATE,
    FAULT_REGISTERS,
    FAULT_CRASH,
    FAULT_TIMEOUT,
    FAULT_CACHED,
    FAULT_UNEXPECTED_PASS, /* of a test, not a case: its xfail never came */
    FAULT_REGRESSION,      /* of a time: the kernel is right, and slower than it was */
    FAULT_NO_WINNER,       /* of a search */
    FAULT_COUNT,
} fault;

const char *status_name(status value);
const char *fault_name(fault value);

/* Takes the faults that a case can have. */
bool fault_parse(const char *name, fault *value, cause *why);

static inline bool fault_is_among(fault value, uint32_t faults) { return faults >> value & 1; }

static inline bool fault_is_of_test(fault value) {
    return value == FAULT_UNEXPECTED_PASS || value == FAULT_NO_WINNER;
}

/* Strings belong to whoever made the result, and may be NULL. */
typedef struct result {
    status status;
    fault fault;
    double max_ulp;
    double limit_share;      /* that error over its limit, if its ULPs are many; else 0 */
    bool passes_zeros;       /* the test's own tolerance would take an output of zeros */
    uint64_t first_wrong;    /* an element's index, for shrinking */
    const char *encoded;     /* the case; NULL for a result of a whole test */
    const char *message;     /* a line that sums it up, then details */
    const char *worst;       /* the inputs that gave max_ulp */
    const char *map, *curve; /* JSON for a report's pictures: see judge/sketch.h */

    /* Added by the driver. */
    const char *replay, *shrunk_from, *dumped_to;
    bool flaky;
    const struct timing *timing;
    const struct attempt *attempt; /* of a search */
} result;

/* The message of an error that stands in for results that can't be read. */
#define RESULT_GARBLED "the worker's results are garbled: something wrote over its memory"

void result_put(text *out, const result *item);
bool result_get(wire *in, result *item);

/* Moves its strings into an arena. */
void result_keep(arena *owner, result *item);
