/* NumPy's .npy files. bfloat16 is NumPy's two-byte void type, as ml_dtypes saves it. */
#pragma once

#include <opvet/tensor.h>

#include "base/cause.h"

typedef struct npy_header {
    opvet_dtype dtype;
    opvet_shape shape;
    bool fortran_order, swapped;
    size_t data_offset;
} npy_header;

/* Causes start with the path. Also checks that the file holds all the data that it promises. */
bool npy_read_header(const char *path, npy_header *header, cause *why);

/* Reads the array, dense and row-major, into `elements`, converted to `dtype` (floats round to
 * nearest; a value that an integer dtype can't hold exactly is an error). Needs no second copy. */
bool npy_read(const char *path, const npy_header *header, opvet_dtype dtype, void *elements,
              cause *why);

/* Writes a dense tensor. The file is replaced whole or not at all. */
bool npy_write(const char *path, const opvet_tensor *tensor, cause *why);
