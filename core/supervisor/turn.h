/* Asks the workers of the current test about timing. */
#pragma once

#include "model/timing.h"
#include "supervisor/crew.h"

/* The variant to tune, or NULL for a call, and its parameters as `tune` keys. */
bool turn_ask_space(crew *workers, arena *owner, const char **variant, settings *declared,
                    cause *why);

/* `values` is as in a timing order. */
bool turn_ask_cases(crew *workers, arena *owner, const strings *values, bool one_size,
                    timed_cases *found, cause *why);

bool turn_ask_roofline(crew *workers, const opvet_counts *work, opvet_roofline *limits, cause *why);

/* Gives the order to a member that has opened the test and is idle. */
void turn_send(crew *workers, size_t seat, const timing_order *order);

/* Of a member that has replied or died. Appends the samples only if the result is a pass. */
result turn_collect(crew *workers, size_t seat, arena *owner, reals *samples);

/* Both, on the first member, which is started if need be, and ended unless the turn passes. */
result turn_take(crew *workers, const timing_order *order, arena *owner, reals *samples);
