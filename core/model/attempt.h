/* What the results tell of a search, and of each candidate in it. */
#pragma once

#include "model/setting.h"

typedef struct attempt {
    settings parameters; /* its `tune` keys */
    uint64_t trial;      /* from 1 */
    double elapsed;      /* the search's seconds when it had been tried */
    bool is_default, is_dropped, is_resumed, is_best;
} attempt;

typedef struct search_summary {
    bool is_random;
    uint64_t points;
    bool is_whole;
    uint64_t tried, failed, dropped, resumed;
    double elapsed;
    const settings *winner; /* or NULL */
} search_summary;
