/* Runs another program. No shell is involved, so every word reaches it as it is. */
#pragma once

#include "base/cause.h"
#include "base/text.h"

/* Runs `command`, a list that ends with NULL, on empty input, and waits for it. Appends the first
 * MiB of its standard output and error to `output`. Fails unless it exits with status 0. */
bool process_run(const char *const *command, text *output, cause *why);
