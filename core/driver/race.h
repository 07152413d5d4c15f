/* Times kernels in short turns, one after another, so that a drift of the machine meets all alike.
 */
#pragma once

#include "supervisor/turn.h"

typedef struct racer {
    crew *workers; /* with its test open; racers may share one */
    timing_order order;
    double budget;    /* in seconds */
    uint64_t samples; /* to take; 0: until the interval is tight or the budget is spent */

    /* From the race. */
    result outcome;
    timing measured; /* if that is a pass */
    reals turns;     /* the median of each */
    reals all;
    double spent;
} racer;

/* A racer that fails drops out, and the others go on. */
void race_run(racer *racers, size_t count, arena *owner);

/* `turns` has the median of each run of samples. */
timing race_sum_up(const reals *turns, const reals *samples, bool is_cold);
