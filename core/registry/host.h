/* The table of services that plugins get. */
#pragma once

#include <opvet/host.h>
#include <stdatomic.h>

#include "base/cause.h"
#include "base/pool.h"
#include "base/text.h"
#include "model/hook.h"
#include "numeric/fp_state.h"

typedef struct host {
    union { /* first, so that a service finds the rest */
        opvet_host services;
        hook_host hooks;
    };
    pool *threads;
    text product;

    /* Set when a task left one of the pool's threads in another floating-point mode. */
    atomic_bool task_changed_state;
    _Atomic fp_state state_left;
} host;

/* `threads` may be NULL. */
void host_init(host *self, pool *threads);
void host_free(host *self);
