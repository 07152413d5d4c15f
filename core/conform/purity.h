/* Checks that `gen` and `ref` give the same results however their work is cut into ranges. */
#pragma once

#include "conform/specimen.h"

/* Leaves the inputs filled. */
bool purity_check_gen(specimen *self, cause *why);

/* Two results may differ by the error that the reference declares as its own, and by no more. */
bool purity_check_ref(specimen *self, cause *why);
