/* Reads the words, numbers and operators of an expression or a call. */
#pragma once

#include "expr/tree.h"

enum { EXPR_MAX_LENGTH = 4096, EXPR_MAX_NESTING = 64 };

/* A copy of it marks a place to go back to. */
typedef struct scanner {
    arena *owner;
    const expr_names *names;
    cause *why;
    const char *source;
    const char *next; /* the next token; spaces are already skipped */
    const char *end;  /* of the last token */
    int nesting;
} scanner;

/* Keeps a copy of the source in `owner`. */
bool scanner_start(scanner *in, arena *owner, const char *source, const expr_names *names,
                   cause *why);

/* Says where a failed parse was, after its cause. Returns false. */
bool scanner_quote(const scanner *in);

void scanner_skip(scanner *in, size_t length);

/* From `start` to the end of the last token. */
span scanner_since(const scanner *in, const char *start);

/* Takes an operator or a bracket if it is next, and not just the start of a longer one. */
bool scanner_take(scanner *in, const char *mark);

/* The same, but it is an error if something else is next. */
bool scanner_expect(scanner *in, const char *mark);

/* Says that `wanted` should have come next. Returns false. */
bool scanner_fail(const scanner *in, const char *wanted);

/* Takes a name if one is next; else gives NULL. */
const char *scanner_take_name(scanner *in);

/* Whether a number or a character is next. */
bool scanner_at_literal(const scanner *in);

/* Takes it, with the type that C gives it. */
bool scanner_take_literal(scanner *in, expr_number *number, const c_type **type);
