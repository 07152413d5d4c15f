/* A stand-in for libcudart, whose real form needs private parts of the real driver. It has what
 * nvcc's generated code calls, as crt/host_runtime.h and crt/device_functions.h declare it. */
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "double.h"
#include "memory.h"

enum { MOST = 256, KIND_CUBIN = 2 };

/* The heads of a fat binary and of each image in it. */
typedef struct fat_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} fat_header;

typedef struct image_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
} image_header;

typedef struct wrapper {
    int magic, version;
    const fat_header *binary;
} wrapper;

typedef struct binary {
    const char *cubin;
    CUmodule module;
} binary;

typedef struct configuration {
    dim3 grid, block;
    size_t shared;
    void *stream;
} configuration;

static binary binaries[MOST];
static struct {
    const void *stub;
    binary *from;
    const char *name;
} kernels[MOST];
static size_t binary_count, kernel_count;
static configuration pushed;

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*): the names are NVIDIA's
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

binary *__cudaRegisterFatBinary(const wrapper *given) {
    if (binary_count == MOST) abort();
    binary *made = &binaries[binary_count++];
    const char *at = (const char *)given->binary + given->binary->header_size;
    for (const char *end = at + given->binary->size; at < end;) {
        const image_header *image = (const image_header *)at;
        if (image->kind == KIND_CUBIN) made->cubin = at + image->header_size;
        at += image->header_size + image->size;
    }
    return made;
}

void __cudaRegisterFatBinaryEnd(void) {}
void __cudaUnregisterFatBinary(void) {}
void __cudaRegisterVar(void) {}

void __cudaRegisterFunction(binary *from, const void *stub, const char *name) {
    if (kernel_count == MOST) abort();
    kernels[kernel_count].stub = stub;
    kernels[kernel_count].from = from;
    kernels[kernel_count++].name = name;
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *functionPtr, const void *symbolPtr) {
    for (size_t i = 0; i < kernel_count; i++) {
        binary *from = kernels[i].from;
        if (kernels[i].stub != symbolPtr) continue;
        if (!from->module) {
            if (!from->cubin || cuModuleLoadDataEx(&from->module, from->cubin, 0, NULL, NULL))
                return cudaErrorNoKernelImageForDevice;
            double_hold(-1); /* it is the runtime's, for good */
        }
        return (cudaError_t)cuModuleGetFunction(functionPtr, from->module, kernels[i].name);
    }
    return cudaErrorInvalidDeviceFunction;
}

cudaError_t __cudaGetKernel(cudaFunction_t *kernel, const void *stub) {
    return cudaGetFuncBySymbol(kernel, stub);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, void *stream) {
    pushed = (configuration){grid, block, shared, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void **stream) {
    *grid = pushed.grid;
    *block = pushed.block;
    *shared = pushed.shared;
    *stream = pushed.stream;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaFunction_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream) {
    return (cudaError_t)cuLaunchKernel(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                       (unsigned)shared, stream, arguments, NULL);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl*)

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorInvalidDeviceFunction ? "invalid device function" : "another error";
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    (void)stream;
    char *bytes = memory_find((uintptr_t)devPtr, count);
    return bytes && memset(bytes, value, count) ? cudaSuccess : cudaErrorInvalidValue;
}
