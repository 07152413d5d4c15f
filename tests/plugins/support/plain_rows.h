/* Holds an operator's reference against a plain formula of one row in long double, and against that
 * formula with flaws. */
#pragma once

#include <stdlib.h>

#include "sitting.h"

enum { LONGEST_ROW = 140000 };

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
                double value;
                problem->host->load(&problem->inputs[i], at, 1, &value);
                if (with == IS_NARROW) problem->host->round(OPVET_FLOAT16, &value, 1);
                row.in[i][j] = value;
            }
        formula(&row);
        /* The last result stays right. */
        row.n -= with == DROPS_A_TERM;
        if (with == DROPS_A_TERM) formula(&row);
        for (int32_t i = 0; i < problem->output_count; i++)
            for (size_t j = 0, length = opvet_size(&problem->outputs[i]) / rows; j < length; j++)
                trial_put(&self->builds, &problem->outputs[i],
                          (r / inner * length + j) * inner + r % inner,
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
    for (size_t i = 0; i < COUNT_OF(FLOATS); i++)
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
