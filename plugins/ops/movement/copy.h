/* The kernels' copy, between two boxes of any strides. */
#pragma once

#include "movement.h"

typedef struct box_axis {
    int64_t length, from, to; /* the strides are in elements */
} box_axis;

typedef struct box {
    const char *from;
    char *to;
    size_t size; /* of an element */
    int32_t rank;
    box_axis axes[OPVET_MAX_RANK + 2];
} box;

/* All of a dense tensor, to the start of a dense tensor of the same rank. */
box box_between(const opvet_tensor *from, const opvet_tensor *to);

void box_copy(const opvet_host *host, const box *whole);
