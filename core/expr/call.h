/* The `call` key: f(x, y, (size_t) y.size), y = f(a, b), or y[i] = f(x[i]). */
#pragma once

#include <opvet/device.h>

#include "expr/expr.h"

enum { CALL_MAX_ARGUMENTS = 64 };

typedef enum call_form {
    CALL_PLAIN,    /* f(...) */
    CALL_RETURNS,  /* y = f(...) */
    CALL_ELEMENTS, /* y[i] = f(x[i], ...) */
} call_form;

typedef struct call_argument {
    opvet_argument_kind kind;
    int tensor;        /* of a pointer or an element: its place among the names; -1 for NULL */
    opvet_dtype dtype; /* of a value: its C type */
    const expr *value;
    const char *source; /* as written */
} call_argument;

typedef struct call {
    const char *symbol;
    call_form form;
    int result; /* the tensor left of `=`, or -1 */
    call_argument *arguments;
    size_t argument_count;
    uint64_t variables; /* bit i: some argument names variable i */
    uint64_t passed;    /* bit i: tensor i is an argument (as pointer or element) or the result */
} call;

bool call_parse(arena *owner, const char *source, const expr_names *names, call *parsed,
                cause *why);

/* Makes one case's arguments. Pointers and elements point into values->tensors. Fails if a value
 * does not fit its type. */
bool call_bind(const call *parsed, const expr_values *values,
               opvet_argument arguments[CALL_MAX_ARGUMENTS], cause *why);
