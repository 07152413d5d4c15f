/* Working memory whose size follows a tensor's. */
#ifndef OPVET_KIT_SCRATCH_H
#define OPVET_KIT_SCRATCH_H

#include <stdlib.h>
#include <sys/mman.h>

#include "common.h"

/* Memory on a cache line, for `free`, or NULL. Much of it comes in huge pages, as the faults of
 * small ones would cost more than the work. Less is better taken from what malloc has used. */
static inline void *opvet_scratch(const opvet_host *host, size_t count, size_t size) {
    const size_t huge = (size_t)2 << 20;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2 ||
        !host->has_memory(bytes))
        return NULL;
    size_t alignment = bytes < 8 * huge ? 64 : huge;
    bytes = (bytes / alignment + 1) * alignment;
    void *memory = aligned_alloc(alignment, bytes);
#ifdef MADV_HUGEPAGE
    if (memory && alignment == huge) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

#endif
