/* The tensors of one case: their shapes and dtypes, and how the kernel finds them laid out. */
#pragma once

#include "plan/subject.h"

typedef enum fit {
    FIT_OK,
    FIT_REJECTED, /* the operator or the kernel does not take it, which only a sweep may ask */
    FIT_LEFT_OUT, /* by `requires` */
    FIT_ERROR,
} fit;

/* It points into itself and into its form, so neither may move. */
typedef struct instance {
    opvet_problem problem;             /* over `tensors` */
    opvet_tensor tensors[MAX_TENSORS]; /* dense, as gen and ref see them */
    opvet_tensor placed[MAX_TENSORS];  /* as the kernel sees them */
    size_t spans[MAX_TENSORS];         /* of those, in bytes from first element to last */
    size_t largest, elements;          /* of the inputs and outputs: the most in one, and all */
    size_t bytes;                      /* that the case needs */
    opvet_result results[MAX_TENSORS];
    int64_t strides[MAX_TENSORS][OPVET_MAX_RANK];
    opvet_value variables[OPVET_MAX_ATTRIBUTES + OPVET_MAX_PARAMETERS];
} instance;

/* Gives a form with one shape that shape for every input. */
bool instance_spread_shapes(const subject *bound, form *shaped, cause *why);

/* Sets all but the layout. The form has all of the operator's attributes, in order. */
fit instance_shape(const subject *bound, const form *shaped, instance *made, cause *why);

/* Whether a layout means something for these tensors and this kernel. */
bool instance_takes_layout(const subject *bound, const instance *shaped, layout wanted,
                           uint32_t supports);

/* Sets `placed`, and applies `requires`. */
fit instance_lay_out(const subject *bound, layout wanted, instance *shaped, cause *why);

/* Makes the arguments of a user's call. */
bool instance_bind_call(const subject *bound, const instance *laid_out,
                        opvet_argument arguments[CALL_MAX_ARGUMENTS], cause *why);

supply instance_supply(const subject *bound, const instance *shaped, const test_case *item);

/* The shape of an optional input that is left out. */
static const opvet_shape ABSENT = {1, {0}};

/* Completes a list of shapes that stops before the optional inputs. */
void instance_omit_inputs(const subject *bound, shapes *inputs);

/* Whether the test's call, if it has one, can take the optional inputs as the case has them. */
bool instance_suits_call(const subject *bound, const instance *shaped, bool is_swept, cause *why);
