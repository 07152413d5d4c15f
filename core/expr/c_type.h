/* The C types that casts and literals may have. */
#pragma once

#include "expr/expr.h"

typedef struct c_type {
    const char *name;
    opvet_dtype dtype;
} c_type;

/* Takes words that one space separates, in any order that C allows. NULL if they are no type. */
const c_type *c_type_find(const char *words);

/* Whether a type's name can start with this word. */
bool c_type_starts_with(const char *word);

/* Appends the type that a misspelt name was meant to be. */
void c_type_suggest(const char *words, cause *why);

/* The range of an integer type. */
int64_t c_type_lowest(const c_type *type);
uint64_t c_type_highest(const c_type *type);

/* Converts as C's cast does, but fails, leaving `value` alone, where that would wrap or overflow.
 */
bool c_type_convert(const c_type *type, expr_number *value);
