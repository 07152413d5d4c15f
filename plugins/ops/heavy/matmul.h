/* The sizes and factors of matmul and gemm, which their reference and their kernel both read. */
#pragma once

#include "product.h"

enum { A, B, C };
enum { ALPHA, BETA, TRANS_A, TRANS_B };

/* What both operators come to. */
typedef struct sizes {
    size_t count, m, n, depth;
    int32_t stack_axes; /* of the output */
    bool a_is_transposed, b_is_transposed;
    double alpha, beta;
    const opvet_tensor *c; /* or NULL */
} sizes;

static inline bool is_gemm(const opvet_problem *problem) { return problem->input_count > C; }

static inline sizes sizes_of(const opvet_problem *problem) {
    const opvet_tensor *a = &problem->inputs[A], *b = &problem->inputs[B];
    sizes made = {.count = 1, .alpha = 1};
    if (is_gemm(problem)) {
        const opvet_value *attributes = problem->attributes;
        made.a_is_transposed = attributes[TRANS_A].integer;
        made.b_is_transposed = attributes[TRANS_B].integer;
        made.alpha = attributes[ALPHA].real;
        made.beta = attributes[BETA].real;
        if (!opvet_is_absent(&problem->inputs[C]) && made.beta != 0) made.c = &problem->inputs[C];
    }
    made.m = length_back(a, !made.a_is_transposed);
    made.depth = length_back(a, made.a_is_transposed);
    made.n = b->rank == 1 ? 1 : length_back(b, made.b_is_transposed);
    for (int32_t back = 2; back < a->rank || back < b->rank; back++, made.stack_axes++)
        made.count *= length_back(a, back) == 1 ? length_back(b, back) : length_back(a, back);
    return made;
}

static inline factor matrix_of(const opvet_tensor *tensor, size_t index, size_t rows,
                               size_t columns, bool is_transposed) {
    return (factor){tensor, index * rows * columns, is_transposed ? 1 : columns,
                    is_transposed ? rows : 1};
}

static inline affine affine_of(const opvet_problem *problem, const sizes *all, size_t index) {
    const opvet_tensor *a = &problem->inputs[A], *b = &problem->inputs[B], *y = problem->outputs;
    affine map = {matrix_of(a, stacked_index(a, y, all->stack_axes, index), all->m, all->depth,
                            all->a_is_transposed),
                  matrix_of(b, stacked_index(b, y, all->stack_axes, index), all->depth, all->n,
                            all->b_is_transposed),
                  .alpha = all->alpha, .beta = all->beta, .first = index * all->m * all->n};
    if (all->c)
        map.addend = (factor){all->c, 0, length_back(all->c, 1) > 1 ? length_back(all->c, 0) : 0,
                              length_back(all->c, 0) > 1};
    return map;
}

opvet_status matmul_launch(const opvet_problem *problem) PER_BUILD(matmul_launch);
