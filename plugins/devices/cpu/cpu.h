/* The CPU device: what its files share. */
#pragma once

#include <opvet/device.h>

/* A function of any type. */
typedef void cpu_function(void);

typedef struct cpu_device {
    const opvet_host *host;
    struct cpu_signature *signature; /* of the last call; one allocation, or NULL */
    double clock_cost;               /* of one reading, in nanoseconds; 0 until it is measured */
    double flops_per_second[2];      /* in float32 and in float64; likewise */
} cpu_device;

opvet_status cpu_allocate(void *device, opvet_memory *memory);
void cpu_release(void *device, opvet_memory *memory);
opvet_status cpu_seal(void *device, opvet_memory *memory, bool sealed);

opvet_status cpu_call(void *device, void *function, const opvet_call *call,
                      opvet_observation *seen);

/* In nanoseconds. */
int64_t cpu_now(void);

/* Without what it costs to read the clock. */
double cpu_seconds_since(cpu_device *cpu, int64_t start);

opvet_status cpu_evict(void *device, const opvet_memory *const *memories);
opvet_status cpu_roofline(void *device, const opvet_counts *work, opvet_dtype dtype, bool is_cold,
                          opvet_roofline *limits);
