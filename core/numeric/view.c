#include "numeric/view.h"

#include <string.h>

#include "base/memory.h"
#include "numeric/array.h"

#define INLINE static inline __attribute__((always_inline))

/* Rows shorter than this are not worth a call or a loop each. */
enum { SHORT_ROW = 12 };

/* A transposed tensor goes so many rows at a time, so as to use each cache line that it touches. */
enum { BAND = 16 };

/* A tensor's axes, innermost first, with those merged that can be. At least two. */
typedef struct layout {
    int rank;
    size_t lengths[OPVET_MAX_RANK];
    ptrdiff_t strides[OPVET_MAX_RANK]; /* in elements */
} layout;

/* Rows of a tensor, and the same elements packed. */
typedef struct block {
    char *strided, *packed;
    size_t rows, columns;
    ptrdiff_t row_stride, column_stride;
} block;

static char *start_of(const opvet_tensor *tensor) {
    return (char *)tensor->data + tensor->byte_offset;
}

static void layout_of(const opvet_tensor *tensor, layout *out) {
    int rank = 0;
    for (int32_t axis = tensor->rank - 1; axis >= 0; axis--) {
        size_t length = (size_t)tensor->shape[axis];
        ptrdiff_t stride = tensor->strides[axis];
        if (length == 1) continue;
        if (rank && stride == out->strides[rank - 1] * (ptrdiff_t)out->lengths[rank - 1]) {
            out->lengths[rank - 1] *= length;
        } else {
            out->lengths[rank] = length;
            out->strides[rank++] = stride;
        }
    }
    for (; rank < 2; rank++) {
        out->lengths[rank] = 1;
        out->strides[rank] = 1;
    }
    out->rank = rank;
}

INLINE void copy_line(size_t size, bool gathers, char *restrict strided, ptrdiff_t stride,
                      char *restrict packed, size_t packed_stride, size_t count) {
    ptrdiff_t step = stride * (ptrdiff_t)size;
#pragma GCC unroll 4
    for (; count; count--, strided += step, packed += packed_stride * size) {
        /* Hides the progress of a stride that is not constant, which gcc would multiply out. */
        if (!__builtin_constant_p(step)) __asm__("" : "+r"(strided));
        memcpy(gathers ? packed : strided, gathers ? strided : packed, size);
    }
}

INLINE void copy_row(size_t size, bool gathers, char *strided, ptrdiff_t stride, char *packed,
                     size_t count) {
    if (stride == 1) {
        memcpy(gathers ? packed : strided, gathers ? strided : packed, count * size);
    } else if (gathers && stride == 0) {
        uint64_t bits = 0;
        memcpy(&bits, strided, size);
        array_best()->fill(bits, size, count, packed);
    } else if (gathers && stride == 2) {
        copy_line(size, true, strided, 2, packed, 1, count); /* a constant stride vectorises */
    } else {
        copy_line(size, gathers, strided, stride, packed, 1, count);
    }
}

INLINE void copy_columns(size_t size, bool gathers, block part, size_t row, size_t height) {
    char *top = part.strided + (ptrdiff_t)row * part.row_stride * (ptrdiff_t)size;
    for (size_t column = 0; column < part.columns; column++)
        copy_line(size, gathers, top + (ptrdiff_t)column * part.column_stride * (ptrdiff_t)size,
                  part.row_stride, part.packed + (row * part.columns + column) * size, part.columns,
                  height);
}

INLINE void copy_rows(size_t size, bool gathers, block part) {
    if (part.columns < SHORT_ROW && part.rows > part.columns) {
        copy_columns(size, gathers, part, 0, part.rows);
        return;
    }
    if (part.row_stride == 1 && part.column_stride >= BAND && part.rows >= BAND / 2) {
        for (size_t row = 0; row < part.rows; row += BAND)
            copy_columns(size, gathers, part, row, size_min(part.rows - row, BAND));
        return;
    }
    for (size_t row = 0; row < part.rows; row++) {
        char *start = part.strided + (ptrdiff_t)row * part.row_stride * (ptrdiff_t)size;
        copy_row(size, gathers, start, part.column_stride, part.packed + row * part.columns * size,
                 part.columns);
    }
}

INLINE void copy_block(size_t size, bool gathers, block part) {
    size_t bytes = part.rows * part.columns * size;
    if (gathers && part.row_stride == 0) part.rows = 1;
    switch (size) {
    case 1: copy_rows(1, gathers, part); break;
    case 2: copy_rows(2, gathers, part); break;
    case 4: copy_rows(4, gathers, part); break;
    default: copy_rows(8, gathers, part); break;
    }
    /* A broadcast row was read once, and now doubles. */
    for (size_t done = part.rows * part.columns * size; done < bytes; done *= 2) {
        memcpy(part.packed + done, part.packed, size_min(done, bytes - done));
    }
}

/* Walks the range in blocks: the rest of a row, or whole rows up to the end of the second axis. */
INLINE void copy_range(const opvet_tensor *tensor, bool gathers, size_t first, size_t count,
                       char *packed) {
    size_t size = opvet_dtype_size(tensor->dtype);
    layout axes;
    layout_of(tensor, &axes);
    size_t index[OPVET_MAX_RANK];
    index[0] = index[1] = 0;
    for (int axis = 0; axis < axes.rank; axis++) {
        index[axis] = first ? first % axes.lengths[axis] : 0;
        if (first) first /= axes.lengths[axis];
    }
    size_t width = axes.lengths[0];
    while (count) {
        ptrdiff_t offset = 0;
        for (int i = 0; i < axes.rank; i++) offset += (ptrdiff_t)index[i] * axes.strides[i];
        size_t columns = size_min(count, width - index[0]);
        size_t rows = columns < width ? 1 : axes.lengths[1] - index[1];
        if (rows * columns > count) rows = count / columns;
        char *start = start_of(tensor) + offset * (ptrdiff_t)size;
        copy_block(size, gathers,
                   (block){start, packed, rows, columns, axes.strides[1], axes.strides[0]});
        packed += rows * columns * size;
        count -= rows * columns;

        index[0] = 0;
        index[1] += rows;
        for (int i = 1; i + 1 < axes.rank && index[i] == axes.lengths[i]; i++) {
            index[i] = 0;
            index[i + 1]++;
        }
    }
}

static char *dense_element(const opvet_tensor *tensor, size_t index) {
    return start_of(tensor) + index * opvet_dtype_size(tensor->dtype);
}

void view_gather(const opvet_tensor *tensor, size_t first, size_t count, void *elements) {
    if (!count) return;
    if (tensor->strides) {
        copy_range(tensor, true, first, count, elements);
    } else {
        memcpy(elements, dense_element(tensor, first), count * opvet_dtype_size(tensor->dtype));
    }
}

void view_scatter(const opvet_tensor *tensor, size_t first, size_t count, const void *elements) {
    if (!count) return;
    if (tensor->strides) {
        copy_range(tensor, false, first, count, (char *)elements);
    } else {
        memcpy(dense_element(tensor, first), elements, count * opvet_dtype_size(tensor->dtype));
    }
}

INLINE void put_each(const char *from, size_t pitch, size_t size, const uint16_t *places,
                     size_t count, char *elements) {
    for (size_t i = 0; i < count; i++) memcpy(elements + places[i] * size, from + i * pitch, size);
}

void view_put(const void *from, size_t pitch, size_t size, const uint16_t *places, size_t count,
              void *elements) {
    switch (size) {
    case 1: put_each(from, pitch, 1, places, count, elements); break;
    case 2: put_each(from, pitch, 2, places, count, elements); break;
    case 4: put_each(from, pitch, 4, places, count, elements); break;
    default: put_each(from, pitch, 8, places, count, elements); break;
    }
}

/* Points at the next elements of a range, packed, and gives their number: all that are left of a
 * dense tensor, or else as many as fit the buffer. */
static size_t next_packed(const opvet_tensor *tensor, size_t first, size_t count,
                          uint64_t buffer[OPVET_BLOCK], const void **elements) {
    if (!tensor->strides) {
        *elements = dense_element(tensor, first);
        return count;
    }
    count = size_min(count, OPVET_BLOCK);
    view_gather(tensor, first, count, buffer);
    *elements = buffer;
    return count;
}

void view_load(const opvet_tensor *tensor, size_t first, size_t count, double *values) {
    _Alignas(64) uint64_t buffer[OPVET_BLOCK];
    for (size_t done = 0; done < count;) {
        const void *elements = NULL;
        size_t part = next_packed(tensor, first + done, count - done, buffer, &elements);
        array_best()->widen(tensor->dtype, elements, part, values + done);
        done += part;
    }
}

void view_load_integers(const opvet_tensor *tensor, size_t first, size_t count, int64_t *values) {
    _Alignas(64) uint64_t buffer[OPVET_BLOCK];
    for (size_t done = 0; done < count;) {
        const void *elements = NULL;
        size_t part = next_packed(tensor, first + done, count - done, buffer, &elements);
        array_best()->widen_integers(tensor->dtype, elements, part, values + done);
        done += part;
    }
}
