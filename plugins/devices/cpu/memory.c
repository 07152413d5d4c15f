/* The CPU's memory is the host's, between guards. */
#include "common/guarded_memory.h"
#include "cpu.h"

opvet_status cpu_allocate(void *device, opvet_memory *memory) {
    return guarded_allocate(((const cpu_device *)device)->host, memory);
}

void cpu_release(void *device, opvet_memory *memory) {
    (void)device;
    guarded_release(memory);
}

opvet_status cpu_seal(void *device, opvet_memory *memory, bool sealed) {
    return guarded_seal(((const cpu_device *)device)->host, memory, sealed);
}
