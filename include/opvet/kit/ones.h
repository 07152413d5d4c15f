/* The pattern "ones", which shows one term lost from a long mean or norm.
 *
 * Such a kernel may scale its terms first, or keep a running mean, so other whole numbers need not
 * add up exactly. Ones do, as long as the scale is a power of two. */
#ifndef OPVET_KIT_ONES_H
#define OPVET_KIT_ONES_H

#include "axes.h"
#include "block.h"

#define OPVET_ONES_PATTERN                                                                         \
    { .name = "ones", .flags = OPVET_PATTERN_LONG_SUMS }

#define OPVET_ONES_BOUND "n is 0 for a long row of ones"

static inline opvet_status opvet_gen_ones(const opvet_problem *problem, const opvet_fill *fill) {
    if (strcmp(fill->pattern, "ones") != 0) return OPVET_DECLINED;
    double values[OPVET_BLOCK];
    for (size_t i = 0; i < fill->count; i++) values[i] = 1;
    problem->host->store(problem->inputs[fill->input].dtype, values, fill->count, fill->elements);
    return OPVET_OK;
}

/* For a mean's `cases`: the core's longest sum is no power of two. */
static inline void opvet_add_long_mean(opvet_sweep *sweep) { sweep->add(sweep, "%d", 1 << 20); }

static inline bool opvet_row_is_ones(const opvet_problem *problem, size_t result, size_t length) {
    const opvet_tensor *x = problem->inputs;
    uint32_t reduced = opvet_reduced_axes(problem);
    int64_t shape[OPVET_MAX_RANK], strides[OPVET_MAX_RANK];
    size_t start = 0;
    for (int32_t axis = x->rank - 1; axis >= 0; axis--) {
        size_t kept = reduced >> axis & 1 ? 1 : (size_t)x->shape[axis];
        shape[axis] = x->shape[axis] / (int64_t)kept;
        strides[axis] = opvet_stride(x, axis);
        start += result % kept * (size_t)strides[axis];
        result /= kept;
    }
    opvet_tensor row = {opvet_element(x, start), 1, 0, x->rank, x->dtype, shape, strides, 0};
    OPVET_ALIGNED double terms[OPVET_BLOCK];
    size_t others = 0;
    for (size_t first = 0; first < length && !others; first += OPVET_BLOCK) {
        size_t count = opvet_lesser(length - first, OPVET_BLOCK);
        problem->host->load(&row, first, count, terms);
        for (size_t i = 0; i < count; i++) others += terms[i] != 1;
    }
    return !others;
}

/* Whether the block's i-th sum, which is `total`, is of so many ones that no kernel rounds it. */
static inline bool opvet_adds_ones(const opvet_block *block, size_t i, size_t length,
                                   double total) {
    return total == (double)length && length > OPVET_BLOCK &&
           total * fmax(block->roundoff, block->sum_roundoff) <= 1 &&
           opvet_row_is_ones(block->problem, block->first + i, length);
}

/* The same, for a sum that is divided by its length. */
static inline bool opvet_averages_ones(const opvet_block *block, size_t i, size_t length,
                                       double total) {
    return !(length & (length - 1)) && opvet_adds_ones(block, i, length, total);
}

#endif
