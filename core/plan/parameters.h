/* A test's `tune` keys: macros of a source, names in expressions, or a plugin's parameters. */
#pragma once

#include "plan/subject.h"

/* Gives each its first value, and adds its name to those that expressions know. */
bool parameters_bind(arena *owner, subject *bound, expr_names *names, cause *why);

/* Checks them against what the chosen variants of a plugin declare. */
bool parameters_check_variants(const subject *bound, cause *why);

/* Takes one value for each key, in order; with none, nothing changes. */
void parameters_choose(arena *owner, subject *bound, const strings *values);

/* The values for a plugin's kernel, in the order of its table. */
void parameters_for_kernel(const subject *bound, const opvet_kernel *kernel,
                           int64_t values[OPVET_MAX_PARAMETERS]);

/* The variant to tune: the fastest of those that declare parameters, if any does. */
const variant *parameters_variant(const subject *bound);
