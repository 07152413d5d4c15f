/* Makes over an entry of the sweep for a kernel that takes only some ranks, or only whole vectors
 * or tiles, so that it meets as many lengths as any other kernel. */
#pragma once

#include "plan/subject.h"

/* What the entries that a test takes have in common. An entry's rank is its inputs' highest. */
typedef struct taste {
    const subject *bound;
    uint32_t ranks; /* a bit for each */

    /* For each rank, input, and axis from the last: the greatest common divisor of its lengths. */
    int64_t grains[OPVET_MAX_RANK + 1][OPVET_MAX_INPUTS][OPVET_MAX_RANK];
} taste;

/* Whether the test takes the entry. If so, `likes` learns from it. */
bool taste_try(taste *likes, const char *entry);

/* Writes an entry like this one that the test takes. `turn` varies the choice among them. */
bool stand_in_find(const taste *likes, const char *entry, size_t turn, text *found);
