#include "driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 16 };

static const char LOADER[] = "libOpenCL.so.1";

/* A launch on PoCL's usual device wakes its threads, which costs ten times a small check. Its other
 * device runs the same code on the caller's thread. */
static const char POCL_WITH_TWIN[] = "pthread basic";

void handlers_save(handlers *kept) {
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &kept->actions[number]);
    sigaltstack(NULL, &kept->stack);
}

/* An integer division by zero does not trap in OpenCL, so that handler stays the driver's. */
void handlers_restore(const handlers *kept) {
    for (int number = 1; number <= SIGSYS; number++)
        if (number != SIGFPE) sigaction(number, &kept->actions[number], NULL);
    sigaltstack(&kept->stack, NULL);
}

/* What the user has set stands. */
static void set_environment(size_t cores) {
    setenv("POCL_DEVICES", POCL_WITH_TWIN, false);
    /* Else each new work-group size is compiled for. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", false);
    /* NVIDIA's cache does not see that an included file has changed. */
    setenv("CUDA_CACHE_DISABLE", "1", false);
    char count[24];
    snprintf(count, sizeof count, "%zu", cores);
    if (cores) setenv("POCL_MAX_PTHREAD_COUNT", count, false);
}

/* It is never closed: drivers keep threads. */
static opvet_status load(const opvet_host *host, driver *cl) {
    void *library = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return host->fail(host, "the OpenCL loader is missing (Debian: ocl-icd-libopencl1): %s",
                          dlerror());
    const char *missing = NULL;
#define FIND(name)                                                                                 \
    cl->name = (__typeof__(cl->name))dlsym(library, "cl" #name);                                   \
    missing = cl->name ? missing : "cl" #name;
    DRIVER_FUNCTIONS(FIND)
#undef FIND
    return missing ? host->fail(host, "%s lacks %s, of OpenCL 1.2", LOADER, missing) : OPVET_OK;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool driver_is_pocl(const driver *cl, cl_device_id id) {
    cl_platform_id platform = NULL;
    char name[100] = "";
    cl->GetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    if (platform) cl->GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    return starts_with(name, "Portable Computing Language");
}

static void add_platform(const driver *cl, cl_platform_id platform, roster *found) {
    cl_device_id ids[MOST_DEVICES], twin = NULL;
    cl_uint count = 0;
    char platform_name[100] = "", name[150];
    cl->GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    if (cl->GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count) != CL_SUCCESS)
        return;
    const char *asked = getenv("POCL_DEVICES");
    bool has_twin =
        count == 2 && driver_is_pocl(cl, ids[0]) && asked && strcmp(asked, POCL_WITH_TWIN) == 0;
    int32_t first = found->count;
    for (cl_uint i = 0; i < count && found->count < MOST_DEVICES; i++) {
        name[0] = '\0';
        cl->GetDeviceInfo(ids[i], CL_DEVICE_NAME, sizeof name, name, NULL);
        if (has_twin && !twin && (starts_with(name, "basic") || starts_with(name, "cpu-minimal"))) {
            twin = ids[i];
            continue;
        }
        roster_entry *entry = &found->entries[found->count++];
        *entry = (roster_entry){ids[i]};
        snprintf(entry->description, sizeof entry->description, "%s: %s", platform_name, name);
    }
    if (found->count > first) found->entries[first].twin = twin;
}

static opvet_status find_devices(const opvet_host *host, const driver *cl, roster *found) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    found->count = 0;
    if (cl->GetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS || !count)
        return host->fail(host, "no OpenCL driver is installed (Debian, for the CPU: "
                                "pocl-opencl-icd)");
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) add_platform(cl, platforms[i], found);
    if (found->count) return OPVET_OK;
    return host->fail(host, "no OpenCL platform has a device; PoCL has none if it can't write to "
                            "its cache, which POCL_CACHE_DIR moves");
}

opvet_status driver_open(const opvet_host *host, size_t cores, driver *cl, roster *found) {
    handlers kept;
    handlers_save(&kept);
    set_environment(cores);
    opvet_status status = load(host, cl);
    if (status == OPVET_OK) status = find_devices(host, cl, found);
    handlers_restore(&kept);
    return status;
}

const char *driver_error_name(cl_int error) {
#define NAMED(code)                                                                                \
    { code, #code }
    static const struct {
        cl_int code;
        const char *name;
    } names[] = {
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_ARG_INDEX),
        NAMED(CL_INVALID_ARG_VALUE),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    };
#undef NAMED
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i].code == error) return names[i].name;
    return "an unknown error";
}

opvet_status driver_check(const opvet_host *host, cl_int error, const char *doing) {
    if (error == CL_SUCCESS) return OPVET_OK;
    return host->fail(host, "can't %s: %s (%d)", doing, driver_error_name(error), (int)error);
}
