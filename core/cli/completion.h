/* What may come next on a command line, for the shells' scripts in packaging/. */
#pragma once

#include "base/text.h"

/* The argument with which they ask. */
#define COMPLETION_COMMAND "__complete"

/* `words` are those after "opvet", and the last is the one being typed. Appends a line for each
 * candidate, whether or not it starts so, with any description after a tab. The line ":files"
 * stands for the names of files. */
void completion_write(const char *const *words, text *out);
