/* The shapes that a test with no `shape` runs on. */
#pragma once

#include "base/memory.h"

#include <opvet/operator.h>

/* Past this a running sum in float32, which is sound, may lose more than the bounds allow. */
enum { LONGEST_SWEPT_SUM = (1 << 17) + 1 };

/* Appends the operator's sweep, each entry once, as case_parse_form reads them. */
void sweep_shapes(arena *owner, const opvet_operator *op, strings *entries);
