/* Compiles users' sources, and keeps the products for as long as nothing that went into them
 * changes. In doubt it builds again: a stale product would be a false pass. */
#pragma once

#include <opvet/host.h>

#include "base/cause.h"
#include "base/text.h"

/* The host's `compile`. `machine` identifies the CPU, which -march=native depends on. Sets
 * `product` to the path of the result. Any number of processes may call it at once. */
bool build_cache_compile(const opvet_compilation *units, size_t count,
                         const char *const *link_flags, const char *machine, text *product,
                         cause *why);
