/* Kernels of long dense rows, in float32 and straight from the tensors. They stand in for those of
 * kit/rows.h, which take any rows and work in float64, on copies. */
#pragma once

#include <opvet/kit/rows.h>

enum { LINE_INPUTS = 3, LINE_SHORTEST = 32 };

/* A row of each input, and of the output. A table is whole; spare inputs repeat the first. */
typedef struct line {
    const opvet_problem *problem;
    opvet_dtype dtype;
    size_t index, count;
    const char *in[LINE_INPUTS];
    char *out;
} line;

/* `x` has a vector of each input, and `given` what the caller knows of the row. */
typedef opvet_f32v line_formula(const opvet_f32v *x, const float *given);

/* The formula of a vector of the first `arity` inputs. */
OPVET_INLINE opvet_f32v line_at(const line *row, size_t at, int arity, line_formula *formula,
                                const float *given) {
    opvet_f32v x[LINE_INPUTS];
#pragma GCC unroll 3
    for (int i = 0; i < arity; i++)
        x[i] = opvet_load_f32(row->dtype, row->in[i] + at * opvet_dtype_size(row->dtype));
    return formula(x, given);
}

/* The last vector overlaps the one before it, so the output can't be an input. */
OPVET_INLINE void line_map(const line *row, int arity, line_formula *formula, const float *given) {
    size_t size = opvet_dtype_size(row->dtype), last = row->count - OPVET_F32_LANES;
    for (size_t at = 0; at < last; at += OPVET_F32_LANES)
        opvet_store_f32(row->dtype, row->out + at * size, line_at(row, at, arity, formula, given));
    opvet_store_f32(row->dtype, row->out + last * size, line_at(row, last, arity, formula, given));
}

/* Short sums in float32 go into one in float64, so the error hardly grows with the length. */
OPVET_INLINE double line_sum(const line *row, int arity, line_formula *term, const float *given) {
    const size_t lanes = OPVET_F32_LANES;
    size_t at = row->count % lanes;
    opvet_f32v head = opvet_select_f32(opvet_first_lanes_f32(at),
                                       line_at(row, 0, arity, term, given), opvet_f32(0));
    opvet_f64v total = opvet_widen_f32(head, 0) + opvet_widen_f32(head, 1);
    while (at < row->count) {
        size_t end = opvet_lesser(at + 128 * lanes, row->count);
        opvet_f32v sums[4] = {{0}};
        for (; at + 4 * lanes <= end; at += 4 * lanes) {
#pragma GCC unroll 4
            for (size_t k = 0; k < 4; k++)
                sums[k] += line_at(row, at + k * lanes, arity, term, given);
        }
        opvet_f32v sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        for (; at < end; at += lanes) sum += line_at(row, at, arity, term, given);
        total += opvet_widen_f32(sum, 0) + opvet_widen_f32(sum, 1);
    }
    double sum = 0;
    for (size_t lane = 0; lane < OPVET_F64_LANES; lane++) sum += total[lane];
    return sum;
}

static inline opvet_f32v line_first(const opvet_f32v *x, const float *given) {
    return (void)given, x[0];
}

/* Of the first input. NaN is passed over. */
OPVET_INLINE float line_max(const line *row) {
    const size_t lanes = OPVET_F32_LANES;
    opvet_f32v tops[2] = {opvet_f32(-INFINITY), opvet_f32(-INFINITY)};
    for (size_t at = 0; at < row->count; at += 2 * lanes) {
#pragma GCC unroll 2
        for (size_t k = 0; k < 2; k++) {
            size_t first = opvet_lesser(at + k * lanes, row->count - lanes);
            tops[k] = opvet_max(line_at(row, first, 1, line_first, NULL), tops[k]);
        }
    }
    opvet_f32v both = opvet_max(tops[0], tops[1]);
    float top = both[0];
    for (size_t lane = 1; lane < lanes; lane++) top = both[lane] > top ? both[lane] : top;
    return top;
}

typedef struct line_job {
    const opvet_problem *problem;
    opvet_rows rows;
    size_t grain;
} line_job;

OPVET_INLINE line line_of(const line_job *job, size_t index, opvet_dtype dtype) {
    const opvet_problem *problem = job->problem;
    size_t first = index * job->rows.length;
    line row = {problem, dtype, index, job->rows.length,
                .out = opvet_element(problem->outputs, first)};
    for (int32_t i = 0; i < LINE_INPUTS; i++) {
        int32_t input = i < problem->input_count ? i : 0;
        row.in[i] =
            opvet_element(&problem->inputs[input], job->rows.tables >> input & 1 ? 0 : first);
    }
    return row;
}

static inline bool lines_suit(const opvet_problem *problem, const opvet_rows *rows) {
    return problem->dtype != OPVET_FLOAT64 && rows->inner == 1 && rows->length >= LINE_SHORTEST &&
           fmin(problem->compute.roundoff, problem->accumulate.roundoff) >= 0x1p-24;
}

static inline opvet_status lines_launch(const opvet_problem *problem, opvet_rows rows,
                                        opvet_task *task) {
    line_job job = {problem, rows, opvet_ceil_div(OPVET_ROWS_TASK, rows.length)};
    opvet_run_tasks(problem->host, opvet_ceil_div(rows.outer, job.grain), task, &job);
    return OPVET_OK;
}

#define LINE_EACH(job, index, kernel, dtype)                                                       \
    for (size_t i = (index) * (job)->grain, left = (job)->grain; left-- && i < (job)->rows.outer;  \
         i++)                                                                                      \
    kernel(line_of(job, i, dtype))

/* After an OPVET_ROW_METHOD of that name: where `rows_of` suit and `condition` holds of `problem`,
 * `kernel`, an OPVET_INLINE function of a line, takes over. LINE_HOOKS(name) then stands for
 * OPVET_ROW_HOOKS(name). */
#define LINE_METHOD(name, rows_of, kernel, condition)                                              \
    OPVET_FLATTEN static void name##_lines(void *context, size_t index) {                          \
        const line_job *job = context;                                                             \
        switch (job->problem->dtype) {                                                             \
        case OPVET_FLOAT16: LINE_EACH(job, index, kernel, OPVET_FLOAT16); break;                   \
        case OPVET_BFLOAT16: LINE_EACH(job, index, kernel, OPVET_BFLOAT16); break;                 \
        default: LINE_EACH(job, index, kernel, OPVET_FLOAT32); break;                              \
        }                                                                                          \
    }                                                                                              \
    static opvet_status name##_launch_any(const opvet_problem *problem) {                          \
        opvet_rows rows = rows_of(problem);                                                        \
        return lines_suit(problem, &rows) && (condition)                                           \
                   ? lines_launch(problem, rows, name##_lines)                                     \
                   : name##_launch(problem);                                                       \
    }

#define LINE_HOOKS(name) .prepare = name##_prepare, .ref = name##_ref, .launch = name##_launch_any
