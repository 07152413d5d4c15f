/* Finds the name that a misspelt one was meant to be. */
#pragma once

#include <stddef.h>

#include "base/cause.h"

/* Start as {.word = misspelt}, and offer each known name. The names must outlive it. */
typedef struct nearest {
    const char *word;
    const char *best;
    size_t distance;
    const char *known[12]; /* the first few, to list when none is near */
    size_t count;
} nearest;

void nearest_offer(nearest *search, const char *name);

/* Appends "; did you mean 'x'?" to a cause or, if no name is near, what there is to choose from. */
void nearest_suggest(const nearest *search, cause *why);
