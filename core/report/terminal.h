/* Results in words, for people. Each function appends whole lines. */
#pragma once

#include "report/tally.h"
#include "report/title.h"

#define INDENT "      "

/* Not a line: what sets a result's case apart, each part after two spaces. */
void terminal_case(const result *item, text *out);

/* A failure or an error, with its details and its replay command. */
void terminal_result(const title *under, const result *item, text *out);

/* The line for a title that did not fail, and any notes on it. */
void terminal_tally(const title *under, const tally *sum, text *out);

/* `titles` counts them by status. */
void terminal_summary(const uint64_t titles[STATUS_COUNT], uint64_t cases, bool only_built,
                      text *out);
