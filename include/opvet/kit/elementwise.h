/* Drivers for elementwise operators: they turn formulas into the `ref` and `launch` hooks. */
#ifndef OPVET_KIT_ELEMENTWISE_H
#define OPVET_KIT_ELEMENTWISE_H

#include "block.h"
#include "convert.h"
#include "stream.h"

/* A reference's formula gives, for each of block->count elements, the exact result and the error
 * that a sound kernel may have. */
typedef void opvet_unary_reference(opvet_block *block, const double *x, double *y, double *error);
typedef void opvet_binary_reference(opvet_block *block, const double *a, const double *b, double *y,
                                    double *error);

OPVET_INLINE opvet_status opvet_ref_unary(const opvet_problem *problem, size_t first, size_t count,
                                          opvet_sink *sink, opvet_unary_reference *formula) {
    OPVET_ALIGNED double x[OPVET_BLOCK], y[OPVET_BLOCK], error[OPVET_BLOCK];
    opvet_block block = opvet_blocks(problem, first, count);
    while (opvet_next_block(&block)) {
        opvet_block_load(&block, 0, x);
        formula(&block, x, y, error);
        opvet_block_emit(&block, sink, y, error);
    }
    return OPVET_OK;
}

OPVET_INLINE opvet_status opvet_ref_binary(const opvet_problem *problem, size_t first, size_t count,
                                           opvet_sink *sink, opvet_binary_reference *formula) {
    OPVET_ALIGNED double a[OPVET_BLOCK], b[OPVET_BLOCK], y[OPVET_BLOCK], error[OPVET_BLOCK];
    opvet_block block = opvet_blocks(problem, first, count);
    while (opvet_next_block(&block)) {
        opvet_block_load(&block, 0, a);
        opvet_block_load(&block, 1, b);
        formula(&block, a, b, y, error);
        opvet_block_emit(&block, sink, y, error);
    }
    return OPVET_OK;
}

/* A kernel's piece of work: `count` dense elements of each operand. The output may be an input. */
typedef struct opvet_span {
    const opvet_problem *problem;
    const void *inputs[OPVET_MAX_INPUTS];
    void *output;
    size_t count;
    bool streams; /* the output is large and starts on a line: its stores may bypass the caches */
} opvet_span;

typedef void opvet_span_kernel(const opvet_span *span);

/* Elements in one task: some microseconds of work. */
enum { OPVET_CHUNK = 32 * OPVET_BLOCK };

typedef struct opvet_elementwise_job {
    const opvet_problem *problem;
    opvet_span_kernel *kernel;
    int32_t input_count;
    size_t size;
    size_t step; /* elements in a span */
    bool streams;
    opvet_tensor inputs[OPVET_MAX_INPUTS];
    int64_t strides[OPVET_MAX_INPUTS][OPVET_MAX_RANK];
} opvet_elementwise_job;

static inline void opvet_elementwise_task(void *context, size_t index) {
    const opvet_elementwise_job *job = (const opvet_elementwise_job *)context;
    const opvet_problem *problem = job->problem;
    const opvet_tensor *output = problem->outputs;
    OPVET_ALIGNED uint64_t gathered[OPVET_MAX_INPUTS][OPVET_BLOCK], results[OPVET_BLOCK];

    opvet_span span = {problem, {NULL}, results, 0, false};
    for (int i = 0; i < OPVET_MAX_INPUTS; i++) span.inputs[i] = gathered[i];
    size_t start = index * OPVET_CHUNK, end = opvet_lesser(start + OPVET_CHUNK, job->size);
    for (size_t first = start; first < end; first += span.count) {
        span.count = opvet_lesser(job->step, end - first);
        if (!output->strides) span.output = opvet_element(output, first);
        if (job->streams) {
            size_t head = -(uintptr_t)span.output % OPVET_LINE / opvet_dtype_size(output->dtype);
            span.streams = (uintptr_t)span.output % OPVET_LINE == 0;
            if (head) span.count = opvet_lesser(span.count, head);
        }
        for (int32_t i = 0; i < job->input_count; i++) {
            const opvet_tensor *input = &job->inputs[i];
            if (!input->strides) span.inputs[i] = opvet_element(input, first);
            /* Every block of a broadcast scalar is the same. */
            if (input->strides && (first == start || opvet_size(&problem->inputs[i]) > 1))
                problem->host->gather(input, first, span.count, gathered[i]);
        }
        job->kernel(&span);
        if (output->strides) problem->host->scatter(output, first, span.count, results);
    }
    if (job->streams) opvet_stream_end();
}

/* Runs `kernel` over the one output, on all cores. Dense operands are used where they lie; strided
 * and broadcast ones pass through a buffer, a block at a time. */
static inline opvet_status opvet_launch_elementwise(const opvet_problem *problem,
                                                    opvet_span_kernel *kernel) {
    opvet_elementwise_job job;
    job.problem = problem;
    job.kernel = kernel;
    job.input_count = problem->input_count;
    job.size = opvet_size(problem->outputs);
    bool strided = problem->outputs->strides != NULL;
    for (int32_t i = 0; i < job.input_count; i++) {
        job.inputs[i] = opvet_broadcast(&problem->inputs[i], problem->outputs, job.strides[i]);
        if (job.inputs[i].strides) strided = true;
    }
    job.streams =
        !strided && job.size * opvet_dtype_size(problem->outputs->dtype) >= OPVET_PAST_CACHES;
    job.step = strided ? (size_t)OPVET_BLOCK : (size_t)OPVET_CHUNK;
    opvet_run_tasks(problem->host, opvet_ceil_div(job.size, OPVET_CHUNK), opvet_elementwise_task,
                    &job);
    return OPVET_OK;
}

/* A kernel's formula gets a vector of each input. */
typedef opvet_f32v opvet_formula_f32(const opvet_f32v *x);
typedef opvet_f64v opvet_formula_f64(const opvet_f64v *x);

/* Applies a formula to a span whose `arity` inputs and output have a dtype that opvet_load_f32
 * takes. All arguments but the span should be constants. */
OPVET_INLINE void opvet_map_f32(const opvet_span *span, int arity, opvet_dtype dtype,
                                opvet_formula_f32 *formula) {
    const opvet_span own = *span; /* or each store would make the compiler read it again */
    size_t size = opvet_dtype_size(dtype), i = 0;
    opvet_f32v x[OPVET_MAX_INPUTS];
    for (; i + OPVET_F32_LANES <= own.count; i += OPVET_F32_LANES) {
        for (int k = 0; k < arity; k++)
            x[k] = opvet_load_f32(dtype, (const char *)own.inputs[k] + i * size);
        opvet_f32v y = formula(x);
        if (dtype == OPVET_FLOAT32 && own.streams)
            opvet_stream_vector((float *)own.output + i, (opvet_u64v)y);
        else
            opvet_store_f32(dtype, (char *)own.output + i * size, y);
    }
    if (i == own.count) return;
    for (int k = 0; k < arity; k++)
        x[k] = opvet_load_part_f32(dtype, (const char *)own.inputs[k] + i * size, own.count - i);
    opvet_store_part_f32(dtype, (char *)own.output + i * size, formula(x), own.count - i);
}

OPVET_INLINE void opvet_map_f64(const opvet_span *span, int arity, opvet_formula_f64 *formula) {
    const opvet_span own = *span;
    size_t i = 0;
    opvet_f64v x[OPVET_MAX_INPUTS];
    for (; i + OPVET_F64_LANES <= own.count; i += OPVET_F64_LANES) {
        for (int k = 0; k < arity; k++) x[k] = opvet_load_f64((const double *)own.inputs[k] + i);
        opvet_f64v y = formula(x);
        if (own.streams)
            opvet_stream_vector((double *)own.output + i, (opvet_u64v)y);
        else
            opvet_store_f64((double *)own.output + i, y);
    }
    if (i == own.count) return;
    for (int k = 0; k < arity; k++)
        x[k] = opvet_load_part_f64((const double *)own.inputs[k] + i, own.count - i);
    opvet_store_part_f64((double *)own.output + i, formula(x), own.count - i);
}

/* The same for the case's dtype, one of OPVET_FLOATS. The 16-bit ones compute in float32. */
OPVET_INLINE void opvet_map_floats(const opvet_span *span, int arity, opvet_formula_f32 *f32,
                                   opvet_formula_f64 *f64) {
    switch (span->problem->dtype) {
    case OPVET_FLOAT16: opvet_map_f32(span, arity, OPVET_FLOAT16, f32); break;
    case OPVET_BFLOAT16: opvet_map_f32(span, arity, OPVET_BFLOAT16, f32); break;
    case OPVET_FLOAT32: opvet_map_f32(span, arity, OPVET_FLOAT32, f32); break;
    default: opvet_map_f64(span, arity, f64); break;
    }
}

/* Defines the operator `op` on floats, from a reference's formula and a kernel's formula for each
 * type of vector. Further arguments are fields of opvet_operator, from `summary` to `release`. */
#define OPVET_UNARY_OP(op, reference, f32, f64, ...)                                               \
    static opvet_f32v op##_formula_f32(const opvet_f32v *x) { return f32(x[0]); }                  \
    static opvet_f64v op##_formula_f64(const opvet_f64v *x) { return f64(x[0]); }                  \
    OPVET_FLOAT_OP(op, 1, opvet_ref_unary, reference, __VA_ARGS__)

#define OPVET_BINARY_OP(op, reference, f32, f64, ...)                                              \
    static opvet_f32v op##_formula_f32(const opvet_f32v *x) { return f32(x[0], x[1]); }            \
    static opvet_f64v op##_formula_f64(const opvet_f64v *x) { return f64(x[0], x[1]); }            \
    OPVET_FLOAT_OP(op, 2, opvet_ref_binary, reference, __VA_ARGS__)

#define OPVET_FLOAT_OP(op, arity, driver, reference, ...)                                          \
    OPVET_FLATTEN static opvet_status op##_ref(const opvet_problem *problem, size_t first,         \
                                               size_t count, opvet_sink *sink) {                   \
        return driver(problem, first, count, sink, reference);                                     \
    }                                                                                              \
    OPVET_FLATTEN static void op##_span(const opvet_span *span) {                                  \
        opvet_map_floats(span, arity, op##_formula_f32, op##_formula_f64);                         \
    }                                                                                              \
    static opvet_status op##_launch(const opvet_problem *problem) {                                \
        return opvet_launch_elementwise(problem, op##_span);                                       \
    }                                                                                              \
    static const opvet_operator op = {.name = #op,                                                 \
                                      __VA_ARGS__,                                                 \
                                      .ref = op##_ref,                                             \
                                      .launch = op##_launch,                                       \
                                      .supports = OPVET_SUPPORTS_INPLACE | OPVET_SUPPORTS_STRIDES}

#endif
