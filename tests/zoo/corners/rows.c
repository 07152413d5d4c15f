/* Kernels along an axis, whose faults show only on very long rows, at one rank or on one kind of
 * row. rows.ini says which is right and which wrong. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define EACH_ROW for (size_t r = 0; r < rows; r++, x += cols)
#define EACH_COL for (size_t i = 0; i < cols; i++)

enum { NONE, LOSES_A_TERM, DROPS_THE_REMAINDER, SKIPS_AFTER_A_SPLIT, LOSES_A_VECTOR };

/* A long row is shared among three threads. */
static int is_lost(int fault, size_t i, size_t cols) {
    if (fault == LOSES_A_TERM) return i == 300007;
    if (fault == LOSES_A_VECTOR) return i / 8 == 37501;
    if (fault == DROPS_THE_REMAINDER) return cols > 1 << 18 && i >= cols / 3 * 3;
    return fault == SKIPS_AFTER_A_SPLIT && cols > 1 << 18 && i == cols / 3;
}

static float term(float x, int power) { return power == 2 ? x * x : x; }

void mean(int fault, int power, const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float sum = 0;
        EACH_COL sum += is_lost(fault, i, cols) ? 0 : term(x[i], power);
        y[r] = sum / cols;
    }
}

void mean_scaled_first(int power, const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float sum = cols ? 0 : NAN;
        EACH_COL sum += term(x[i], power) * (1.0f / cols);
        y[r] = sum;
    }
}

void mean_running(int power, const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float mean = cols ? 0 : NAN;
        EACH_COL mean += (term(x[i], power) - mean) / (i + 1);
        y[r] = mean;
    }
}

/* It scales by the largest term, as BLAS does. */
void l2(int fault, const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float scale = 0, sum = 0;
        EACH_COL scale = fmaxf(fabsf(x[i]), scale);
        if (scale == 0 || isinf(scale)) scale = 1;
        EACH_COL sum += is_lost(fault, i, cols) ? 0 : term(x[i] / scale, 2);
        y[r] = scale * sqrtf(sum);
    }
}

void l2_by_hypot(size_t lanes, const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float norms[16] = {0};
        EACH_COL norms[i % lanes] = hypotf(norms[i % lanes], x[i]);
        y[r] = 0;
        for (size_t i = 0; i < lanes; i++) y[r] = hypotf(y[r], norms[i]);
    }
}

void extreme(int fault, float sign, const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float top = -INFINITY;
        EACH_COL top = is_lost(fault, i, cols) || !(sign * x[i] > top) ? top : sign * x[i];
        y[r] = sign * top;
    }
}

void rms_norm(int fault, const float *x, const float *gamma, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float square;
        mean(fault, 2, x, &square, 1, cols);
        EACH_COL *y++ = x[i] / sqrtf(square + 1e-5f) * gamma[i];
    }
}

/* An online sum, and a guard against dividing by zero, which no row needs. */
void softmax(int fault, float guard, const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float top = -INFINITY, sum = 0;
        EACH_COL {
            if (x[i] > top) sum *= expf(top - x[i]), top = x[i];
            if (x[i] != -INFINITY && !is_lost(fault, i, cols)) sum += expf(x[i] - top);
        }
        EACH_COL *y++ = expf(x[i] - top) * (1 / (sum + guard));
    }
}

void log_softmax(float guard, const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float top, sum = 0;
        extreme(NONE, 1, x, &top, 1, cols);
        EACH_COL sum += expf(x[i] - top);
        EACH_COL *y++ = x[i] - top - logf(sum + guard);
    }
}

/* Over the middle axis, in strips of 64 columns. With `forgets`, later strips are read from the
 * first slab. */
void sum_in_strips(int forgets, const float *x, float *y, size_t slabs, size_t length, size_t inner) {
    for (size_t at = 0; at < slabs * inner; at++) {
        size_t column = at % inner, slab = forgets && column >= 64 ? 0 : at / inner;
        y[at] = 0;
        for (size_t i = 0; i < length; i++) y[at] += x[(slab * length + i) * inner + column];
    }
}

/* k is 1. Whole vectors of 16, then a tail of which the wrong one sees only 8. */
void top_one(size_t tail, const float *x, float *values, int64_t *indices, size_t rows, size_t cols) {
    EACH_ROW {
        size_t best = 0, end = cols > 16 && cols % 16 > tail ? cols / 16 * 16 + tail : cols;
        for (size_t i = 0; i < end; i++) best = x[i] > x[best] || isnan(x[best]) ? i : best;
        values[r] = x[best];
        indices[r] = (int64_t)best;
    }
}
