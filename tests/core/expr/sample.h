/* The case that the tests of expressions and calls share. */
#pragma once

#include "expr/call.h"
#include "support/check.h"

/* x is 2x3x5 float32; y is a float16 scalar; big is column-major and past 2^32 elements. */
static const opvet_tensor tensors[] = {
    {.rank = 3, .dtype = OPVET_FLOAT32, .shape = (const int64_t[]){2, 3, 5}},
    {.rank = 0, .dtype = OPVET_FLOAT16},
    {.rank = 2,
     .dtype = OPVET_INT8,
     .shape = (const int64_t[]){100000, 50000},
     .strides = (const int64_t[]){1, 100000}},
};
static const opvet_value variables[] = {
    {OPVET_VALUE_INTEGER, -1, -1}, {OPVET_VALUE_REAL, 0, 0.25}, {OPVET_VALUE_BOOL, 1}, {0}};

static const expr_names names = {{(const char *[]){"x", "y", "big", NULL}, 3},
                                 {(const char *[]){"axis", "epsilon", "keep", "unset", NULL}, 4}};
static const expr_values values = {tensors, variables};

static arena memory;
static cause why;

static inline bool evaluate(const char *source, expr_number *result) {
    const expr *parsed;
    arena_free(&memory);
    return expr_parse(&memory, source, &names, &parsed, &why) &&
           expr_evaluate(parsed, &values, result, &why);
}

static inline bool parse_and_bind(const char *source, call *parsed, opvet_argument *arguments) {
    arena_free(&memory);
    return call_parse(&memory, source, &names, parsed, &why) &&
           call_bind(parsed, &values, arguments, &why);
}
