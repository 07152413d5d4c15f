/* Shapes, and their text: 8x16, (8, 16), [8, 16], (), and 8x16:16 for one shape an input. */
#pragma once

#include <opvet/operator.h>

#include "base/text.h"

/* Far past any memory, and small enough that sizes in bytes, strided or not, can't overflow. */
#define SHAPE_MAX_ELEMENTS ((int64_t)1 << 48)

typedef struct shapes {
    int32_t count;
    opvet_shape each[OPVET_MAX_INPUTS];
} shapes;

bool shape_parse(const char *source, opvet_shape *shape, cause *why);
bool shapes_parse(const char *source, shapes *all, cause *why);

/* Rank, signs and SHAPE_MAX_ELEMENTS. */
bool shape_check(const opvet_shape *shape, cause *why);

void shape_write(const opvet_shape *shape, text *out);

/* One shape if all are the same. */
void shapes_write(const shapes *all, text *out);

/* The numbers with commas between: "8,16". */
void shape_write_numbers(const opvet_shape *shape, text *out);

size_t shape_size(const opvet_shape *shape);
bool shape_equal(const opvet_shape *a, const opvet_shape *b);
bool shapes_all_equal(const shapes *all);

/* NumPy's rule. `into` is the first operand too. */
bool shape_broadcast(opvet_shape *into, const opvet_shape *other);

/* Element `index` of a tensor, as "x[3, 5]". */
void shape_write_element(const char *name, const opvet_tensor *tensor, size_t index, text *out);
