/* Results in words, for people. Each function appends whole lines. */
#pragma once

#include "report/tally.h"
#include "report/title.h"

#define INDENT "      "

/* Not a line: "mine  selu float32 on cpu". */
void terminal_title(const title *under, text *out);

/* Not a line: what sets a result's case apart, each part after two spaces. */
void terminal_case(const result *item, text *out);

/* A failure or an error, with its details and its replay command. */
void terminal_result(const title *under, const result *item, text *out);

/* The line for a title that did not fail, and any notes on it. */
void terminal_tally(const title *under, const tally *sum, text *out);

/* The variants that any test left out. It goes just before the summary. */
void terminal_unrunnable(const strings *variants, text *out);

/* `titles` counts them by status. */
void terminal_summary(const uint64_t titles[STATUS_COUNT], uint64_t cases, bool only_built,
                      text *out);

/* The summary's line for a title that failed or could not run, after `earlier` others. */
void terminal_recap(const title *under, const tally *sum, uint64_t earlier, text *out);

/* Makes lines ready to show: a control character in a name or a message must not steer the
 * terminal. */
void terminal_finish(text *lines, bool in_colour);
