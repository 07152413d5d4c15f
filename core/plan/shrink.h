/* Smaller cases to try in place of one that failed. */
#pragma once

#include "base/memory.h"
#include "model/case.h"

/* Appends their texts, smallest first, so that the first to fail is the one to keep. Each is
 * smaller than `failed`, in elements or in rank; the operator may reject some. `first_wrong` is the
 * index of a bad output element, or 0. */
void shrink_candidates(arena *owner, const test_case *failed, uint64_t first_wrong, strings *found);
