/* Reads the command line with the table of settings. */
#pragma once

#include "model/setting.h"

/* Sorts the words after the command into flags and operands, and checks the flags' values. A family
 * is written --attr axis=-1, --attr.axis -1 or --attr.axis=-1. */
bool flags_parse(arena *owner, const char *const *words, settings *flags, strings *operands,
                 cause *why);
