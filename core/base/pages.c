#include "base/pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"

bool pages_reserve(pages *memory, size_t bytes, cause *why) {
    if (memory->data && bytes <= memory->bytes) return true;
    pages_free(memory);
    bytes = size_max(bytes, 1 << 16);
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return FAIL(why, "no memory for a tensor of %zu bytes: %s", bytes, strerror(errno));
    madvise(data, bytes, MADV_HUGEPAGE);
    *memory = (pages){data, bytes};
    return true;
}

void pages_disown(const pages *memory) {
    if (memory->data) madvise(memory->data, memory->bytes, MADV_FREE);
}

void pages_free(pages *memory) {
    if (memory->data) munmap(memory->data, memory->bytes);
    *memory = (pages){0};
}
