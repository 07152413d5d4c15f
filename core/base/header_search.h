/* Tells when a compiler's search for a build's headers might come out otherwise: when a new file
 * hides one that it read, or answers a __has_include. */
#pragma once

#include "base/memory.h"

/* Appends each file in one of `folders` that an #include could reach by the end of one of `paths`:
 * for /usr/include/sys/time.h, FOLDER/time.h, FOLDER/sys/time.h and so on. Appends too the files in
 * them that look like headers, since a macro may hide the name that a source asks after. */
void header_search_rivals(arena *owner, const strings *folders, const strings *paths,
                          strings *found);

/* Appends the names that `code` asks after with __has_include, or a macro named like it. */
void header_search_probed(arena *owner, const char *code, strings *names);
