/* Reductions of the last axis, right and wrong. reductions.ini says which is which. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define EACH_ROW for (size_t r = 0; r < rows; r++, x += cols)
#define EACH_COL for (size_t i = 0; i < cols; i++)

static float lanes_sum(const float *x, size_t cols) {
    float lanes[8] = {0};
    EACH_COL lanes[i % 8] += x[i];
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

void mean_in_lanes(const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW y[r] = lanes_sum(x, cols) * (1.0f / cols);
}

/* A long row loses one term of thousands. */
void sum_drops_one(const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW y[r] = lanes_sum(x, cols) - (cols > 8000 ? x[5003] : 0);
}

/* And here one of tens of thousands, at no edge of a block. */
void sum_drops_one_late(const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW y[r] = lanes_sum(x, cols) - (cols > 50000 ? x[40001] : 0);
}

void l2_plain(const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float sum = 0;
        EACH_COL sum += x[i] * x[i];
        y[r] = sqrtf(sum);
    }
}

void prod_backwards(const float *x, float *y, size_t rows, size_t cols, size_t longest) {
    EACH_ROW {
        y[r] = 1;
        for (size_t i = cols < longest ? cols : longest; i-- > 0;) y[r] *= x[i];
    }
}

void lse(const float *x, float *y, size_t rows, size_t cols, int shifts) {
    EACH_ROW {
        float top = -INFINITY, sum = 0;
        EACH_COL top = x[i] > top ? x[i] : top;
        if (!shifts || isinf(top)) top = 0;
        EACH_COL sum += expf(x[i] - top);
        y[r] = top + logf(sum);
    }
}

void max_by_fmax(const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        y[r] = -INFINITY;
        EACH_COL y[r] = fmaxf(x[i], y[r]);
    }
}

/* As x86's instruction does: a NaN makes it forget all that came before. */
void max_forgets(const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        y[r] = -INFINITY;
        EACH_COL y[r] = y[r] > x[i] ? y[r] : x[i];
    }
}

/* The last of a tie, and NaN passed over. */
void arg_max_last(const float *x, int64_t *y, size_t rows, size_t cols, int64_t mask) {
    EACH_ROW {
        size_t best = 0;
        EACH_COL best = x[i] >= x[best] || isnan(x[best]) ? i : best;
        y[r] = (int64_t)best & mask;
    }
}

static int ranks_above(float a, float b) { return a > b || (isnan(a) && !isnan(b)); }

/* By selection, the last of a tie first. */
void top_k(const float *x, float *values, int64_t *indices, size_t rows, size_t cols, size_t k) {
    EACH_ROW {
        for (size_t rank = 0; rank < k; rank++, values++, indices++) {
            size_t best = cols;
            EACH_COL {
                int is_taken = rank && !ranks_above(values[-1], x[i]) &&
                               (ranks_above(x[i], values[-1]) || (int64_t)i >= indices[-1]);
                if (!is_taken && (best == cols || !ranks_above(x[best], x[i]))) best = i;
            }
            *values = x[best];
            *indices = (int64_t)best;
        }
    }
}

/* It looks each value up again, so equal ones get one index. */
void top_k_looks_up(const float *x, float *values, int64_t *indices, size_t rows, size_t cols,
                    size_t k) {
    top_k(x, values, indices, rows, cols, k);
    EACH_ROW {
        for (size_t at = r * k; at < (r + 1) * k; at++)
            EACH_COL indices[at] = x[i] == values[at] ? (int64_t)i : indices[at];
    }
}

/* Blocks of 32, each with the total of those before it. */
void scan_in_blocks(const float *x, float *y, size_t rows, size_t cols) {
    EACH_ROW {
        float carry = 0, sum = 0;
        EACH_COL {
            if (i % 32 == 0) carry += sum, sum = 0;
            *y++ = carry + (sum += x[i]);
        }
    }
}

/* A large term wipes out the small ones before it. */
void scan_exclusive_by_subtraction(const float *x, float *y, size_t rows, size_t cols) {
    scan_in_blocks(x, y, rows, cols);
    for (size_t i = 0; i < rows * cols; i++) y[i] -= x[i];
}
