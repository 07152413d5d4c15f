/* The OpenCL library, opened when it is first needed, and the devices that it has. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <opvet/device.h>
#include <signal.h>

// clang-format off
#define DRIVER_FUNCTIONS(EACH) \
    EACH(BuildProgram) EACH(CompileProgram) EACH(CreateBuffer) EACH(CreateCommandQueue) \
    EACH(CreateContext) EACH(CreateKernel) EACH(CreateProgramWithBinary) \
    EACH(CreateProgramWithSource) EACH(CreateSubBuffer) EACH(CreateSubDevices) \
    EACH(EnqueueFillBuffer) EACH(EnqueueMarkerWithWaitList) EACH(EnqueueNDRangeKernel) \
    EACH(EnqueueReadBuffer) EACH(EnqueueWriteBuffer) EACH(Finish) EACH(Flush) EACH(GetDeviceIDs) \
    EACH(GetDeviceInfo) EACH(GetEventInfo) EACH(GetEventProfilingInfo) EACH(GetKernelArgInfo) \
    EACH(GetKernelInfo) EACH(GetKernelWorkGroupInfo) EACH(GetPlatformIDs) EACH(GetPlatformInfo) \
    EACH(GetProgramBuildInfo) EACH(GetProgramInfo) EACH(ReleaseCommandQueue) EACH(ReleaseContext) \
    EACH(ReleaseDevice) EACH(ReleaseEvent) EACH(ReleaseKernel) EACH(ReleaseMemObject) \
    EACH(ReleaseProgram) EACH(SetKernelArg)
// clang-format on

/* clFinish is `Finish`. */
typedef struct driver {
#define DECLARE(name) __typeof__(cl##name) *(name);
    DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
} driver;

enum { MOST_DEVICES = 64 };

typedef struct roster_entry {
    cl_device_id id;
    cl_device_id twin; /* the same processor, running kernels on the caller's thread; or NULL */
    char description[256];
} roster_entry;

/* The devices of all platforms, in the loader's order. */
typedef struct roster {
    int32_t count;
    roster_entry entries[MOST_DEVICES];
} roster;

/* Fails if there is no device. `cores` limits the threads of a driver for the CPU, unless it is 0.
 */
opvet_status driver_open(const opvet_host *host, size_t cores, driver *cl, roster *found);

bool driver_is_pocl(const driver *cl, cl_device_id id);

/* "CL_INVALID_VALUE", or "an unknown error". */
const char *driver_error_name(cl_int error);

/* Fails with "can't DOING: CL_INVALID_VALUE (-30)", unless `error` is CL_SUCCESS. */
opvet_status driver_check(const opvet_host *host, cl_int error, const char *doing);

/* A driver's compiler takes over signals, and its handlers would hide a fault's address. Keep the
 * host's around each call that may start one. */
typedef struct handlers {
    struct sigaction actions[SIGSYS + 1];
    stack_t stack;
} handlers;

void handlers_save(handlers *kept);
void handlers_restore(const handlers *kept);
