/* One combination of parameters that a search has tried. */
#pragma once

#include "model/attempt.h"
#include "model/result.h"
#include "model/timing.h"

typedef struct candidate {
    uint64_t point;
    strings values; /* one for each `tune` key */
    attempt record;
    result failure;  /* unless it is a pass, the timings are void */
    timing *timings; /* one for each case of the search */
    double max_ulp;
    bool has_raced; /* so its timings are from the finals */
} candidate;

static inline bool candidate_is_sound(const candidate *self) {
    return self->failure.status == STATUS_PASS;
}
