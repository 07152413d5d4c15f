#include "search/forecast.h"

#include <math.h>

/* How a parameter may act: the share of the variance that a change of it can bring, the part of its
 * range over which that happens, and the log of how likely that is beforehand. */
typedef struct influence {
    double share, reach, prior;
} influence;

static const influence INFLUENCES[] = {
    {0.5, 0.6, 0}, {0.15, 0.6, -0.3}, {0.02, 0.6, -1}, {0.85, 0.4, -0.7}, {0.3, 0.1, -2}};

static const double NOISE = 0.01; /* of a timing, as a share of the variance */

struct forecast {
    const space *over;
    double **likeness; /* for each dimension, by the distance between two ranks */
    size_t fits;

    size_t count;
    size_t *ranks; /* for each dimension, those of all the evidence */
    double mean, variance;
    double speeds[MOST_EVIDENCE];
    double factor[MOST_EVIDENCE][MOST_EVIDENCE]; /* Cholesky's, of the likenesses */
    double solved[MOST_EVIDENCE];                /* the speeds less the mean, over that */
};

static void set_influence(forecast *self, size_t at, const influence *how) {
    const dimension *along = &self->over->dimensions[at];
    self->likeness[at][0] = 1;
    for (size_t apart = 1; apart < along->values.count; apart++) {
        double far = sqrt(3) * (double)apart / (double)(along->values.count - 1) / how->reach;
        double matern = along->is_ordered ? (1 + far) * exp(-far) : 0;
        self->likeness[at][apart] = 1 - how->share * (1 - matern);
    }
}

forecast *forecast_new(arena *owner, const space *over) {
    forecast *self = arena_new(owner, 1, sizeof *self);
    self->over = over;
    self->likeness = arena_new(owner, over->count, sizeof *self->likeness);
    self->ranks = arena_new(owner, over->count * MOST_EVIDENCE, sizeof *self->ranks);
    for (size_t i = 0; i < over->count; i++) {
        self->likeness[i] = arena_new(owner, over->dimensions[i].values.count, sizeof(double));
        set_influence(self, i, INFLUENCES);
    }
    return self;
}

static void compare_along(const forecast *self, size_t at, size_t rank, size_t count,
                          double *alike) {
    const size_t *others = self->ranks + at * MOST_EVIDENCE;
    for (size_t i = 0; i < count; i++)
        alike[i] *= self->likeness[at][rank > others[i] ? rank - others[i] : others[i] - rank];
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

static void solve(const forecast *self, double *vector, size_t count) {
    for (size_t i = 0; i < count; i++)
        vector[i] = (vector[i] - dot(self->factor[i], vector, i)) / self->factor[i][i];
}

/* Returns the log of the likelihood of the evidence, but for a constant. */
static double factorise(forecast *self) {
    double log_determinant = 0;
    for (size_t i = 0; i < self->count; i++) {
        double *row = self->factor[i];
        for (size_t j = 0; j < i; j++) row[j] = 1;
        for (size_t at = 0; at < self->over->count; at++)
            compare_along(self, at, self->ranks[at * MOST_EVIDENCE + i], i, row);
        solve(self, row, i);
        row[i] = sqrt(fmax(1 + NOISE - dot(row, row, i), NOISE));
        log_determinant += log(row[i]);
        self->solved[i] = self->speeds[i] - self->mean;
    }
    solve(self, self->solved, self->count);
    self->variance = dot(self->solved, self->solved, self->count) / (double)self->count + 1e-12;
    return -log_determinant - 0.5 * (double)self->count * log(self->variance);
}

static void learn_influence(forecast *self, size_t at) {
    const influence *likeliest = INFLUENCES;
    double most = -INFINITY;
    for (const influence *each = INFLUENCES; each < INFLUENCES + COUNT_OF(INFLUENCES); each++) {
        set_influence(self, at, each);
        double likelihood = factorise(self) + each->prior;
        if (likelihood > most) most = likelihood, likeliest = each;
    }
    set_influence(self, at, likeliest);
}

void forecast_fit(forecast *self, const evidence *known, size_t count) {
    self->count = count;
    self->mean = 0;
    for (size_t i = 0; i < count; i++) {
        self->speeds[i] = known[i].speed;
        self->mean += known[i].speed / (double)count;
        for (size_t at = 0; at < self->over->count; at++)
            self->ranks[at * MOST_EVIDENCE + i] = space_rank(self->over, known[i].point, at);
    }
    learn_influence(self, self->fits++ % size_max(self->over->count, 1));
    factorise(self);
}

guess forecast_at(const forecast *self, uint64_t point) {
    double alike[MOST_EVIDENCE];
    for (size_t i = 0; i < self->count; i++) alike[i] = 1;
    for (size_t at = 0; at < self->over->count; at++)
        compare_along(self, at, space_rank(self->over, point, at), self->count, alike);
    solve(self, alike, self->count);
    return (guess){self->mean + dot(alike, self->solved, self->count),
                   sqrt(self->variance * fmax(1 - dot(alike, alike, self->count), 1e-9))};
}

double forecast_gain(guess at, double best) {
    double lead = (at.speed - best) / at.doubt;
    return at.doubt * (lead * erfc(-lead / M_SQRT2) / 2 + exp(-lead * lead / 2) / sqrt(2 * M_PI));
}
