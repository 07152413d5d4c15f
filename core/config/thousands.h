/* Finds a comma that could as well be inside a number as between two: 1,500. */
#pragma once

#include "base/cause.h"
#include "base/memory.h"

/* Fails if the list has one. */
bool thousands_check(arena *owner, const char *list, cause *why);
