/* The files that are made from a digest, once it is whole: JUnit XML and the web page. */
#pragma once

#include "report/digest.h"

static inline bool documents_are_wanted(const run_options *options) {
    return options->junit || options->html;
}

/* Replaces each whole, or not at all. */
bool documents_write(const run_options *options, const digest *all, cause *why);
