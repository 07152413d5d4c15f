/* The table of commands, behind the command line, --help, the man page and completion. */
#pragma once

#include <stddef.h>

#include "driver/commands.h"

typedef struct command {
    const char *name;
    command_function *run;
    const char *arguments, *summary;
} command;

/* The i-th row, or NULL past the last. */
const command *command_at(size_t i);
