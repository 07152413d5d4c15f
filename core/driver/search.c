#include "driver/search.h"

#include <math.h>
#include <string.h>

#include "base/machine.h"
#include "driver/heat.h"
#include "driver/journal.h"
#include "driver/replay.h"
#include "search/guide.h"
#include "supervisor/interrupt.h"

enum {
    USUAL_TRIALS = 256,
    MOST_SEATS = 16,
    SEATED_BYTES = 256 << 20, /* of all workers' tensors; each keeps two references as well */
    MOST_EACH = 16,           /* builds of one worker in a heat */
};

static const double USUAL_BUDGET = 300, FINDING_SECONDS = 10;

typedef struct searcher {
    search *of;
    guide next;
    journal log;
    heat trial;
    uint64_t trials;
    double start, budget;
    const candidate *leader;
    result refusal; /* what went wrong with the point that was last allowed, or a pass */
} searcher;

static void override(arena *owner, settings *flags, const settings *over) {
    settings kept = {0};
    for (size_t i = 0; i < flags->count; i++)
        if (!settings_find(over, flags->items[i].key)) settings_add(owner, &kept, flags->items[i]);
    for (size_t i = 0; i < over->count; i++) settings_add(owner, &kept, over->items[i]);
    *flags = kept;
}

bool search_read_test(search *self, const candidate *with, const settings *extra, suite *as_flags,
                      test *read, cause *why) {
    *as_flags = self->from->given;
    override(&self->memory, &as_flags->flags, &self->narrowed);
    if (with) override(&self->memory, &as_flags->flags, &with->record.parameters);
    override(&self->memory, &as_flags->flags, extra);
    if (!agenda_read_test(as_flags, self->item->which, &self->item->chosen, &self->memory, read,
                          why))
        return false;
    read->xfail = (expected_faults){0};
    return true;
}

double search_score(const search *self, const candidate *of) {
    double sum = 0;
    for (size_t i = 0; i < self->cases.count; i++)
        sum += log(of->has_raced ? of->timings[i].time.median : of->timings[i].time.low);
    return exp(sum / (double)self->cases.count);
}

void search_report_failure(search *self, candidate *of, const char *command,
                           const settings *extra) {
    result *failure = &of->failure;
    suite as_flags;
    test asked;
    text replay = {0};
    cause ignored;
    if (search_read_test(self, of, extra, &as_flags, &asked, &ignored))
        replay_write(command, &as_flags, self->item, &asked,
                     strcmp(command, "run") ? NULL : failure->encoded, &replay);
    failure->replay = arena_copy(&self->memory, text_string(&replay));
    failure->attempt = &of->record;
    self->summary.failed++;
    report_candidate(self->out, failure);
    report_flush(self->out);
    text_free(&replay);
}

/* A plugin's kernel brings its own parameters, and a `tune` key replaces the values of one. */
static bool narrow(search *self, cause *why) {
    const char *variant;
    settings its_own = {0};
    if (!crew_open(&self->from->workers, &self->memory, &self->asked, &self->item->plugins, NULL,
                   why) ||
        !turn_ask_space(&self->from->workers, &self->memory, &variant, &its_own, why))
        return false;
    if (variant) settings_add(&self->memory, &self->narrowed, (setting){"variant", variant});
    for (size_t i = 0; i < its_own.count; i++)
        if (!settings_find(&self->asked.settings, its_own.items[i].key))
            settings_add(&self->memory, &self->narrowed, its_own.items[i]);
    return true;
}

static bool open_test(search *self, cause *why) {
    setting every_variant = {"level", "full"}, one_launch = {"level", "smoke"};
    suite as_flags;
    outline found;
    test *asked = &self->asked;
    if (!search_read_test(self, NULL, &(settings){&every_variant, 1}, &as_flags, asked, why) ||
        (!asked->call && !narrow(self, why)) ||
        !search_read_test(self, NULL, &(settings){&one_launch, 1}, &as_flags, asked, why))
        return false;
    if (!asked->tunes.count) {
        self->skip = "it has no parameter to tune; give it one, as in `tune.BLOCK = 16, 32, 64`";
        return true;
    }
    self->over = (space){.points = 1};
    for (const member *key = asked->tunes.items; key < asked->tunes.items + asked->tunes.count;
         key++)
        if (!space_add(&self->memory, &self->over, &key->items, why))
            return setting_blame(key->from, why);
    if (!crew_open(&self->from->workers, &self->memory, asked, &self->item->plugins, &found, why))
        return false;
    self->skip = found.skip;
    return true;
}

static double elapsed(const searcher *self) { return machine_seconds() - self->start; }

static bool goes_on(const searcher *self) {
    return !interrupt_signal() && !self->of->out->is_broken;
}

static bool has_case(const timed_cases *list, const char *encoded) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].encoded, encoded) == 0) return true;
    return false;
}

/* The first point that has any cases sets the search's, and every other must take them all. */
static permission allows(void *context, uint64_t point) {
    searcher *self = context;
    search *of = self->of;
    bool is_first = !of->cases.count;
    if (!goes_on(self) || (self->next.count && elapsed(self) > self->budget)) return POINT_STOP;
    arena scratch = {0};
    strings values = space_values(&scratch, &of->over, point);
    timed_cases found = {0};
    cause why;
    self->refusal = (result){STATUS_PASS};
    bool is_allowed = true;
    if (!turn_ask_cases(&of->from->workers, is_first ? &of->memory : &scratch, &values, is_first,
                        &found, &why)) {
        self->refusal = (result){STATUS_ERROR, .message = arena_copy(&of->memory, why.text)};
    } else {
        if (is_first) of->cases = found;
        is_allowed = found.count > 0;
        for (size_t i = 0; i < of->cases.count; i++)
            is_allowed &= has_case(&found, of->cases.items[i].encoded);
    }
    arena_free(&scratch);
    return is_allowed ? POINT_ALLOWED : POINT_LEFT_OUT;
}

static candidate *name_candidate(search *self, const candidate *draft) {
    candidate *made = arena_new(&self->memory, 1, sizeof *made);
    *made = *draft;
    made->values = space_values(&self->memory, &self->over, made->point);
    made->record.is_default = made->point == self->over.usual;
    for (size_t i = 0; i < made->values.count; i++)
        settings_add(&self->memory, &made->record.parameters,
                     (setting){self->asked.tunes.items[i].from->key, made->values.items[i]});
    return made;
}

static void record(searcher *self, candidate *tried) {
    search *of = self->of;
    *ARENA_PUSH(&of->memory, of->tried, of->count) = tried;
    tried->record.trial = of->summary.tried = of->count;
    progress_advance(&of->out->bar,
                     fmax((double)of->count / (double)size_min(self->trials, of->over.points),
                          elapsed(self) / self->budget));
    of->summary.resumed += tried->record.is_resumed;
    if (!candidate_is_sound(tried)) {
        tried->record.is_dropped = false;
        guide_tell(&self->next, tried->point, 0);
        search_report_failure(of, tried, "run", &(settings){0});
        return;
    }
    double score = search_score(of, tried);
    guide_tell(&self->next, tried->point, score);
    of->summary.dropped += tried->record.is_dropped;
    if (!self->leader || score < search_score(of, self->leader)) self->leader = tried;
}

static bool was_tried(const search *self, uint64_t point) {
    for (size_t i = 0; i < self->count; i++)
        if (self->tried[i]->point == point) return true;
    return false;
}

static void resume(searcher *self) {
    search *of = self->of;
    double spent = 0;
    for (candidate earlier; journal_read(&self->log, &of->memory, of->cases.count, &earlier);) {
        if (was_tried(of, earlier.point)) continue;
        earlier.record.is_resumed = true;
        spent = fmax(spent, earlier.record.elapsed);
        record(self, name_candidate(of, &earlier));
    }
    self->start -= spent;
}

/* More builds in a heat leave fewer cores idle at its end, but the model hears of them later. */
static size_t heat_size(const searcher *self) {
    size_t seats = self->trial.seats, tried = self->of->count;
    bool needs_news = !self->next.is_random && self->of->over.points > self->trials;
    size_t each = size_min(1 + tried / (needs_news ? 16 * seats : 1), MOST_EACH);
    size_t affordable = 1;
    if (tried)
        affordable = (size_t)fmin(
            1 + fmax(self->budget - elapsed(self), 0) * (double)tried / elapsed(self), 1e6);
    return size_min(size_min(seats * each, size_max(affordable, seats)), self->trials - tried);
}

/* Returns whether it had a candidate. */
static bool run_heat(searcher *self) {
    search *of = self->of;
    candidate *all[MOST_SEATS * MOST_EACH];
    size_t built_by[MOST_SEATS * MOST_EACH], count = 0, wanted = heat_size(self);
    for (uint64_t point; count < wanted && guide_next(&self->next, &point); count++) {
        timing *timings = arena_new(&of->memory, of->cases.count, sizeof *timings);
        all[count] =
            name_candidate(of, &(candidate){point, .failure = self->refusal, .timings = timings});
    }
    heat_build(&self->trial, all, count, built_by);
    for (size_t i = 0; i < count && goes_on(self); i++) {
        heat_time(&self->trial, all[i], built_by[i], self->leader);
        if (!goes_on(self)) break;
        all[i]->record.elapsed = elapsed(self);
        journal_add(&self->log, all[i], of->cases.count);
        record(self, all[i]);
    }
    return count > 0;
}

/* Before anything is read from the journal, whose records have a time for each case. */
static bool find_cases(searcher *self, cause *why) {
    search *of = self->of;
    result first = {STATUS_PASS};
    permission given = allows(self, of->over.usual);
    for (uint64_t step = 0; !of->cases.count && given != POINT_STOP; step++) {
        if (first.status == STATUS_PASS) first = self->refusal;
        if (step == of->over.points || elapsed(self) > fmax(self->budget, FINDING_SECONDS)) break;
        given = allows(self, space_shuffled(&of->over, 0, step));
    }
    if (of->cases.count) return true;
    if (first.status != STATUS_PASS) return FAIL(why, "%s", first.message);
    cause_write(why, "no candidate has a case to time%s",
                of->asked.shapes.count ? "" : "; if it takes few sizes, give the test a `shape`");
    return test_blame(&of->asked, "requires", why);
}

static size_t count_seats(const search *self) {
    double bytes = 1;
    for (size_t i = 0; i < self->cases.count; i++)
        bytes += self->cases.items[i].counts.read + self->cases.items[i].counts.written;
    double room = fmin(SEATED_BYTES, (double)machine_free_memory() / 32);
    return size_min((size_t)fmax(fmin(room / bytes, MOST_SEATS), 1), self->from->workers.size);
}

bool search_run(search *self, cause *why) {
    searcher state = {self, .start = machine_seconds()};
    if (!open_test(self, why)) return false;
    if (self->skip) return true;
    const test *asked = &self->asked;
    state.trials = asked->trials ? asked->trials : USUAL_TRIALS;
    state.budget = asked->budget.is_set ? asked->budget.value : USUAL_BUDGET;
    state.next =
        (guide){&self->memory, &self->over, asked->run.seed, asked->strategy == STRATEGY_RANDOM,
                allows,        &state};
    if (!find_cases(&state, why)) return false;
    state.trial = (heat){&self->from->workers, count_seats(self), &self->cases, &self->memory};
    self->summary = (search_summary){state.next.is_random, self->over.points};

    journal_open(&state.log, &self->memory, asked, &self->item->plugins);
    resume(&state);
    while (self->count < state.trials && goes_on(&state) && run_heat(&state)) {
        double most = fmin((double)state.trials, (double)self->over.points);
        progress_advance(&self->out->bar,
                         fmax((double)self->count / most, elapsed(&state) / state.budget));
    }
    self->summary.elapsed = elapsed(&state);
    self->summary.is_whole = guide_is_done(&state.next);
    self->journal_path = state.log.path;
    journal_close(&state.log);
    guide_free(&state.next);
    return true;
}
