/* The double's device memory. Its addresses mean nothing on the host, as a GPU's don't. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Accessible memory, with as much to spare on either side. */
uint64_t memory_allocate(size_t bytes, size_t slack);

/* Where the bytes really are, or NULL unless all of them are accessible. */
char *memory_find(uint64_t address, size_t bytes);
