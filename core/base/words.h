/* Splits and reads values as people type them. */
#pragma once

#include <stdint.h>

#include "base/cause.h"
#include "base/memory.h"

/* A copy without the spaces, and then without a pair of quotes, around it. */
char *words_trim(arena *owner, const char *source, size_t length);

/* Appends the items between commas, trimmed. Brackets and quotes keep their commas, and a last
 * comma is ignored. */
bool words_split_list(arena *owner, const char *source, strings *items, cause *why);

/* Appends the words between spaces. Quotes group, and are dropped; nothing is expanded. */
bool words_split_command(arena *owner, const char *source, strings *items, cause *why);

/* The whole of `source` must be the number. */
bool words_to_unsigned(const char *source, uint64_t *value, cause *why);
bool words_to_real(const char *source, double *value, cause *why);

/* The place of `word`, in any letter case, in a NULL-terminated list. `what` names the list. */
bool words_choose(const char *word, const char *const *choices, const char *what, int *choice,
                  cause *why);
