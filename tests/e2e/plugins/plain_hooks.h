/* Hooks for a device whose memory and kernels are really the host's. */
#pragma once

#include <opvet/plugin.h>
#include <string.h>

static inline opvet_status copy_out(void *device, const opvet_memory *memory, size_t offset,
                                    size_t bytes, void *target) {
    (void)device;
    memcpy(target, (char *)memory->address + offset, bytes);
    return OPVET_OK;
}

static inline opvet_status launch(void *device, opvet_launch *kernel, const opvet_problem *problem,
                                  opvet_observation *seen) {
    (void)device, (void)seen;
    return kernel(problem);
}
