#include "base/machine.h"

#include <math.h>
#include <sched.h>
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
