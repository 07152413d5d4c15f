/* The text of --help for the settings, and what the man page shares. */
#pragma once

#include "base/text.h"
#include "config/keys.h"

#define HELP_ON_KEYS "Every INI key is a flag too; in a file, --attr axis=-1 is attr.axis = -1."

#define HELP_ON_EXIT_STATUS                                                                        \
    "2 if the call, a file, a plugin, a build or a device is at fault;\n"                          \
    "else 1 if a kernel failed; else 0.\n"

/* "--attr", and what follows it: " NAME=LIST". */
const char *help_flag(arena *owner, const key *row);
const char *help_value(arena *owner, const key *row);

/* Appends every key of the table, as a flag, under its group's heading. */
void help_settings(text *out);
