/* Moves of float32 matrices. The first argument of each picks a fault, and 0 is none. */
#include <stdint.h>
#include <string.h>

/* 1: loses the sign of a zero. 2: applies the inverse order. 3: repeats the first tile. */
void transpose(int fault, const float *x, float *y, int d0, int d1, int d2, int p0, int p1, int p2) {
    int lengths[] = {d0, d1, d2}, strides[] = {d1 * d2, d2, 1}, perm[] = {p0, p1, p2};
    if (fault == 2) perm[p0] = 0, perm[p1] = 1, perm[p2] = 2;
    for (int i = 0; i < lengths[perm[0]]; i++)
        for (int j = 0; j < lengths[perm[1]]; j++)
            for (int k = 0; k < lengths[perm[2]]; k++) {
                float value = x[i * strides[perm[0]] + j * strides[perm[1]] + k * strides[perm[2]]];
                if (fault == 3 && k >= 32) value = y[-32];
                *y++ = fault == 1 && value == 0 ? 0 : value;
            }
}

/* 1: takes no heed of the axis. */
void concat(int fault, const float *a, const float *b, float *y, int rows, int a_size, int b_size,
            int axis) {
    if (axis == 0 || fault) rows = 1;
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < a_size / rows; j++) *y++ = *a++;
        for (int j = 0; j < b_size / rows; j++) *y++ = *b++;
    }
}

/* 1: takes no heed of the step's size. */
void slice(int fault, const float *x, float *y, int length, int count, int start, int step) {
    if (start < 0) start = start + length < 0 ? 0 : start + length;
    if (start >= length) start = length - 1;
    for (int i = 0; i < count; i++) y[i] = x[start + i * (fault ? (step > 0 ? 1 : -1) : step)];
}

/* 1: leaves the last row of padding. */
void pad(int fault, const float *x, float *y, int rows, int columns, int y_rows, int y_columns,
         int top, int left, float constant) {
    for (int i = -top; i < y_rows - top; i++)
        for (int j = -left; j < y_columns - left; j++, y++)
            if (i >= 0 && i < rows && j >= 0 && j < columns)
                *y = x[i * columns + j];
            else if (!fault || i < y_rows - top - 1)
                *y = constant;
}

/* 1: repeats each element, and not the whole. */
void tile(int fault, const float *x, float *y, int length, int repeats) {
    for (int i = 0; i < length * repeats; i++) y[i] = x[fault ? i / repeats : i % length];
}

/* 1: takes a column for a row. */
void expand(int fault, const float *x, float *y, int rows, int columns, int y_rows, int y_columns) {
    for (int i = 0; i < y_rows * y_columns; i++)
        y[i] = x[fault ? i % (rows * columns) : i / y_columns % rows * columns + i % y_columns % columns];
}

/* 1: keeps 16 bits of an index. */
void gather(int fault, const float *x, const int32_t *indices, float *y, int count, int slice) {
    for (int i = 0; i < count * slice; i++)
        y[i] = x[(fault ? (uint16_t)indices[i / slice] : indices[i / slice]) * slice + i % slice];
}

/* Goes backwards. 1: adds to x as it was, so updates to one place lose each other. */
void scatter(int fault, int adds, const float *x, const int64_t *indices, const float *updates,
             float *y, int length, int count) {
    for (int i = 0; i < length; i++) y[i] = x[i];
    for (int i = count - 1; i >= 0; i--)
        y[indices[i]] = adds ? (fault ? x : y)[indices[i]] + updates[i] : updates[i];
}
