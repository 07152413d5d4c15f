/* scatter_elements' kernel: it copies x, and then updates each sheet in place. */
#include <opvet/kit/convert.h>

#include "copy.h"
#include "scatter.h"

typedef struct job {
    const opvet_problem *problem;
    layout all;
    _Atomic bool failed;
} job;

OPVET_INLINE void put_run(char *y, const char *updates, const int64_t *places, size_t count,
                          size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(y + (size_t)places[i] * size, updates + i * size, size);
}

#define REDUCED(reduction, a, b, wide)                                                             \
    ((reduction) == ADD                                           ? (wide)(a) + (wide)(b)          \
     : (reduction) == MUL                                         ? (wide)(a) * (wide)(b)          \
     : (a) != (a) || ((reduction) == MAX ? (b) < (a) : (a) < (b)) ? (wide)(a)                      \
                                                                  : (wide)(b))

#define REDUCE_RUN(type, wide)                                                                     \
    for (size_t i = 0; i < count; i++)                                                             \
        ((type *)y)[places[i]] =                                                                   \
            (type)REDUCED(reduction, ((type *)y)[places[i]], ((const type *)updates)[i], wide);

/* float32 has over twice the digits of either, so rounding to it first changes nothing. */
OPVET_INLINE void reduce_halves(opvet_dtype dtype, int64_t reduction, uint16_t *y,
                                const uint16_t *updates, const int64_t *places, size_t count) {
    for (size_t i = 0; i < count; i++) {
        opvet_u16v halves = {y[places[i]], updates[i]};
        opvet_f32v pair = opvet_load_f32(dtype, &halves);
        opvet_store_f32(dtype, &halves, opvet_f32(REDUCED(reduction, pair[0], pair[1], float)));
        y[places[i]] = halves[0];
    }
}

static void apply_run(const opvet_problem *problem, void *y, const void *updates,
                      const int64_t *places, size_t count) {
    int64_t reduction = reduction_of(problem);
    switch (reduction == PUT ? opvet_dtype_size(problem->dtype) : problem->dtype) {
    case 1: put_run(y, updates, places, count, 1); break;
    case 2: put_run(y, updates, places, count, 2); break;
    case 4: put_run(y, updates, places, count, 4); break;
    case 8: put_run(y, updates, places, count, 8); break;
    case OPVET_FLOAT32: REDUCE_RUN(float, float) break;
    case OPVET_FLOAT64: REDUCE_RUN(double, double) break;
    case OPVET_INT32: REDUCE_RUN(int32_t, uint32_t) break;
    case OPVET_INT64: REDUCE_RUN(int64_t, uint64_t) break;
    case OPVET_INT8: REDUCE_RUN(int8_t, int) break;
    case OPVET_UINT8: REDUCE_RUN(uint8_t, int) break;
    case OPVET_FLOAT16: reduce_halves(OPVET_FLOAT16, reduction, y, updates, places, count); break;
    default: reduce_halves(OPVET_BFLOAT16, reduction, y, updates, places, count); break;
    }
}

static void scatter_sheets(void *context, size_t index) {
    job *self = context;
    const opvet_problem *problem = self->problem;
    size_t grain = sheets_per_task(&self->all);
    size_t end = opvet_lesser((index + 1) * grain, self->all.sheets);
    opvet_status status = OPVET_OK;
    int64_t places[OPVET_BLOCK];
    for (size_t unit = index * grain; status == OPVET_OK && unit < end; unit++) {
        sheet on = sheet_at(&self->all, unit);
        for (run at = {0}; next_run(problem, &on, on.y.pitch, &at, places, &status);)
            apply_run(problem, opvet_element(problem->outputs, on.y.first),
                      opvet_element(&problem->inputs[UPDATES], at.first), places, at.count);
    }
    if (status != OPVET_OK) self->failed = true;
}

opvet_status scatter_launch(const opvet_problem *problem) {
    job self = {problem, layout_of(problem)};
    box all = box_between(problem->inputs, problem->outputs);
    box_copy(problem->host, &all);
    opvet_run_tasks(problem->host, opvet_ceil_div(self.all.sheets, sheets_per_task(&self.all)),
                    scatter_sheets, &self);
    return self.failed ? OPVET_FAILED : OPVET_OK;
}
