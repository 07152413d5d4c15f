/* Finds a source's headers without a compiler, since not every device's can say which it reads. */
#pragma once

#include "base/memory.h"

/* Adds the real paths of a source and of each header that it might include, from beside it or from
 * a folder of -I. A file that is missing, or in `found` already, is left out. */
void includes_find(arena *owner, const char *source, const strings *cflags, strings *found);
