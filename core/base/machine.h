/* The machine's clock, cores and memory. */
#pragma once

#include <stddef.h>

#include "base/cause.h"

/* Seconds on a clock that all processes share and that never goes back. */
double machine_seconds(void);

/* The cores that this process may use, within its cgroup's quota. */
size_t machine_cores(void);

/* The bytes that it could take now without swapping or meeting a cgroup's or ulimit's bound. */
size_t machine_free_memory(void);

/* Host memory of a tensor's size, on huge pages where it is large. It starts as {0}. */
typedef struct pages {
    char *data;
    size_t bytes;
} pages;

/* Makes it at least this large. What it held is lost if it grows. */
bool pages_reserve(pages *memory, size_t bytes, cause *why);

/* Gives up the contents. The pages stay for the next write, unless the system needs them. */
void pages_disown(const pages *memory);
void pages_free(pages *memory);
