/* A kernel's arithmetic on the walk of kit/reduce.h, for floats. It joins a few rows in registers,
 * in the precision of its vectors, and joins that to a float64 total. So the error of a sum hardly
 * grows with its length. */
#ifndef OPVET_KIT_BLOCKED_H
#define OPVET_KIT_BLOCKED_H

#include "reduce.h"
#include "stream.h"

/* What is taken of each element. */
typedef opvet_f32v opvet_term_f32(opvet_f32v x);
typedef opvet_f64v opvet_term_f64(opvet_f64v x);

/* It should be a constant. Joining `neutral` changes nothing. */
typedef struct opvet_blocking {
    opvet_term_f32 *term_f32;
    opvet_term_f64 *term_f64;
    opvet_f32v (*join_f32)(opvet_f32v total, opvet_f32v next);
    opvet_f64v (*join_f64)(opvet_f64v total, opvet_f64v next);
    double neutral;
} opvet_blocking;

/* Here an opvet_f64v holds the bits of an opvet_f32v, unless `dtype` is float64. */

OPVET_INLINE size_t opvet_blocked_lanes(opvet_dtype dtype) {
    return dtype == OPVET_FLOAT64 ? (size_t)OPVET_F64_LANES : (size_t)OPVET_F32_LANES;
}

OPVET_INLINE opvet_f64v opvet_blocked_neutral(opvet_blocking how, opvet_dtype dtype) {
    return dtype == OPVET_FLOAT64 ? opvet_f64(how.neutral)
                                  : (opvet_f64v)opvet_f32((float)how.neutral);
}

OPVET_INLINE opvet_f64v opvet_blocked_term(opvet_blocking how, opvet_dtype dtype, const void *x) {
    return dtype == OPVET_FLOAT64 ? how.term_f64(opvet_load_f64(x))
                                  : (opvet_f64v)how.term_f32(opvet_load_f32(dtype, x));
}

OPVET_INLINE opvet_f64v opvet_blocked_join(opvet_blocking how, opvet_dtype dtype, opvet_f64v a,
                                           opvet_f64v b) {
    return dtype == OPVET_FLOAT64 ? how.join_f64(a, b)
                                  : (opvet_f64v)how.join_f32((opvet_f32v)a, (opvet_f32v)b);
}

/* Joins the first `columns` lanes to their totals. */
OPVET_INLINE void opvet_blocked_settle(opvet_blocking how, opvet_dtype dtype, opvet_f64v joined,
                                       size_t columns, double *totals) {
    bool is_wide = dtype == OPVET_FLOAT64;
    opvet_i64v inside = (opvet_i64v)opvet_first_lanes_f32(is_wide ? 2 * columns : columns);
    joined = opvet_select_f64(inside, joined, opvet_blocked_neutral(how, dtype));
#pragma GCC unroll 2
    for (int half = 0; half < 2 - is_wide; half++, totals += OPVET_F64_LANES) {
        opvet_f64v wide = is_wide ? joined : opvet_widen_f32((opvet_f32v)joined, half);
        opvet_store_f64(totals, how.join_f64(opvet_load_f64(totals), wide));
    }
}

/* One vector's width of some rows. Lanes past `columns` are read only if that is `safe`. */
typedef struct opvet_strip {
    const char *x;
    size_t rows, stride; /* in bytes */
    size_t columns;
    bool safe;
} opvet_strip;

OPVET_INLINE void opvet_join_strip(opvet_blocking how, opvet_dtype dtype, opvet_strip strip,
                                   double *totals) {
    opvet_f64v none = opvet_blocked_neutral(how, dtype), joined[2] = {none, none};
    size_t row = 0;
    for (; strip.safe && row + 4 <= strip.rows; row += 4) {
#pragma GCC unroll 2
        for (size_t k = 0; k < 2; k++) {
            const char *x = strip.x + (row + 2 * k) * strip.stride;
            opvet_f64v pair = opvet_blocked_join(how, dtype, opvet_blocked_term(how, dtype, x),
                                                 opvet_blocked_term(how, dtype, x + strip.stride));
            joined[k] = opvet_blocked_join(how, dtype, joined[k], pair);
        }
    }
    opvet_f64v all = opvet_blocked_join(how, dtype, joined[0], joined[1]);
    for (; strip.safe && row < strip.rows; row++)
        all = opvet_blocked_join(how, dtype, all,
                                 opvet_blocked_term(how, dtype, strip.x + row * strip.stride));
    for (; row < strip.rows; row++) {
        opvet_u32v part =
            opvet_load_bytes(strip.x + row * strip.stride, strip.columns * opvet_dtype_size(dtype));
        all = opvet_blocked_join(how, dtype, all, opvet_blocked_term(how, dtype, &part));
    }
    opvet_blocked_settle(how, dtype, all, strip.columns, totals);
}

/* Rows of OPVET_REDUCE_LANES that follow each other are read as a few streams, which a core
 * fetches faster than one. Returns how many it took. */
OPVET_INLINE size_t opvet_join_stream(opvet_blocking how, opvet_dtype dtype, const char *x,
                                      size_t rows, double *totals) {
    enum { VECTORS = 8, DEPTH = 32, PAGE = 4096 };
    size_t lanes = opvet_blocked_lanes(dtype), across = OPVET_REDUCE_LANES / lanes;
    size_t steps = rows * across / VECTORS, size = opvet_dtype_size(dtype);
    /* Streams within one page would confuse the prefetcher, so short ones are interleaved. */
    bool are_apart = steps * OPVET_REDUCE_LANES * size >= PAGE;
    size_t gap = (are_apart ? steps : 1) * OPVET_REDUCE_LANES * size;
    size_t advance = (are_apart ? 1 : VECTORS / across) * OPVET_REDUCE_LANES * size;
    for (size_t step = 0; step < steps;) {
        opvet_f64v joined[VECTORS];
#pragma GCC unroll 8
        for (size_t k = 0; k < VECTORS; k++) joined[k] = opvet_blocked_neutral(how, dtype);
        for (size_t end = opvet_lesser(step + DEPTH, steps); step < end; step++, x += advance) {
#pragma GCC unroll 8
            for (size_t k = 0; k < VECTORS; k++) {
                const char *next = x + k / across * gap + k % across * lanes * size;
                joined[k] =
                    opvet_blocked_join(how, dtype, joined[k], opvet_blocked_term(how, dtype, next));
            }
        }
#pragma GCC unroll 8
        for (size_t k = VECTORS; k-- > 0;) {
            if (k >= across)
                joined[k % across] = opvet_blocked_join(how, dtype, joined[k % across], joined[k]);
            else
                opvet_blocked_settle(how, dtype, joined[k], lanes, totals + k * lanes);
        }
    }
    return steps * VECTORS / across;
}

OPVET_INLINE void opvet_join_patch(opvet_blocking how, opvet_dtype dtype, const opvet_tensor *x,
                                   opvet_patch patch, double *totals) {
    size_t size = opvet_dtype_size(dtype), lanes = opvet_blocked_lanes(dtype), row = 0;
    const char *start = (const char *)x->data + patch.first * size;
    if (patch.stride == OPVET_REDUCE_LANES && patch.columns == OPVET_REDUCE_LANES)
        row = opvet_join_stream(how, dtype, start, patch.rows, totals);
    if (row == patch.rows) return;
    /* Rows that lie far apart are each a stream for the prefetcher, which follows only a few. */
    size_t end = opvet_size(x), batch = end * size >= OPVET_PAST_CACHES ? 8 : 16;
    for (; row < patch.rows; row += batch) {
        size_t rows = opvet_lesser(batch, patch.rows - row);
        size_t room = end - (patch.first + (row + rows - 1) * patch.stride);
        for (size_t column = 0; column < patch.columns; column += lanes) {
            opvet_strip strip = {start + (row * patch.stride + column) * size, rows,
                                 patch.stride * size, opvet_lesser(lanes, patch.columns - column),
                                 column + lanes <= room};
            opvet_join_strip(how, dtype, strip, totals + column);
        }
    }
}

/* The `add` of an opvet_arithmetic whose totals are in `value` alone. */
OPVET_INLINE void opvet_join_blocked(const opvet_problem *problem, const opvet_patch *patch,
                                     opvet_totals *totals, opvet_blocking how) {
    const opvet_tensor *x = problem->inputs;
    double *values = totals->value + patch->total;
    switch (x->dtype) {
    case OPVET_FLOAT16: opvet_join_patch(how, OPVET_FLOAT16, x, *patch, values); break;
    case OPVET_BFLOAT16: opvet_join_patch(how, OPVET_BFLOAT16, x, *patch, values); break;
    case OPVET_FLOAT32: opvet_join_patch(how, OPVET_FLOAT32, x, *patch, values); break;
    default: opvet_join_patch(how, OPVET_FLOAT64, x, *patch, values); break;
    }
}

#endif
