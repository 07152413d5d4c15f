/* XXH3, which takes the widest vectors of its build. */
#include "numeric/isa/isa.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t isa_hash(const void *bytes, size_t count) { return XXH3_64bits(bytes, count); }
