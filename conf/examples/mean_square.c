/* The kernels that mean_square.ini checks. */
#include <stddef.h>

float mean_square_all(const float *x, size_t n);
void mean_square_rows(const float *x, float *y, size_t rows, size_t cols, size_t row_stride,
                      size_t col_stride);

static float mean_square(const float *x, size_t n, size_t stride) {
    double sum = 0;
    for (size_t i = 0; i < n; i++) sum += (double)x[i * stride] * x[i * stride];
    return (float)(sum / (double)n);
}

float mean_square_all(const float *x, size_t n) { return mean_square(x, n, 1); }

void mean_square_rows(const float *x, float *y, size_t rows, size_t cols, size_t row_stride,
                      size_t col_stride) {
    for (size_t row = 0; row < rows; row++)
        y[row] = mean_square(x + row * row_stride, cols, col_stride);
}
