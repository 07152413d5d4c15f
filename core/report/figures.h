/* Timings in words, for people. */
#pragma once

#include "model/attempt.h"
#include "model/result.h"

/* "1.25 us" */
void figures_add_time(double seconds, text *out);

/* The lines for a result that has a timing. */
void figures_write(const result *item, text *out);

/* A line for a candidate that failed. */
void figures_add_rejection(const result *item, text *out);

/* The winner, the counts, and the first few of those lines. */
void figures_add_search(const search_summary *done, const text *rejections, text *out);
