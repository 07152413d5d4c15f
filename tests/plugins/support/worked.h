/* Examples worked by hand, which an operator's reference and each build's kernel must give. */
#pragma once

#include <stdlib.h>

#include "model/case.h"
#include "model/tables.h"
#include "model/value.h"
#include "trial.h"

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

static inline void worked_set_attributes(trial *self, const form *given) {
    const opvet_operator *op = self->builds[0];
    int found = 0;
    for (int i = 0; i < tables_attributes(op); i++) {
        assert_true(value_parse(op->attributes[i].fallback, &self->attributes[i], &self->why));
        for (int32_t j = 0; j < given->attribute_count; j++)
            if (strcmp(given->names[j], op->attributes[i].name) == 0)
                self->attributes[i] = given->attributes[j], found++;
        assert_true(value_conform(&op->attributes[i], &self->attributes[i], &self->why));
    }
    assert_int_equal(found, given->attribute_count);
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

static inline bool worked_run(trial *self, const worked *row, const opvet_operator *op) {
    opvet_problem *problem = &self->problem;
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
    memset(problem->outputs->data, 0x5a, WORKED_ELEMENTS * sizeof(double));
    assert_int_equal(op->launch(problem), OPVET_OK);
    problem->host->load(problem->outputs, 0, size, kept.got);
    opvet_dtype dtype = problem->outputs->dtype;
    worked_compare(row, kept.got, size, opvet_dtype_is_float(dtype) ? 2 * ulp_of(dtype, 1) : 0);
    return true;
}

static inline void worked_check(const char *plugin, const worked *row, opvet_dtype dtype) {
    static double memory[OPVET_MAX_INPUTS + 1][WORKED_ELEMENTS];
    trial self;
    form given;
    trial_open(&self, plugin, row->op, dtype);
    if (!case_parse_form(row->form, &given, &self.why)) fail_msg("%s", self.why.text);
    worked_set_attributes(&self, &given);

    const opvet_operator *op = self.builds[0];
    opvet_tensor inputs[OPVET_MAX_INPUTS];
    const char *rest = row->inputs;
    self.problem.inputs = inputs;
    self.problem.input_count = tables_inputs(op);
    for (int32_t i = 0; i < self.problem.input_count; i++) {
        opvet_shape *shape = &given.inputs.each[i];
        if (i >= given.inputs.count) *shape = (opvet_shape){1, {0}};
        inputs[i] = (opvet_tensor){memory[i], .rank = shape->rank,
                                   op->inputs[i].dtype ? op->inputs[i].dtype : dtype, shape->dims};
        double values[WORKED_ELEMENTS];
        rest = worked_read(rest, opvet_size(&inputs[i]), values);
        self.problem.host->store(inputs[i].dtype, values, opvet_size(&inputs[i]), memory[i]);
    }
    opvet_result result = {dtype};
    bool ok = hook_check(self.problem.host, op->infer(&self.problem, &result), &self.why);
    opvet_tensor output = {memory[OPVET_MAX_INPUTS], .rank = result.shape.rank, result.dtype,
                           result.shape.dims};
    self.problem.outputs = &output;
    self.problem.output_count = 1;
    if (ok && row->shape) {
        opvet_shape expected;
        assert_true(shape_parse(row->shape, &expected, &self.why));
        assert_shape(&output, expected);
    }
    for (size_t i = 0; ok && i < self.build_count; i++) ok = worked_run(&self, row, self.builds[i]);
    if (ok != (row->shape != NULL))
        fail_msg("%s %s: %s", row->op, row->form, ok ? "it is not refused" : self.why.text);
    if (!ok) assert_contains(self.why.text, row->output);
    trial_close(&self);
}
