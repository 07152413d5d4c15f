/* Parses an expression that is a part of something longer. */
#pragma once

#include "expr/scanner.h"

/* Stops before the first token that can't continue it. Gives NULL on an error. */
const expr *parse_expression(scanner *in);

/* The place of a tensor's name; else -1, with a cause that suggests the nearest. */
int parse_find_tensor(const scanner *in, const char *name);
