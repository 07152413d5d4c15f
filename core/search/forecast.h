/* Guesses the speed of a point from those that were timed: a Gaussian process in which two points
 * are as alike as the product of their values' likenesses. It learns which parameters matter. */
#pragma once

#include "search/space.h"

enum { MOST_EVIDENCE = 96 };

typedef struct evidence {
    uint64_t point;
    double speed;
} evidence;

typedef struct forecast forecast;

typedef struct guess {
    double speed, doubt; /* the mean and the standard deviation */
} guess;

forecast *forecast_new(arena *owner, const space *over);

/* Takes 1 to MOST_EVIDENCE points in place of the earlier ones. */
void forecast_fit(forecast *self, const evidence *known, size_t count);

guess forecast_at(const forecast *self, uint64_t point);

/* The speed that a point is expected to add to `best`, since a loss costs nothing. */
double forecast_gain(guess at, double best);
