/* What the files of the heavy operators share. */
#pragma once

#include <opvet/kit/scratch.h>
#include <opvet/kit/shape.h>

/* Each file is compiled once for each instruction set, and all end up in one library. */
#if defined(OPVET_BUILD_AVX512)
#define PER_BUILD(name) __asm__(#name "_avx512")
#elif defined(OPVET_BUILD_AVX2)
#define PER_BUILD(name) __asm__(#name "_avx2")
#else
#define PER_BUILD(name)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

extern const opvet_operator matmul_operator PER_BUILD(matmul_operator);
extern const opvet_operator gemm_operator PER_BUILD(gemm_operator);
extern const opvet_operator attention_operator PER_BUILD(attention_operator);
extern const opvet_operator conv_operator PER_BUILD(conv_operator);
extern const opvet_operator max_pool_operator PER_BUILD(max_pool_operator);
extern const opvet_operator average_pool_operator PER_BUILD(average_pool_operator);
extern const opvet_operator rotary_embedding_operator PER_BUILD(rotary_embedding_operator);

typedef struct span {
    size_t first, count;
} span;

/* The i-th piece of a length. */
static inline span piece_of(size_t length, size_t piece, size_t i) {
    return (span){i * piece, opvet_lesser(piece, length - i * piece)};
}

/* The size of the fewest equal pieces of a length that are at most `most`, a multiple of `step`. */
static inline size_t even_piece(size_t length, size_t most, size_t step) {
    if (length <= most) return opvet_greater(length, 1);
    return opvet_ceil_div(opvet_ceil_div(length, opvet_ceil_div(length, most)), step) * step;
}

/* Counting from the last axis, which is 0. Axes before the first have length 1. */
static inline size_t length_back(const opvet_tensor *tensor, int32_t back) {
    return back < tensor->rank ? (size_t)tensor->shape[tensor->rank - 1 - back] : 1;
}

static inline bool broadcasts_to(const opvet_tensor *tensor, const opvet_shape *shape) {
    bool fits = tensor->rank <= shape->rank;
    for (int32_t back = 0; fits && back < tensor->rank; back++) {
        int64_t length = (int64_t)length_back(tensor, back);
        fits = length == 1 || length == shape->dims[shape->rank - 1 - back];
    }
    return fits;
}

/* Which matrix of `tensor` broadcasts to the matrix `index` of a stack with the leading `axes` of
 * `whole`. */
static inline size_t stacked_index(const opvet_tensor *tensor, const opvet_tensor *whole,
                                   int32_t axes, size_t index) {
    size_t found = 0, step = 1;
    for (int32_t back = 0; back < axes; back++) {
        size_t length = (size_t)whole->shape[axes - 1 - back], own = length_back(tensor, back + 2);
        if (own > 1) found += index % length * step;
        index /= length;
        step *= own;
    }
    return found;
}
