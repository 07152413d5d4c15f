#include "search/guide.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

enum {
    LEAST_EVIDENCE = 4, /* before that, points are random */
    GLANCES = 384,      /* random points that are weighed for each choice */
    LEADERS = 3,        /* whose neighbours are weighed too */
    NEAR_RANKS = 8,
};

static const double UNTOLD = -1;

typedef struct offer {
    uint64_t point;
    double gain;
} offer;

/* One choice by the model. */
typedef struct auction {
    guide *of;
    arena scratch;
    double best;
    offer *offers;
    size_t count;
} auction;

static int compare_points(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static bool is_visited(const guide *self, uint64_t point) {
    return tfind(&point, &self->visited, compare_points) != NULL;
}

static void visit(guide *self, uint64_t point) {
    uint64_t *kept = arena_new(self->owner, 1, sizeof *kept);
    *kept = point;
    if (!tsearch(kept, &self->visited, compare_points)) abort();
}

static permission take(guide *self, uint64_t wanted, uint64_t *point) {
    if (is_visited(self, wanted)) return POINT_LEFT_OUT;
    permission given = self->allows(self->context, wanted);
    if (given != POINT_STOP) visit(self, wanted);
    if (given == POINT_ALLOWED)
        *ARENA_PUSH(self->owner, self->chosen, self->count) = (evidence){*point = wanted, UNTOLD};
    return given;
}

static permission take_random(guide *self, uint64_t *point) {
    for (; self->walked < self->over->points; self->walked++) {
        permission given = take(self, space_shuffled(self->over, self->seed, self->walked), point);
        if (given != POINT_LEFT_OUT) return given;
    }
    return POINT_LEFT_OUT;
}

static int fastest_first(const void *first, const void *second) {
    double a = ((const evidence *)first)->speed, b = ((const evidence *)second)->speed;
    return (a < b) - (a > b);
}

/* If there are too many, the fastest half and an even spread of the rest. */
static size_t gather(const guide *self, evidence *known, size_t room) {
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++)
        if (self->chosen[i].speed >= 0) known[count++] = self->chosen[i];
    qsort(known, count, sizeof *known, fastest_first);
    for (size_t i = room / 2; count > room && i < room; i++)
        known[i] = known[room / 2 + (i - room / 2) * (count - room / 2) / (room - room / 2)];
    return size_min(count, room);
}

/* A point that is still out is taken to be as the model guesses, so that the next is unlike it. */
static bool fit(auction *self, evidence *known) {
    guide *of = self->of;
    size_t out = 0;
    for (size_t i = 0; i < of->count; i++) out += of->chosen[i].speed < 0;
    size_t count = gather(of, known, MOST_EVIDENCE - size_min(out, MOST_EVIDENCE / 3));
    if (count < LEAST_EVIDENCE || known->speed <= 0) return false;
    for (size_t i = count; i-- > 0;) known[i].speed /= known->speed;
    if (!of->model) of->model = forecast_new(of->owner, of->over);
    forecast_fit(of->model, known, count);
    for (size_t i = of->count; i-- > 0 && count < MOST_EVIDENCE;) {
        uint64_t point = of->chosen[i].point;
        if (of->chosen[i].speed < 0)
            known[count++] = (evidence){point, forecast_at(of->model, point).speed};
    }
    if (out) forecast_fit(of->model, known, count);
    for (size_t i = 0; i < count; i++) self->best = fmax(self->best, known[i].speed);
    return true;
}

static void weigh(auction *self, uint64_t point) {
    if (is_visited(self->of, point)) return;
    *ARENA_PUSH(&self->scratch, self->offers, self->count) =
        (offer){point, forecast_gain(forecast_at(self->of->model, point), self->best)};
}

static void weigh_neighbours(auction *self, uint64_t point) {
    const space *over = self->of->over;
    for (size_t at = 0; at < over->count; at++) {
        const dimension *along = &over->dimensions[at];
        size_t own = space_rank(over, point, at);
        size_t end = size_min(own + NEAR_RANKS + 1, along->values.count);
        for (size_t rank = own - size_min(own, NEAR_RANKS); rank < end; rank++)
            weigh(self, point - own * along->stride + rank * along->stride);
    }
}

static int most_gain_first(const void *first, const void *second) {
    double a = ((const offer *)first)->gain, b = ((const offer *)second)->gain;
    return (a < b) - (a > b);
}

static void sort_offers(auction *self) {
    if (self->count) qsort(self->offers, self->count, sizeof *self->offers, most_gain_first);
}

static permission take_promising(guide *self, uint64_t *point) {
    auction sale = {self};
    evidence *known = arena_new(&sale.scratch, self->count + MOST_EVIDENCE, sizeof *known);
    if (fit(&sale, known)) {
        for (size_t i = 0; i < size_min(GLANCES, self->over->points); i++)
            weigh(&sale,
                  space_shuffled(self->over, ~self->seed, self->glanced++ % self->over->points));
        for (size_t i = 0; i < LEADERS; i++) weigh_neighbours(&sale, known[i].point);
        sort_offers(&sale);
        if (sale.count) weigh_neighbours(&sale, sale.offers->point);
        sort_offers(&sale);
    }
    permission given = POINT_LEFT_OUT;
    for (size_t i = 0; i < sale.count && given == POINT_LEFT_OUT; i++)
        given = take(self, sale.offers[i].point, point);
    arena_free(&sale.scratch);
    return given;
}

bool guide_next(guide *self, uint64_t *point) {
    permission given = take(self, self->over->usual, point);
    if (given == POINT_LEFT_OUT && !self->is_random) given = take_promising(self, point);
    if (given == POINT_LEFT_OUT) given = take_random(self, point);
    return given == POINT_ALLOWED;
}

void guide_tell(guide *self, uint64_t point, double seconds) {
    size_t at = self->count;
    while (at > 0 && self->chosen[at - 1].point != point) at--;
    if (!at) visit(self, point);
    evidence *told =
        at ? &self->chosen[at - 1] : ARENA_PUSH(self->owner, self->chosen, self->count);
    *told = (evidence){point, seconds > 0 ? 1 / seconds : 0};
}

bool guide_is_done(guide *self) {
    uint64_t spare;
    for (size_t i = 0; i < self->count; i++)
        if (self->chosen[i].speed < 0) return false;
    return take_random(self, &spare) == POINT_LEFT_OUT;
}

static void keep_point(void *point) { (void)point; }

void guide_free(guide *self) {
    tdestroy(self->visited, keep_point);
    self->visited = NULL;
}
