/* Finds a search's winner: the fastest few are timed again in turns, and the best of them must pass
 * every check on the test's own shapes and on the operator's sweep. */
#pragma once

#include "driver/search.h"

/* `winner` is NULL if no candidate is left. `verified` starts as {0}, and gets the winner's checks.
 * Fails if the test itself can't run. */
bool finals_run(search *of, candidate **winner, tally *verified, cause *why);
