/* The parsed form of an expression, for this folder alone. */
#pragma once

#include "expr/c_type.h"
#include "expr/expr.h"

typedef enum expr_kind {
    EXPR_LITERAL,
    EXPR_VARIABLE,
    EXPR_ENTRY, /* of a variable that is a list; its operand is the index */

    /* Of a tensor. The last two take an index as their operand. */
    EXPR_SIZE,
    EXPR_BYTES,
    EXPR_RANK,
    EXPR_ROWS,
    EXPR_COLS,
    EXPR_SHAPE,
    EXPR_STRIDE,

    EXPR_CAST,
    EXPR_PLUS,
    EXPR_NEGATE,
    EXPR_NOT,
    EXPR_COMPLEMENT,

    /* Real if an operand is. */
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_MIN,
    EXPR_MAX,

    /* Of integers alone. */
    EXPR_REMAINDER,
    EXPR_CEIL_DIV,
    EXPR_SHIFT_LEFT,
    EXPR_SHIFT_RIGHT,
    EXPR_BIT_AND,
    EXPR_BIT_OR,
    EXPR_BIT_XOR,

    EXPR_LESS,
    EXPR_LESS_EQUAL,
    EXPR_GREATER,
    EXPR_GREATER_EQUAL,
    EXPR_EQUAL,
    EXPR_NOT_EQUAL,

    EXPR_AND,
    EXPR_OR,
    EXPR_CHOICE,
} expr_kind;

/* A part of the source. Print it with "%.*s" and SPAN(it). */
typedef struct span {
    const char *start;
    int length;
} span;

#define SPAN(part) (part).length, (part).start

struct expr {
    expr_kind kind;
    const expr *operands[3];
    span source;
    int height;                  /* of the tree, which bounds the recursion over it */
    uint64_t variables, tensors; /* that it and its operands name */
    int place;                   /* of a variable or a tensor, among the names */
    bool has_choices;            /* a variable that is a word gives its place among them */
    const c_type *type;          /* of a literal or a cast */
    expr_number number;          /* of a literal; an unsigned one past INT64_MAX is wrapped */
};

static inline expr_number expr_integer(int64_t value) {
    return (expr_number){.integer = value, .real = (double)value};
}

static inline expr_number expr_real(double value) {
    return (expr_number){.is_real = true, .real = value};
}

/* Says that the value of `parsed`, or of its operand, does not fit `type`. Returns false. */
bool expr_fail_to_fit(const expr *parsed, expr_number value, const c_type *type, cause *why);
