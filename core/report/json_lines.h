/* Results as JSON Lines. Each function appends one line; docs/results.md gives the fields. */
#pragma once

#include "model/attempt.h"
#include "model/test.h"
#include "report/tally.h"
#include "report/title.h"

/* Fields and types of line may be added to a format; none may go, or change its meaning. */
enum { JSON_LINES_FORMAT = 1 };

void json_lines_start(const run_options *options, size_t jobs, text *out);

/* The fields that all lines under a title share, for the next functions. */
void json_lines_title(const title *under, text *fields);

void json_lines_case(const title *under, const text *fields, const result *item, text *out);
void json_lines_deferred(const title *under, const text *fields, const result *item, text *out);
void json_lines_search(const text *fields, const search_summary *done, text *out);
void json_lines_tally(const text *fields, const tally *sum, text *out);

/* The mark of a complete file. */
void json_lines_end(const uint64_t cases[STATUS_COUNT], uint64_t tests, uint64_t checked,
                    int exit_status, text *out);
