/* Examples worked by hand, which an operator's reference and each build's kernel must give. */
#pragma once

#include <stdlib.h>

#include "sitting.h"

/* `form` is an entry of a sweep. `inputs` lists the elements of each, with "|" between. Without a
 * `shape` for the output the operator must refuse, and `output` is a part of what it says. */
typedef struct worked {
    const char *op, *form, *inputs, *shape, *output;
} worked;

enum { WORKED_ELEMENTS = 64 };

static inline const char *worked_read(const char *source, size_t count, double *values) {
    assert_true(count <= WORKED_ELEMENTS);
    for (size_t i = 0; i < count; i++) {
        char *end;
        values[i] = strtod(source, &end);
        source = end;
    }
    source += strspn(source, " ");
    assert_true(*source == '|' || !*source);
    return source + (*source == '|');
}

typedef struct worked_sink {
    opvet_sink sink;
    double got[WORKED_ELEMENTS];
} worked_sink;

static inline void worked_keep(opvet_sink *sink, const opvet_tile *tile) {
    for (size_t i = 0; i < tile->count; i++)
        ((worked_sink *)sink)->got[tile->first + i] =
            tile->exact ? tile->exact[i] : (double)tile->integers[i];
}

static inline void worked_compare(const worked *row, const double *got, size_t count,
                                  double share) {
    double expected[WORKED_ELEMENTS];
    worked_read(row->output, count, expected);
    for (size_t i = 0; i < count; i++)
        if (!(got[i] == expected[i] || (isnan(got[i]) && isnan(expected[i])) ||
              (isfinite(expected[i]) && fabs(got[i] - expected[i]) <= share * fabs(expected[i]))))
            fail_msg("%s %s: element %zu is %.17g, not %.17g", row->op, row->form, i, got[i],
                     expected[i]);
}

static inline bool worked_run(sitting *self, const worked *row, size_t build) {
    const opvet_operator *op = self->builds.builds[build];
    opvet_problem *problem = self->problem;
    size_t size = opvet_size(problem->outputs);
    worked_sink kept = {{worked_keep}};
    opvet_work work = {size, 1, NULL};
    for (size_t i = 0; i < WORKED_ELEMENTS; i++) kept.got[i] = -12345;
    if (op->prepare) assert_int_equal(op->prepare(problem, &work), OPVET_OK);
    problem->state = work.state;
    bool ran = true;
    for (size_t unit = 0; ran && unit < work.units; unit++)
        ran = hook_check(problem->host, op->ref(problem, unit, 1, &kept.sink), &self->why);
    if (op->release) op->release(work.state);
    problem->state = NULL;
    if (!ran) {
        assert_false(hook_check(problem->host, op->launch(problem), &self->why));
        return false;
    }
    worked_compare(row, kept.got, size, 1e-15);
    trial_launch(&self->builds, build);
    problem->host->load(problem->outputs, 0, size, kept.got);
    opvet_dtype dtype = problem->outputs->dtype;
    worked_compare(row, kept.got, size, opvet_dtype_is_float(dtype) ? 2 * ulp_of(dtype, 1) : 0);
    return true;
}

static inline void worked_check(const char *plugin, const worked *row, opvet_dtype dtype) {
    char asked[256];
    snprintf(asked, sizeof asked, "%s %s", row->op, row->form);
    sitting self;
    bool ok = sitting_open(&self, plugin, dtype, asked);
    const char *rest = row->inputs;
    for (int32_t i = 0; i < self.problem->input_count; i++) {
        const opvet_tensor *input = &self.tensors[i];
        double values[WORKED_ELEMENTS];
        rest = worked_read(rest, opvet_size(input), values);
        self.problem->host->store(input->dtype, values, opvet_size(input), input->data);
    }
    if (ok && row->shape) {
        opvet_shape expected;
        assert_true(shape_parse(row->shape, &expected, &self.why));
        assert_shape(self.problem->outputs, expected);
    }
    for (size_t i = 0; ok && i < self.builds.build_count; i++) ok = worked_run(&self, row, i);
    if (ok != (row->shape != NULL))
        fail_msg("%s: %s", asked, ok ? "it is not refused" : self.why.text);
    if (!ok) assert_contains(self.why.text, row->output);
    sitting_close(&self);
}
