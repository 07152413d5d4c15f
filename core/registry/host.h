/* The table of services that plugins get. */
#pragma once

#include <opvet/host.h>
#include <stdatomic.h>

#include "base/cause.h"
#include "base/pool.h"
#include "base/text.h"
#include "numeric/fp_state.h"

typedef struct host {
    opvet_host services; /* first, so that a service finds the rest */
    pool *threads;
    atomic_bool failed;
    cause failure; /* the first that a plugin gave since the last was taken */
    text product;

    /* Set when a task left one of the pool's threads in another floating-point mode. */
    atomic_bool task_changed_state;
    _Atomic fp_state state_left;
} host;

/* `threads` may be NULL. */
void host_init(host *self, pool *threads);
void host_free(host *self);

/* Whether a hook succeeded; if not, moves its cause to `why`. */
bool host_check(const opvet_host *services, opvet_status status, cause *why);
