/* The cases of a test that are timed: each shape on the usual inputs, dense. */
#pragma once

#include "model/timing.h"
#include "plan/plan.h"

/* Takes the variants that the test names, or else the fastest. Without shapes of its own, the test
 * gets sizes from the first-level cache to beyond the last or, with `one_size`, a middling one. */
bool timed_list(arena *owner, const plan *cases, bool one_size, timed_cases *found, cause *why);
