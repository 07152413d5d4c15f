/* Finds plugin files. It opens none, so the supervisor may use it. */
#pragma once

#include "base/cause.h"
#include "base/memory.h"

/* Appends the .so files of a folder in name order, or `place` itself if it is a file. Links are
 * resolved, and a file that is listed already is left out. */
bool search_plugins(arena *owner, const char *place, strings *paths, cause *why);
