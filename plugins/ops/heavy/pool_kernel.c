/* The pools' kernel: it pools down the rows into one padded line, and then along that. */
#include "pool.h"

typedef struct job {
    const opvet_problem *problem;
    window slides;
    bool averages;
    size_t rows, per_task; /* of the output */
    size_t line;           /* the padded length */
    const double *scales;  /* for each column of an average */
    _Atomic bool lacks_memory;
} job;

OPVET_INLINE void merge(bool averages, double *restrict y, const double *restrict x, size_t count,
                        size_t stride) {
    if (averages)
        for (size_t i = 0; i < count; i++) y[i] += x[i * stride];
    else
        for (size_t i = 0; i < count; i++)
            y[i] = y[i] >= x[i * stride] || isnan(y[i]) ? y[i] : x[i * stride];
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
            if (i + j) merge(self->averages, inside, x, width, 1);
        }
    for (size_t i = 0; i < count; i++) y[i] = self->averages ? 0 : -INFINITY;
    for (int64_t tap = 0; tap < across->kernel; tap++)
        WITH_STRIDE(merge, (size_t)across->stride, self->averages, y, line + tap * across->dilation,
                    count);
    if (self->averages) {
        double scale =
            1 / (counted_taps(problem, deep, out_z) * counted_taps(problem, down, out_y));
        for (size_t i = 0; i < count; i++) y[i] *= scale * self->scales[i];
    }
    problem->host->store(problem->dtype, y, count, opvet_element(problem->outputs, row * count));
}

static void pool_rows(void *context, size_t index) {
    job *self = context;
    double *line = opvet_scratch(3 * self->line, sizeof *line);
    if (!line) {
        self->lacks_memory = true;
        return;
    }
    for (size_t i = 0; i < self->line; i++) line[i] = self->averages ? 0 : -INFINITY;
    span rows = piece_of(self->rows, self->per_task, index);
    for (size_t i = 0; i < rows.count; i++)
        pool_row(self, rows.first + i, line, line + self->line, line + 2 * self->line);
    free(line);
}

static opvet_status launch(const opvet_problem *problem, bool averages) {
    job self = {problem, window_of(problem), averages};
    const window_axis *across = &self.slides.axes[WINDOW_AXES - 1];
    size_t count = (size_t)across->output;
    self.line = (size_t)(across->before + across->input + across->after + across->stride);
    self.rows = opvet_size(problem->outputs) / count;
    self.per_task =
        opvet_ceil_div(TASK_ELEMENTS, self.line * self.slides.taps / (size_t)across->kernel);
    double *scales = opvet_scratch(count, sizeof *scales);
    if (!scales) return fail_memory(problem->host);
    for (size_t i = 0; averages && i < count; i++)
        scales[i] = 1 / counted_taps(problem, across, (int64_t)i);
    self.scales = scales;
    opvet_run_tasks(problem->host, opvet_ceil_div(self.rows, self.per_task), pool_rows, &self);
    free(scales);
    return self.lacks_memory ? fail_memory(problem->host) : OPVET_OK;
}

opvet_status max_pool_launch(const opvet_problem *problem) { return launch(problem, false); }

opvet_status average_pool_launch(const opvet_problem *problem) { return launch(problem, true); }
