/* Runs an operator's reference on all cores, and hands on its tiles. */
#pragma once

#include <opvet/operator.h>

#include "base/cause.h"
#include "base/pool.h"

/* Gets tiles of 1 to OPVET_BLOCK elements that lie inside their output, from any thread. */
typedef void tile_consumer(void *context, const opvet_tile *tile, size_t thread);

/* The state from the operator's `prepare`, for a tile that a consumer was given. */
void *reference_state_of(const opvet_tile *tile);

/* Fails if the reference does, or if its tiles do not give every output element exactly once: an
 * element that it left out would pass unchecked. */
bool reference_run(const opvet_operator *op, const opvet_problem *problem, pool *threads,
                   tile_consumer *consume, void *context, cause *why);

/* Stores the right results in `into`: dense tensors like the outputs, but of any width. */
bool reference_store(const opvet_operator *op, const opvet_problem *problem, pool *threads,
                     const opvet_tensor *into, cause *why);
