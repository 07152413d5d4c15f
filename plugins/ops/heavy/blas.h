/* The kernels' matrix products, through CBLAS, and tensors in the two types that it takes. */
#pragma once

#include <stdatomic.h>

#include "heavy.h"

enum { WORKING_TENSORS = 6 };

/* A launch's inputs and then its output as float or double, converted where they are neither. */
typedef struct working {
    const opvet_problem *problem;
    size_t size; /* of an element */
    char *data[WORKING_TENSORS], *y;
    int threads_before;
    atomic_bool lacks_memory; /* for any task to set */
} working;

/* Loads the library. Inputs of bool stay as they are. If it fails there is nothing to close. */
opvet_status working_open(working *self, const opvet_problem *problem) PER_BUILD(working_open);

/* Writes the output. */
opvet_status working_close(working *self) PER_BUILD(working_close);

typedef struct matrix {
    const char *data;
    size_t pitch; /* between rows as they are stored, in elements */
    bool is_transposed;
} matrix;

/* y = alpha a b, or with `adds`, y += alpha a b. */
typedef struct multiplication {
    size_t m, n, depth;
    double alpha;
    matrix a, b;
    char *y;
    size_t y_pitch;
    bool adds;
} multiplication;

/* On the calling thread. */
void blas_multiply(const working *self, const multiplication *job) PER_BUILD(blas_multiply);

/* y[i] = scale x[i * step]. */
void working_scale(const working *self, char *y, const char *x, size_t step, size_t count,
                   double scale) PER_BUILD(working_scale);
