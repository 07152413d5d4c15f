/* The CPU device: what its files share. */
#pragma once

#include <opvet/device.h>

/* A function of any type. */
typedef void cpu_function(void);

typedef struct cpu_device {
    const opvet_host *host;
    struct cpu_signature *signature; /* of the last call; one allocation, or NULL */
} cpu_device;

opvet_status cpu_allocate(void *device, opvet_memory *memory);
void cpu_release(void *device, opvet_memory *memory);
opvet_status cpu_seal(void *device, opvet_memory *memory, bool sealed);

opvet_status cpu_call(void *device, void *function, const opvet_call *call,
                      opvet_observation *seen);
