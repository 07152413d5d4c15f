/* Attribute values, and their text. */
#pragma once

#include <opvet/operator.h>

#include "base/text.h"

/* Reads by the look of it: none, true, -1, 1e-5, [0, 1], (2, 94), 2x94, or a word. */
bool value_parse(const char *source, opvet_value *value, cause *why);

/* Turns a parsed value into the attribute's type. */
bool value_conform(const opvet_attribute *attribute, opvet_value *value, cause *why);

/* Without spaces; value_parse gives the same value back. */
void value_write(const opvet_value *value, text *out);

opvet_value value_of_integer(int64_t integer);

/* Also takes yes, on, 1 and their opposites. */
bool value_parse_bool(const char *source, bool *value, cause *why);
