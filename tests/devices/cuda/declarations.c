/* Compiles only if the plugin's declarations are the toolkit's. */
#include <cuda.h>
#include <cudaTypedefs.h>
#include <nvrtc.h>

#include "devices/cuda/api.h"

#define IS(a, b) __builtin_types_compatible_p(a, b)

#define CHECK_CONSTANT(name, value) _Static_assert((name) == (value), #name);
#define CHECK_TYPE(name, type) _Static_assert(IS(name, type), #name);
#define CHECK_DRIVER(name, version, ...)                                                           \
    _Static_assert(IS(PFN_##name##_v##version, CUresult(*)(__VA_ARGS__)), #name);
#define CHECK_NVRTC(name, ...)                                                                     \
    _Static_assert(IS(__typeof__(name), nvrtcResult(__VA_ARGS__)), #name);

CUDA_CONSTANTS(CHECK_CONSTANT)
CUDA_TYPES(CHECK_TYPE)
DRIVER_FUNCTIONS(CHECK_DRIVER)
NVRTC_FUNCTIONS(CHECK_NVRTC)
_Static_assert(IS(PFN_cuGetProcAddress_v12000, driver_lookup *), "cuGetProcAddress_v2");
_Static_assert(sizeof(nvrtcProgram) == sizeof(void *), "nvrtcProgram");

#define CHECK_FIELD(ours, theirs, field)                                                           \
    _Static_assert(sizeof(ours) == sizeof(theirs) &&                                               \
                       offsetof(ours, field) == offsetof(theirs, field) &&                         \
                       sizeof(((ours *)0)->field) == sizeof(((theirs *)0)->field),                 \
                   #theirs "." #field)

CHECK_FIELD(memory_location, CUmemLocation, type);
CHECK_FIELD(memory_location, CUmemLocation, id);
CHECK_FIELD(memory_properties, CUmemAllocationProp, type);
CHECK_FIELD(memory_properties, CUmemAllocationProp, requestedHandleTypes);
CHECK_FIELD(memory_properties, CUmemAllocationProp, location);
CHECK_FIELD(memory_properties, CUmemAllocationProp, win32HandleMetaData);
CHECK_FIELD(memory_properties, CUmemAllocationProp, allocFlags);
CHECK_FIELD(memory_access, CUmemAccessDesc, location);
CHECK_FIELD(memory_access, CUmemAccessDesc, flags);
