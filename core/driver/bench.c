/* opvet bench */
#include <string.h>

#include "driver/commands.h"
#include "driver/contest.h"
#include "driver/replay.h"
#include "driver/verify.h"
#include "report/baseline.h"
#include "report/figures.h"
#include "supervisor/interrupt.h"

enum { MOST_RIVALS = 64 }; /* each has a process and a descriptor while they take turns */

static const double USUAL_THRESHOLD = 0.1;

typedef struct bencher {
    runner from;
    agenda planned;
    entrant *entrants; /* one for each fixture */
    baseline saved;
    report out;
    arena memory;
} bencher;

static bool goes_on(const bencher *self) { return !interrupt_signal() && !self->out.is_broken; }

static void verify_all(bencher *self) {
    history so_far = {0};
    for (size_t i = 0; i < self->planned.count && goes_on(self); i++) {
        entrant *next = &self->entrants[i];
        next->item = &self->planned.items[i];
        self->out.held = &next->verified;
        next->is_waiting =
            verify_fixture(&self->from, next->item, &so_far, &self->out) == STATUS_PASS;
    }
    self->out.held = NULL;
    crew_dismiss(&self->from.workers);
}

static const char *replay_of(bencher *self, const entrant *of) {
    text command = {0};
    replay_write("bench", &self->from.given, of->item, &of->asked, NULL, &command);
    const char *copy = arena_copy(&self->memory, command.data);
    text_free(&command);
    return copy;
}

/* Slower by more than the threshold, and by more than the two intervals can explain. */
static void hold_to_baseline(bencher *self, const entrant *of, timing *measured, result *timed) {
    estimate saved, now = measured->time;
    if (!self->saved.lines || !baseline_find(&self->saved, &self->out.under, timed, &saved)) return;
    measured->saved = saved.median;
    double threshold = of->asked.threshold.is_set ? of->asked.threshold.value : USUAL_THRESHOLD;
    if (now.median <= saved.median * (1 + threshold) || now.low <= saved.high) return;
    text message = {0};
    figures_add_time(now.median, &message);
    text_add(&message, " against the baseline's ");
    figures_add_time(saved.median, &message);
    timed->status = STATUS_FAIL;
    timed->fault = FAULT_REGRESSION;
    timed->message =
        arena_format(&self->memory, "%s: %.0f%% slower, and the threshold is %g%%", message.data,
                     100 * (now.median / saved.median - 1), 100 * threshold);
    timed->replay = replay_of(self, of);
    text_free(&message);
}

static void report_entrant(bencher *self, entrant *of) {
    report_begin(&self->out, agenda_title(of->item));
    self->out.sum = of->verified;
    of->verified = (tally){0};
    if (of->failure.status != STATUS_PASS) {
        if (of->failure.encoded) of->failure.replay = replay_of(self, of);
        report_result(&self->out, &of->failure);
    }
    for (size_t i = 0; of->failure.status == STATUS_PASS && i < of->cases.count; i++) {
        timing *measured = &of->timings[i];
        result timed = {STATUS_PASS, .max_ulp = self->out.sum.max_ulp,
                        .encoded = of->cases.items[i].encoded, .timing = measured};
        /* A ratio would give away the time of a rival that has since proved wrong. */
        if (of->rivals[i] && of->rivals[i]->failure.status != STATUS_PASS) measured->rival = NULL;
        hold_to_baseline(self, of, measured, &timed);
        report_result(&self->out, &timed);
    }
    report_end(&self->out);
}

static void time_with_its_like(bencher *self, const selection *like) {
    entrant *group[MOST_RIVALS];
    size_t count = 0;
    for (entrant *each = self->entrants; each < self->entrants + self->planned.count; each++) {
        if (!each->is_waiting || each->item->chosen.dtype != like->dtype ||
            strcmp(each->item->chosen.op, like->op) != 0)
            continue;
        each->is_waiting = false;
        group[count++] = each;
        if (count == MOST_RIVALS) break;
    }
    contest_run(&self->from.given, group, count, &self->memory);
    for (size_t i = 0; i < count && goes_on(self); i++) report_entrant(self, group[i]);
}

static int bench_all(bencher *self, cause *why) {
    if (!report_open(&self->out, &self->from.given.run, self->from.workers.recipe.jobs, why))
        return EXIT_TROUBLE;
    self->entrants = arena_new(&self->memory, self->planned.count, sizeof *self->entrants);
    report_expect(&self->out, 2 * self->planned.count); /* verified, then timed */
    verify_all(self);
    for (size_t i = 0; i < self->planned.count && goes_on(self); i++)
        if (self->entrants[i].is_waiting) time_with_its_like(self, &self->planned.items[i].chosen);
    for (size_t i = 0; i < self->planned.count; i++) tally_free(&self->entrants[i].verified);
    bool has_timed = self->out.cases[STATUS_PASS] > 0;
    int exit_status = report_close(&self->out, !interrupt_signal(), why);
    if (exit_status == EXIT_TROUBLE || !has_timed || !self->saved.lines || self->saved.matches)
        return exit_status;
    cause_write(why, "--baseline: %s has none of these cases, so nothing was compared",
                self->from.given.run.baseline);
    return EXIT_TROUBLE;
}

static bool read_baseline(bencher *self, cause *why) {
    const run_options *given = &self->from.given.run;
    if (!given->baseline) return true;
    return baseline_read(&self->saved, given->baseline, why) || FAIL_IN(why, "--baseline");
}

int command_bench(const char *const *words, cause *why) {
    bencher self = {0};
    bool ok =
        agenda_start(&self.from, "bench", words, &self.planned, why) && read_baseline(&self, why);
    int exit_status = !ok ? EXIT_TROUBLE
                      : self.from.given.run.build_only
                          ? verify_agenda(&self.from, &self.planned, why)
                          : bench_all(&self, why);
    baseline_free(&self.saved);
    arena_free(&self.memory);
    runner_free(&self.from);
    return exit_status;
}
