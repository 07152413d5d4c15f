/* The text of --help for the settings. */
#pragma once

#include "base/text.h"

/* Appends every key of the table, as a flag, under its group's heading. */
void help_settings(text *out);
