/* A reference's tiles, kept so that many kernels can be judged on the same inputs. */
#pragma once

#include <opvet/operator.h>

#include "base/pages.h"
#include "base/pool.h"
#include "base/text.h"

/* Starts as {0}. */
typedef struct kept_reference {
    bool is_made;
    _Atomic bool had_state;
    opvet_operator op; /* whose `ref` emits them again, given this as the problem's `state` */
    text tiles;
    pages values[OPVET_MAX_OUTPUTS], errors[OPVET_MAX_OUTPUTS];
} kept_reference;

/* Once it is made. An operator's `compare` may need the state of its `prepare`, which is not kept.
 */
static inline bool kept_reference_serves(const kept_reference *self) {
    return self->is_made && (!self->op.compare || !self->had_state);
}

/* Where memory is too short, it succeeds and makes nothing. */
bool kept_reference_make(kept_reference *self, const opvet_operator *op,
                         const opvet_problem *problem, pool *threads, cause *why);
void kept_reference_free(kept_reference *self);
