/* Reads and writes ranges of strided tensors in row-major order: the host's services of these
 * names. Strides may be zero or negative. */
#pragma once

#include <opvet/tensor.h>

void view_gather(const opvet_tensor *tensor, size_t first, size_t count, void *elements);
void view_scatter(const opvet_tensor *tensor, size_t first, size_t count, const void *elements);
void view_load(const opvet_tensor *tensor, size_t first, size_t count, double *values);
void view_load_integers(const opvet_tensor *tensor, size_t first, size_t count, int64_t *values);

/* Writes elements of `size` bytes, which lie `pitch` bytes apart, to these places in a block. */
void view_put(const void *from, size_t pitch, size_t size, const uint16_t *places, size_t count,
              void *elements);
