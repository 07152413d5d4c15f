#include "base/machine.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

double machine_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The number after `label` in a small file, or `otherwise`. */
static double read_number(const char *folder, const char *name, const char *label,
                          double otherwise) {
    char path[4200];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    text contents = {0};
    cause ignored;
    const char *found = file_read(path, 1 << 16, &contents, &ignored)
                            ? strstr(text_string(&contents), label)
                            : NULL;
    if (found) {
        char *end;
        double number = strtod(found += strlen(label), &end);
        if (end != found) otherwise = number;
    }
    text_free(&contents);
    return otherwise;
}

/* The least that `bound` gives for this process's cgroup and those above it. `line` starts its
 * entry in /proc/self/cgroup, and `root` is where that hierarchy is mounted. */
static double least_in_cgroups(const char *line, const char *root, double bound(const char *)) {
    text entries = {0}, folder = {0};
    cause ignored;
    file_read("/proc/self/cgroup", 1 << 16, &entries, &ignored);
    const char *found = strstr(text_string(&entries), line);
    double least = INFINITY;
    if (found) {
        found += strlen(line);
        text_add_format(&folder, "%s/%.*s", root, (int)strcspn(found, "\n"), found);
        while (folder.length >= strlen(root)) {
            least = fmin(least, bound(folder.data));
            text_truncate(&folder, (size_t)(strrchr(folder.data, '/') - folder.data));
        }
    }
    text_free(&entries);
    text_free(&folder);
    return least;
}

static double core_quota(const char *folder) {
    double quota = read_number(folder, "cpu.max", "", INFINITY);
    return isinf(quota) ? quota : ceil(quota / read_number(folder, "cpu.max", " ", 1e5));
}

size_t machine_cores(void) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (size_t)fmax(
        1, fmin((double)cores, least_in_cgroups("0::/", "/sys/fs/cgroup", core_quota)));
}

/* Cached files count as used, but give way. */
static double room_in_version_2(const char *folder) {
    return read_number(folder, "memory.max", "", INFINITY) -
           read_number(folder, "memory.stat", "anon ", 0);
}

static double room_in_version_1(const char *folder) {
    return read_number(folder, "memory.limit_in_bytes", "", INFINITY) -
           read_number(folder, "memory.stat", "total_rss ", 0);
}

static double room_under_limit(int resource, const char *used) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
    return (double)limit.rlim_cur - 1024 * read_number("/proc/self", "status", used, 0);
}

size_t machine_free_memory(void) {
    double room = 1024 * read_number("/proc", "meminfo", "MemAvailable:", 0x1p50);
    room = fmin(room, least_in_cgroups("0::/", "/sys/fs/cgroup", room_in_version_2));
    room = fmin(room, least_in_cgroups(":memory:/", "/sys/fs/cgroup/memory", room_in_version_1));
    room = fmin(room, room_under_limit(RLIMIT_AS, "VmSize:"));
    return (size_t)fmax(0, fmin(room, room_under_limit(RLIMIT_DATA, "VmData:")));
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
