/* One case that an operator's hooks are tried on, with dense tensors in host memory. */
#pragma once

#include "base/pool.h"
#include "plan/plan.h"

/* A length of range that divides no block and no vector. */
enum { ODD_PIECE = 37 };

typedef struct specimen {
    const subject *bound;
    planned *next;
    pool *threads;
    arena memory;
} specimen;

static inline size_t specimen_bytes(const opvet_tensor *tensor) {
    return opvet_size(tensor) * opvet_dtype_size(tensor->dtype);
}
