/* A sanitizer's runtime must be in a worker from its start, before the kernel is loaded. */
#pragma once

#include "model/test.h"

/* The value of LD_PRELOAD for the workers of a test, or NULL if they need none. */
bool sanitizer_preload(arena *owner, const test *asked, const char **preload, cause *why);
