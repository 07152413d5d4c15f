/* How the cause that a plugin gives to host->fail reaches the caller of its hook. */
#pragma once

#include <opvet/host.h>
#include <stdatomic.h>

#include "base/cause.h"

/* Every table of services that the core lends is the start of one of these. */
typedef struct hook_host {
    opvet_host services;
    atomic_bool failed;
    cause failure; /* the first since the last was taken */
} hook_host;

/* The host's `fail`. */
opvet_status hook_fail(const opvet_host *services, const char *format, ...) PRINTF_LIKE(2);

/* Whether a hook succeeded; if not, moves its cause to `why`. */
bool hook_check(const opvet_host *services, opvet_status status, cause *why);
