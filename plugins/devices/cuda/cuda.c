/* The device "cuda": NVIDIA's GPUs, through the driver API. Nothing of NVIDIA's is loaded until the
 * device is listed or opened. */
#include <opvet/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "sources.h"

enum { MARGIN = 4096 };

static opvet_status cuda_list(const opvet_host *host, opvet_listing *listing) {
    cuda_driver driver;
    message missing;
    if (!driver_start(&driver, host, &missing)) return host->fail(host, "%s", missing.text);
    for (int i = 0; i < driver.device_count; i++) {
        CUdevice handle;
        char name[256] = "", description[384];
        size_t bytes;
        if (!DRIVER_CALL(&driver, cuDeviceGet, &handle, i) ||
            !DRIVER_CALL(&driver, cuDeviceGetName, name, sizeof name - 1, handle) ||
            !DRIVER_CALL(&driver, cuDeviceTotalMem, &bytes, handle))
            return OPVET_FAILED;
        snprintf(description, sizeof description, "%s, sm_%d, %.1f GiB, driver for CUDA %d.%d",
                 name, driver_capability(&driver, handle), (double)bytes / (1 << 30),
                 driver.version / 1000, driver.version % 1000 / 10);
        listing->add(listing, i, description);
    }
    return OPVET_OK;
}

static const char *value_of(const char *option, const char *name) {
    size_t length = strlen(name);
    return strncmp(option, name, length) == 0 && option[length] == '=' ? option + length + 1 : NULL;
}

static bool is_arch(const char *text, size_t most) {
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return !text[length] && length <= most &&
           (strncmp(text, "sm_", strlen("sm_")) == 0 ||
            strncmp(text, "compute_", strlen("compute_")) == 0);
}

static opvet_status read_options(cuda_device *cuda, const char *const *options) {
    const opvet_host *host = cuda->host;
    toolkit *tools = &cuda->tools;
    for (; options && *options; options++) {
        const char *arch = value_of(*options, "arch"), *keep = value_of(*options, "keep");
        if (!arch && !keep)
            return host->fail(host, "cuda takes option.arch and option.keep; remove option.%.*s",
                              (int)strcspn(*options, "="), *options);
        if (arch && !is_arch(arch, sizeof tools->arch - 1))
            return host->fail(host, "option.arch: '%s' is not like sm_90a or compute_80", arch);
        if (arch) snprintf(tools->arch, sizeof tools->arch, "%s", arch);
        if (keep && !cuda->keep) cuda->keep = strdup(keep);
        if (keep && !cuda->keep) return host->fail(host, "out of memory");
    }
    if (cuda->keep && tools->arch[0] != 'c')
        return host->fail(host,
                          "option.keep keeps PTX, so it needs an option.arch like compute_75");
    return OPVET_OK;
}

/* The primary context is the one that CUDA's runtime and libraries use. The stream is a blocking
 * one: it waits for the default stream, where the copies run, and that waits for it. */
static opvet_status start_context(cuda_device *cuda) {
    const cuda_driver *driver = &cuda->driver;
    CUdevice handle = cuda->handle;
    CUcontext context;
    if (!DRIVER_CALL(driver, cuDevicePrimaryCtxRetain, &context, handle)) return OPVET_FAILED;
    cuda->context = context;
    if (!DRIVER_CALL(driver, cuCtxSetCurrent, context) ||
        !DRIVER_CALL(driver, cuStreamCreate, &cuda->stream, 0) ||
        !DRIVER_CALL(driver, cuEventCreate, &cuda->start, 0) ||
        !DRIVER_CALL(driver, cuEventCreate, &cuda->stop, 0))
        return OPVET_FAILED;
    cuda->units = driver_attribute(driver, handle, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    cuda->cache_bytes = driver_attribute(driver, handle, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    cuda->most_shared =
        driver_attribute(driver, handle, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    for (unsigned i = 0; i < OPVET_MAX_LAUNCH_RANK; i++) {
        cuda->largest_block[i] =
            driver_attribute(driver, handle, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + i);
        cuda->largest_grid[i] =
            driver_attribute(driver, handle, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + i);
    }
    cuda_choose_memory(cuda);
    return tools_load(cuda);
}

/* To build, the GPU is only asked for its architecture, and need not be there. */
static opvet_status start(cuda_device *cuda, const opvet_device_options *options) {
    const opvet_host *host = cuda->host;
    const cuda_driver *driver = &cuda->driver;
    message missing;
    if (!driver_start(&cuda->driver, host, &missing))
        return options->build_only
                   ? OPVET_OK
                   : host->fail(host, "%s; --build-only needs no GPU", missing.text);
    if (options->index < 0 || options->index >= driver->device_count)
        return host->fail(host, "there is no GPU with index %d; the last is %d",
                          (int)options->index, driver->device_count - 1);
    if (!DRIVER_CALL(driver, cuDeviceGet, &cuda->handle, options->index)) return OPVET_FAILED;
    cuda->tools.capability = driver_capability(driver, cuda->handle);
    return options->build_only ? OPVET_OK : start_context(cuda);
}

static void cuda_close(void *device) {
    cuda_device *cuda = device;
    const cuda_driver *driver = &cuda->driver;
    cuda_release(cuda, &cuda->scratch);
    cuda_release(cuda, &cuda->ballast);
    function_free_all(cuda);
    if (cuda->start) driver->cuEventDestroy(cuda->start);
    if (cuda->stop) driver->cuEventDestroy(cuda->stop);
    if (cuda->stream) driver->cuStreamDestroy(cuda->stream);
    if (cuda->context) {
        driver->cuCtxSetCurrent(NULL);
        driver->cuDevicePrimaryCtxRelease(cuda->handle);
    }
    free(cuda->keep);
    free(cuda);
}

static opvet_status cuda_open(const opvet_host *host, const opvet_device_options *options,
                              void **device) {
    cuda_device *cuda = calloc(1, sizeof *cuda);
    if (!cuda) return host->fail(host, "out of memory");
    cuda->host = host;
    if (read_options(cuda, options->options) != OPVET_OK || start(cuda, options) != OPVET_OK) {
        cuda_close(cuda);
        return OPVET_FAILED;
    }
    *device = cuda;
    return OPVET_OK;
}

/* What a plugin builds must not depend on whether a GPU is there: see prebuilt.c. */
static void cuda_describe(void *device, opvet_device_facts *facts) {
    const cuda_device *cuda = device;
    facts->alignment = CUDA_ALIGNMENT;
    facts->units = cuda->units ? (uint32_t)cuda->units : 1;
    facts->largest_block = 1024; /* of every GPU that CUDA 12 supports */
    facts->margin = cuda->granularity ? 0 : MARGIN;
    facts->reorders = true;
    facts->wants_one_worker = true;
}

static const opvet_queue queue = {
    .size = sizeof queue,
    .prelude = SOURCE_PRELUDE,
    .build = cuda_build_code,
    .enqueue = cuda_enqueue,
    .scratch = cuda_scratch,
};

static const opvet_device cuda = {
    .type = "cuda",
    .dlpack_type = DLPACK_CUDA,
    .takes = OPVET_TAKES_GRID | OPVET_TAKES_HOST_LAUNCHER,
    .queue = &queue,
    .list = cuda_list,
    .open = cuda_open,
    .close = cuda_close,
    .describe = cuda_describe,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .write = cuda_write,
    .read = cuda_read,
    .launch = cuda_launch,
    .build = cuda_build,
    .call = cuda_call,
    .repeats = true,
    .evict = cuda_evict,
    .roofline = cuda_roofline,
};

static const opvet_device *const devices[] = {&cuda, NULL};

OPVET_PLUGIN(.devices = devices);
