/* Runs another program. No shell is involved, so every word reaches it as it is. */
#pragma once

#include <sys/types.h>

#include "base/cause.h"
#include "base/text.h"

/* One of our descriptors, and its number in the child. */
typedef struct process_descriptor {
    int ours, theirs;
} process_descriptor;

typedef struct process_recipe {
    const char *const *command;   /* ends with NULL */
    const char *const *variables; /* "NAME=VALUE", over our own environment; likewise, or NULL */
    const process_descriptor *descriptors;
    size_t descriptor_count;
    bool keeps_input; /* else its input is empty */
    bool leads_group; /* a process group of its own */
} process_recipe;

/* The child does not inherit the signals that we block or ignore. */
bool process_start(const process_recipe *recipe, pid_t *child, cause *why);

/* Runs `command`, as a recipe has it, on empty input, and waits for it. Appends the first
 * MiB of its standard output and error to `output`. Fails unless it exits with status 0. */
bool process_run(const char *const *command, const char *const *variables, text *output,
                 cause *why);
