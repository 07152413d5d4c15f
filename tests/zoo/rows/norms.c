/* Norms, softmax and their gradients, right and wrong. norms.ini says which is which. */
#include <math.h>
#include <stddef.h>

#define EACH_ROW for (size_t r = 0; r < rows; r++, x += cols, y += cols)
#define EACH_COL for (size_t i = 0; i < cols; i++)

static float max_of(const float *x, size_t cols) {
    float top = -INFINITY;
    EACH_COL top = x[i] > top ? x[i] : top;
    return top;
}

/* By exp2, and zeros for a row that is all masked. */
void softmax_safe(const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float top = max_of(x, cols), sum = 0;
        EACH_COL sum += y[i] = x[i] == -INFINITY ? 0 : exp2f((x[i] - top) * 1.44269504f);
        EACH_COL y[i] *= sum == 0 ? 0 : 1 / sum;
    }
}

void log_softmax_by_lse(const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float top = max_of(x, cols), sum = 0;
        EACH_COL sum += expf(x[i] - top);
        float lse = top + logf(sum);
        EACH_COL y[i] = x[i] - lse;
    }
}

/* A small share underflows, and its logarithm is then infinite. */
void log_of_softmax(const float *x, float *y, size_t rows, size_t cols) {
    softmax_safe(x, y, rows, cols);
    for (size_t i = 0; i < rows * cols; i++) y[i] = logf(y[i]);
}

void softmax_grad(const float *x, const float *dy, float *y, size_t rows, size_t cols, int weighs) {
    EACH_ROW {
        float sum = 0;
        EACH_COL sum += (weighs ? x[i] : 1.0f / cols) * dy[r * cols + i];
        EACH_COL y[i] = x[i] * dy[r * cols + i] - x[i] * sum;
    }
}

/* Welford's method. Returns 1 / sqrt(variance + epsilon). */
static float moments(const float *x, size_t cols, size_t divisor, float epsilon, float *mean) {
    float squares = *mean = 0;
    EACH_COL {
        float step = x[i] - *mean;
        *mean += step / (i + 1);
        squares += step * (x[i] - *mean);
    }
    return 1 / sqrtf(squares / divisor + epsilon);
}

void layer_norm(const float *x, const float *gamma, const float *beta, float *y, size_t rows,
                size_t cols, size_t divisor, float epsilon) {
    EACH_ROW {
        float mean, scale = moments(x, cols, divisor, epsilon, &mean);
        EACH_COL y[i] = (x[i] - mean) * scale * gamma[i] + beta[i];
    }
}

/* It clamps the variance, so only cancellation gives it away. */
void layer_norm_one_pass(const float *x, const float *gamma, const float *beta, float *y,
                         size_t rows, size_t cols, float epsilon) {
    EACH_ROW {
        float mean = 0, squares = 0;
        EACH_COL mean += x[i], squares += x[i] * x[i];
        mean /= cols;
        float variance = squares / cols - mean * mean;
        float scale = 1 / sqrtf((variance < 0 ? 0 : variance) + epsilon);
        EACH_COL y[i] = (x[i] - mean) * scale * gamma[i] + beta[i];
    }
}

/* With the statistics folded into a scale and a shift. */
void group_norm(const float *x, const float *gamma, const float *beta, float *y, size_t batch,
                size_t channels, size_t size, size_t groups, float epsilon, int by_group) {
    size_t rows = size ? batch * groups : 0, cols = size ? size / rows : 0;
    EACH_ROW {
        float mean, scale = moments(x, cols, cols, epsilon, &mean);
        EACH_COL {
            size_t c =
                by_group ? r % groups : (r * cols + i) / (size / batch / channels) % channels;
            y[i] = x[i] * (scale * gamma[c]) + (beta[c] - mean * (scale * gamma[c]));
        }
    }
}

void batch_norm(const float *x, const float *gamma, const float *beta, const float *mean,
                const float *var, float *y, size_t batch, size_t channels, size_t size,
                float inside, float outside) {
    for (size_t i = 0; i < size; i++) {
        size_t c = i / (size / batch / channels) % channels;
        float scale = gamma[c] / (sqrtf(var[c] + inside) + outside);
        y[i] = x[i] * scale + (beta[c] - mean[c] * scale);
    }
}

/* As a polynomial in x, with r^3 in its coefficients. */
void norm_grad(const float *x, const float *gamma, const float *dy, float *y, size_t rows,
               size_t cols, float epsilon, int centres, int subtracts_mean) {
    EACH_ROW {
        float mean = 0, scale, squares = 0, sum = 0, dot = 0;
        EACH_COL {
            float g = dy[r * cols + i] * gamma[i];
            squares += x[i] * x[i], sum += g, dot += g * x[i];
        }
        scale =
            centres ? moments(x, cols, cols, epsilon, &mean) : 1 / sqrtf(squares / cols + epsilon);
        float slope = ((centres ? sum * mean : 0) - dot) * (scale * scale * scale) / cols;
        float shift = subtracts_mean ? -slope * mean - sum * scale / cols : -slope * mean;
        EACH_COL y[i] = scale * dy[r * cols + i] * gamma[i] + slope * x[i] + shift;
    }
}
