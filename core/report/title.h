/* What results are listed under: a test at one operator, device and dtype. */
#pragma once

#include <opvet/tensor.h>

typedef struct title {
    const char *test, *op, *device;
    opvet_dtype dtype; /* 0 for what concerns all of the test's dtypes */
} title;
