#include "driver/verify.h"

#include "driver/reduce.h"
#include "driver/replay.h"
#include "supervisor/batch.h"
#include "supervisor/interrupt.h"

typedef struct verifier {
    batch_reader reader;
    runner *from;
    const fixture *item;
    report *out;
    arena memory;
    test asked;
    text replay;
} verifier;

static const char *replay_of(verifier *self, const char *encoded) {
    text_truncate(&self->replay, 0);
    replay_write("run", &self->from->given, self->item, &self->asked, encoded, &self->replay);
    return self->replay.data;
}

static void take(batch_reader *reader, result *item) {
    verifier *self = (verifier *)reader;
    if (item->status != STATUS_PASS && item->status != STATUS_SKIP && item->encoded)
        item->replay = replay_of(self, item->flaky ? NULL : item->encoded);
    report_result(self->out, item);
}

static bool on_wait(batch_reader *reader, double share) {
    report *out = ((verifier *)reader)->out;
    progress_advance(&out->bar, share);
    return report_flush(out);
}

static void add_error(verifier *self, const char *message) {
    if (!interrupt_signal()) report_result(self->out, &(result){STATUS_ERROR, .message = message});
}

static void report_failure(verifier *self, result *failure) {
    crew *workers = &self->from->workers;
    result dumped = {STATUS_SKIP};
    if (self->asked.run.dump && !interrupt_signal()) {
        const char *folder =
            case_folder(&self->memory, self->asked.run.dump, self->asked.name, failure->encoded);
        crew_dismiss(workers);
        dumped = crew_run_one(workers, &self->memory, failure->encoded, folder);
        if (dumped.status != STATUS_ERROR) failure->dumped_to = folder;
    }
    take(&self->reader, failure);
    if (dumped.status == STATUS_ERROR)
        add_error(self, arena_format(&self->memory, "dump: %s", dumped.message));
}

static void run_only_case(verifier *self) {
    crew *workers = &self->from->workers;
    result only = crew_run_one(workers, &self->memory, self->asked.run.only_case, NULL);
    if (!only.encoded)
        add_error(self, arena_format(&self->memory, "--case: %s", only.message));
    else if (only.status == STATUS_FAIL)
        report_failure(self, &only);
    else
        take(&self->reader, &only);
}

static void run_plan(verifier *self, const outline *cases) {
    crew *workers = &self->from->workers;
    result last = batch_run(workers, &self->memory, cases, &self->reader);
    if (last.status == STATUS_ERROR) take(&self->reader, &last);
    if (last.status != STATUS_FAIL) return;
    report_flush(self->out);
    /* Under a debugger, each new worker would be a new prompt. */
    result least =
        workers->recipe.wrapper.count ? last : reduce_failure(workers, &self->memory, &last);
    if (least.shrunk_from) {
        last.replay = replay_of(self, last.encoded);
        report_superseded(self->out, &last);
    }
    report_failure(self, &least);
}

static void run_cases(verifier *self) {
    const run_options *options = &self->asked.run;
    tally *sum = &self->out->sum;
    outline cases = {0};
    bool is_replay = options->only_case && !options->build_only;
    cause why;
    if (!crew_open(&self->from->workers, &self->memory, &self->asked, &self->item->plugins,
                   is_replay ? NULL : &cases, &why)) {
        add_error(self, why.text);
        return;
    }
    sum->xfail_reason = self->asked.xfail.reason;
    sum->left_out = cases.left_out;
    sum->plan = cases.hash;
    sum->unrunnable = cases.unrunnable;
    if (is_replay)
        run_only_case(self);
    else if (cases.skip)
        report_result(self->out, &(result){STATUS_SKIP, .message = cases.skip});
    else if (!cases.chunk_count)
        text_add(&sum->skip_reason,
                 cases.hash ? "its cases are in other shards" : "it has no case");
    else if (options->build_only)
        sum->is_built = true;
    else
        run_plan(self, &cases);
}

/* A tool such as valgrind tells what it found by its exit status. */
static void hear_wrapper(verifier *self) {
    crew *workers = &self->from->workers;
    if (!workers->recipe.wrapper.count || tally_status(&self->out->sum) != STATUS_PASS) return;
    int exit_status = crew_dismiss(workers);
    if (exit_status)
        add_error(self, arena_format(&self->memory,
                                     "no case failed, but the wrapper exited with status %d",
                                     exit_status));
}

/* These rules are on a whole test, and one case is not that. Nor is a shard, which can only say
 * what holds if the others agree. */
static void judge_test(verifier *self, const history *whole) {
    if (self->asked.run.only_case || whole->has_fault) return;
    const run_options *options = &self->asked.run;
    void (*report_verdict)(report *, const result *) =
        options->shard.count ? report_deferred : report_result;
    bool may_have_verdict = whole->has_verdict || (options->shard.count && !options->build_only);
    cause why;
    if (!whole->has_case) {
        cause_write(&why, "the test '%s' has no case left, so it would check nothing",
                    self->asked.name);
        test_blame(&self->asked, "requires", &why);
        report_verdict(self->out, &(result){STATUS_ERROR, .message = why.text});
    } else if (may_have_verdict && self->asked.xfail.faults) {
        cause_write(&why, "every case passed; if the kernel is mended, drop the xfail");
        test_blame(&self->asked, "xfail", &why);
        report_verdict(self->out, &(result){STATUS_FAIL, FAULT_UNEXPECTED_PASS, .message = why.text,
                                            .replay = replay_of(self, NULL)});
    }
}

static status conclude(verifier *self, history *so_far) {
    const tally *sum = &self->out->sum;
    status outcome = tally_status(sum);
    so_far->has_case |= outcome != STATUS_SKIP || sum->counts[STATUS_SKIP] || sum->plan;
    so_far->has_fault |= outcome != STATUS_PASS && outcome != STATUS_SKIP;
    so_far->has_verdict |= tally_checked(sum) > 0;
    if (self->item->ends_test) {
        judge_test(self, so_far);
        *so_far = (history){0};
    }
    outcome = tally_status(sum);
    report_end(self->out);
    return outcome;
}

status verify_fixture(runner *from, const fixture *item, history *so_far, report *out) {
    verifier self = {{take, on_wait}, from, item, out};
    const selection *chosen = &item->chosen;
    report_begin(out, agenda_title(item));
    cause why;
    if (!agenda_read_test(&from->given, item->which, chosen, &self.memory, &self.asked, &why))
        add_error(&self, why.text);
    else if (item->skip)
        report_result(out, &(result){STATUS_SKIP, .message = item->skip});
    else
        run_cases(&self);
    hear_wrapper(&self);

    /* Cut short, it has no verdict: the cases so far must not read as a pass. */
    status outcome = interrupt_signal() || out->is_broken ? STATUS_ERROR : conclude(&self, so_far);
    crew_close(&from->workers, outcome == STATUS_PASS || outcome == STATUS_SKIP);
    text_free(&self.replay);
    arena_free(&self.memory);
    return outcome;
}

int verify_agenda(runner *from, const agenda *planned, cause *why) {
    report out;
    if (!report_open(&out, &from->given.run, from->workers.recipe.jobs, why)) return EXIT_TROUBLE;
    report_expect(&out, planned->count);
    history so_far = {0};
    for (size_t i = 0; i < planned->count && !interrupt_signal() && !out.is_broken; i++)
        verify_fixture(from, &planned->items[i], &so_far, &out);
    return report_close(&out, !interrupt_signal(), why);
}
