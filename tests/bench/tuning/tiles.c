/* y = a b, in tiles of ROWS by VECTORS vectors of WIDTH floats, DEPTH terms at a time. */
#include <stddef.h>

#ifndef ROWS
#define ROWS 6
#define VECTORS 2
#define WIDTH 8
#define DEPTH 256
#define UNROLL 1
#endif

#define COLUMNS ((size_t)VECTORS * WIDTH)
#define PRAGMA(words) _Pragma(#words)
#define UNROLLED(times) PRAGMA(GCC unroll times)

typedef float vector __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));

static inline void add_tile(const float *a, const float *b, float *y, size_t rows, size_t terms,
                            size_t k, size_t n, int is_first) {
    vector sums[ROWS][VECTORS] = {{{0}}};
    UNROLLED(UNROLL) for (size_t t = 0; t < terms; t++) {
        UNROLLED(8) for (size_t r = 0; r < ROWS; r++) {
            UNROLLED(4)
            for (size_t v = 0; v < VECTORS; v++)
                sums[r][v] += a[(r < rows ? r : 0) * k + t] * ((const vector *)(b + t * n))[v];
        }
    }
    UNROLLED(8) for (size_t r = 0; r < ROWS; r++) {
        vector *row = (vector *)(y + r * n);
        UNROLLED(4) for (size_t v = 0; v < VECTORS; v++) {
            if (r < rows && !is_first) sums[r][v] += row[v];
            if (r < rows) row[v] = sums[r][v];
        }
    }
}

void multiply(const float *a, const float *b, float *y, size_t m, size_t k, size_t n);

void multiply(const float *a, const float *b, float *y, size_t m, size_t k, size_t n) {
    size_t tiled = k ? n / COLUMNS * COLUMNS : 0;
    for (size_t t = 0; t < k; t += DEPTH)
        for (size_t j = 0; j < tiled; j += COLUMNS)
            for (size_t i = 0; i < m; i += ROWS)
                add_tile(a + i * k + t, b + t * n + j, y + i * n + j, m - i,
                         k - t < DEPTH ? k - t : DEPTH, k, n, t == 0);
    for (size_t i = 0; i < m; i++) {
        for (size_t j = tiled; j < n; j++) {
            float sum = 0;
            for (size_t t = 0; t < k; t++) sum += a[i * k + t] * b[t * n + j];
            y[i * n + j] = sum;
        }
    }
}

/* Kernel Tuner has a C kernel time itself, in milliseconds. */
#ifdef kernel_tuner
#include <time.h>

float timed(const float *a, const float *b, float *y, int m, int k, int n) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    multiply(a, b, y, m, k, n);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return 1e3f * (float)(end.tv_sec - start.tv_sec) + 1e-6f * (float)(end.tv_nsec - start.tv_nsec);
}
#endif
