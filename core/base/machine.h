/* The machine's clock, cores and memory. */
#pragma once

#include <stddef.h>

#include "base/cause.h"

enum {
    MACHINE_SMALL_BYTES = 28 << 20,   /* the tensors of a case that others may run beside */
    MACHINE_WORKER_BYTES = 192 << 20, /* a worker with such cases, and the inputs that it keeps */
};

/* Seconds on a clock that all processes share and that never goes back. */
double machine_seconds(void);

/* The cores that this process may use, within its cgroup's quota. */
size_t machine_cores(void);

/* The bytes that all our processes together could take now, without swapping or meeting a cgroup's
 * bound. */
size_t machine_shared_memory(void);

/* Those of them that ulimit lets this process take. */
size_t machine_free_memory(void);

/* How many processes the system has killed for want of memory, in any cgroup. */
double machine_memory_kills(void);

/* Fails with "needs ... of memory, and ... is free" unless it could take `bytes` for tensors, once
 * it has given back `held`. Small sizes pass unchecked, since a check takes a small case's time. */
bool machine_check_memory(size_t bytes, size_t held, cause *why);
