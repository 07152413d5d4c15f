/* A .npy file, read as every dtype. As its own, each element is held against the file's bytes. */
#include "data/npy.h"
#include "harness.h"
#include "model/shape.h"
#include "numeric/dtype.h"

static size_t place_in_file(const npy_header *header, size_t index) {
    if (!header->fortran_order) return index;
    size_t place = 0;
    for (int32_t axis = header->shape.rank - 1; axis >= 0; axis--) {
        size_t length = (size_t)header->shape.dims[axis];
        place = place * length + index % length;
        index /= length;
    }
    return place;
}

static void check_elements(const npy_header *header, const char *file, const char *elements) {
    size_t size = opvet_dtype_size(header->dtype), count = shape_size(&header->shape);
    for (size_t i = 0; i < count; i++) {
        const char *stored = file + header->data_offset + place_in_file(header, i) * size;
        for (size_t j = 0; j < size; j++) {
            char byte = stored[header->swapped ? size - 1 - j : j];
            require(elements[i * size + j] == (header->dtype == OPVET_BOOL ? byte != 0 : byte));
        }
    }
}

static void fuzz(arena *memory, char *input, size_t size, cause *why) {
    const char *path = as_file(memory, 0, input, size);
    npy_header header;
    if (!accepted(npy_read_header(path, &header, why), why)) return;
    for (size_t i = 0; dtype_at(i); i++) {
        opvet_dtype dtype = dtype_at(i)->dtype;
        char *elements = memory_new(shape_size(&header.shape), opvet_dtype_size(dtype));
        bool ok = accepted(npy_read(path, &header, dtype, elements, why), why);
        require(ok || (dtype != header.dtype && !opvet_dtype_is_float(dtype)));
        if (dtype == header.dtype) check_elements(&header, input, elements);
        free(elements);
    }
}
