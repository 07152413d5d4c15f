/* The plainest loops that load, store and multiply, built for each instruction set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Sizes are multiples of it, and addresses of 64. */
enum { STREAM_UNIT = 256 };

typedef struct stream_loops {
    /* Reads `read` bytes while it writes `written`, through the caches or past them. */
    void (*move)(const char *from, size_t read, char *to, size_t written, bool bypasses);
    /* Gives the number of operations that it did. */
    double (*multiply_add)(bool is_wide, size_t rounds);
} stream_loops;

extern const stream_loops stream_baseline, stream_avx2, stream_avx512;
