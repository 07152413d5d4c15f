#include "base/machine.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/file.h"

double machine_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

size_t machine_cores(void) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (size_t)fmax(1, fmin((double)cores, cgroup_cores("")));
}

size_t machine_shared_memory(void) {
    double room = 1024 * file_read_number("/proc/meminfo", "MemAvailable:", 0x1p50);
    return (size_t)fmax(0, fmin(room, cgroup_free_bytes("")));
}

static double room_under_limit(int resource, const char *used) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
    return (double)limit.rlim_cur - 1024 * file_read_number("/proc/self/status", used, 0);
}

size_t machine_free_memory(void) {
    double room = fmin((double)machine_shared_memory(), room_under_limit(RLIMIT_AS, "VmSize:"));
    return (size_t)fmax(0, fmin(room, room_under_limit(RLIMIT_DATA, "VmData:")));
}

double machine_memory_kills(void) { return file_read_number("/proc/vmstat", "oom_kill ", 0); }

bool machine_check_memory(size_t bytes, size_t held, cause *why) {
    enum { BESIDE_TENSORS = 48 << 20 };
    if (bytes <= MACHINE_SMALL_BYTES) return true;
    size_t available = machine_free_memory() + held;
    if (bytes + BESIDE_TENSORS <= available) return true;
    text message = {0};
    text_add_size(&message, (double)(bytes + BESIDE_TENSORS));
    text_add(&message, " of memory, and ");
    text_add_size(&message, (double)available);
    cause_write(why, "needs %s is free", text_string(&message));
    text_free(&message);
    return false;
}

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
