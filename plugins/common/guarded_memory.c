#include "common/guarded_memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A guard is wide, so that an access some rows past the end still lands in it. It costs only
 * address space. */
enum { HUGE_PAGE = 2 << 20, GUARD = 4 << 20 };

static size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

/* Inaccessible address space: a guard, `bytes` that start on a huge page, and a guard. */
static char *reserve(size_t bytes) {
    size_t kept = GUARD + bytes + GUARD;
    char *start = mmap(NULL, kept + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    size_t skipped = round_up((uintptr_t)start, HUGE_PAGE) - (uintptr_t)start;
    if (skipped) munmap(start, skipped);
    munmap(start + skipped + kept, HUGE_PAGE - skipped);
    return start + skipped + GUARD;
}

/* Two views of the same pages let the host write an input with no system call for each case. */
static bool map_twice(opvet_memory *memory) {
    int file = memfd_create("opvet input", MFD_CLOEXEC);
    if (file < 0) return false;
    void *view = MAP_FAILED;
    if (ftruncate(file, (off_t)memory->bytes) == 0 &&
        mmap(memory->address, memory->bytes, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0) !=
            MAP_FAILED)
        view = mmap(NULL, memory->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (view == MAP_FAILED) return false;
    memory->host_view = view;
    return true;
}

static bool map_private(opvet_memory *memory) {
    if (mmap(memory->address, memory->bytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        return false;
    /* Faults on small pages would be over half of a large check's time. */
    if (memory->bytes > HUGE_PAGE) madvise(memory->address, memory->bytes, MADV_HUGEPAGE);
    return true;
}

static opvet_status fail_to_map(const opvet_host *host, size_t bytes, int error) {
    return host->fail(host, "can't map %zu bytes (%.1f GiB) for a tensor: %s", bytes,
                      (double)bytes / (1 << 30), strerror(error));
}

opvet_status guarded_allocate(const opvet_host *host, opvet_memory *memory) {
    size_t asked = memory->bytes;
    if (asked > SIZE_MAX / 2) return fail_to_map(host, asked, ENOMEM);
    bool small = asked <= HUGE_PAGE;
    opvet_memory made = {.is_input = memory->is_input, .protects = memory->is_input};
    made.bytes = round_up(asked ? asked : 1, small ? (size_t)sysconf(_SC_PAGESIZE) : HUGE_PAGE);
    made.host_view = made.address = reserve(made.bytes);
    if (!made.address) return fail_to_map(host, asked, errno);

    /* Shared pages are never huge. Where a sandbox forbids them, `seal` protects the input. */
    if ((small && made.is_input && map_twice(&made)) || map_private(&made)) {
        *memory = made;
        return OPVET_OK;
    }
    int error = errno;
    guarded_release(&made);
    return fail_to_map(host, asked, error);
}

void guarded_release(opvet_memory *memory) {
    if (!memory->address) return;
    if (memory->host_view != memory->address) munmap(memory->host_view, memory->bytes);
    munmap((char *)memory->address - GUARD, GUARD + memory->bytes + GUARD);
    memory->host_view = memory->address = NULL;
}

opvet_status guarded_seal(const opvet_host *host, opvet_memory *memory, bool sealed) {
    if (!memory->is_input || memory->host_view != memory->address) return OPVET_OK;
    /* All of it, since protecting a part would split a huge page. */
    if (mprotect(memory->address, memory->bytes, sealed ? PROT_READ : PROT_READ | PROT_WRITE) == 0)
        return OPVET_OK;
    return host->fail(host, "can't protect an input: %s", strerror(errno));
}
