/* How scatter_elements' reference and its kernel divide the tensors, and walk the indices. */
#pragma once

#include "indices.h"

enum { REDUCTION = NEGATIVE_INDICES + 1 };
enum { PUT, ADD, MUL, MAX, MIN };
enum { SHEET_ELEMENTS = 1 << 16, LEAST_COLUMNS = 64 };

static inline int64_t reduction_of(const opvet_problem *problem) {
    return problem->attributes[REDUCTION].integer;
}

/* The whole axis, for some neighbouring places on the last one. No update leaves its sheet. */
typedef struct sheet {
    size_t first, pitch, rows, columns;                             /* of x and y */
    size_t first_update, update_pitch, update_rows, update_columns; /* and of the others */
} sheet;

static inline size_t last_length(const opvet_problem *problem, int32_t input) {
    const opvet_tensor *tensor = &problem->inputs[input];
    return axis_of(problem) == tensor->rank - 1 ? 1 : (size_t)tensor->shape[tensor->rank - 1];
}

static inline size_t sheet_columns(const opvet_problem *problem) {
    size_t fitting = SHEET_ELEMENTS / (size_t)axis_length(problem) / LEAST_COLUMNS * LEAST_COLUMNS;
    return opvet_lesser(opvet_lesser(opvet_greater(fitting, LEAST_COLUMNS), OPVET_BLOCK),
                        last_length(problem, X));
}

/* `line` counts places on the axes that are neither the axis nor the last. */
static inline sheet sheet_at(const opvet_problem *problem, size_t line, size_t column,
                             size_t columns) {
    const opvet_tensor *x = &problem->inputs[X], *indices = &problem->inputs[INDICES];
    int32_t axis = axis_of(problem);
    size_t updated = last_length(problem, INDICES);
    sheet made = {column,
                  (size_t)opvet_stride(x, axis),
                  (size_t)x->shape[axis],
                  opvet_lesser(columns, last_length(problem, X) - column),
                  column,
                  (size_t)opvet_stride(indices, axis),
                  (size_t)indices->shape[axis],
                  column < updated ? opvet_lesser(columns, updated - column) : 0};
    for (int32_t i = x->rank - 2; i >= 0; i--) {
        if (i == axis) continue;
        size_t place = line % (size_t)x->shape[i];
        line /= (size_t)x->shape[i];
        made.first += place * (size_t)opvet_stride(x, i);
        made.first_update += place * (size_t)opvet_stride(indices, i);
        if (place >= (size_t)indices->shape[i]) made.update_columns = 0;
    }
    return made;
}

static inline sheet sheet_of_unit(const opvet_problem *problem, size_t unit) {
    size_t columns = sheet_columns(problem),
           across = opvet_ceil_div(last_length(problem, X), columns);
    return sheet_at(problem, unit / across, unit % across * columns, columns);
}

static inline void plan_sheets(const opvet_problem *problem, opvet_work *work) {
    if (!work->units) return;
    size_t rows = (size_t)axis_length(problem), width = last_length(problem, X);
    size_t columns = sheet_columns(problem);
    work->units = work->units / rows / width * opvet_ceil_div(width, columns);
    work->grain = opvet_ceil_div(SHEET_ELEMENTS / 4, rows * columns);
}

/* A run of a sheet's updates, and for each its row and then its column, `step` further each. */
typedef struct run {
    size_t first, count, step;
    int64_t rows[OPVET_BLOCK];
} run;

/* `turn` starts at 0. On false, `status` says whether all was well. */
static inline bool next_run(const opvet_problem *problem, const sheet *on, run *at, size_t *turn,
                            opvet_status *status) {
    if (*turn >= on->update_rows || !on->update_columns) return false;
    bool is_line = on->update_pitch == 1;
    at->first = on->first_update + *turn * on->update_pitch;
    at->count = is_line ? opvet_lesser(on->update_rows - *turn, OPVET_BLOCK) : on->update_columns;
    at->step = !is_line;
    *turn += is_line ? at->count : 1;
    *status = load_indices(problem, at->first, at->count, at->rows);
    return *status == OPVET_OK;
}

opvet_status scatter_launch(const opvet_problem *problem);
