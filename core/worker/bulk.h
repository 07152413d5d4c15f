/* Fills, copies and hashes whole tensors on all cores. */
#pragma once

#include <opvet/tensor.h>

#include "base/pool.h"

/* Sets `count` elements of `size` bytes to the low bytes of `bits`. */
void bulk_fill(pool *threads, void *elements, uint64_t bits, size_t size, size_t count);

/* Between tensors of one dtype and size, with any strides. */
void bulk_copy(pool *threads, const opvet_tensor *from, const opvet_tensor *to);

uint64_t bulk_hash(pool *threads, const void *bytes, size_t count);
