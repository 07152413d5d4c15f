/* Timings in words, for people. */
#pragma once

#include "model/result.h"
#include "model/setting.h"

/* "1.25 us" */
void figures_add_time(double seconds, text *out);

/* "BLOCK=64 UNROLL=2" */
void figures_add_parameters(const settings *chosen, text *out);

/* The lines for a result that has a timing. */
void figures_write(const result *item, text *out);
