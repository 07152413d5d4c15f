/* The sum of the results under one title. */
#pragma once

#include "model/curve.h"
#include "model/result.h"

/* Starts as {0}. */
typedef struct tally {
    uint64_t counts[STATUS_COUNT];
    uint64_t test_faults;        /* the failures among them that are of no case */
    double max_ulp, limit_share; /* of the cases that passed */
    text worst;                  /* the inputs that gave it, if known */
    text skip_reason;
    uint32_t expected_faults; /* a bit for each that came */
    fault last_fault;         /* of those that were not expected */
    bool passes_zeros;
    text timings, rejections; /* lines for the terminal; the second of a search's candidates */
    struct {
        double max_ulp;
        text written;
    } curves[CURVE_SLOTS]; /* of the worst passing cases */

    /* From the test and its plan. */
    const char *xfail_reason;
    uint64_t left_out;
    uint64_t plan; /* in a sharded run, the hash of the cases of all shards */
    strings unrunnable;
    bool is_built; /* and, as asked, not run */
} tally;

void tally_add(tally *self, const result *item);

/* The cases that got a verdict. */
uint64_t tally_checked(const tally *self);

status tally_status(const tally *self);
void tally_free(tally *self);
