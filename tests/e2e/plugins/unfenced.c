/* A device with no host view, no guard pages and no read-only memory. */
#include <opvet/plugin.h>
#include <stdlib.h>
#include <string.h>

#include "plain_hooks.h"

/* Around each allocation, so that a stray access does no harm and raises no signal. */
static const size_t SLACK = 64;

static opvet_status open_device(const opvet_host *host, const opvet_device_options *options,
                                void **device) {
    *device = NULL;
    if (!options->options[0]) return OPVET_OK;
    return host->fail(host, "number %d takes no %s", options->index, options->options[0]);
}

static opvet_status allocate(void *device, opvet_memory *memory) {
    (void)device;
    memory->handle = calloc(1, memory->bytes + 2 * SLACK);
    if (!memory->handle) abort();
    memory->address = (char *)memory->handle + SLACK;
    return OPVET_OK;
}

static void release(void *device, opvet_memory *memory) {
    (void)device;
    free(memory->handle);
}

static opvet_status copy_in(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                            const void *source) {
    (void)device;
    memcpy((char *)memory->address + offset, source, bytes);
    return OPVET_OK;
}

static const opvet_device unfenced = {.type = "unfenced",
                                      .dlpack_type = 1,
                                      .runs_host_code = true,
                                      .open = open_device,
                                      .allocate = allocate,
                                      .release = release,
                                      .write = copy_in,
                                      .read = copy_out,
                                      .launch = launch};
static const opvet_device *const devices[] = {&unfenced, NULL};

OPVET_PLUGIN(.devices = devices);
