/* scatter_elements' kernel: it copies x, and then updates each sheet in place. */
#include "copy.h"
#include "scatter.h"

typedef struct job {
    const opvet_problem *problem;
    opvet_work work;
    _Atomic bool failed;
} job;

OPVET_INLINE void put_run(char *y, const char *updates, const run *at, size_t pitch, size_t size) {
    for (size_t i = 0; i < at->count; i++)
        memcpy(y + ((size_t)at->rows[i] * pitch + i * at->step) * size, updates + i * size, size);
}

#define REDUCED(reduction, a, b, wide)                                                             \
    ((reduction) == ADD                                           ? (wide)(a) + (wide)(b)          \
     : (reduction) == MUL                                         ? (wide)(a) * (wide)(b)          \
     : (a) != (a) || ((reduction) == MAX ? (b) < (a) : (a) < (b)) ? (wide)(a)                      \
                                                                  : (wide)(b))

#define REDUCE_RUN(type, wide)                                                                     \
    for (size_t i = 0; i < at->count; i++) {                                                       \
        size_t place = (size_t)at->rows[i] * pitch + i * at->step;                                 \
        ((type *)y)[place] =                                                                       \
            (type)REDUCED(reduction, ((type *)y)[place], ((const type *)updates)[i], wide);        \
    }

static void reduce_halves(const opvet_problem *problem, char *y, const run *at, size_t pitch) {
    const opvet_host *host = problem->host;
    int64_t reduction = reduction_of(problem);
    opvet_tensor from_here = *problem->outputs;
    from_here.data = y;
    double updates[OPVET_BLOCK], value;
    host->load(&problem->inputs[UPDATES], at->first, at->count, updates);
    for (size_t i = 0; i < at->count; i++) {
        size_t place = (size_t)at->rows[i] * pitch + i * at->step;
        host->load(&from_here, place, 1, &value);
        value = REDUCED(reduction, value, updates[i], double);
        host->store(problem->dtype, &value, 1, opvet_element(&from_here, place));
    }
}

static void apply_run(const opvet_problem *problem, char *y, const run *at, size_t pitch) {
    const char *updates = opvet_element(&problem->inputs[UPDATES], at->first);
    int64_t reduction = reduction_of(problem);
    switch (reduction == PUT ? opvet_dtype_size(problem->dtype) : problem->dtype) {
    case 1: put_run(y, updates, at, pitch, 1); break;
    case 2: put_run(y, updates, at, pitch, 2); break;
    case 4: put_run(y, updates, at, pitch, 4); break;
    case 8: put_run(y, updates, at, pitch, 8); break;
    case OPVET_FLOAT32: REDUCE_RUN(float, float) break;
    case OPVET_FLOAT64: REDUCE_RUN(double, double) break;
    case OPVET_INT32: REDUCE_RUN(int32_t, uint32_t) break;
    case OPVET_INT64: REDUCE_RUN(int64_t, uint64_t) break;
    case OPVET_INT8: REDUCE_RUN(int8_t, int) break;
    case OPVET_UINT8: REDUCE_RUN(uint8_t, int) break;
    default: reduce_halves(problem, y, at, pitch); break;
    }
}

static void scatter_sheets(void *context, size_t index) {
    job *self = context;
    const opvet_problem *problem = self->problem;
    size_t end = opvet_lesser((index + 1) * self->work.grain, self->work.units);
    opvet_status status = OPVET_OK;
    run at;
    for (size_t unit = index * self->work.grain; status == OPVET_OK && unit < end; unit++) {
        sheet on = sheet_of_unit(problem, unit);
        for (size_t turn = 0; next_run(problem, &on, &at, &turn, &status);)
            apply_run(problem, opvet_element(problem->outputs, on.first), &at, on.pitch);
    }
    if (status != OPVET_OK) self->failed = true;
}

opvet_status scatter_launch(const opvet_problem *problem) {
    job self = {problem, {opvet_size(problem->outputs), 1}};
    box all = box_between(problem->inputs, problem->outputs);
    box_copy(problem->host, &all);
    plan_sheets(problem, &self.work);
    opvet_run_tasks(problem->host, opvet_ceil_div(self.work.units, self.work.grain), scatter_sheets,
                    &self);
    return self.failed ? OPVET_FAILED : OPVET_OK;
}
