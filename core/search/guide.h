/* Chooses the points of a search: the default first, then each of the others at most once. */
#pragma once

#include "search/forecast.h"

typedef enum permission { POINT_ALLOWED, POINT_LEFT_OUT, POINT_STOP } permission;

/* Starts with the fields up to `context`. */
typedef struct guide {
    arena *owner;
    const space *over;
    uint64_t seed;
    bool is_random;
    permission (*allows)(void *context, uint64_t point);
    void *context;

    void *visited;   /* a tsearch tree of the points that were chosen or left out */
    uint64_t walked; /* steps of the shuffled walk, whose points are all visited */
    uint64_t glanced;
    evidence *chosen; /* the speed is 0 for a failure, and negative until it is told */
    size_t count;
    forecast *model;
} guide;

/* False if no point is left, or if `allows` said to stop. Several may be out at once. */
bool guide_next(guide *self, uint64_t *point);

/* Takes a point's time, or 0 if it failed. It need not have come from guide_next. */
void guide_tell(guide *self, uint64_t point, double seconds);

/* Whether each point was chosen or left out. It may use up a point. */
bool guide_is_done(guide *self);

void guide_free(guide *self);
