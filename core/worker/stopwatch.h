/* Times the open test's kernel, and checks every launch that it times. */
#pragma once

#include "model/timing.h"
#include "worker/lane.h"

/* Starts as {0}, and holds the tensors of the cases that it has timed. */
typedef struct stopwatch {
    struct course *courses;
} stopwatch;

/* Appends the times of one launch. They mean nothing unless `outcome` is a pass. Fails if the
 * build, the harness or a plugin does. */
bool stopwatch_run(stopwatch *self, bench *at, const timing_order *order, arena *owner,
                   reals *samples, result *outcome, cause *why);

void stopwatch_free(stopwatch *self);
