/* Host memory of a tensor's size, on huge pages where it is large. */
#pragma once

#include <stddef.h>

#include "base/cause.h"

/* Starts as {0}. */
typedef struct pages {
    char *data;
    size_t bytes;
} pages;

/* Makes it at least this large. What it held is lost if it grows. */
bool pages_reserve(pages *memory, size_t bytes, cause *why);

/* Gives up the contents. The pages stay for the next write, unless the system needs them. */
void pages_disown(const pages *memory);
void pages_free(pages *memory);
