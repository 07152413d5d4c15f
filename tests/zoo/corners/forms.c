/* Kernels that take one rank, one form of an input or only whole tiles, and whose faults lie past
 * their first tile. The first argument asks for the fault; forms.ini says which it is. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* An index whose fifth vector of `lanes`, the first after an unrolled step, repeats the first. */
static size_t slipped(int slips, size_t i, size_t lanes) {
    return slips && i / lanes == 4 ? i % lanes : i;
}

void relu(int slips, const float *x, float *y, size_t size) {
    for (size_t i = 0; i < size; i++) {
        float value = x[size / 256 == 5 ? slipped(slips, i, 256) : i];
        y[i] = value < 0 ? 0 : value;
    }
}

void prelu(int slips, const float *x, const float *slope, float *y, size_t size, size_t channels,
           size_t plane) {
    for (size_t i = 0; i < size; i++) {
        float value = x[i - i % plane + slipped(slips, i % plane, 8)];
        y[i] = value < 0 ? slope[i / plane % channels] * value : value;
    }
}

void quantize(int slips, const float *x, const float *scale, const int8_t *zero, int8_t *y,
              size_t rows, size_t cols) {
    for (size_t i = 0; i < rows * cols; i++) {
        float value = x[i - i % cols + slipped(slips, i % cols, 8)];
        y[i] = (int8_t)fminf(fmaxf(rintf(value / *scale) + *zero, -128), 127);
    }
}

/* c is one value. */
void gemm(int slips, const float *a, const float *b, const float *c, float *y, size_t m, size_t n,
          size_t depth) {
    for (size_t i = 0; i < m * n; i++) {
        y[i] = *c;
        for (size_t k = 0; k < depth; k++)
            y[i] += a[i / n * depth + k] * b[k * n + slipped(slips, i % n, 16)];
    }
}

/* 1: the slip is in the columns. 2: it is in the batch. */
void matmul(int slips, const float *a, const float *b, float *y, size_t count, size_t m, size_t n,
            size_t depth) {
    for (size_t i = 0; i < count * m * n; i++) {
        const float *right = b + slipped(slips == 2, i / n / m, 2) * depth * n;
        y[i] = 0;
        for (size_t k = 0; k < depth; k++)
            y[i] += a[i / n * depth + k] * right[k * n + slipped(slips == 1, i % n, 16)];
    }
}

/* Depthwise, 3x3 with a stride of 2 and a padding of 1. */
void conv(int slips, const float *x, const float *w, float *y, int planes, int channels, int height,
          int width, int oh, int ow) {
    for (int at = 0; at < planes * oh * ow; at++) {
        int column = (int)slipped(slips, at % ow, 4), row = at / ow % oh, plane = at / ow / oh;
        y[at] = 0;
        for (int tap = 0; tap < 9; tap++) {
            int i = 2 * row + tap / 3 - 1, j = 2 * column + tap % 3 - 1;
            if (i >= 0 && i < height && j >= 0 && j < width)
                y[at] += x[(plane * height + i) * width + j] * w[plane % channels * 9 + tap];
        }
    }
}

/* From NCHW to NHWC. 1: the slip is in the channels. 2: it is in the images. */
void transpose(int slips, const float *x, float *y, size_t images, size_t channels, size_t plane) {
    for (size_t i = 0; i < images * channels * plane; i++) {
        size_t image = slipped(slips == 2, i / channels / plane, 2);
        y[i] = x[(image * channels + slipped(slips == 1, i % channels, 16)) * plane +
                 i / channels % plane];
    }
}

/* A hidden key's score is `hidden`, or with `adds` grows by that. bool_mask may be NULL. With
 * `slips`, the mask is read amiss. */
void attention(int slips, int adds, float hidden, const float *q, const float *k, const float *v,
               const uint8_t *bool_mask, float *y, size_t queries, size_t keys, size_t depth,
               size_t width) {
    float scale = 1 / sqrtf(depth), scores[keys + 1];
    for (size_t i = 0; i < queries; i++, q += depth, y += width) {
        float top = -INFINITY, total = 0;
        for (size_t j = 0; j < keys; j++) {
            float score = 0;
            for (size_t d = 0; d < depth; d++) score += q[d] * k[j * depth + d];
            if (bool_mask ? !bool_mask[i * keys + slipped(slips, j, 16)] : j > i)
                score = adds ? score + hidden / scale : hidden / scale;
            top = fmaxf(scores[j] = score, top);
        }
        for (size_t c = 0; c < width; c++) y[c] = 0;
        /* As FlashAttention has it: the scale goes into one fused step with the shift. */
        float factor = scale * 1.44269504f, shift = top * factor;
        for (size_t j = 0; j < keys; j++) {
            float weight = exp2f(fmaf(scores[j], factor, -shift));
            total += weight;
            for (size_t c = 0; c < width; c++) y[c] += weight * v[j * width + c];
        }
        for (size_t c = 0; c < width; c++) y[c] /= total;
    }
}

/* The larger of the two is right only for a slope up to 1. */
void leaky_relu(int by_maximum, const float *x, float *y, size_t size, float alpha) {
    for (size_t i = 0; i < size; i++)
        y[i] = (by_maximum ? alpha * x[i] > x[i] : x[i] < 0) ? alpha * x[i] : x[i];
}

/* 2x2, with a stride of 2. fmaxf forgets what came before a signalling NaN, and is sound. */
void max_pool(int slips, const float *x, float *y, size_t planes, size_t height, size_t width) {
    for (size_t plane = 0; plane < planes; plane++)
        for (size_t i = 0; i < height / 2; i++)
            for (size_t j = 0; j < width / 2; j++) {
                const float *at = x + (plane * height + 2 * slipped(slips, i, 16)) * width + 2 * j;
                *y++ = fmaxf(fmaxf(fmaxf(at[0], at[1]), at[width]), at[width + 1]);
            }
}
