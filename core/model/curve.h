/* Error against magnitude: in each range of magnitudes, the element that came nearest its limit, or
 * went farthest past it. */
#pragma once

#include "base/text.h"

enum {
    CURVE_BINS = 129,
    CURVE_SLOTS =
        16, /* a test's curve is made of one case for each: the one with the worst error */
};

typedef struct curve_point {
    double magnitude;
    double error, limit; /* in ULPs of the output */
    bool is_wrong, is_set;
} curve_point;

/* Starts as {0}. */
typedef struct curve {
    bool is_of_input; /* else the magnitudes are those of the expected output */
    curve_point bins[CURVE_BINS];
} curve;

/* A magnitude that is not finite is passed over. */
void curve_add(curve *self, curve_point point);

/* Appends it as JSON; nothing if it has no point. */
void curve_write(const curve *self, text *out);

/* Adds the points that curve_write wrote. */
void curve_read(curve *self, const char *written);

/* Patterns cover different magnitudes, so each should have its say. */
size_t curve_slot(const char *pattern);
