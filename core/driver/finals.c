#include "driver/finals.h"

#include "driver/race.h"
#include "supervisor/batch.h"
#include "supervisor/interrupt.h"

enum { FINALISTS = 4 };

static const double WITHIN_REACH = 1.25; /* of the fastest's time */
static const double RACE_SECONDS = 0.1;  /* for each finalist and case */

typedef struct finalist {
    candidate *of;
    reals *turns; /* for each case */
} finalist;

typedef struct finals {
    search *of;
    crew *workers;
    finalist all[FINALISTS + 1];
    size_t count;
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

static void enter(finals *self, candidate *next) {
    self->all[self->count++] =
        (finalist){next, arena_new(&self->of->memory, self->of->cases.count, sizeof(reals))};
}

static void take(batch_reader *reader, result *item) { tally_add(((verifier *)reader)->sum, item); }

static bool on_wait(batch_reader *reader, double share) {
    (void)share;
    return reader != NULL;
}

static void fail(finals *self, candidate *of, result failure, const char *command,
                 const settings *extra) {
    of->failure = failure;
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

/* As `opvet bench` would, with new inputs for each sample. The default takes part, so that the gain
 * over it is measured in turns. */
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

static finalist *fastest(finals *self, size_t among) {
    finalist *best = NULL;
    for (finalist *each = self->all; each < self->all + among; each++)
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

/* Returns how many may win: the default may be there only to be compared with. */
static size_t choose_finalists(finals *self) {
    search *of = self->of;
    self->count = 0;
    for (candidate *next; self->count < FINALISTS && (next = next_best(self));) {
        if (self->count && search_score(of, next) > WITHIN_REACH * search_score(of, self->all->of))
            break;
        enter(self, next);
    }
    size_t contenders = self->count;
    for (size_t i = 0; i < of->count; i++) {
        candidate *each = of->tried[i];
        if (each->record.is_default && candidate_is_sound(each) && !find(self, each))
            enter(self, each);
    }
    return contenders;
}

bool finals_run(search *of, candidate **winner, tally *verified, cause *why) {
    finals self = {of, &of->from->workers};
    opvet_roofline *limits = arena_new(&of->memory, of->cases.count, sizeof *limits);
    *winner = NULL;
    for (size_t contenders; !interrupt_signal() && (contenders = choose_finalists(&self));) {
        crew_dismiss(self.workers);
        bool ok = race_finalists(&self, limits, why);
        crew_close(self.workers, false);
        if (!ok) return false;
        for (finalist *best; !interrupt_signal() && (best = fastest(&self, contenders));) {
            if (!verify(&self, best->of, verified)) continue;
            crown(&self, best, limits);
            *winner = best->of;
            return true;
        }
    }
    return true;
}
