/* Makes the bounds of an input, and paints patterns within them. */
#pragma once

#include "base/memory.h"
#include "data/pattern.h"
#include "numeric/array.h"
#include "support/check.h"

static cause why;

typedef struct terms {
    opvet_dtype dtype;
    bool flushes;
    const char *compute; /* default: float64, which narrows nothing */
    opvet_values values;
    input_source source;
} terms;

#define DOMAIN_OF(from, to) .source = {.has_domain = true, .low = (from), .high = (to)}

static inline bool try_bounds(terms given, bounds *made) {
    const float_format *compute;
    assert_true(float_format_parse(given.compute ? given.compute : "f64", &compute, &why));
    return bounds_make(&given.values, &given.source, given.dtype, compute, given.flushes, made,
                       &why);
}

static inline bounds bounds_of(terms given) {
    bounds made;
    assert_true(try_bounds(given, &made));
    return made;
}
