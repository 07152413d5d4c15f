#include "driver/finals.h"

#include <math.h>

#include "driver/heat.h"
#include "driver/race.h"
#include "supervisor/batch.h"
#include "supervisor/interrupt.h"

enum { FINALISTS = 4 };

static const double WITHIN_REACH = 1.25; /* of the fastest's time */
static const double WITHIN_DOUBT = 4;    /* the same, for the time of one that was dropped */
static const double LETDOWN = 2;         /* a time in the race, over that in the search */
static const double RACE_SECONDS = 0.1;  /* for each finalist and case */

typedef struct finalist {
    candidate *of;
    reals *turns;    /* for each case */
    double promised; /* its score in the search, if that won it its place; else 0 */
} finalist;

typedef struct finals {
    search *of;
    crew *workers;
    finalist all[FINALISTS + 1];
    size_t count;
    candidate *holder; /* the fastest of the race before, or NULL */
    bool has_lost;     /* one of these finalists has failed */
} finals;

typedef struct verifier {
    batch_reader reader;
    tally *sum;
} verifier;

static const settings NOTHING = {0};

static finalist *find(finals *self, const candidate *wanted) {
    for (size_t i = 0; i < self->count; i++)
        if (self->all[i].of == wanted) return &self->all[i];
    return NULL;
}

/* The fastest sound candidate that is not a finalist yet, or NULL. */
static candidate *next_best(finals *self) {
    candidate *best = NULL;
    for (size_t i = 0; i < self->of->count; i++) {
        candidate *each = self->of->tried[i];
        if (candidate_is_sound(each) && !find(self, each) &&
            (!best || search_score(self->of, each) < search_score(self->of, best)))
            best = each;
    }
    return best;
}

static void enter(finals *self, candidate *next, double promised) {
    reals *turns = arena_new(&self->of->memory, self->of->cases.count, sizeof *turns);
    self->all[self->count++] = (finalist){next, turns, promised};
}

static void take(batch_reader *reader, result *item) { tally_add(((verifier *)reader)->sum, item); }

static bool on_wait(batch_reader *reader, double share) {
    (void)share;
    return reader != NULL;
}

static void fail(finals *self, candidate *of, result failure, const char *command,
                 const settings *extra) {
    of->failure = failure;
    self->has_lost = true;
    if (!interrupt_signal()) search_report_failure(self->of, of, command, extra);
}

static void fail_with(finals *self, candidate *of, const cause *why, const settings *extra) {
    fail(self, of, (result){STATUS_ERROR, .message = arena_copy(&self->of->memory, why->text)},
         "run", extra);
}

static bool passes(finals *self, candidate *next, const settings *extra, tally *sum) {
    search *of = self->of;
    verifier checks = {{take, on_wait}, sum};
    suite as_flags;
    test asked;
    outline cases;
    cause why;
    if (search_read_test(of, next, extra, &as_flags, &asked, &why) &&
        crew_open(self->workers, &of->memory, &asked, &of->item->plugins, &cases, &why)) {
        result last = batch_run(self->workers, &of->memory, &cases, &checks.reader);
        sum->left_out += cases.left_out;
        if (last.status != STATUS_PASS) fail(self, next, last, "run", extra);
    } else {
        fail_with(self, next, &why, extra);
    }
    crew_close(self->workers, candidate_is_sound(next));
    return candidate_is_sound(next) && !interrupt_signal();
}

/* The sweep comes first, since it has the small cases. */
static bool verify(finals *self, candidate *next, tally *sum) {
    setting keys[] = {{"xfail", ""}, {"level", "full"}, {"sweep", "true"}};
    suite as_flags;
    test own;
    cause why;
    if (!search_read_test(self->of, next, &NOTHING, &as_flags, &own, &why)) {
        fail_with(self, next, &why, &NOTHING);
        return false;
    }
    if (own.level == LEVEL_EXHAUSTIVE) keys[1].value = "exhaustive";
    bool has_shapes = own.shapes.count;
    for (size_t i = 0; i < own.inputs.count; i++) has_shapes |= own.inputs.items[i].text != NULL;
    size_t first = !settings_find(&own.settings, "xfail");
    tally_free(sum);
    return passes(self, next, &(settings){keys + first, COUNT_OF(keys) - first}, sum) &&
           (!has_shapes ||
            passes(self, next, &(settings){keys + first, COUNT_OF(keys) - first - 1}, sum));
}

static void race_on(finals *self, size_t at) {
    search *of = self->of;
    racer racers[COUNT_OF(self->all)];
    finalist *entered[COUNT_OF(self->all)];
    size_t count = 0;
    for (finalist *each = self->all; each < self->all + self->count; each++) {
        if (!candidate_is_sound(each->of)) continue;
        entered[count] = each;
        racers[count++] = (racer){self->workers,
                                  {of->cases.items[at].encoded, each->of->values},
                                  RACE_SECONDS,
                                  of->asked.samples};
    }
    race_run(racers, count, &of->memory);
    for (size_t i = 0; i < count; i++) {
        of->summary.dropped -= entered[i]->of->record.is_dropped;
        entered[i]->of->record.is_dropped = false;
        entered[i]->of->has_raced = true;
        entered[i]->of->timings[at] = racers[i].measured;
        entered[i]->turns[at] = racers[i].turns;
        if (racers[i].outcome.status != STATUS_PASS)
            fail(self, entered[i]->of, racers[i].outcome, "bench", &NOTHING);
    }
}

/* As `opvet bench` would, with new inputs for each sample. */
static bool race_finalists(finals *self, opvet_roofline *limits, cause *why) {
    search *of = self->of;
    if (!crew_open(self->workers, &of->memory, &of->asked, &of->item->plugins, NULL, why))
        return false;
    for (size_t at = 0; at < of->cases.count; at++) race_on(self, at);
    for (size_t at = 0; at < of->cases.count; at++)
        if (!limits[at].bytes_per_second &&
            !turn_ask_roofline(self->workers, &of->cases.items[at].counts, &limits[at], why))
            return false;
    return true;
}

static finalist *fastest(finals *self) {
    finalist *best = NULL;
    for (finalist *each = self->all; each < self->all + self->count; each++)
        if (candidate_is_sound(each->of) &&
            (!best || search_score(self->of, each->of) < search_score(self->of, best->of)))
            best = each;
    return best;
}

static void crown(finals *self, finalist *winner, const opvet_roofline *limits) {
    const finalist *usual = NULL;
    for (const finalist *each = self->all; each < self->all + self->count; each++)
        if (each->of->record.is_default && each != winner && candidate_is_sound(each->of))
            usual = each;
    winner->of->record.is_best = true;
    for (size_t at = 0; at < self->of->cases.count; at++) {
        timing *measured = &winner->of->timings[at];
        measured->limits = limits[at];
        if (!usual) continue;
        measured->rival = "the default";
        measured->ratio = estimate_ratio(&winner->turns[at], &usual->turns[at]);
    }
}

/* Returns whether there is any. The default takes part, so that the gain over it is measured in
 * turns. */
static bool choose_finalists(finals *self) {
    search *of = self->of;
    self->count = 0;
    self->has_lost = false;
    if (self->holder) enter(self, self->holder, 0);
    for (candidate *next; self->count < FINALISTS && (next = next_best(self));) {
        double score = search_score(of, next);
        if (self->count && score > WITHIN_REACH * search_score(of, self->all->of)) break;
        enter(self, next, next->has_raced ? 0 : score);
    }
    for (size_t i = 0; i < of->count; i++) {
        candidate *each = of->tried[i];
        if (each->record.is_default && candidate_is_sound(each) && !find(self, each))
            enter(self, each, 0);
    }
    return self->count > 0;
}

/* To be behind a leader says little once that has fallen, so the dropped candidates that might now
 * win get their samples. Sets `has_news` if there were any. */
static bool recall_dropped(finals *self, bool *has_news, cause *why) {
    search *of = self->of;
    heat alone = {self->workers, 1, &of->cases, &of->memory};
    double best = INFINITY;
    bool ok = true;
    for (size_t i = 0; i < of->count; i++)
        if (candidate_is_sound(of->tried[i])) best = fmin(best, search_score(of, of->tried[i]));
    for (size_t i = 0; i < of->count && !interrupt_signal(); i++) {
        candidate *each = of->tried[i];
        if (!candidate_is_sound(each) || !each->record.is_dropped ||
            search_score(of, each) > WITHIN_DOUBT * best)
            continue;
        ok = *has_news ||
             crew_open(self->workers, &of->memory, &of->asked, &of->item->plugins, NULL, why);
        *has_news = true;
        if (!ok) break;
        each->record.is_dropped = false;
        of->summary.dropped--;
        heat_time(&alone, each, 0, NULL);
        if (!candidate_is_sound(each)) fail(self, each, each->failure, "run", &NOTHING);
    }
    if (*has_news) crew_close(self->workers, false);
    return ok;
}

/* Whether the search's times have proved a poor guide to the finalists, `best` being the fastest.
 * A holder that has beaten all who challenged it is not doubted again. */
static bool is_in_doubt(const finals *self, const finalist *best) {
    return search_score(self->of, best->of) > LETDOWN * best->promised &&
           (best->of != self->holder || self->has_lost);
}

static bool has_challenger(finals *self, const finalist *best) {
    const candidate *next = next_best(self);
    return next && !next->has_raced &&
           search_score(self->of, next) < search_score(self->of, best->of);
}

/* Verifies the finalists, fastest first, until one is the `winner` or another race is needed. */
static bool settle(finals *self, finalist **winner, tally *verified, cause *why) {
    finalist *best;
    do {
        best = fastest(self);
        bool is_doubted = best && is_in_doubt(self, best), has_news = false;
        if ((self->has_lost || is_doubted) && !recall_dropped(self, &has_news, why)) return false;
        if (!best || ((is_doubted || has_news) && has_challenger(self, best))) {
            self->holder = best ? best->of : NULL;
            return true;
        }
    } while (!interrupt_signal() && !verify(self, best->of, verified));
    if (!interrupt_signal()) *winner = best;
    return true;
}

bool finals_run(search *of, candidate **winner, tally *verified, cause *why) {
    finals self = {of, &of->from->workers};
    opvet_roofline *limits = arena_new(&of->memory, of->cases.count, sizeof *limits);
    finalist *best = NULL;
    while (!best && !interrupt_signal() && choose_finalists(&self)) {
        crew_dismiss(self.workers);
        bool ok = race_finalists(&self, limits, why);
        crew_close(self.workers, false);
        if (!ok || !settle(&self, &best, verified, why)) return false;
    }
    if (best) crown(&self, best, limits);
    *winner = best ? best->of : NULL;
    return true;
}
