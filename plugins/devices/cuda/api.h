/* The part of CUDA's driver API and of NVRTC that the plugin uses, so that it builds with no
 * toolkit. tests/devices/cuda/declarations.c holds every line against the toolkit's headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

// clang-format off
#define CUDA_CONSTANTS(X) \
    X(CUDA_SUCCESS, 0) \
    X(CUDA_ERROR_INVALID_VALUE, 1) \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209) \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222) \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700) \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
    X(CUDA_ERROR_ASSERT, 710) \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714) \
    X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715) \
    X(CUDA_ERROR_MISALIGNED_ADDRESS, 716) \
    X(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717) \
    X(CUDA_ERROR_INVALID_PC, 718) \
    X(CUDA_ERROR_LAUNCH_FAILED, 719) \
    X(CUDA_ERROR_TENSOR_MEMORY_LEAK, 721) \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2) \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3) \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4) \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5) \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6) \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7) \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
    X(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 102) \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
    X(CU_GET_PROC_ADDRESS_LEGACY_STREAM, 1) \
    X(CU_JIT_ERROR_LOG_BUFFER, 5) \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
    X(CU_MEM_ACCESS_FLAGS_PROT_READWRITE, 3) \
    X(CU_MEM_ALLOC_GRANULARITY_MINIMUM, 0) \
    X(CU_MEM_ALLOCATION_TYPE_PINNED, 1) \
    X(CU_MEM_LOCATION_TYPE_DEVICE, 1) \
    X(NVRTC_SUCCESS, 0)

/* Each with the version of CUDA that gave it this type, at which the driver is asked for it. */
#define DRIVER_FUNCTIONS(X) \
    X(cuInit, 2000, unsigned) \
    X(cuDriverGetVersion, 2020, int *) \
    X(cuGetErrorName, 6000, CUresult, const char **) \
    X(cuGetErrorString, 6000, CUresult, const char **) \
    X(cuDeviceGetCount, 2000, int *) \
    X(cuDeviceGet, 2000, CUdevice *, int) \
    X(cuDeviceGetName, 2000, char *, int, CUdevice) \
    X(cuDeviceGetAttribute, 2000, int *, CUdevice_attribute, CUdevice) \
    X(cuDeviceTotalMem, 3020, size_t *, CUdevice) \
    X(cuDevicePrimaryCtxRetain, 7000, CUcontext *, CUdevice) \
    X(cuDevicePrimaryCtxRelease, 11000, CUdevice) \
    X(cuCtxSetCurrent, 4000, CUcontext) \
    X(cuCtxSynchronize, 2000, void) \
    X(cuStreamCreate, 2000, CUstream *, unsigned) \
    X(cuStreamDestroy, 4000, CUstream) \
    X(cuEventCreate, 2000, CUevent *, unsigned) \
    X(cuEventDestroy, 4000, CUevent) \
    X(cuEventRecord, 2000, CUevent, CUstream) \
    X(cuEventSynchronize, 2000, CUevent) \
    X(cuEventElapsedTime, 2000, float *, CUevent, CUevent) \
    X(cuMemAlloc, 3020, CUdeviceptr *, size_t) \
    X(cuMemFree, 3020, CUdeviceptr) \
    X(cuMemcpyHtoD, 3020, CUdeviceptr, const void *, size_t) \
    X(cuMemcpyDtoH, 3020, void *, CUdeviceptr, size_t) \
    X(cuMemcpyDtoDAsync, 3020, CUdeviceptr, CUdeviceptr, size_t, CUstream) \
    X(cuMemGetAllocationGranularity, 10020, size_t *, const CUmemAllocationProp *, \
      CUmemAllocationGranularity_flags) \
    X(cuMemAddressReserve, 10020, CUdeviceptr *, size_t, size_t, CUdeviceptr, unsigned long long) \
    X(cuMemAddressFree, 10020, CUdeviceptr, size_t) \
    X(cuMemCreate, 10020, CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *, \
      unsigned long long) \
    X(cuMemRelease, 10020, CUmemGenericAllocationHandle) \
    X(cuMemMap, 10020, CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, \
      unsigned long long) \
    X(cuMemUnmap, 10020, CUdeviceptr, size_t) \
    X(cuMemSetAccess, 10020, CUdeviceptr, size_t, const CUmemAccessDesc *, size_t) \
    X(cuModuleLoadDataEx, 2010, CUmodule *, const void *, unsigned, CUjit_option *, void **) \
    X(cuModuleUnload, 2000, CUmodule) \
    X(cuModuleGetFunction, 2000, CUfunction *, CUmodule, const char *) \
    X(cuFuncGetAttribute, 2020, int *, CUfunction_attribute, CUfunction) \
    X(cuFuncSetAttribute, 9000, CUfunction, CUfunction_attribute, int) \
    X(cuFuncGetName, 12030, const char **, CUfunction) \
    X(cuFuncGetParamInfo, 12040, CUfunction, size_t, size_t *, size_t *) \
    X(cuLaunchKernel, 4000, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, unsigned, CUstream, void **, void **)

#define NVRTC_FUNCTIONS(X) \
    X(nvrtcGetNumSupportedArchs, int *) \
    X(nvrtcGetSupportedArchs, int *) \
    X(nvrtcCreateProgram, nvrtcProgram *, const char *, const char *, int, const char *const *, \
      const char *const *) \
    X(nvrtcDestroyProgram, nvrtcProgram *) \
    X(nvrtcAddNameExpression, nvrtcProgram, const char *) \
    X(nvrtcCompileProgram, nvrtcProgram, int, const char *const *) \
    X(nvrtcGetProgramLogSize, nvrtcProgram, size_t *) \
    X(nvrtcGetProgramLog, nvrtcProgram, char *) \
    X(nvrtcGetLoweredName, nvrtcProgram, const char *, const char **) \
    X(nvrtcGetCUBINSize, nvrtcProgram, size_t *) \
    X(nvrtcGetCUBIN, nvrtcProgram, char *) \
    X(nvrtcGetPTXSize, nvrtcProgram, size_t *) \
    X(nvrtcGetPTX, nvrtcProgram, char *)
// clang-format on

/* The functions of later versions are optional. */
enum { OLDEST_DRIVER = 12000 };

/* Under names of their own, so that they can be compared with the toolkit's. */
typedef struct memory_location {
    unsigned type;
    int id;
} memory_location;

typedef struct memory_properties {
    unsigned type, requestedHandleTypes;
    memory_location location;
    void *win32HandleMetaData;
    unsigned char allocFlags[8];
} memory_properties;

typedef struct memory_access {
    memory_location location;
    unsigned flags;
} memory_access;

// clang-format off
#define CUDA_TYPES(X) \
    X(CUresult, unsigned) \
    X(CUdevice, int) \
    X(CUdeviceptr, unsigned long long) \
    X(CUmemGenericAllocationHandle, unsigned long long) \
    X(CUcontext, struct CUctx_st *) \
    X(CUstream, struct CUstream_st *) \
    X(CUevent, struct CUevent_st *) \
    X(CUmodule, struct CUmod_st *) \
    X(CUfunction, struct CUfunc_st *) \
    X(CUdevice_attribute, unsigned) \
    X(CUfunction_attribute, unsigned) \
    X(CUjit_option, unsigned) \
    X(CUmemAllocationGranularity_flags, unsigned) \
    X(CUdriverProcAddressQueryResult, unsigned) \
    X(nvrtcResult, unsigned)
// clang-format on

#ifndef CUDA_VERSION
#define DEFINE_CONSTANT(name, value) name = (value),
#define DEFINE_TYPE(name, type) typedef type name;
enum { CUDA_CONSTANTS(DEFINE_CONSTANT) };
CUDA_TYPES(DEFINE_TYPE)
typedef memory_properties CUmemAllocationProp;
typedef memory_access CUmemAccessDesc;
typedef struct nvrtc_program *nvrtcProgram;
#endif

/* cuGetProcAddress_v2. A plain dlsym would give the oldest form of each function. */
typedef CUresult driver_lookup(const char *, void **, int, uint64_t,
                               CUdriverProcAddressQueryResult *);
