#include "judge/sketch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "judge/explain.h"
#include "model/curve.h"
#include "numeric/view.h"

enum {
    MAP_ROWS = 32,
    MAP_COLUMNS = 64,
    SAMPLED_ELEMENTS = 2048, /* for the curve, beside each tile's worst and its first bad one */
};

typedef struct sheet {
    size_t bad[MAP_ROWS][MAP_COLUMNS];
    curve errors;
} sheet;

typedef struct sketcher {
    onlooker watching;
    const hearing *matter;
    int32_t output;
    size_t rows, columns;           /* of the output: its last axis, and all the others */
    size_t cell_height, cell_width; /* in elements */
    size_t stride;
    sheet *sheets; /* one for each thread */
} sketcher;

static void add_point(const sketcher *self, const heard_tile *heard, size_t i, curve *into) {
    const opvet_problem *problem = self->matter->problem;
    const opvet_tensor *output = &problem->outputs[self->output];
    const opvet_tile *tile = heard->tile;
    double exact = tile->exact[i], magnitude = exact, got;
    view_load(output, tile->first + i, 1, &got);
    if (into->is_of_input)
        view_load(problem->inputs, explain_source_index(problem->inputs, output, tile->first + i),
                  1, &magnitude);
    bool is_finite = isfinite(got) && isfinite(exact);
    if (!is_finite && !heard->wrong[i]) return;
    curve_point point = {fabs(magnitude), is_finite ? heard->ulps[i] : INFINITY, 0,
                         heard->wrong[i]};
    if (isfinite(exact) && !heard->limit->exact)
        point.limit =
            array_limit_of(heard->limit, output->dtype, exact, tile->error ? tile->error[i] : 0) /
            array_limit_of(&(array_limit){.ulps = 1}, output->dtype, exact, 0);
    curve_add(into, point);
}

/* Cell by cell, from the first bad element. */
static void count_bad(const sketcher *self, const heard_tile *heard, size_t i, sheet *into) {
    const opvet_tile *tile = heard->tile;
    while (i < tile->count) {
        size_t row = (tile->first + i) / self->columns, column = (tile->first + i) % self->columns;
        size_t width =
            size_min(self->cell_width - column % self->cell_width, self->columns - column);
        size_t bad = 0;
        for (size_t end = size_min(i + width, tile->count); i < end; i++) bad += heard->wrong[i];
        into->bad[row / self->cell_height][column / self->cell_width] += bad;
    }
}

static void see_tile(onlooker *watching, const heard_tile *heard, size_t thread) {
    sketcher *self = (sketcher *)watching;
    const opvet_tile *tile = heard->tile;
    if (tile->output != self->output || !tile->count) return;
    sheet *into = &self->sheets[thread];
    const bool *first_bad = memchr(heard->wrong, true, tile->count);
    if (first_bad) count_bad(self, heard, (size_t)(first_bad - heard->wrong), into);
    if (!opvet_dtype_is_float(self->matter->problem->outputs[self->output].dtype)) return;
    add_point(self, heard, judge_worst_of(heard->ulps, tile->count), &into->errors);
    if (first_bad) add_point(self, heard, (size_t)(first_bad - heard->wrong), &into->errors);
    size_t start = ceil_div(tile->first, self->stride) * self->stride - tile->first;
    for (size_t i = start; i < tile->count; i += self->stride)
        add_point(self, heard, i, &into->errors);
}

/* Each cell is a digit: the ninths of its elements that are bad, rounded up. */
static void write_map(const sketcher *self, size_t threads, text *out) {
    size_t start = out->length, total = 0;
    text_add_format(out, "{\"rows\":%zu,\"columns\":%zu,\"cell\":[%zu,%zu],\"bad\":[", self->rows,
                    self->columns, self->cell_height, self->cell_width);
    for (size_t row = 0; row * self->cell_height < self->rows; row++) {
        size_t height = size_min(self->cell_height, self->rows - row * self->cell_height);
        text_add(out, row ? ",\"" : "\"");
        for (size_t column = 0; column * self->cell_width < self->columns; column++) {
            size_t width = size_min(self->cell_width, self->columns - column * self->cell_width);
            size_t bad = 0;
            for (size_t i = 0; i < threads; i++) bad += self->sheets[i].bad[row][column];
            text_add_unsigned(out, size_min(ceil_div(9 * bad, height * width), 9));
            total += bad;
        }
        text_add(out, "\"");
    }
    text_add(out, "]}");
    if (!total) text_truncate(out, start);
}

void sketch_output(const hearing *matter, int32_t output, pool *threads, text *map, text *errors) {
    const opvet_tensor *tensor = &matter->problem->outputs[output];
    size_t size = opvet_size(tensor), width = pool_width(threads);
    if (!size) return;
    sketcher self = {{see_tile}, matter, output};
    self.columns = tensor->rank ? (size_t)tensor->shape[tensor->rank - 1] : 1;
    self.rows = size / self.columns;
    self.cell_height = ceil_div(self.rows, MAP_ROWS);
    self.cell_width = ceil_div(self.columns, MAP_COLUMNS);
    self.stride = size / SAMPLED_ELEMENTS | 1; /* odd, so as to meet every lane of a vector */
    self.sheets = memory_new(width, sizeof *self.sheets);
    for (size_t i = 0; i < width; i++)
        self.sheets[i].errors.is_of_input = !matter->op->infer && matter->problem->input_count;

    hearing watched = *matter;
    watched.onlooker = &self.watching;
    verdict *verdicts = memory_new(width, sizeof *verdicts);
    cause ignored; /* the reference has just run on these inputs */
    if (judge(&watched, threads, verdicts, &ignored)) {
        for (size_t i = 1; i < width; i++)
            for (size_t bin = 0; bin < CURVE_BINS; bin++)
                if (self.sheets[i].errors.bins[bin].is_set)
                    curve_add(&self.sheets->errors, self.sheets[i].errors.bins[bin]);
        if (map) write_map(&self, width, map);
        curve_write(&self.sheets->errors, errors);
    }
    free(verdicts);
    free(self.sheets);
}
