/* Puts outputs before the core's judge, with an operator's reference of every build. The outputs
 * are worked by hand, or come from a plain formula of one row in long double. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "judge/judge.h"
#include "worked.h"

enum { MOST_TENSORS = 7, LONGEST_ROW = 140000 };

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
    worked_set_attributes(&self->builds, &parsed);
    const shapes given = parsed.inputs;
    int32_t inputs = problem->input_count = tables_inputs(op);
    problem->inputs = self->tensors;
    for (int32_t i = 0; i < inputs; i++) {
        self->results[i] = (opvet_result){dtype, given.each[i < given.count ? i : 0]};
        if (i >= given.count && op->derive) op->derive(problem, i, &self->results[i].shape);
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

static inline void put(const sitting *self, const opvet_tensor *tensor, size_t at,
                       long double value) {
    size_t size = opvet_dtype_size(tensor->dtype);
    char *to = (char *)tensor->data + at * size;
    if (opvet_dtype_is_float(tensor->dtype))
        self->problem->host->store(tensor->dtype, &(double){(double)value}, 1, to);
    else
        memcpy(to, &(int64_t){(int64_t)value}, size);
}

static inline long double get(const sitting *self, const opvet_tensor *tensor, size_t at) {
    double value;
    self->problem->host->load(tensor, at, 1, &value);
    return value;
}

/* Whether one build's reference passes the outputs, by the default rule or by `tolerance`. */
static inline bool passes(sitting *self, size_t build, double tolerance) {
    test asked = {.equal_nan = true};
    asked.rtol.is_set = asked.atol.is_set = tolerance > 0;
    asked.rtol.value = asked.atol.value = tolerance;
    const opvet_problem *problem = self->problem;
    const float_format *compute =
        dtype_find(problem->dtype == OPVET_FLOAT64 ? OPVET_FLOAT64 : OPVET_FLOAT32)->format;
    hearing matter = {self->builds.builds[build], problem};
    for (int32_t i = 0; i < problem->output_count; i++)
        matter.rules[i] = rule_for(&asked, matter.op, problem->outputs[i].dtype, compute);
    verdict verdicts[4];
    assert_true(judge(&matter, self->builds.lender.threads, verdicts, &self->why));
    return verdicts->wrong[0].count + verdicts->wrong[1].count == 0;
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

/* Lists of numbers fill the tensors in order; a '|' parts one list of outputs from the next. */
typedef struct example {
    const char *asked, *inputs, *right, *wrong;
    opvet_dtype dtype; /* default: float32 */
} example;

static inline const char *fill_from(const sitting *self, const opvet_tensor *tensors, int32_t count,
                                    const char *numbers) {
    for (int32_t i = 0; i < count; i++)
        for (size_t at = 0; at < opvet_size(&tensors[i]); at++) {
            char *end;
            put(self, &tensors[i], at, strtold(numbers, &end));
            assert_true(end > numbers);
            numbers = end + strspn(end, " ;");
        }
    assert_true(*numbers == '|' || !*numbers);
    return *numbers ? numbers + 1 : NULL;
}

static inline void check_examples(const char *plugin, const example *table, size_t count) {
    for (const example *row = table; row < table + count; row++) {
        sitting self;
        assert_true(
            sitting_open(&self, plugin, row->dtype ? row->dtype : OPVET_FLOAT32, row->asked));
        const opvet_problem *problem = self.problem;
        fill_from(&self, problem->inputs, problem->input_count, row->inputs);
        for (int is_right = 0; is_right < 2; is_right++)
            for (const char *next = is_right ? row->right : row->wrong; next;) {
                char what[256];
                snprintf(what, sizeof what, "%s of %s: %.*s", row->asked, row->inputs,
                         (int)strcspn(next, "|"), next);
                next = fill_from(&self, problem->outputs, problem->output_count, next);
                assert_verdict(&self, is_right, 0, what);
            }
        assert_own_kernels_pass(&self, row->asked);
        sitting_close(&self);
    }
}

static inline void assert_rejected(const char *plugin, const char *asked, const char *words) {
    sitting self;
    assert_false(sitting_open(&self, plugin, OPVET_FLOAT32, asked));
    assert_contains(self.why.text, words);
    sitting_close(&self);
}

/* One row of each input, and of each output. A table's entries stand beside their elements. */
typedef struct plain_row {
    size_t n;
    long double in[5][LONGEST_ROW], out[2][LONGEST_ROW];
} plain_row;

typedef void plain_formula(plain_row *row);

/* The first input is outer x length x inner, and element i goes with entry i / repeat % size of a
 * smaller input. */
typedef struct row_layout {
    const char *asked;
    size_t length, inner, repeat;
} row_layout;

typedef enum flaw { NO_FLAW, DROPS_A_TERM, IS_NARROW, GIVES_ZEROS } flaw;

static inline void apply_plainly(sitting *self, const row_layout *cut, plain_formula *formula,
                                 flaw with) {
    static plain_row row;
    const opvet_problem *problem = self->problem;
    size_t inner = cut->inner, rows = opvet_size(problem->inputs) / cut->length;
    for (size_t r = 0; r < rows; r++) {
        row.n = cut->length;
        for (int32_t i = 0; i < problem->input_count; i++)
            for (size_t j = 0, size = opvet_size(&problem->inputs[i]); j < row.n; j++) {
                size_t at = (r / inner * row.n + j) * inner + r % inner;
                if (size < rows * row.n) at = at / cut->repeat % size;
                double value = (double)get(self, &problem->inputs[i], at);
                if (with == IS_NARROW) problem->host->round(OPVET_FLOAT16, &value, 1);
                row.in[i][j] = value;
            }
        formula(&row);
        /* The last result stays right. */
        row.n -= with == DROPS_A_TERM;
        if (with == DROPS_A_TERM) formula(&row);
        for (int32_t i = 0; i < problem->output_count; i++)
            for (size_t j = 0, length = opvet_size(&problem->outputs[i]) / rows; j < length; j++)
                put(self, &problem->outputs[i], (r / inner * length + j) * inner + r % inner,
                    with == GIVES_ZEROS ? 0 : row.out[i][j]);
    }
}

static inline void check_layout(const char *plugin, const char *op, plain_formula *formula,
                                const row_layout *cut, opvet_dtype dtype, flaw with) {
    char asked[128];
    snprintf(asked, sizeof asked, "%s %s", op, cut->asked);
    sitting self;
    assert_true(sitting_open(&self, plugin, dtype, asked));
    /* A product of many must stay in range, and a variance above zero. */
    double spread = cut->length > 1000 && strstr(op, "prod") ? 0.01 : 1.5;
    for (int32_t i = 0; i < self.problem->input_count; i++) {
        size_t size = opvet_size(&self.tensors[i]);
        double *values = random_values(size + (size_t)i, i == 4 ? 0.1 : 1 - spread, 1 + spread);
        self.problem->host->store(dtype, values, size, self.tensors[i].data);
        free(values);
    }
    apply_plainly(&self, cut, formula, with);
    assert_verdict(&self, with == NO_FLAW, 0, asked);
    if (with == NO_FLAW && dtype == OPVET_FLOAT64) assert_verdict(&self, true, 1e-13, asked);
    if (with == NO_FLAW) assert_own_kernels_pass(&self, asked);
    sitting_close(&self);
}

/* The formula passes in every cut, and in the first, which is small, none of its flaws does. */
static inline void check_formula(const char *plugin, const char *op, plain_formula *formula,
                                 const row_layout *layouts, size_t count) {
    for (size_t i = 0; i < count; i++)
        check_layout(plugin, op, formula, &layouts[i], OPVET_FLOAT64, NO_FLAW);
    for (size_t i = 0; i < LENGTH(FLOATS); i++)
        check_layout(plugin, op, formula, layouts, FLOATS[i], NO_FLAW);
    for (flaw with = DROPS_A_TERM; with <= GIVES_ZEROS; with++) {
        bool gives_places = strncmp(op, "arg_", 4) == 0, has_terms = layouts->length > 1;
        if ((with == IS_NARROW && gives_places) || (with == DROPS_A_TERM && !has_terms)) continue;
        check_layout(plugin, op, formula, layouts, OPVET_FLOAT32, with);
    }
}

/* Each way in which the drivers cut up an axis. */
static const row_layout ALONG_AN_AXIS[] = {
    {"70x7 attr.axis=1", 7, 1, 1},         {"3x47 attr.axis=-1", 47, 1, 1},
    {"45x51 attr.axis=1", 51, 1, 1},       {"9x4099 attr.axis=1", 4099, 1, 1},
    {"70001 attr.axis=0", 70001, 1, 1},    {"133x5x3 attr.axis=1", 5, 3, 1},
    {"3x61x3 attr.axis=1", 61, 3, 1},      {"2x67x37 attr.axis=1", 67, 37, 1},
    {"2x4x1061 attr.axis=-2", 4, 1061, 1}, {"1100x33 attr.axis=0", 1100, 33, 1},
};
