/* The double's devices, context, streams, events and errors. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "double.h"
#include "ptx.h"

struct CUctx_st {
    int references, things;
    CUresult error;
};

struct CUevent_st {
    double seconds;
    unsigned long recorded_after; /* so many waits */
};

static struct CUctx_st primary;
static _Thread_local CUcontext current;
static bool is_initialised;
static unsigned long waits;

int double_setting(const char *variable, int usual) {
    const char *value = getenv(variable);
    return value ? (int)strtol(value, NULL, 10) : usual;
}

/* cuda.h's macros add _v2 to many names. */
static CUresult injected_error(const char *function) {
    static long calls;
    const char *plan = getenv("DOUBLE_FAIL");
    size_t length = strcspn(function, "_");
    if (!plan || strncmp(plan, function, length) != 0 || plan[length] != ' ') return CUDA_SUCCESS;
    char *rest;
    long error = strtol(plan + length, &rest, 10);
    return ++calls >= strtol(rest, NULL, 10) ? (CUresult)error : CUDA_SUCCESS;
}

CUresult double_enter(const char *function, need needed) {
    if (needed >= NEEDS_INIT && !is_initialised) return CUDA_ERROR_NOT_INITIALIZED;
    if (needed == NEEDS_CONTEXT && !(current && primary.references))
        return CUDA_ERROR_INVALID_CONTEXT;
    return needed == NEEDS_CONTEXT && primary.error ? primary.error : injected_error(function);
}

void double_hold(int change) { primary.things += change; }

void double_break(CUresult error) { primary.error = error; }

CUresult cuInit(unsigned Flags) {
    ENTER(NEEDS_NOTHING);
    if (Flags) return CUDA_ERROR_INVALID_VALUE;
    is_initialised = double_setting("DOUBLE_GPUS", 1) > 0;
    return is_initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    ENTER(NEEDS_NOTHING);
    *driverVersion = double_setting("DOUBLE_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

// clang-format off
#define ERROR_NAME(name) case name: *pStr = #name; return CUDA_SUCCESS;

CUresult cuGetErrorName(CUresult error, const char **pStr) {
    switch (error) {
    ERROR_NAME(CUDA_ERROR_INVALID_VALUE)
    ERROR_NAME(CUDA_ERROR_OUT_OF_MEMORY)
    ERROR_NAME(CUDA_ERROR_NO_DEVICE)
    ERROR_NAME(CUDA_ERROR_NO_BINARY_FOR_GPU)
    ERROR_NAME(CUDA_ERROR_ECC_UNCORRECTABLE)
    ERROR_NAME(CUDA_ERROR_INVALID_PTX)
    ERROR_NAME(CUDA_ERROR_ILLEGAL_ADDRESS)
    ERROR_NAME(CUDA_ERROR_MISALIGNED_ADDRESS)
    ERROR_NAME(CUDA_ERROR_LAUNCH_FAILED)
    ERROR_NAME(CUDA_ERROR_NOT_SUPPORTED)
    default: *pStr = NULL; return CUDA_ERROR_INVALID_VALUE;
    }
}
// clang-format on

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    CUresult result = cuGetErrorName(error, pStr);
    if (result == CUDA_SUCCESS) *pStr = "the double says so";
    return result;
}

CUresult cuDeviceGetCount(int *count) {
    ENTER(NEEDS_INIT);
    *count = double_setting("DOUBLE_GPUS", 1);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    ENTER(NEEDS_INIT);
    *device = ordinal;
    return ordinal < 0 || ordinal >= double_setting("DOUBLE_GPUS", 1) ? CUDA_ERROR_INVALID_DEVICE
                                                                      : CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    ENTER(NEEDS_INIT);
    snprintf(name, (size_t)len, "Test double %c (no GPU)", 'A' + dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev) {
    ENTER(NEEDS_INIT);
    *bytes = (size_t)(dev + 1) << 30;
    return CUDA_SUCCESS;
}

static int attribute_of(CUdevice_attribute which) {
    switch (which) {
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return 64;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return 65535;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 1;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 64 << 10;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return MOST_SHARED;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return double_setting("DOUBLE_CAPABILITY", 80) / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return double_setting("DOUBLE_CAPABILITY", 80) % 10;
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
        return double_setting("DOUBLE_VIRTUAL_MEMORY", 1);
    default: return -1;
    }
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    ENTER(NEEDS_INIT);
    *pi = attribute_of(attrib);
    return *pi < 0 || dev < 0 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    ENTER(NEEDS_INIT);
    if (dev < 0) return CUDA_ERROR_INVALID_DEVICE;
    primary.references++;
    *pctx = &primary;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
    ENTER(NEEDS_INIT);
    if (dev < 0 || !primary.references) return CUDA_ERROR_INVALID_CONTEXT;
    if (--primary.references == 0 && primary.things)
        fprintf(stderr, "the double: %d things were never given back\n", primary.things);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
    ENTER(NEEDS_INIT);
    current = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    ENTER(NEEDS_CONTEXT);
    waits++;
    return CUDA_SUCCESS;
}

/* Work is done as it is enqueued, so a stream has no state. */
CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
    ENTER(NEEDS_CONTEXT);
    static char stream;
    if (Flags != CU_STREAM_DEFAULT) return CUDA_ERROR_NOT_SUPPORTED;
    *phStream = (CUstream)&stream;
    double_hold(1);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
    ENTER(NEEDS_CONTEXT);
    if (!hStream) return CUDA_ERROR_INVALID_HANDLE;
    double_hold(-1);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
    ENTER(NEEDS_CONTEXT);
    if (Flags != CU_EVENT_DEFAULT) return CUDA_ERROR_NOT_SUPPORTED;
    *phEvent = calloc(1, sizeof **phEvent);
    double_hold(1);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
    free(hEvent);
    double_hold(-1);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    ENTER(NEEDS_CONTEXT);
    if (!hEvent || !hStream) return CUDA_ERROR_INVALID_HANDLE;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *hEvent = (struct CUevent_st){(double)now.tv_sec + 1e-9 * (double)now.tv_nsec, waits};
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent) {
    ENTER(NEEDS_CONTEXT);
    waits++;
    return hEvent ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

/* DOUBLE_MILLISECONDS fixes the answer, so that a test can tell this clock from the host's. */
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
    ENTER(NEEDS_CONTEXT);
    if (hStart->seconds == 0 || hEnd->seconds == 0) return CUDA_ERROR_INVALID_HANDLE;
    if (hEnd->recorded_after == waits) return CUDA_ERROR_NOT_READY;
    int fixed = double_setting("DOUBLE_MILLISECONDS", 0);
    *pMilliseconds = fixed ? (float)fixed : (float)(1e3 * (hEnd->seconds - hStart->seconds));
    return CUDA_SUCCESS;
}

/* NVRTC asks for a private table, to use the driver's cache, and does without. */
CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId) {
    (void)pExportTableId;
    *ppExportTable = NULL;
    return CUDA_ERROR_NOT_FOUND;
}

#define ENTRY(name, version)                                                                       \
    { #name, version, (void *)(name) }

/* Each is given only for the version that cudaTypedefs.h has for this form of it. */
CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *symbolStatus) {
    // clang-format off
    static const struct { const char *name; int version; void *address; } entries[] = {
        ENTRY(cuInit, 2000), ENTRY(cuDriverGetVersion, 2020), ENTRY(cuGetErrorName, 6000),
        ENTRY(cuGetErrorString, 6000), ENTRY(cuDeviceGetCount, 2000), ENTRY(cuDeviceGet, 2000),
        ENTRY(cuDeviceGetName, 2000), ENTRY(cuDeviceGetAttribute, 2000),
        ENTRY(cuDeviceTotalMem, 3020), ENTRY(cuDevicePrimaryCtxRetain, 7000),
        ENTRY(cuDevicePrimaryCtxRelease, 11000), ENTRY(cuCtxSetCurrent, 4000),
        ENTRY(cuCtxSynchronize, 2000), ENTRY(cuStreamCreate, 2000), ENTRY(cuStreamDestroy, 4000),
        ENTRY(cuEventCreate, 2000), ENTRY(cuEventDestroy, 4000), ENTRY(cuEventRecord, 2000),
        ENTRY(cuEventElapsedTime, 2000), ENTRY(cuMemAlloc, 3020), ENTRY(cuMemFree, 3020),
        ENTRY(cuMemcpyHtoD, 3020), ENTRY(cuMemcpyDtoH, 3020), ENTRY(cuMemcpyDtoDAsync, 3020),
        ENTRY(cuMemGetAllocationGranularity, 10020), ENTRY(cuMemAddressReserve, 10020),
        ENTRY(cuMemAddressFree, 10020), ENTRY(cuMemCreate, 10020), ENTRY(cuMemRelease, 10020),
        ENTRY(cuMemMap, 10020), ENTRY(cuMemUnmap, 10020), ENTRY(cuMemSetAccess, 10020),
        ENTRY(cuModuleLoadDataEx, 2010), ENTRY(cuModuleUnload, 2000),
        ENTRY(cuModuleGetFunction, 2000), ENTRY(cuFuncGetAttribute, 2020),
        ENTRY(cuFuncSetAttribute, 9000), ENTRY(cuFuncGetParamInfo, 12040),
        ENTRY(cuFuncGetName, 12030), ENTRY(cuEventSynchronize, 2000), ENTRY(cuLaunchKernel, 4000)};
    // clang-format on
    if (cudaVersion > double_setting("DOUBLE_VERSION", CUDA_VERSION) || symbolStatus ||
        flags != CU_GET_PROC_ADDRESS_LEGACY_STREAM)
        return CUDA_ERROR_INVALID_VALUE;
    *pfn = NULL;
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (strcmp(entries[i].name, symbol) == 0 && entries[i].version == cudaVersion)
            *pfn = entries[i].address;
    return CUDA_SUCCESS;
}
