/* Matrix products for references, in float64 and with no BLAS, which is what they judge. */
#pragma once

#include "heavy.h"

typedef struct factor factor;

/* A matrix: elements of a tensor, or whatever `load` makes of them. */
struct factor {
    const opvet_tensor *tensor;
    size_t first, row_step, column_step; /* in elements */
    void (*load)(const factor *self, const opvet_host *host, span rows, span columns,
                 double *values);
    const void *context;
};

/* A block of left * right. */
typedef struct product {
    const opvet_problem *problem;
    factor left, right;
    span rows, columns;
    size_t depth;
} product;

/* For each row of the left factor or column of the right one. */
typedef struct lines {
    double *nonzeros, *sum, *squares, *largest; /* of magnitudes */
    double *off_sign;                           /* 0 if all are -1, 0 or 1 */
} lines;

/* Room for blocks of up to some size, and the latest one's results. */
typedef struct product_room {
    size_t pitch; /* between rows of results */
    double *sums, *magnitudes;
    lines rows, columns;
    double *lost, *left, *right;
} product_room;

bool product_open(product_room *room, const opvet_host *host, size_t rows, size_t columns,
                  size_t depth) PER_BUILD(product_open);

static inline void product_close(product_room *room) { free(room->sums); }

/* Writes a block of a factor, dense. */
void factor_load(const factor *self, const opvet_host *host, span rows, span columns,
                 double *values) PER_BUILD(factor_load);

/* Fills in `sums`, `rows` and `columns`. */
void product_sum(const product *block, product_room *room) PER_BUILD(product_sum);

/* Fills in `magnitudes`: the sums of |left| |right|. */
void product_sum_magnitudes(const product *block, product_room *room)
    PER_BUILD(product_sum_magnitudes);

/* The error of `sums`, as a share of `magnitudes`, for sums of so many terms that are not zero. */
double product_own_error(const opvet_problem *problem, double terms) PER_BUILD(product_own_error);

/* Emits a row with the reference's own error for each element. */
void emit_with_own_errors(const opvet_problem *problem, opvet_sink *sink, opvet_tile tile,
                          const double *own) PER_BUILD(emit_with_own_errors);

/* y = alpha left right + beta addend, an m x n matrix that starts at `first` in the output. */
typedef struct affine {
    factor left, right, addend; /* the last may have no tensor */
    double alpha, beta;
    size_t first;
} affine;

/* The output as a stack of such matrices. */
typedef struct stack {
    size_t count, m, n, depth;
    affine (*at)(const opvet_problem *problem, const struct stack *self, size_t index);
    const void *context;
} stack;

/* The `prepare` and `ref` of such an operator. */
opvet_status stack_prepare(const stack *all, opvet_work *work) PER_BUILD(stack_prepare);
opvet_status stack_ref(const opvet_problem *problem, const stack *all, span units, opvet_sink *sink)
    PER_BUILD(stack_ref);

#define PRODUCT_BOUND(sum)                                                                         \
    "(3 u + n v) " sum ", with n = min(terms that are not zero, 65536, 1 / (16 v)): u for each "   \
    "factor and their product, v for each addition; 0 for entries in {-1, 0, 1} while that sum "   \
    "is at most 1 / v. Where the factors are large and dense, their norms stand in for the sum"
