/* The norms' kernels for long rows. */
#pragma once

#include "../../common/lines.h"
#include "norms_channels.h"

enum { MEAN, SCALE, SHIFT };

static inline opvet_f32v squared_distance(const opvet_f32v *x, const float *given) {
    return (x[0] - given[MEAN]) * (x[0] - given[MEAN]);
}

static inline opvet_f32v scaled_by_tables(const opvet_f32v *x, const float *given) {
    return opvet_fma_f32((x[0] - given[MEAN]) * given[SCALE], x[1], x[2]);
}

static inline opvet_f32v scaled_by_gamma(const opvet_f32v *x, const float *given) {
    return x[0] * given[SCALE] * x[1];
}

static inline opvet_f32v scaled_by_channel(const opvet_f32v *x, const float *given) {
    return opvet_fma_f32(x[0] - given[MEAN], opvet_f32(given[SCALE]), opvet_f32(given[SHIFT]));
}

/* Fills in the mean, if the norm `is_centred`, and r. */
OPVET_INLINE void measure_line(const line *row, bool is_centred, float *given) {
    double share = 1 / (double)row->count;
    given[MEAN] = is_centred ? (float)(line_sum(row, 1, line_first, NULL) * share) : 0;
    double variance = line_sum(row, 1, squared_distance, given) * share;
    given[SCALE] = (float)(1 / sqrt(variance + epsilon_of(row->problem)));
}

OPVET_INLINE void layer_line(line row) {
    float given[2];
    measure_line(&row, true, given);
    line_map(&row, 3, scaled_by_tables, given);
}

OPVET_INLINE void rms_line(line row) {
    float given[2];
    measure_line(&row, false, given);
    line_map(&row, 2, scaled_by_gamma, given);
}

OPVET_INLINE float entry_of(const line *row, int32_t table, size_t c) {
    return opvet_load_part_f32(
        row->dtype,
        (const char *)row->problem->inputs[table].data + c * opvet_dtype_size(row->dtype), 1)[0];
}

static inline size_t channel_length(const opvet_problem *problem) {
    return opvet_product(problem->inputs, 2, problem->inputs->rank);
}

OPVET_INLINE void group_line(line row) {
    float group[2];
    measure_line(&row, true, group);
    size_t length = channel_length(row.problem), channels = row.count / length;
    size_t first = row.index * channels % opvet_size(&row.problem->inputs[1]);
    row.count = length;
    for (size_t c = first; c < first + channels; c++) {
        const float given[] = {group[MEAN], group[SCALE] * entry_of(&row, 1, c),
                               entry_of(&row, 2, c)};
        line_map(&row, 1, scaled_by_channel, given);
        row.in[0] += length * opvet_dtype_size(row.dtype);
        row.out += length * opvet_dtype_size(row.dtype);
    }
}

/* A line is a channel of one sample. */
static inline opvet_rows batch_lines(const opvet_problem *problem) {
    return (opvet_rows){opvet_product(problem->inputs, 0, 2), channel_length(problem), 1, 0x1e, 1};
}

OPVET_INLINE void batch_line(line row) {
    size_t c = row.index % opvet_size(&row.problem->inputs[1]);
    double scale = entry_of(&row, 1, c) / sqrt(entry_of(&row, 4, c) + epsilon_of(row.problem));
    const float given[] = {entry_of(&row, 3, c), (float)scale, entry_of(&row, 2, c)};
    line_map(&row, 1, scaled_by_channel, given);
}
