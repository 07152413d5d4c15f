/* Expressions over the sizes of a case: C's arithmetic, comparisons and logic, with min, max and
 * ceil_div. */
#pragma once

#include <opvet/tensor.h>

#include "base/cause.h"
#include "base/memory.h"

enum { EXPR_MAX_VARIABLES = 32 };

/* The names that an expression may use. They are resolved when it is parsed. */
typedef struct expr_names {
    strings tensors;   /* x, for x.size, x.bytes, x.rank, x.shape[i], x.stride[i], x.rows, x.cols */
    strings variables; /* attributes; at most EXPR_MAX_VARIABLES */
    /* Of each variable that is a word. As in a C enum, each stands for its place in the list. */
    strings choices[EXPR_MAX_VARIABLES];
} expr_names;

/* Their values in one case, in the same order. Tensors need no data. */
typedef struct expr_values {
    const opvet_tensor *tensors;
    const opvet_value *variables;
} expr_values;

typedef struct expr_number {
    bool is_real;
    int64_t integer;
    double real; /* set for integers too */
} expr_number;

typedef struct expr expr;

bool expr_parse(arena *owner, const char *source, const expr_names *names, const expr **parsed,
                cause *why);

/* Fails on overflow, division by zero, an index past the rank, or a variable that is no number. */
bool expr_evaluate(const expr *parsed, const expr_values *values, expr_number *result, cause *why);

/* The same, for a size: it also fails on a real or a negative number. */
bool expr_count(const expr *parsed, const expr_values *values, uint64_t *count, cause *why);

/* Bit i is set if it names variable i, and bit EXPR_MAX_VARIABLES + i if it names its entries. */
uint64_t expr_variables(const expr *parsed);
