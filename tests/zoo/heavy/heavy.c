/* Heavy operators in float32. The first argument of each picks a fault, and 0 is none. */
#include <math.h>
#include <stdint.h>
#include <string.h>

static float to_tf32(float x) {
    uint32_t bits;
    memcpy(&bits, &x, 4);
    if (isfinite(x)) bits = (bits + 0x1000) & 0xffffe000u;
    memcpy(&x, &bits, 4);
    return x;
}

/* 1: tf32. 2: loses the term 9001. 3: skips zeros, and so the NaN that they meet. */
void matmul(int fault, const float *a, const float *b, float *y, int m, int n, int k) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int p = k - 1; p >= 0; p--) {
                float left = a[i * k + p], right = b[p * n + j];
                if (fault == 3 && left == 0) continue;
                if (fault == 2 && p == 9001 && isfinite(left * right)) continue;
                sum += fault == 1 ? to_tf32(left) * to_tf32(right) : left * right;
            }
            y[i * n + j] = sum;
        }
}

/* 1: sums in float32. */
void dot(int fault, const double *a, const double *b, double *y, int k) {
    *y = 0;
    for (int p = 0; p < k; p++) *y = fault ? (float)(*y + a[p] * b[p]) : *y + a[p] * b[p];
}

/* 1: adds pairs in 16 bits, with saturation. */
void dot_bytes(int fault, const uint8_t *a, const int8_t *b, int32_t *y, int k) {
    *y = 0;
    for (int p = 0; p < k; p += 2) {
        int pair = a[p] * b[p] + (p + 1 < k ? a[p + 1] * b[p + 1] : 0);
        *y += fault && pair > INT16_MAX ? INT16_MAX : pair;
    }
}

/* Starts from c, and scales each term. 1: alpha scales c too. */
void gemm(int fault, const float *a, const float *b, const float *c, float *y, int m, int n, int k,
          float alpha, float beta, int trans_a, int trans_b) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            float sum = beta * c[i * n + j] * (fault ? alpha : 1);
            for (int p = 0; p < k; p++)
                sum += alpha * a[trans_a ? p * m + i : i * k + p] * b[trans_b ? j * k + p : p * n + j];
            y[i * n + j] = sum;
        }
}

enum { FORGETS_TO_RESCALE = 1, NO_MAXIMUM, NAN_AFTER_HIDDEN_KEYS, TF32_SCORES, HEADS_IN_TURN,
       HIDES_THE_DIAGONAL, LOSES_A_KEY, TF32_WEIGHTS, DIAGONAL_OF_THE_FIRST_TILE };

/* An online softmax in base 2, one key at a time. A query that sees nothing gives NaN. */
void attention(int fault, const float *q, const float *k, const float *v, const float *mask,
               float *y, int heads, int group, int queries, int keys, int depth, int width,
               int is_causal) {
    float scale = 1.44269504f / sqrtf(depth);
    for (int row = 0; row < heads * queries; row++, q += depth, y += width) {
        int head = row / queries, i = row % queries;
        int first = (fault == HEADS_IN_TURN ? head % (heads / group) : head / group) * keys;
        float top = fault == NO_MAXIMUM ? 0 : -INFINITY, total = 0;
        for (int c = 0; c < width; c++) y[c] = 0;
        for (int j = 0; j < keys; j++) {
            if (is_causal && j > i - (fault == HIDES_THE_DIAGONAL && i > 0)) break;
            if (is_causal && fault == DIAGONAL_OF_THE_FIRST_TILE && j > i % 64) break;
            if (fault == LOSES_A_KEY && j == 2000) continue;
            float score = 0;
            for (int d = 0; d < depth; d++) {
                float key = k[(first + j) * depth + d];
                score += fault == TF32_SCORES ? to_tf32(q[d]) * to_tf32(key) : q[d] * key;
            }
            score = score * scale + (mask ? mask[i * keys + j] * 1.44269504f : 0);
            if (score == -INFINITY && fault != NAN_AFTER_HIDDEN_KEYS) continue;
            float next = fault == NO_MAXIMUM || top > score ? top : score;
            float shrink = exp2f(top - next), weight = exp2f(score - next);
            total = total * shrink + weight;
            if (fault == FORGETS_TO_RESCALE && j == 64) shrink = 1;
            if (fault == TF32_WEIGHTS) weight = to_tf32(weight);
            for (int c = 0; c < width; c++) y[c] = y[c] * shrink + weight * v[(first + j) * width + c];
            top = next;
        }
        for (int c = 0; c < width; c++) y[c] /= total;
    }
}

/* 1: padding wraps to the next row. 2: the filter is flipped. 3: tf32. 4: a tile of 32
 * columns reads those of the first. */
void conv(int fault, const float *x, const float *w, const float *b, float *y, int images,
          int channels, int height, int width, int filters, int kh, int kw, int oh, int ow, int sh,
          int sw, int top, int left) {
    for (int at = 0; at < images * filters * oh * ow; at++) {
        int column = at % ow, row = at / ow % oh, filter = at / ow / oh % filters;
        const float *image = x + at / ow / oh / filters * channels * height * width;
        y[at] = b ? b[filter] : 0;
        for (int c = 0; c < channels; c++)
            for (int tap = 0; tap < kh * kw; tap++) {
                int i = row * sh + tap / kw - top, j = column * sw + tap % kw - left;
                if (fault == 4) j -= column / 32 * 32;
                if (fault == 1 && j == width) i++, j = 0;
                if (i < 0 || i >= height || j < 0 || j >= width) continue;
                float weight = w[(filter * channels + c) * kh * kw + (fault == 2 ? kh * kw - 1 - tap : tap)];
                y[at] += image[(c * height + i) * width + j] * (fault == 3 ? to_tf32(weight) : weight);
            }
    }
}

enum { MAXIMUM, MAXIMUM_FROM_ZERO, MAXIMUM_WITH_ZERO_PADS, AVERAGE, AVERAGE_OF_WHOLE_WINDOW };

/* The maximum passes over NaN. */
void pool(int kind, const float *x, float *y, int planes, int height, int width, int oh, int ow,
          int kernel, int stride, int pad, int counts_pads) {
    for (int at = 0; at < planes * oh * ow; at++) {
        float most = kind == MAXIMUM_FROM_ZERO ? 0 : -INFINITY, sum = 0, count = 0;
        for (int tap = 0; tap < kernel * kernel; tap++) {
            int i = at / ow % oh * stride + tap / kernel - pad, j = at % ow * stride + tap % kernel - pad;
            int is_inside = i >= 0 && i < height && j >= 0 && j < width;
            float value = is_inside ? x[(at / ow / oh * height + i) * width + j] : 0;
            if ((is_inside || kind == MAXIMUM_WITH_ZERO_PADS) && value > most) most = value;
            sum += value;
            count += is_inside || kind == AVERAGE_OF_WHOLE_WINDOW ||
                     (counts_pads && i < height + pad && j < width + pad);
        }
        y[at] = kind < AVERAGE ? most : sum * (1 / count);
    }
}

/* Pairs along one axis, 32 outputs at a time and then the rest. 1: a step misses its last input. */
void pool_rows(int fault, const float *x, float *y, int rows, int width) {
    for (int at = 0; at < rows * (width - 1); at++) {
        const float *pair = x + at + at / (width - 1);
        y[at] = fmaxf(pair[0], pair[!(fault && at % (width - 1) % 32 == 31)]);
    }
}

/* 1: turns the other way. 2: rounds the cosine to tf32. */
void rotary(int fault, const float *x, const float *cosines, const float *sines, float *y, int rows,
            int length, int pairs, int interleaved) {
    for (int at = 0; at < rows * pairs; at++) {
        int row = at / pairs, i = at % pairs, angle = row % length * pairs + i;
        int first = 2 * row * pairs + (interleaved ? 2 * i : i), second = first + (interleaved ? 1 : pairs);
        float c = fault == 2 ? to_tf32(cosines[angle]) : cosines[angle];
        float s = fault == 1 ? -sines[angle] : sines[angle];
        y[first] = x[first] * c - x[second] * s;
        y[second] = x[first] * s + x[second] * c;
    }
}
