/* Fills a case's inputs: from files, from the operator's `gen`, or from the core's patterns. */
#pragma once

#include "base/pool.h"
#include "data/pattern.h"

typedef struct supply {
    const opvet_operator *op;
    const opvet_problem *problem;
    const input_source *sources; /* one for each input */
    const float_format *compute;
    bool flushes;
    const char *pattern; /* the core's or the operator's */
    uint64_t seed, origin;
} supply;

/* The core's pattern of that name, or the one that the operator's is based on; else NULL. */
const pattern *supply_base_pattern(const opvet_operator *op, const char *name);

/* The bounds of one input, as the operator tailors them to this problem. */
bool supply_bounds(const supply *from, int32_t input, bounds *limits, cause *why);

/* Fills the inputs in order, but for those whose bit is set in `skipped`. */
bool supply_fill(const supply *from, uint32_t skipped, pool *threads, cause *why);

/* An input's values, as the operator's `tailor` leaves them. */
opvet_values supply_values(const opvet_operator *op, const opvet_problem *problem, int32_t input);
