/* Puts bad elements into words. */
#pragma once

#include "judge/judge.h"

/* Appends one element's value, with the digits that tell it from its neighbours. */
void explain_value(const opvet_tensor *tensor, size_t index, text *out);

/* The element of `input` that broadcasts to element `index` of `output`. */
size_t explain_source_index(const opvet_tensor *input, const opvet_tensor *output, size_t index);

/* Appends "x[24] = -0.731" for each input element behind an element of an elementwise operator's
 * output; for other operators, nothing. */
void explain_inputs(const hearing *matter, size_t index, text *out);

/* Appends two lines: where the bad elements lie, and the first one's inputs and values. */
void explain_finding(const hearing *matter, int32_t output, const finding *found, bool is_poison,
                     text *out);
