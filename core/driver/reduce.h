/* Looks for the smallest case that fails as one did, and that does so alone in a fresh worker. */
#pragma once

#include "supervisor/crew.h"

/* For a failure of the crew's current test. Returns a smaller one, with `shrunk_from` set, or else
 * the same, marked if it is flaky. */
result reduce_failure(crew *workers, arena *owner, const result *failure);
