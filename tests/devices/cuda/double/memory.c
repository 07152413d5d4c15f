#include "memory.h"

#include <stdlib.h>
#include <string.h>

#include "double.h"

enum { GRANULARITY = 2 << 20, MOST_REGIONS = 1024, CAPACITY = 1 << 30 };

typedef struct region {
    uint64_t address;
    size_t size;
    char *bytes; /* NULL for a reservation */
    bool is_accessible;
} region;

static region regions[MOST_REGIONS];
static size_t region_count;

static uint64_t take_addresses(size_t size) {
    static uint64_t next = (uint64_t)1 << 48;
    uint64_t start = next;
    next += (size + GRANULARITY - 1) / GRANULARITY * GRANULARITY;
    return start;
}

static region *add_region(uint64_t address, size_t size, bool has_bytes) {
    if (region_count == MOST_REGIONS) abort();
    char *bytes = has_bytes ? memset(malloc(size), 0xcd, size) : NULL;
    regions[region_count] = (region){address, size, bytes};
    return &regions[region_count++];
}

static region *region_around(uint64_t address, size_t size, bool has_bytes) {
    for (region *each = regions; each < regions + region_count; each++)
        if (address >= each->address && address - each->address + size <= each->size &&
            (each->bytes != NULL) == has_bytes)
            return each;
    return NULL;
}

static CUresult remove_region(region *gone) {
    if (!gone) return CUDA_ERROR_INVALID_VALUE;
    free(gone->bytes);
    *gone = regions[--region_count];
    double_hold(-1);
    return CUDA_SUCCESS;
}

static region *region_at(uint64_t address, size_t size, bool has_bytes) {
    region *found = region_around(address, size, has_bytes);
    return found && found->size == size ? found : NULL;
}

uint64_t memory_allocate(size_t bytes, size_t slack) {
    size_t size = bytes + 2 * slack + 1;
    region *made = add_region(take_addresses(size), size, true);
    made->is_accessible = true;
    if (!slack) memset(made->bytes, 0, size);
    return made->address + slack;
}

char *memory_find(uint64_t address, size_t bytes) {
    const region *found = region_around(address, bytes, true);
    return found && found->is_accessible ? found->bytes + (address - found->address) : NULL;
}

/* As on a GPU, an access just outside such memory does not fault. */
CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    ENTER(NEEDS_CONTEXT);
    if (!bytesize) return CUDA_ERROR_INVALID_VALUE;
    if (bytesize > CAPACITY) return CUDA_ERROR_OUT_OF_MEMORY;
    *dptr = memory_allocate(bytesize, 64 << 10);
    double_hold(1);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
    ENTER(NEEDS_CONTEXT);
    return remove_region(region_around(dptr, 1, true));
}

static CUresult copy(void *to, const void *from, size_t count) {
    return to && from && memcpy(to, from, count) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount) {
    ENTER(NEEDS_CONTEXT);
    return copy(memory_find(dstDevice, ByteCount), srcHost, ByteCount);
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
    ENTER(NEEDS_CONTEXT);
    return copy(dstHost, memory_find(srcDevice, ByteCount), ByteCount);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
    ENTER(NEEDS_CONTEXT);
    if (!hStream) return CUDA_ERROR_INVALID_HANDLE;
    return copy(memory_find(dstDevice, ByteCount), memory_find(srcDevice, ByteCount), ByteCount);
}

static bool is_on_device(const CUmemAllocationProp *prop) {
    return prop->type == CU_MEM_ALLOCATION_TYPE_PINNED && !prop->requestedHandleTypes &&
           prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE && !prop->win32HandleMetaData;
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *prop,
                                       CUmemAllocationGranularity_flags option) {
    ENTER(NEEDS_INIT);
    *granularity = GRANULARITY;
    return is_on_device(prop) && option == CU_MEM_ALLOC_GRANULARITY_MINIMUM
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr addr,
                             unsigned long long flags) {
    ENTER(NEEDS_INIT);
    if (!double_setting("DOUBLE_VIRTUAL_MEMORY", 1)) return CUDA_ERROR_NOT_SUPPORTED;
    if (size % GRANULARITY || alignment & (alignment - 1) || addr || flags)
        return CUDA_ERROR_INVALID_VALUE;
    *ptr = add_region(take_addresses(size), size, false)->address;
    double_hold(1);
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size) {
    ENTER(NEEDS_INIT);
    return remove_region(region_at(ptr, size, false));
}

/* A handle is its size, since its pages are made when it is mapped. */
CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *prop, unsigned long long flags) {
    ENTER(NEEDS_INIT);
    if (!size || size % GRANULARITY || !is_on_device(prop) || flags)
        return CUDA_ERROR_INVALID_VALUE;
    if (size > CAPACITY) return CUDA_ERROR_OUT_OF_MEMORY;
    *handle = size;
    double_hold(1);
    return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    ENTER(NEEDS_INIT);
    if (!handle) return CUDA_ERROR_INVALID_VALUE;
    double_hold(-1);
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
    ENTER(NEEDS_INIT);
    if (ptr % GRANULARITY || size != handle || offset || flags ||
        !region_around(ptr, size, false) || region_around(ptr, 1, true))
        return CUDA_ERROR_INVALID_VALUE;
    add_region(ptr, size, true);
    double_hold(1);
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size) {
    ENTER(NEEDS_INIT);
    return remove_region(region_at(ptr, size, true));
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc, size_t count) {
    ENTER(NEEDS_INIT);
    region *mapped = region_at(ptr, size, true);
    if (!mapped || count != 1 || desc->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        return CUDA_ERROR_INVALID_VALUE;
    mapped->is_accessible = desc->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    return CUDA_SUCCESS;
}
