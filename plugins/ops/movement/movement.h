/* What the operators that move elements share. */
#pragma once

#include <opvet/kit/axes.h>
#include <opvet/kit/block.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define NUMBER_DTYPES                                                                              \
    OPVET_FLOATS, OPVET_INT8, OPVET_INT16, OPVET_INT32, OPVET_INT64, OPVET_UINT8, OPVET_UINT16,    \
        OPVET_UINT32, OPVET_UINT64

/* The fields that all their descriptors have. */
#define MOVES_ANYTHING                                                                             \
    .bound = "exact", .traits = OPVET_EXACT, .dtypes = {NUMBER_DTYPES, OPVET_BOOL},                \
    .outputs = {{.name = "y"}}

extern const opvet_operator transpose_operator, slice_operator, tile_operator, expand_operator,
    concat_operator, pad_operator, gather_operator, scatter_elements_operator;

/* A list of one value stands for a list of that value. */
static inline int64_t entry_or(const opvet_value *list, int32_t i, int64_t otherwise) {
    if (list->kind == OPVET_VALUE_NONE) return otherwise;
    return list->list.dims[list->list.rank == 1 ? 0 : i];
}

typedef struct shape_walk {
    opvet_sweep *sweep;
    size_t index;
    int turn;
} shape_walk;

/* Gives the next shape of x to sweep, and its number; false past the last. If the test took nothing
 * that was added for a length, that length comes again at a higher rank. */
bool swept_shape(shape_walk *walk, size_t *index, opvet_shape *shape);

typedef struct words {
    char text[384];
} words;

/* "3x4" and "[3,4]" */
words shape_words(const opvet_shape *shape);
words list_words(const int64_t *values, int32_t count);

/* memcpy, with no call for a few elements. */
OPVET_INLINE void copy_bytes(void *restrict target, const void *restrict source, size_t bytes) {
    char *to = target;
    const char *from = source;
    if (bytes > 32) {
        memcpy(to, from, bytes);
        return;
    }
#pragma GCC unroll 5
    for (size_t half = 16; half; half /= 2)
        if (bytes >= half) {
            memcpy(to, from, half);
            memcpy(to + bytes - half, from + bytes - half, half);
            return;
        }
}

/* A block of a reference's results, in the form that the output's dtype asks for. */
typedef union moved {
    OPVET_ALIGNED double exact[OPVET_BLOCK];
    int64_t integers[OPVET_BLOCK];
} moved;

static inline void moved_load(const opvet_problem *problem, const opvet_tensor *from, size_t first,
                              size_t count, moved *to, size_t at) {
    opvet_load_wide(problem->host, from, first, count, to->exact + at);
}

/* The same, for elements that are no tensor. */
static inline void moved_widen(const opvet_problem *problem, opvet_dtype dtype, void *elements,
                               size_t count, moved *to, size_t at) {
    int64_t length = (int64_t)count;
    opvet_tensor dense = {.data = elements, .rank = 1, .dtype = dtype, .shape = &length};
    moved_load(problem, &dense, 0, count, to, at);
}

static inline void moved_emit(const opvet_problem *problem, const moved *block, size_t first,
                              size_t count, opvet_sink *sink) {
    bool is_float = opvet_dtype_is_float(problem->outputs->dtype);
    opvet_tile tile = {0, first, count, is_float ? block->exact : NULL,
                       is_float ? NULL : block->integers};
    sink->emit(sink, &tile);
}

/* Counts only the bytes of x that reach y. */
static inline void count_chosen(const opvet_problem *problem, opvet_counts *counts) {
    double whole = (double)(opvet_size(problem->inputs) * opvet_dtype_size(problem->inputs->dtype));
    counts->read -= fmax(whole - counts->written, 0);
}
