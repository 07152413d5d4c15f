/* The figures behind a report's pictures of one output. They take a hearing of their own, so that
 * the usual one stays fast. */
#pragma once

#include "judge/judge.h"

/* Appends, as JSON, a map of the bad elements and the curve of the error. Either is left out if it
 * would show nothing. */
void sketch_output(const hearing *matter, int32_t output, pool *threads, text *map, text *errors);
