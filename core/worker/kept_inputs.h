/* Inputs made for the current shapes and attributes. Every variant and layout gets the same ones,
 * and a copy is far cheaper than drawing them again. */
#pragma once

#include "base/machine.h"
#include "data/supply.h"
#include "model/case.h"

enum { KEPT_INPUTS_BYTES = 32 << 20, KEPT_INPUTS_SETS = 64 };

/* For one test in one dtype. It starts as {0}. */
typedef struct kept_inputs {
    text form, next_form;
    pages memory;
    size_t count; /* of sets, which are all of one size */
    struct {
        label pattern;
        uint64_t seed, origin;
    } sets[KEPT_INPUTS_SETS];
} kept_inputs;

/* Does what supply_fill does, for all inputs of a case of this form. */
bool kept_inputs_fill(kept_inputs *self, const form *shaped, const supply *from, pool *threads,
                      cause *why);
void kept_inputs_free(kept_inputs *self);
