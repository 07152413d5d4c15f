/* What a worker is asked to time, and the figures that come of it. */
#pragma once

#include <opvet/device.h>

#include "base/wire.h"
#include "stats/estimate.h"

/* One turn of one kernel on one case. The first turn with these parameters starts with a launch
 * that is checked and not timed. */
typedef struct timing_order {
    const char *encoded;
    strings values;    /* one for each of the test's `tune` keys; none keeps the current ones */
    uint64_t samples;  /* at least; with none the kernel is only built and checked */
    double seconds;    /* to go on taking more for */
    double rival;      /* the time of a launch to beat, or 0: far from it, fewer samples will do */
    bool keeps_data;   /* inputs and expected outputs are made once, and serve later turns */
    bool frees_memory; /* afterwards, so that the next turn finds the tensors on other pages */
} timing_order;

void timing_order_put(text *out, const timing_order *order);
timing_order timing_order_get(wire *in, arena *owner);

/* A case to time, and the work in one launch of it. */
typedef struct timed_case {
    const char *encoded;
    opvet_counts counts;
} timed_case;

typedef struct timed_cases {
    timed_case *items;
    size_t count;
} timed_cases;

void timed_cases_put(text *out, const timed_cases *list);
timed_cases timed_cases_get(wire *in, arena *owner);

/* Times are in seconds for one launch. */
typedef struct timing {
    estimate time;
    uint64_t samples;
    bool is_cold, is_noisy;
    opvet_counts counts;
    opvet_roofline limits; /* zeros if the device can't measure them */

    const char *rival; /* the test that it took turns with, or NULL */
    estimate ratio;    /* of its time to the rival's */
    double saved;      /* its time in the baseline file, or 0 */
} timing;

/* The least time that the device's limits allow, as a share of the time taken; 0 if unknown. */
double timing_roofline_share(const timing *measured);
