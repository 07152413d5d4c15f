/* A trial whose tensors and attributes come from text, with any number of inputs and outputs. */
#pragma once

#include <stdio.h>

#include "model/case.h"
#include "model/tables.h"
#include "model/value.h"
#include "trial.h"

enum { MOST_TENSORS = OPVET_MAX_INPUTS + OPVET_MAX_OUTPUTS };

typedef struct sitting {
    trial builds;
    opvet_problem *problem;
    opvet_tensor tensors[MOST_TENSORS];
    opvet_result results[MOST_TENSORS];
    cause why;
} sitting;

static inline void sitting_place(sitting *self, int32_t i) {
    const opvet_result *made = &self->results[i];
    self->tensors[i] = (opvet_tensor){NULL, 1, 0, made->shape.rank, made->dtype, made->shape.dims};
    self->tensors[i].data =
        test_calloc(opvet_size(&self->tensors[i]) + 1, opvet_dtype_size(made->dtype));
}

static inline void sitting_set_attributes(trial *self, const form *given) {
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

/* `asked` is "softmax 2x3 attr.axis=0": the operator, its shapes, and attributes. Says whether the
 * operator takes that. */
static inline bool sitting_open(sitting *self, const char *plugin, opvet_dtype dtype,
                                const char *asked) {
    char name[32];
    size_t length = strcspn(asked, " ");
    snprintf(name, sizeof name, "%.*s", (int)length, asked);
    memset(self, 0, sizeof *self);
    trial_open(&self->builds, plugin, name, dtype);
    const opvet_operator *op = self->builds.builds[0];
    opvet_problem *problem = self->problem = &self->builds.problem;
    form parsed;
    assert_true(case_parse_form(asked + length + 1, &parsed, &self->why));
    sitting_set_attributes(&self->builds, &parsed);
    const shapes given = parsed.inputs;
    int32_t inputs = problem->input_count = tables_inputs(op);
    problem->inputs = self->tensors;
    for (int32_t i = 0; i < inputs; i++) {
        opvet_result *input = &self->results[i];
        *input = (opvet_result){op->inputs[i].dtype ? op->inputs[i].dtype : dtype,
                                given.each[i < given.count ? i : 0]};
        if (i >= given.count && op->inputs[i].is_optional)
            input->shape = (opvet_shape)SHAPE(0);
        else if (i >= given.count && op->derive)
            op->derive(problem, i, &input->shape);
        sitting_place(self, i);
    }
    for (int32_t i = 0; i < tables_outputs(op); i++)
        self->results[inputs + i].dtype = op->outputs[i].dtype ? op->outputs[i].dtype : dtype;
    if (!hook_check(problem->host, op->infer(problem, self->results + inputs), &self->why))
        return false;
    problem->outputs = self->tensors + inputs;
    problem->output_count = tables_outputs(op);
    for (int32_t i = 0; i < problem->output_count; i++) sitting_place(self, inputs + i);
    return true;
}

static inline void sitting_close(sitting *self) {
    for (size_t i = 0; i < MOST_TENSORS; i++) test_free(self->tensors[i].data);
    trial_close(&self->builds);
}

static inline bool passes(sitting *self, size_t build, double tolerance) {
    verdict found = trial_judge(&self->builds, build, tolerance);
    return found.wrong[0].count + found.wrong[1].count == 0;
}

static inline void assert_verdict(sitting *self, bool is_right, double tolerance,
                                  const char *what) {
    for (size_t build = 0; build < self->builds.build_count; build++)
        if (passes(self, build, tolerance) != is_right)
            fail_msg("%s should %s in build %zu", what, is_right ? "pass" : "fail", build);
}

static inline void assert_own_kernels_pass(sitting *self, const char *what) {
    for (size_t build = 0; build < self->builds.build_count; build++) {
        trial_launch(&self->builds, build);
        if (!passes(self, build, 0)) fail_msg("%s: the kernel of build %zu fails", what, build);
    }
}
