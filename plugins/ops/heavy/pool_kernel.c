/* The pools' kernel: it pools down the rows into one padded line, and then along that. Lines that
 * are too short to be worth it, or too long for the cache, go by blocks. */
#include "pool_block.h"

typedef struct job {
    const opvet_problem *problem;
    window slides;
    bool averages;
    size_t parts, per_task; /* rows of the output, or blocks */
    size_t line;            /* the padded length */
    const double *scales;   /* for each column of an average */
    _Atomic bool lacks_memory;
} job;

static inline double merged(bool averages, double y, double x) {
    if (averages) return y + x;
    double most = y > x ? y : x;
    return isnan(y) ? y : most;
}

OPVET_INLINE void merge(bool averages, double *restrict y, size_t spacing, const double *restrict x,
                        size_t count, size_t stride) {
    if (averages)
        for (size_t i = 0; i < count; i++)
            y[i * spacing] = merged(true, y[i * spacing], x[i * stride]);
    else
        for (size_t i = 0; i < count; i++)
            y[i * spacing] = merged(false, y[i * spacing], x[i * stride]);
}

static void pool_row(const job *self, size_t row, double *line, double *x, double *y) {
    const opvet_problem *problem = self->problem;
    const window_axis *deep = self->slides.axes, *down = deep + 1, *across = deep + 2;
    size_t width = (size_t)across->input, count = (size_t)across->output;
    int64_t out_y = (int64_t)row % down->output, slice = (int64_t)row / down->output;
    int64_t out_z = slice % deep->output, channel = slice / deep->output;
    span taps_z = taps_inside(deep, out_z), taps_y = taps_inside(down, out_y);
    for (size_t i = 0; i < taps_z.count; i++)
        for (size_t j = 0; j < taps_y.count; j++) {
            int64_t z =
                channel * deep->input + window_place(deep, out_z, (int64_t)(taps_z.first + i));
            int64_t at = z * down->input + window_place(down, out_y, (int64_t)(taps_y.first + j));
            double *inside = line + across->before;
            problem->host->load(problem->inputs, (size_t)at * width, width, i + j ? x : inside);
            if (i + j) merge(self->averages, inside, 1, x, width, 1);
        }
    for (size_t i = 0; i < count; i++) y[i] = self->averages ? 0 : -INFINITY;
    for (int64_t tap = 0; tap < across->kernel; tap++)
        WITH_STRIDE(merge, (size_t)across->stride, self->averages, y, 1,
                    line + tap * across->dilation, count);
    if (self->averages) {
        double scale =
            1 / (counted_taps(problem, deep, out_z) * counted_taps(problem, down, out_y));
        for (size_t i = 0; i < count; i++) y[i] *= scale * self->scales[i];
    }
    problem->host->store(problem->dtype, y, count, opvet_element(problem->outputs, row * count));
}

static void pool_rows(void *context, size_t index) {
    job *self = context;
    double *line = opvet_scratch(self->problem->host, 3 * self->line, sizeof *line);
    if (!line) {
        self->lacks_memory = true;
        return;
    }
    for (size_t i = 0; i < self->line; i++) line[i] = self->averages ? 0 : -INFINITY;
    span rows = piece_of(self->parts, self->per_task, index);
    for (size_t i = 0; i < rows.count; i++)
        pool_row(self, rows.first + i, line, line + self->line, line + 2 * self->line);
    free(line);
}

typedef struct results {
    bool averages;
    double y[OPVET_BLOCK];
} results;

static inline void merge_run(void *context, size_t first, size_t spacing, const double *x,
                             size_t count, size_t stride) {
    results *all = context;
    merge(all->averages, all->y + first, spacing, x, count, stride);
}

OPVET_FLATTEN static void store_block(const pool_block *block, void *context) {
    const opvet_problem *problem = block->problem;
    size_t count = block->outputs.count;
    results all;
    all.averages = ((const job *)context)->averages;
    for (size_t i = 0; i < count; i++) all.y[i] = all.averages ? 0 : -INFINITY;
    pool_walk(block, merge_run, &all);
    if (all.averages) {
        double terms[OPVET_BLOCK];
        pool_count_terms(block, terms);
        for (size_t i = 0; i < count; i++) all.y[i] /= terms[i];
    }
    problem->host->store(problem->dtype, all.y, count,
                         opvet_element(problem->outputs, block->outputs.first));
}

static void pool_blocks(void *context, size_t index) {
    job *self = context;
    span blocks = piece_of(self->parts, self->per_task, index);
    if (pool_each_block(self->problem, blocks, store_block, self) != OPVET_OK)
        self->lacks_memory = true;
}

static opvet_status run_tasks(job *self, opvet_task *task) {
    const opvet_host *host = self->problem->host;
    opvet_run_tasks(host, opvet_ceil_div(self->parts, self->per_task), task, self);
    return self->lacks_memory ? opvet_fail_memory(host) : OPVET_OK;
}

static opvet_status launch(const opvet_problem *problem, bool averages) {
    job self = {problem, window_of(problem), averages};
    const window_axis *across = &self.slides.axes[WINDOW_AXES - 1];
    size_t count = (size_t)across->output;
    self.line = (size_t)(across->before + across->input + across->after + across->stride);
    if (count < 12 || self.line > 4096) {
        pool_plan plan = pool_plan_of(problem);
        self.parts = plan.blocks, self.per_task = plan.per_task;
        return run_tasks(&self, pool_blocks);
    }
    self.parts = opvet_size(problem->outputs) / count;
    self.per_task =
        opvet_ceil_div(TASK_ELEMENTS, self.line * self.slides.taps / (size_t)across->kernel);
    double *scales = opvet_scratch(problem->host, count, sizeof *scales);
    if (!scales) return opvet_fail_memory(problem->host);
    for (size_t i = 0; averages && i < count; i++)
        scales[i] = 1 / counted_taps(problem, across, (int64_t)i);
    self.scales = scales;
    opvet_status status = run_tasks(&self, pool_rows);
    free(scales);
    return status;
}

opvet_status max_pool_launch(const opvet_problem *problem) { return launch(problem, false); }

opvet_status average_pool_launch(const opvet_problem *problem) { return launch(problem, true); }
