/* The references' side of the catalogue's elementwise operators. A formula gets a block of each
 * input, broadcast, and fills in the results. */
#pragma once

#include <opvet/kit/block.h>

typedef struct map_block {
    OPVET_ALIGNED double x[3][OPVET_BLOCK]; /* the inputs, if the case's dtype is a float */
    double y[OPVET_BLOCK], error[OPVET_BLOCK];
    int64_t n[3][OPVET_BLOCK]; /* or else; a uint64 keeps its bits */
    int64_t m[OPVET_BLOCK];    /* results that are no floats. They wrap to the output's dtype */
    opvet_block range;
    const opvet_problem *problem;
    double u;
} map_block;

typedef void map_reference(map_block *in);

/* Inputs are padded with ones to whole vectors, so that a formula's loop needs no tail. */
static inline size_t map_length(const map_block *in) { return (in->range.count + 15) & ~15UL; }

#define MAP_EACH(i, in) for (size_t i = 0, i##_end = map_length(in); (i) < i##_end; (i)++)

static inline bool map_is_float64(const map_block *in) {
    return in->problem->outputs->dtype == OPVET_FLOAT64;
}

/* y = function(x). Returns its relative error. */
static inline double map_math(const map_block *in, opvet_function function, const double *x,
                              double *y) {
    return in->problem->host->math(function, in->problem->outputs->dtype, x, map_length(in), y);
}

/* Allows a kernel so many roundoffs of each result; the reference has made `own` of its own. */
static inline void map_allow(map_block *in, double roundoffs, double own) {
    double share = roundoffs * in->u;
    MAP_EACH(i, in) in->error[i] = share * fabs(in->y[i]);
    in->range.own_relative += own * OPVET_ROUNDOFF;
}

/* For a result of one correctly rounded step. Rounding it to the kernel's arithmetic first changes
 * nothing if that is the output's own, or has over twice its digits. */
static inline void map_allow_rounding(map_block *in) {
    double output = opvet_roundoff(in->problem->outputs->dtype);
    map_allow(in, in->u == output || in->u <= output * output / 4 ? 0 : 1, 1);
}

/* Unlike fmin and fmax these are single instructions. They give `b` if either is NaN. */
static inline double map_min(double a, double b) { return a < b ? a : b; }
static inline double map_max(double a, double b) { return a > b ? a : b; }

static inline bool map_is_signed(opvet_dtype dtype) {
    return opvet_dtype_code(dtype) == OPVET_CODE_INT;
}

/* With this bit flipped, two integers of `dtype` compare as int64. */
static inline int64_t map_order_bit(opvet_dtype dtype) {
    return dtype == OPVET_UINT64 ? INT64_MIN : 0;
}

/* The least value of an integer dtype, and the one past its greatest. */
static inline double map_lowest(opvet_dtype dtype) {
    return map_is_signed(dtype) ? -ldexp(1, 8 * (int)opvet_dtype_size(dtype) - 1) : 0;
}

static inline double map_beyond(opvet_dtype dtype) {
    return ldexp(1, 8 * (int)opvet_dtype_size(dtype) - map_is_signed(dtype));
}

static inline void map_wrap(map_block *in, opvet_dtype dtype) {
    if (dtype == OPVET_BOOL || opvet_dtype_size(dtype) == 8) return;
    int64_t mask = (INT64_C(1) << 8 * opvet_dtype_size(dtype)) - 1;
    int64_t sign = map_is_signed(dtype) ? mask / 2 + 1 : 0;
    MAP_EACH(i, in) in->m[i] = ((in->m[i] & mask) ^ sign) - sign;
}

static inline void map_load(map_block *in, int32_t input) {
    size_t count = in->range.count, length = map_length(in);
    if (opvet_dtype_is_float(in->problem->dtype)) {
        opvet_block_load(&in->range, input, in->x[input]);
        for (size_t i = count; i < length; i++) in->x[input][i] = 1;
    } else {
        opvet_block_load_integers(&in->range, input, in->n[input]);
        for (size_t i = count; i < length; i++) in->n[input][i] = 1;
    }
}

/* `has_error` says whether the formula fills in `error`. */
static __attribute__((noinline)) opvet_status map_ref(const opvet_problem *problem, size_t first,
                                                      size_t count, opvet_sink *sink,
                                                      map_reference *formula, bool has_error) {
    map_block in;
    in.problem = problem;
    in.u = problem->compute.roundoff;
    in.range = opvet_blocks(problem, first, count);
    opvet_dtype dtype = problem->outputs->dtype;
    while (opvet_next_block(&in.range)) {
        for (int32_t i = 0; i < problem->input_count; i++) map_load(&in, i);
        in.range.own_relative = 0;
        formula(&in);
        if (opvet_dtype_is_float(dtype)) {
            opvet_block_emit(&in.range, sink, in.y, has_error ? in.error : NULL);
        } else {
            map_wrap(&in, dtype);
            opvet_block_emit_integers(&in.range, sink, in.m);
        }
    }
    return OPVET_OK;
}

/* One element that the default rule finds wrong, in a case of floats. */
typedef struct map_dispute {
    const opvet_problem *problem;
    double x[2]; /* the first two inputs */
    double exact, got;
} map_dispute;

/* Whether it is the answer of another sound kernel. */
typedef bool map_excuse(const map_dispute *at);

static __attribute__((noinline)) void
map_forgive(const opvet_problem *problem, const opvet_tile *tile, bool *wrong, map_excuse *excuse) {
    if (!excuse || !opvet_dtype_is_float(problem->dtype)) return;
    OPVET_ALIGNED double a[OPVET_BLOCK], b[OPVET_BLOCK], got[OPVET_BLOCK];
    opvet_block range = opvet_blocks(problem, tile->first, tile->count);
    opvet_next_block(&range);
    opvet_block_load(&range, 0, a);
    opvet_block_load(&range, problem->input_count > 1, b);
    problem->host->load(problem->outputs, tile->first, tile->count, got);
    for (size_t i = 0; i < tile->count; i++) {
        if (!wrong[i]) continue;
        double exact = tile->exact ? tile->exact[i] : (double)tile->integers[i];
        wrong[i] = !excuse(&(map_dispute){problem, {a[i], b[i]}, exact, got[i]});
    }
}
