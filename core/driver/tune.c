/* opvet tune */
#include <string.h>
#include <unistd.h>

#include "config/ini_writer.h"
#include "driver/commands.h"
#include "driver/finals.h"
#include "driver/verify.h"
#include "supervisor/interrupt.h"

typedef struct tuner {
    runner from;
    agenda planned;
    report out;
    ini_writer best;
    strings journals;
    arena memory;
} tuner;

static bool goes_on(const tuner *self) { return !interrupt_signal() && !self->out.is_broken; }

static void report_times(search *of, candidate *timed) {
    for (size_t i = 0; candidate_is_sound(timed) && i < of->cases.count; i++) {
        timed->timings[i].counts = of->cases.items[i].counts;
        report_candidate(of->out,
                         &(result){STATUS_PASS, .max_ulp = timed->max_ulp,
                                   .encoded = of->cases.items[i].encoded,
                                   .timing = &timed->timings[i], .attempt = &timed->record});
    }
}

/* A test of several operators, devices or dtypes has a winner for each. */
static const char *name_winner(tuner *self, const fixture *item) {
    const selection *chosen = &item->chosen;
    const char *name = item->which->section.name;
    bool other_op = false, other_device = false, other_dtype = false;
    for (size_t i = 0; i < self->planned.count; i++) {
        const fixture *other = &self->planned.items[i];
        if (other->which != item->which) continue;
        other_op |= strcmp(other->chosen.op, chosen->op) != 0;
        other_device |= strcmp(other->chosen.device, chosen->device) != 0;
        other_dtype |= other->chosen.dtype != chosen->dtype;
    }
    if (other_op) name = arena_format(&self->memory, "%s-%s", name, chosen->op);
    if (other_device) name = arena_format(&self->memory, "%s-%s", name, chosen->device);
    if (other_dtype) name = arena_format(&self->memory, "%s-%s", name, dtype_name(chosen->dtype));
    return name;
}

static bool keep_winner(tuner *self, search *of, const candidate *winner, cause *why) {
    suite as_flags;
    test chosen;
    return !self->from.given.run.best ||
           (search_read_test(of, winner, &(settings){0}, &as_flags, &chosen, why) &&
            (ini_writer_add(&self->best, &as_flags, name_winner(self, of->item), &chosen,
                            &of->item->plugins, why) ||
             FAIL_IN(why, "--output")));
}

static void report_no_winner(search *of) {
    const candidate *first = of->tried[0];
    text message = {0};
    text_add_format(&message, "no candidate of %zu is sound", of->count);
    if (first->failure.status == STATUS_ERROR)
        text_add_format(&message, "; of the first:\n%s", first->failure.message);
    report_result(of->out, &(result){STATUS_FAIL, FAULT_NO_WINNER, .message = message.data,
                                     .replay = first->failure.replay});
    text_free(&message);
}

static bool conclude(tuner *self, search *of, cause *why) {
    candidate *winner;
    tally verified = {0};
    bool ok = finals_run(of, &winner, &verified, why) && goes_on(self);
    if (ok && winner) {
        verified.rejections = self->out.sum.rejections;
        self->out.sum = verified;
        self->out.checked += tally_checked(&verified);
        of->summary.winner = &winner->record.parameters;
    } else {
        tally_free(&verified);
    }
    if (!ok) return false;
    for (size_t i = 0; i < of->count; i++)
        if (!of->tried[i]->record.is_best) report_times(of, of->tried[i]);
    if (winner) report_times(of, winner);
    if (!winner) report_no_winner(of);
    report_search(&self->out, &of->summary);
    return !winner || keep_winner(self, of, winner, why);
}

static void tune_fixture(tuner *self, const fixture *item) {
    search of = {&self->from, item, &self->out, .skip = item->skip};
    cause why;
    report_begin(&self->out, agenda_title(item));
    bool ok = of.skip || search_run(&of, &why);
    crew_close(&self->from.workers, false);
    if (of.journal_path)
        strings_add(&self->memory, &self->journals, arena_copy(&self->memory, of.journal_path));
    ok = ok && (of.skip || (goes_on(self) && conclude(self, &of, &why)));
    if (goes_on(self)) {
        if (!ok) report_result(&self->out, &(result){STATUS_ERROR, .message = why.text});
        if (ok && of.skip) report_result(&self->out, &(result){STATUS_SKIP, .message = of.skip});
        report_end(&self->out);
    }
    arena_free(&of.memory);
}

static int tune_all(tuner *self, cause *why) {
    const run_options *options = &self->from.given.run;
    if (!report_open(&self->out, options, self->from.workers.recipe.jobs, why)) return EXIT_TROUBLE;
    report_expect(&self->out, self->planned.count);
    for (size_t i = 0; i < self->planned.count && goes_on(self); i++)
        tune_fixture(self, &self->planned.items[i]);
    if (goes_on(self) && self->best.tests.count &&
        !ini_writer_save(&self->best, options->best, &self->out.trouble))
        self->out.is_broken = true;
    for (size_t i = 0; goes_on(self) && i < self->journals.count; i++)
        unlink(self->journals.items[i]);
    return report_close(&self->out, !interrupt_signal(), why);
}

int command_tune(const char *const *words, cause *why) {
    tuner self = {0};
    bool ok = agenda_start(&self.from, "tune", words, &self.planned, why);
    int exit_status = !ok ? EXIT_TROUBLE
                      : self.from.given.run.build_only
                          ? verify_agenda(&self.from, &self.planned, why)
                          : tune_all(&self, why);
    ini_writer_free(&self.best);
    arena_free(&self.memory);
    runner_free(&self.from);
    return exit_status;
}
