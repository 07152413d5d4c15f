/* Runs one operator of a plugin, in every build that this CPU can, against values that the test
 * gives. Tensors end flush against a guard page. */
#pragma once

#include <opvet/plugin.h>

#include "judge/judge.h"
#include "registry/host.h"
#include "support/check.h"

#define BUILTIN_PLUGIN(name) BUILD_DIR "/lib/opvet/plugins/" name ".so"
#define TEST_PLUGIN(name) BUILD_DIR "/tests/plugins/" name ".so"

/* SHAPE(2, 3), and SCALAR. */
#define SHAPE(...)                                                                                 \
    {                                                                                              \
        sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), { __VA_ARGS__ }                        \
    }
#define SCALAR                                                                                     \
    { 0 }

static const opvet_dtype FLOATS[] = {OPVET_FLOATS};

enum { TRIAL_BUILDS = 3, TRIAL_TENSORS = 4 };

typedef struct trial {
    host lender;
    size_t build_count;
    const opvet_operator *builds[TRIAL_BUILDS];
    opvet_problem problem;
    opvet_value attributes[OPVET_MAX_ATTRIBUTES];
    opvet_tensor tensors[TRIAL_TENSORS]; /* the inputs, then the output */
    opvet_shape shapes[TRIAL_TENSORS];
    size_t tensor_count;
    cause why; /* from trial_infer */
} trial;

/* The truth about one element of the output. */
typedef struct truth {
    long double value;
    double error; /* the bound, by the operator's formula */
} truth;

void trial_open(trial *self, const char *path, const char *op, opvet_dtype dtype);
void trial_close(trial *self);

/* Adds an input of the case's dtype. Returns `values` as rounded to it, in place; with NULL the
 * input is zero. */
void trial_input(trial *self, opvet_shape shape, double *values);
void trial_output(trial *self, opvet_dtype dtype, opvet_shape shape);

/* Adds the output that the operator's `infer` describes, or fills in `why`. */
bool trial_infer(trial *self);

/* An input's values, after the operator's `tailor`. */
opvet_values trial_tailor(const trial *self, int32_t input);

/* Holds each build's reference, in several splits, and its kernel against the truth. */
void trial_check(trial *self, const truth *expected);

/* Poisons the output and runs one build's kernel. */
void trial_launch(trial *self, size_t build);

/* Judges the outputs by one build's reference: under the default rule or, if it is above 0, with
 * `tolerance` as rtol and atol. */
verdict trial_judge(trial *self, size_t build, double tolerance);

/* Sets one element. A long double holds every integer. */
void trial_put(const trial *self, const opvet_tensor *tensor, size_t at, long double value);

size_t elements_in(opvet_shape shape);
void assert_shape(const opvet_tensor *tensor, opvet_shape shape);

/* Values from `low` to `high`, the same on every run. The caller frees them. */
double *random_values(size_t count, double low, double high);

/* The spacing of a float dtype's values around `value`. */
double ulp_of(opvet_dtype dtype, long double value);
