/* Walks a whole plan without running it: finds what is wrong with it, and cuts it into chunks. */
#pragma once

#include "model/protocol.h"
#include "plan/plan.h"

typedef struct survey {
    chunk *chunks;
    size_t chunk_count;
    uint64_t left_out;
    uint64_t hash; /* in a sharded run, of the cases of all shards; 0 if there is none */
} survey;

/* Checks the shapes that the test names, against the operator, the call and the memory, and that
 * each of them, and each value that it gives an attribute, has a case. */
bool survey_check_given(const plan *cases, cause *why);

/* A chunk's entries are for one worker to run in a row; there are enough to keep `jobs` busy. */
bool survey_plan(arena *owner, const plan *cases, size_t jobs, survey *found, cause *why);

/* Fails at once if a case needs more memory than there is. `held` is what would be given back. */
bool survey_check_memory(const planned *next, size_t held, cause *why);
