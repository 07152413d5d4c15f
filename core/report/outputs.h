/* The one guard of the files that --json, --junit, --html and tune's --output name. */
#pragma once

#include "model/test.h"

static inline bool outputs_are_wanted(const run_options *options) {
    return options->json || options->junit || options->html || options->best;
}

/* Finds now what would keep them from being written. None may replace another, or one of
 * `inputs`. */
bool outputs_check(const run_options *options, const strings *inputs, cause *why);
