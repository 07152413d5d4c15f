/* The times in an earlier result file, to hold new ones against. */
#pragma once

#include "model/result.h"
#include "model/timing.h"
#include "report/title.h"

/* Starts as {0}. */
typedef struct baseline {
    struct json_t *lines; /* by all that makes two cases the same work */
    size_t matches;
} baseline;

/* Fails on a file with no time in it. */
bool baseline_read(baseline *self, const char *path, cause *why);
void baseline_free(baseline *self);

/* Finds the saved time of the same test, operator, device, dtype, shapes, attributes and state of
 * the caches: of the same variant if it is there, or else of any. */
bool baseline_find(baseline *self, const title *under, const result *timed, estimate *saved);
