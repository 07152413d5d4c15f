/* Host memory between two guards that fault, with inputs that kernels can only read. These are a
 * device's `allocate`, `release` and `seal`. */
#pragma once

#include <opvet/device.h>

opvet_status guarded_allocate(const opvet_host *host, opvet_memory *memory);
void guarded_release(opvet_memory *memory);
opvet_status guarded_seal(const opvet_host *host, opvet_memory *memory, bool sealed);
