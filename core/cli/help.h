/* The text of --help for the settings. */
#pragma once

#include "base/text.h"
#include "config/keys.h"

#define HELP_ON_KEYS "Every INI key is a flag too; in a file, --attr axis=-1 is attr.axis = -1."

/* "--attr", and what follows it: " NAME=LIST". */
const char *help_flag(arena *owner, const key *row);
const char *help_value(arena *owner, const key *row);

/* Appends every key of the table, as a flag, under its group's heading. */
void help_settings(text *out);
