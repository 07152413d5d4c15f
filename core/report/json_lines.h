/* Results as JSON Lines. Each function appends one line; docs/results.md gives the fields. */
#pragma once

#include "model/attempt.h"
#include "report/tally.h"
#include "report/title.h"

void json_lines_start(uint64_t seed, size_t jobs, text *out);

/* The fields that all lines under a title share, for the next three functions. */
void json_lines_title(const title *under, text *fields);

void json_lines_case(const title *under, const text *fields, const result *item, text *out);
void json_lines_search(const text *fields, const search_summary *done, text *out);
void json_lines_tally(const text *fields, const tally *sum, text *out);

/* The mark of a complete file. */
void json_lines_end(const uint64_t cases[STATUS_COUNT], int exit_status, text *out);
