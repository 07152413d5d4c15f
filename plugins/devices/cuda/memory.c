/* Device memory between unmapped addresses; a GPU with no virtual memory has the host's canaries
 * alone. Inputs stay writable: a GPU reports no address with a fault, so a comparison says more
 * than a protected page would. */
#include "device.h"

/* A guard is wide, so that an access some rows past the end still lands in it. */
enum { GUARD = 32 << 20 };

static size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

static CUdeviceptr address_of(const opvet_memory *memory) { return (uintptr_t)memory->address; }

static CUmemAllocationProp properties_of(const cuda_device *cuda) {
    return (CUmemAllocationProp){CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, cuda->handle}};
}

void cuda_choose_memory(cuda_device *cuda) {
    CUmemAllocationProp properties = properties_of(cuda);
    if (!driver_attribute(&cuda->driver, cuda->handle,
                          CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) ||
        cuda->driver.cuMemGetAllocationGranularity(&cuda->granularity, &properties,
                                                   CU_MEM_ALLOC_GRANULARITY_MINIMUM))
        cuda->granularity = 0;
}

static CUresult map_memory(const cuda_device *cuda, CUdeviceptr address, size_t bytes) {
    const cuda_driver *driver = &cuda->driver;
    CUmemAllocationProp properties = properties_of(cuda);
    CUmemGenericAllocationHandle pages;
    CUresult result = driver->cuMemCreate(&pages, bytes, &properties, 0);
    if (result != CUDA_SUCCESS) return result;
    result = driver->cuMemMap(address, bytes, 0, pages, 0);
    if (result == CUDA_SUCCESS) {
        CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
        result = driver->cuMemSetAccess(address, bytes, &access, 1);
        if (result != CUDA_SUCCESS) driver->cuMemUnmap(address, bytes);
    }
    driver->cuMemRelease(pages); /* they last as long as their mapping */
    return result;
}

static CUresult allocate_guarded(const cuda_device *cuda, size_t bytes, CUdeviceptr *address) {
    size_t guard = round_up(GUARD, cuda->granularity);
    CUdeviceptr start;
    CUresult result =
        cuda->driver.cuMemAddressReserve(&start, bytes + 2 * guard, cuda->granularity, 0, 0);
    if (result != CUDA_SUCCESS) return result;
    *address = start + guard;
    result = map_memory(cuda, *address, bytes);
    if (result != CUDA_SUCCESS) cuda->driver.cuMemAddressFree(start, bytes + 2 * guard);
    return result;
}

opvet_status cuda_allocate(void *device, opvet_memory *memory) {
    const cuda_device *cuda = device;
    size_t asked = memory->bytes ? memory->bytes : 1;
    size_t bytes = round_up(asked, cuda->granularity ? cuda->granularity : CUDA_ALIGNMENT);
    CUdeviceptr address = 0;
    CUresult result = asked > SIZE_MAX / 2 ? CUDA_ERROR_INVALID_VALUE
                      : cuda->granularity  ? allocate_guarded(cuda, bytes, &address)
                                           : cuda->driver.cuMemAlloc(&address, bytes);
    if (result != CUDA_SUCCESS)
        return cuda->host->fail(cuda->host, "can't allocate %zu bytes (%.1f GiB) on the GPU: %s",
                                asked, (double)asked / (1 << 30),
                                driver_explain(&cuda->driver, result).text);
    *memory = (opvet_memory){bytes, memory->is_input, .address = (void *)address};
    return OPVET_OK;
}

void cuda_release(void *device, opvet_memory *memory) {
    const cuda_device *cuda = device;
    if (!memory->address) return;
    cuda->driver.cuCtxSynchronize(); /* unmapping need not wait for work that is under way */
    if (cuda->granularity) {
        size_t guard = round_up(GUARD, cuda->granularity);
        cuda->driver.cuMemUnmap(address_of(memory), memory->bytes);
        cuda->driver.cuMemAddressFree(address_of(memory) - guard, memory->bytes + 2 * guard);
    } else {
        cuda->driver.cuMemFree(address_of(memory));
    }
    memory->address = NULL;
}

opvet_status cuda_write(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                        const void *source) {
    const cuda_driver *driver = &((cuda_device *)device)->driver;
    return status_of(!bytes ||
                     DRIVER_CALL(driver, cuMemcpyHtoD, address_of(memory) + offset, source, bytes));
}

opvet_status cuda_read(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                       void *target) {
    const cuda_driver *driver = &((cuda_device *)device)->driver;
    return status_of(!bytes ||
                     DRIVER_CALL(driver, cuMemcpyDtoH, target, address_of(memory) + offset, bytes));
}

opvet_status cuda_scratch(void *device, size_t bytes, opvet_tensor *tensor) {
    cuda_device *cuda = device;
    if (!cuda->scratch.address || bytes > cuda->scratch.bytes) {
        if (!cuda_check_queue(cuda, "cuCtxSynchronize", cuda->driver.cuCtxSynchronize()))
            return OPVET_FAILED;
        cuda_release(cuda, &cuda->scratch);
        cuda->scratch = (opvet_memory){bytes};
        if (cuda_allocate(cuda, &cuda->scratch) != OPVET_OK) return OPVET_FAILED;
    }
    /* Against the guard, as tensors are. */
    tensor->data = cuda->scratch.address;
    tensor->byte_offset = (cuda->scratch.bytes - bytes) / CUDA_ALIGNMENT * CUDA_ALIGNMENT;
    return OPVET_OK;
}
