/* Kernels that cost next to nothing, so that a time is opvet's own. */
#include <stddef.h>

float relu_one(float x);
void relu(const float *x, float *y, size_t count);
void relu_short(const float *x, float *y, size_t count);
void relu_all_wrong(const float *x, float *y, size_t count);
void relu_wrong_if_long(const float *x, float *y, size_t count);
void relu_strided(const float *x, float *y, size_t rows, size_t columns, ptrdiff_t x_row,
                  ptrdiff_t x_column, ptrdiff_t y_row, ptrdiff_t y_column);

float relu_one(float x) { return x < 0 ? 0 : x; }

void relu(const float *x, float *y, size_t count) {
    for (size_t i = 0; i < count; i++) y[i] = relu_one(x[i]);
}

void relu_short(const float *x, float *y, size_t count) { relu(x, y, count & ~(size_t)7); }

void relu_all_wrong(const float *x, float *y, size_t count) {
    for (size_t i = 0; i < count; i++) y[i] = x[i] + 3;
}

/* Its failure can't shrink far, so each step of the shrinking is a large case. */
void relu_wrong_if_long(const float *x, float *y, size_t count) {
    relu(x, y, count);
    if (count > 3000000) y[count / 2] = -1;
}

void relu_strided(const float *x, float *y, size_t rows, size_t columns, ptrdiff_t x_row,
                  ptrdiff_t x_column, ptrdiff_t y_row, ptrdiff_t y_column) {
    for (ptrdiff_t i = 0; i < (ptrdiff_t)rows; i++)
        for (ptrdiff_t j = 0; j < (ptrdiff_t)columns; j++)
            y[i * y_row + j * y_column] = relu_one(x[i * x_row + j * x_column]);
}
