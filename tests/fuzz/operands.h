/* What expressions and calls may name: tensors and attributes of each kind, at their extremes. */
#pragma once

#include "expr/expr.h"

static const opvet_tensor TENSORS[] = {
    {.rank = 3, .dtype = OPVET_FLOAT32, .shape = (const int64_t[]){2, 3, 5}},
    {.rank = 0, .dtype = OPVET_FLOAT16},
    {.rank = 2, .dtype = OPVET_BOOL, .shape = (const int64_t[]){0, 7}},
    {.rank = 2,
     .dtype = OPVET_INT64,
     .shape = (const int64_t[]){1 << 24, 1 << 24},
     .strides = (const int64_t[]){-1, 1 << 24}},
};

static const opvet_value VARIABLES[] = {
    {OPVET_VALUE_INTEGER, INT64_MIN, -0x1p63, {1, {INT64_MIN}}},
    {OPVET_VALUE_REAL, .real = 1e300},
    {OPVET_VALUE_BOOL, 1, 1},
    {OPVET_VALUE_NONE},
    {OPVET_VALUE_LIST, .list = {2, {-1, INT64_MAX}}},
    {OPVET_VALUE_SHAPE},
    {OPVET_VALUE_WORD, 1, 1, .word = "up"},
};

static const expr_names NAMES = {
    {(const char *[]){"x", "y", "z", "w", NULL}, COUNT_OF(TENSORS)},
    {(const char *[]){"n", "r", "b", "u", "l", "s", "m", NULL}, COUNT_OF(VARIABLES)},
    {[6] = {(const char *[]){"down", "up", NULL}, 2}}};

static const expr_values VALUES = {TENSORS, VARIABLES};
