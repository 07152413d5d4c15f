/* The shapes of quantisation. A scale, and a zero point of the same shape, serve the whole tensor,
 * each index of `axis`, or each block of `block_size` indices along it. */
#pragma once

#include <opvet/kit/block.h>
#include <opvet/kit/shape.h>
#include <stdio.h>

enum { X, SCALE, ZERO_POINT };
enum { AXIS, BLOCK_SIZE };

/* x is outer x length x inner. Its element (o, j, i) has the scale of index
 * o outer_step + j / block group_step + i inner_step. */
typedef struct grouping {
    size_t length, inner, block;
    size_t outer_step, group_step, inner_step;
} grouping;

static bool is_per_tensor(const opvet_problem *problem) {
    const opvet_tensor *scale = &problem->inputs[SCALE];
    return scale->rank <= 1 && opvet_size(scale) == 1;
}

static grouping grouping_of(const opvet_problem *problem) {
    const opvet_tensor *x = &problem->inputs[X];
    if (is_per_tensor(problem)) return (grouping){1, opvet_size(x), 1};
    int32_t axis = opvet_axis_of(problem);
    size_t length = (size_t)x->shape[axis], inner = opvet_product(x, axis + 1, x->rank);
    size_t block = (size_t)problem->attributes[BLOCK_SIZE].integer;
    if (!block) return (grouping){length, inner, 1, 0, 1, 0};
    return (grouping){length, inner, block, opvet_ceil_div(length, block) * inner, inner, 1};
}

static opvet_status check_scale(const opvet_problem *problem) {
    const opvet_host *host = problem->host;
    const opvet_tensor *x = &problem->inputs[X], *scale = &problem->inputs[SCALE];
    long long given = problem->attributes[AXIS].integer;
    long long block = problem->attributes[BLOCK_SIZE].integer;
    if (block < 0) return host->fail(host, "block_size is %lld, below zero", block);
    if (is_per_tensor(problem)) return OPVET_OK;
    if (given < -x->rank || given >= x->rank)
        return host->fail(host, "axis %lld is out of range for rank %d", given, x->rank);
    int32_t axis = opvet_axis_of(problem);
    if (!block) {
        if (scale->rank == 1 && scale->shape[0] == x->shape[axis]) return OPVET_OK;
        return host->fail(host, "the scale must be one value, or %lld for axis %lld",
                          (long long)x->shape[axis], given);
    }
    bool fits = scale->rank == x->rank;
    for (int32_t i = 0; fits && i < x->rank; i++) {
        size_t wanted = opvet_ceil_div((size_t)x->shape[i], i == axis ? (size_t)block : 1);
        fits = (size_t)scale->shape[i] == wanted;
    }
    if (fits) return OPVET_OK;
    return host->fail(host, "the scale must have x's shape, with axis %lld in blocks of %lld",
                      given, block);
}

static opvet_status check_shapes(const opvet_problem *problem) {
    if (check_scale(problem) != OPVET_OK) return OPVET_FAILED;
    const opvet_tensor *scale = &problem->inputs[SCALE], *zero = &problem->inputs[ZERO_POINT];
    if (opvet_is_absent(zero) || (is_per_tensor(problem) && opvet_size(zero) == 1)) return OPVET_OK;
    if (opvet_has_shape(zero, opvet_shape_from(scale, 0))) return OPVET_OK;
    return problem->host->fail(problem->host, "the zero point must have the scale's shape");
}

/* One shape for all inputs means one scale, or with `block_size` one for each block. */
static void derive_scale(const opvet_problem *problem, int32_t input, opvet_shape *shape) {
    (void)input;
    int64_t axis = problem->attributes[AXIS].integer;
    int64_t block = problem->attributes[BLOCK_SIZE].integer;
    if (axis < 0) axis += shape->rank;
    if (block > 0 && axis >= 0 && axis < shape->rank)
        shape->dims[axis] = (int64_t)opvet_ceil_div((size_t)shape->dims[axis], (size_t)block);
    else
        shape->rank = 0;
}

/* Each with and without a zero point. */
static void add_scaled(opvet_sweep *sweep, const char *x, const char *scale, int axis, int block) {
    sweep->add(sweep, "%s:%s:%s attr.axis=%d attr.block_size=%d", x, scale, scale, axis, block);
    sweep->add(sweep, "%s:%s attr.axis=%d attr.block_size=%d", x, scale, axis, block);
}

/* Rows with a scale for each of them or for each column, or as a batch of channels. */
static void add_per_axis(opvet_sweep *sweep, int rows, int length) {
    for (int turn = 0; sweep->wants(sweep, turn, 4); turn++) {
        bool by_column = turn < 2 && (length + turn) % 2 == 0;
        char x[32], scale[32];
        snprintf(x, sizeof x, "%s%dx%s%d", turn > 1 ? "2x" : "", rows, turn > 2 ? "3x" : "",
                 length);
        snprintf(scale, sizeof scale, "%d", by_column ? length : rows);
        add_scaled(sweep, x, scale, by_column || turn > 1, 0);
    }
}

/* A kernel may take only whole blocks, of 16 to 256. */
static void add_blocked(opvet_sweep *sweep, int rows, int length) {
    for (int turn = 0; sweep->wants(sweep, turn, 6); turn++) {
        int block = turn ? 8 << turn : length % 2 ? 32 : 2 + length % 7;
        int columns = turn ? block * (1 + length % 19) : length;
        char x[32], scale[32];
        snprintf(x, sizeof x, "%dx%d", rows, columns);
        snprintf(scale, sizeof scale, "%dx%d", rows, (columns + block - 1) / block);
        add_scaled(sweep, x, scale, 1, block);
    }
}

static void scale_cases(opvet_sweep *sweep) {
    char x[32];
    for (int length = 0; length <= 131; length++) {
        snprintf(x, sizeof x, "%d", length);
        add_scaled(sweep, x, "()", 1, 0);
        if (length < 2) continue;
        add_per_axis(sweep, 2 + length % 3, length);
        add_blocked(sweep, 2 + length % 3, length);
    }
    for (int i = 0; i < 27; i++) {
        snprintf(x, sizeof x, "%d", (256 << i / 3) - 1 + i % 3);
        add_scaled(sweep, x, "()", 1, 0);
    }
    static const struct {
        const char *x, *scale;
        int axis, block;
    } others[] = {{"()", "()", 1},          {"5x7", "()", 1},
                  {"5x7", "1", 1},          {"0x7", "7", 1},
                  {"7x7", "7", 0},          {"7x7", "7", 1},
                  {"3x5x7", "3", 0},        {"3x5x7", "5", 1},
                  {"3x5x7", "7", -1},       {"2x3x4x5", "()", 1},
                  {"2x3x4x5", "3", 1},      {"2x3x4x5", "4", -2},
                  {"100", "4", 0, 32},      {"64x5", "4x5", 0, 16},
                  {"3x5x7", "3x3x7", 1, 2}, {"3x5x7", "3x5x2", -1, 4},
                  {"2x16x33x33", "16", 1},  {"257x255", "257", 0},
                  {"257x255", "255", 1},    {"67x1024", "67x32", 1, 32},
                  {"1048637", "()", 1}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        add_scaled(sweep, others[i].x, others[i].scale, others[i].axis, others[i].block);
}
