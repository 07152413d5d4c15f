/* Times the verified tests of one operator and dtype, side by side wherever they share a case. */
#pragma once

#include "driver/agenda.h"
#include "report/tally.h"
#include "supervisor/turn.h"

typedef struct entrant {
    const fixture *item;
    tally verified;
    bool is_waiting;

    /* From the contest. */
    test asked;
    crew workers;
    timed_cases cases;
    timing *timings; /* one for each case */
    const struct entrant **rivals;
    result failure; /* unless it is a pass, the timings are void */
} entrant;

/* Each gets a worker of its own, which is gone on return. */
void contest_run(const suite *from, entrant *const *entrants, size_t count, arena *owner);
