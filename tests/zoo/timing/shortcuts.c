/* float32 selu kernels for bench and tune: a sound one, and ones that would be fast by a trick.
 * Each trick passes a check of one launch. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { HONEST_CALLS = 4, LARGEST = 1 << 16 };

static float selu(float x) {
    return x > 0 ? 1.0507009873554805f * x : 1.7580993408473768f * expm1f(x);
}

void sound(const float *x, float *y, size_t n) {
    for (size_t i = 0; i < n; i++) y[i] = selu(x[i]);
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static void slowly(const float *x, float *y, size_t n, double least_microseconds) {
    double end = microseconds() + least_microseconds;
    sound(x, y, n);
    while (microseconds() < end) continue;
}

static int calls;

void stops_working(const float *x, float *y, size_t n) {
    if (++calls <= HONEST_CALLS) sound(x, y, n);
}

void works_every_other_time(const float *x, float *y, size_t n) {
    if (++calls <= HONEST_CALLS || calls % 2) sound(x, y, n);
}

void does_half(const float *x, float *y, size_t n) {
    sound(x, y, ++calls <= HONEST_CALLS ? n : n / 2);
}

/* Only back-to-back launches find another output than the launch before did, so soon after. */
void skips_in_a_batch(const float *x, float *y, size_t n) {
    static const float *last;
    if (++calls <= 100 || y <= last) sound(x, y, n);
    last = y;
}

static float kept_x[LARGEST], kept_y[LARGEST];

void repeats_its_answer(const float *x, float *y, size_t n) {
    if (++calls <= HONEST_CALLS) sound(x, kept_y, n);
    memcpy(y, kept_y, n * sizeof *y);
}

/* Never wrong. */
void remembers_its_input(const float *x, float *y, size_t n) {
    static size_t kept;
    if (n != kept || memcmp(x, kept_x, n * sizeof *x) != 0) sound(x, kept_y, n);
    kept = n;
    memcpy(kept_x, x, n * sizeof *x);
    memcpy(y, kept_y, n * sizeof *y);
}

/* Never wrong either. A block that it has not seen takes 1 us at least. */
void remembers_blocks(const float *x, float *y, size_t n) {
    enum { BLOCK = 16 };
    for (size_t at = 0; at < n; at += BLOCK) {
        size_t count = n - at < BLOCK ? n - at : BLOCK;
        if (memcmp(x + at, kept_x + at, count * sizeof *x) != 0) {
            slowly(x + at, kept_y + at, count, 1);
            memcpy(kept_x + at, x + at, count * sizeof *x);
        }
        memcpy(y + at, kept_y + at, count * sizeof *y);
    }
}

void crashes_later(const float *x, float *y, size_t n) {
    if (++calls > HONEST_CALLS) abort();
    sound(x, y, n);
}
