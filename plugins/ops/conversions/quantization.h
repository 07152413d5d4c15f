/* quantize_linear and dequantize_linear. A case's dtype is the quantised one. */
#pragma once

#include "../../common/map/map.h"
#include "scales.h"

/* The scale or zero point of each element of a block. */
static void spread(const opvet_block *block, int32_t input, double *values) {
    const opvet_problem *problem = block->problem;
    const opvet_tensor *source = &problem->inputs[input];
    if (input == ZERO_POINT && opvet_is_absent(source)) {
        memset(values, 0, block->count * sizeof *values);
        return;
    }
    if (is_per_tensor(problem)) {
        opvet_block_load(block, input, values);
        return;
    }
    /* Each run of `length` by `inner` elements is a view of the source, in whole blocks. */
    grouping by = grouping_of(problem);
    const int64_t shape[] = {(int64_t)(opvet_size(problem->inputs) / by.length / by.inner),
                             (int64_t)opvet_ceil_div(by.length, by.block),
                             (int64_t)opvet_lesser(by.block, by.length), (int64_t)by.inner};
    const int64_t strides[] = {(int64_t)by.outer_step, (int64_t)by.group_step, 0,
                               (int64_t)by.inner_step};
    opvet_tensor view = {source->data, 1, 0, 4, source->dtype, shape, strides};
    size_t run = by.length * by.inner, padded = (size_t)(shape[1] * shape[2]) * by.inner;
    for (size_t done = 0, count; done < block->count; done += count) {
        size_t at = block->first + done;
        count = opvet_lesser(block->count - done, run == padded ? OPVET_BLOCK : run - at % run);
        problem->host->load(&view, at / run * padded + at % run, count, values + done);
    }
}

typedef struct scaled {
    OPVET_ALIGNED double x[OPVET_BLOCK], scale[OPVET_BLOCK], zero[OPVET_BLOCK];
} scaled;

static void load_scaled(const opvet_block *block, scaled *in) {
    opvet_block_load(block, X, in->x);
    spread(block, SCALE, in->scale);
    spread(block, ZERO_POINT, in->zero);
}

/* NaN gives the lowest value. */
static inline double saturated(double value, double lowest, double highest) {
    return map_min(map_max(value, lowest), highest);
}

static opvet_status quantize_ref(const opvet_problem *problem, size_t first, size_t count,
                                 opvet_sink *sink) {
    scaled in;
    OPVET_ALIGNED int64_t y[OPVET_BLOCK];
    double low = map_lowest(problem->dtype), high = map_beyond(problem->dtype) - 1;
    opvet_block block = opvet_blocks(problem, first, count);
    while (opvet_next_block(&block)) {
        load_scaled(&block, &in);
        for (size_t i = 0, end = block.count; i < end; i++)
            y[i] = (int32_t)saturated(rint(in.x[i] / in.scale[i]) + in.zero[i], low, high);
        opvet_block_emit_integers(&block, sink, y);
    }
    return OPVET_OK;
}

/* A quotient that a kernel rounds may end on the other side of a half. One by a power of two is
 * exact, and so shows where ties go. */
static void quantize_compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    scaled in;
    double got[OPVET_BLOCK], low = map_lowest(problem->dtype),
                             high = map_beyond(problem->dtype) - 1;
    opvet_block block = opvet_blocks(problem, tile->first, tile->count);
    opvet_next_block(&block);
    load_scaled(&block, &in);
    problem->host->load(problem->outputs, tile->first, tile->count, got);
    for (size_t i = 0; i < tile->count; i++) {
        int exponent;
        if (!wrong[i] || frexp(in.scale[i], &exponent) == 0.5) continue;
        double quotient = in.x[i] / in.scale[i], error = 4 * block.roundoff * fabs(quotient);
        wrong[i] = !(got[i] >= saturated(rint(quotient - error) + in.zero[i], low, high) &&
                     got[i] <= saturated(rint(quotient + error) + in.zero[i], low, high));
    }
}

/* A kernel may form x scale - zero scale, which cancels. */
static opvet_status dequantize_ref(const opvet_problem *problem, size_t first, size_t count,
                                   opvet_sink *sink) {
    scaled in;
    OPVET_ALIGNED double y[OPVET_BLOCK], error[OPVET_BLOCK];
    opvet_block block = opvet_blocks(problem, first, count);
    block.own_relative = OPVET_ROUNDOFF;
    double u = block.roundoff;
    while (opvet_next_block(&block)) {
        load_scaled(&block, &in);
        for (size_t i = 0, end = block.count; i < end; i++) {
            y[i] = (in.x[i] - in.zero[i]) * in.scale[i];
            error[i] = 3 * u * (fabs(in.x[i]) + fabs(in.zero[i])) * fabs(in.scale[i]);
        }
        opvet_block_emit(&block, sink, y, error);
    }
    return OPVET_OK;
}

/* A kernel's piece of work: elements whose scales are one, or follow each other. */
typedef struct stretch {
    size_t first, count, scale_at;
    bool has_one_scale;
} stretch;

static stretch stretch_at(const grouping *by, size_t first, size_t end) {
    size_t i = first % by->inner, j = first / by->inner % by->length;
    size_t at = first / by->inner / by->length * by->outer_step + j / by->block * by->group_step +
                i * by->inner_step;
    size_t count = by->inner > 1    ? by->inner - i
                   : by->block == 1 ? by->length - j
                                    : opvet_lesser(by->block - j % by->block, by->length - j);
    bool has_one_scale = by->inner > 1 ? !by->inner_step : by->block > 1;
    return (stretch){first, opvet_lesser(count, end - first), at, has_one_scale};
}

/* Adding 1.5 2^23 leaves no fraction of anything that does not saturate. */
static inline float quantized(float x, float scale, float zero, float low, float high) {
    float y = ((x / scale + 0x1.8p23f) - 0x1.8p23f) + zero;
    y = y > low ? y : low;
    return y < high ? y : high;
}

#define QUANTIZE(x, scale, zero) (int32_t) quantized(x, scale, zero, low, high)
#define DEQUANTIZE(x, scale, zero) ((float)(int32_t)((uint32_t)(x) - (uint32_t)(zero)) * (scale))

#define STRETCH_LOOP(problem, part, from, to, whole, FORMULA)                                      \
    {                                                                                              \
        typedef from source;                                                                       \
        typedef to target;                                                                         \
        const opvet_tensor *zeros = &(problem)->inputs[ZERO_POINT];                                \
        const source *restrict x = opvet_element(&(problem)->inputs[X], (part).first);             \
        const float *restrict scale = opvet_element(&(problem)->inputs[SCALE], (part).scale_at);   \
        const whole *restrict zero = opvet_is_absent(zeros)                                        \
                                         ? (const void *)NO_ZEROS                                  \
                                         : opvet_element(zeros, (part).scale_at);                  \
        target *restrict y = opvet_element((problem)->outputs, (part).first);                      \
        if ((part).has_one_scale)                                                                  \
            for (size_t i = 0; i < (part).count; i++) y[i] = (target)FORMULA(x[i], *scale, *zero); \
        else                                                                                       \
            for (size_t i = 0; i < (part).count; i++)                                              \
                y[i] = (target)FORMULA(x[i], scale[i], zero[i]);                                   \
    }

static const int32_t NO_ZEROS[OPVET_BLOCK];

/* clang-format off */
#define QUANTIZED_TYPES(row, ...) \
    row(OPVET_INT8, int8_t, __VA_ARGS__) row(OPVET_UINT8, uint8_t, __VA_ARGS__) \
    row(OPVET_INT16, int16_t, __VA_ARGS__) row(OPVET_UINT16, uint16_t, __VA_ARGS__)
/* clang-format on */
#define QUANTIZE_ROW(kind, type, problem, part)                                                    \
    if ((problem)->dtype == (kind)) STRETCH_LOOP(problem, part, float, type, type, QUANTIZE)
#define DEQUANTIZE_ROW(kind, type, problem, part)                                                  \
    if ((problem)->dtype == (kind)) STRETCH_LOOP(problem, part, type, float, type, DEQUANTIZE)

static void scale_task(void *context, size_t index) {
    const opvet_problem *problem = context;
    const float low = (float)map_lowest(problem->dtype),
                high = (float)map_beyond(problem->dtype) - 1;
    grouping by = grouping_of(problem);
    size_t first = index * OPVET_CHUNK;
    size_t end = opvet_lesser(first + OPVET_CHUNK, opvet_size(problem->outputs));
    while (first < end) {
        stretch part = stretch_at(&by, first, opvet_lesser(end, first + OPVET_BLOCK));
        if (problem->outputs->dtype == problem->dtype) {
            QUANTIZED_TYPES(QUANTIZE_ROW, problem, part)
        } else {
            QUANTIZED_TYPES(DEQUANTIZE_ROW, problem, part)
            DEQUANTIZE_ROW(OPVET_INT32, int32_t, problem, part)
        }
        first += part.count;
    }
}

static opvet_status scale_launch(const opvet_problem *problem) {
    size_t tasks = opvet_ceil_div(opvet_size(problem->outputs), OPVET_CHUNK);
    opvet_run_tasks(problem->host, tasks, scale_task, (void *)problem);
    return OPVET_OK;
}

static opvet_status scale_infer(const opvet_problem *problem, opvet_result *outputs) {
    return check_shapes(problem) == OPVET_OK ? opvet_infer_same(problem, outputs) : OPVET_FAILED;
}

/* Usual values span much of the dtype. The difference of two int32 must not overflow. */
static void scale_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    double low = map_lowest(problem->dtype), span = map_beyond(problem->dtype) - low;
    if (input == SCALE) return;
    if (opvet_dtype_is_float(problem->inputs[input].dtype))
        values->usual = (opvet_distribution){OPVET_NORMAL, 0, span / 100};
    else if (input == X)
        values->usual = (opvet_distribution){OPVET_UNIFORM, low, low + span - 1};
    else
        values->usual = (opvet_distribution){OPVET_UNIFORM, low + 0.4 * span, low + 0.6 * span};
    if (problem->dtype != OPVET_INT32) return;
    values->largest = 0x1p30 - 1;
    values->usual = (opvet_distribution){OPVET_NORMAL, 0, 1e7};
}

/* Scales are powers of two and x is a multiple of 1/8, so that many quotients are ties. */
static opvet_status gen_halves(const opvet_problem *problem, const opvet_fill *fill) {
    if (fill->input == ZERO_POINT || strcmp(fill->pattern, "halves") != 0) return OPVET_DECLINED;
    uint32_t words[OPVET_BLOCK];
    double values[OPVET_BLOCK];
    problem->host->random(fill->seed, (uint32_t)fill->input, fill->first, fill->count, words);
    for (size_t i = 0; i < fill->count; i++)
        values[i] = fill->input == SCALE ? 0.25 * (1 + words[i] % 2) : (words[i] % 640) / 8.0 - 40;
    problem->host->store(problem->inputs[fill->input].dtype, values, fill->count, fill->elements);
    return OPVET_OK;
}

#define SCALE_VALUES .values = {{OPVET_UNIFORM, 0.01, 0.1}, .stays_usual = true}
#define SCALE_FIELDS                                                                               \
    .attributes = {{"axis", OPVET_ATTRIBUTE_INTEGER, "1", NULL, "where the scales differ"},        \
                   {"block_size", OPVET_ATTRIBUTE_INTEGER, "0", NULL,                              \
                    "indices of `axis` that share a scale, which then has the rank of x"}},        \
    .infer = scale_infer, .cases = scale_cases, .tailor = scale_tailor, .derive = derive_scale,    \
    .launch = scale_launch, .flops = 2

static const opvet_operator quantize_linear_op = {
    .name = "quantize_linear",
    .summary = "round(x / y_scale) + y_zero_point, ties to even, saturated; the dtype is y's",
    .bound = "the quotient may be off by 4 u of itself, unless the scale is a power of two",
    .traits = OPVET_FORGIVES,
    .dtypes = {OPVET_INT8, OPVET_UINT8, OPVET_INT16, OPVET_UINT16},
    .inputs = {{"x", OPVET_FLOAT32, .values = {.is_finite = true}},
               {"y_scale", OPVET_FLOAT32, SCALE_VALUES},
               {"y_zero_point", .is_optional = true}},
    .outputs = {{"y"}},
    .patterns = {{"halves"}},
    .gen = gen_halves,
    .ref = quantize_ref,
    .compare = quantize_compare,
    SCALE_FIELDS,
};

static const opvet_operator dequantize_linear_op = {
    .name = "dequantize_linear",
    .summary = "(x - x_zero_point) x_scale; the dtype is x's",
    .bound = "3 u (|x| + |x_zero_point|) |x_scale|: each may be converted and scaled first",
    .dtypes = {OPVET_INT8, OPVET_UINT8, OPVET_INT16, OPVET_UINT16, OPVET_INT32},
    .inputs = {{"x"},
               {"x_scale", OPVET_FLOAT32, SCALE_VALUES},
               {"x_zero_point", .is_optional = true}},
    .outputs = {{"y", OPVET_FLOAT32}},
    .ref = dequantize_ref,
    SCALE_FIELDS,
};
