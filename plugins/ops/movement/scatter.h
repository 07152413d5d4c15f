/* How scatter_elements' reference and its kernel divide the tensors, and walk the indices. */
#pragma once

#include "indices.h"

enum { REDUCTION = NEGATIVE_INDICES + 1 };
enum { PUT, ADD, MUL, MAX, MIN };
enum { SHEET_ELEMENTS = 1 << 16, LEAST_COLUMNS = 64 };

static inline int64_t reduction_of(const opvet_problem *problem) {
    return problem->attributes[REDUCTION].integer;
}

/* The shapes of x and of the updates, innermost first. Axes are joined where they can be, and one
 * lies on each side of the indices' own. */
typedef struct layout {
    int32_t rank, axis;
    size_t lengths[OPVET_MAX_RANK + 2], updated[OPVET_MAX_RANK + 2];
    size_t columns, layers; /* of a whole sheet */
    size_t across, down,
        sheets; /* along the innermost axis, along that of the layers, and in all */
} layout;

static inline layout layout_of(const opvet_problem *problem) {
    const int64_t *x = problem->inputs[X].shape, *updates = problem->inputs[INDICES].shape;
    layout all = {1, 0, {1}, {1}};
    for (int32_t i = problem->inputs[X].rank - 1; i >= 0; i--) {
        bool is_axis = i == opvet_axis_of(problem);
        if (is_axis || all.lengths[all.rank - 1] != all.updated[all.rank - 1])
            all.lengths[all.rank] = all.updated[all.rank] = 1, all.rank++;
        all.lengths[all.rank - 1] *= (size_t)x[i];
        all.updated[all.rank - 1] *= (size_t)updates[i];
        if (!is_axis) continue;
        all.axis = all.rank - 1;
        all.lengths[all.rank] = all.updated[all.rank] = 1, all.rank++;
    }
    size_t rows = all.lengths[all.axis], outer = all.lengths[all.axis + 1];
    if (!rows || !all.lengths[0]) return all;
    size_t fitting = SHEET_ELEMENTS / rows / LEAST_COLUMNS * LEAST_COLUMNS;
    all.columns = opvet_lesser(opvet_lesser(opvet_greater(fitting, LEAST_COLUMNS), OPVET_BLOCK),
                               all.lengths[0]);
    all.across = opvet_ceil_div(all.lengths[0], all.columns);
    bool is_dense = all.axis == 1 && all.across == 1;
    all.layers = is_dense ? opvet_greater(OPVET_BLOCK / (rows * all.columns), 1) : 1;
    all.down = opvet_ceil_div(outer, all.layers);
    all.sheets = all.across * all.down;
    for (int32_t i = 1; i < all.rank; i++)
        if (i != all.axis && i != all.axis + 1) all.sheets *= all.lengths[i];
    return all;
}

static inline size_t sheet_size(const layout *all) {
    return all->layers * all->lengths[all->axis] * all->columns;
}

static inline size_t sheets_per_task(const layout *all) {
    return opvet_ceil_div(SHEET_ELEMENTS / 4, opvet_greater(sheet_size(all), 1));
}

/* The whole axis, for some neighbouring places on the innermost one; if that is small and dense,
 * for several layers along the next axis out. No update leaves its sheet. */
typedef struct patch {
    size_t first, pitch, layers, rows, columns;
} patch;

typedef struct sheet {
    patch y, updates;
} sheet;

static inline patch patch_at(const layout *all, const size_t *lengths, size_t unit) {
    size_t column = unit % all->across * all->columns, stride = lengths[0];
    patch made = {column, 0, 1, lengths[all->axis],
                  opvet_lesser(all->columns, lengths[0] - opvet_lesser(column, lengths[0]))};
    unit /= all->across;
    for (int32_t i = 1; i < all->rank; stride *= lengths[i++]) {
        if (i == all->axis) {
            made.pitch = stride;
            continue;
        }
        bool is_layered = i == all->axis + 1;
        size_t count = is_layered ? all->down : all->lengths[i];
        size_t place = unit % count * (is_layered ? all->layers : 1);
        unit /= count;
        made.first += place * stride;
        if (place >= lengths[i]) made.columns = 0;
        if (is_layered && made.columns) made.layers = opvet_lesser(all->layers, lengths[i] - place);
    }
    return made;
}

static inline sheet sheet_at(const layout *all, size_t unit) {
    return (sheet){patch_at(all, all->lengths, unit), patch_at(all, all->updated, unit)};
}

/* Some neighbouring updates of a sheet, and the place in it of each. It starts as zeros. */
typedef struct run {
    size_t first, count;
    size_t done, layer, row, column; /* where the next one starts */
} run;

/* Places count `pitch` for each row. On false, `status` says whether all was well. */
static inline bool next_run(const opvet_problem *problem, const sheet *on, size_t pitch, run *at,
                            int64_t places[OPVET_BLOCK], opvet_status *status) {
    const patch from = on->updates;
    size_t left = from.layers * from.rows * from.columns - at->done;
    if (!left) return false;
    bool is_dense = from.pitch == from.columns;
    size_t count = is_dense ? opvet_lesser(left, OPVET_BLOCK) : from.columns;
    size_t layer = at->layer, row = at->row, column = at->column, rows = on->y.rows;
    at->first = from.first + (is_dense ? at->done : (layer * from.rows + row) * from.pitch);
    *status = load_indices(problem, at->first, count, places);
    if (*status != OPVET_OK) return false;
    bool is_line = pitch == 1 && from.layers == 1;
    for (size_t i = 0; !is_line && i < count; i++) {
        places[i] = (int64_t)((layer * rows + (size_t)places[i]) * pitch + column);
        if (++column < from.columns) continue;
        column = 0;
        if (++row == from.rows) row = 0, layer++;
    }
    if (is_line) row += count;
    *at = (run){at->first, count, at->done + count, layer, row, column};
    return true;
}

opvet_status scatter_launch(const opvet_problem *problem);
