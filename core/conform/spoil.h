/* Checks that an operator's limit and `compare` pass the right output and reject a spoiled one. */
#pragma once

#include "conform/specimen.h"

enum { SPOIL_KINDS = 4 };

/* A spoiled element may be right after all: a tie, or a result that is left undefined. So no one
 * case convicts, and the trials of a dtype are counted. It starts as {0}. */
typedef struct spoil_tally {
    size_t tried[OPVET_MAX_OUTPUTS][SPOIL_KINDS], passed[OPVET_MAX_OUTPUTS][SPOIL_KINDS];
} spoil_tally;

/* For a specimen whose inputs are filled. */
bool spoil_try(specimen *self, spoil_tally *tally, cause *why);

/* Fails if half or more of the outputs that were spoiled in one way passed. */
bool spoil_check_tally(const subject *bound, const spoil_tally *tally, cause *why);
