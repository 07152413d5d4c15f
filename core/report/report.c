#include "report/report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "report/documents.h"
#include "report/figures.h"
#include "report/json_lines.h"
#include "report/terminal.h"

enum { MOST_PENDING_BYTES = 1 << 20 };

bool report_open(report *self, const run_options *options, size_t jobs, cause *why) {
    *self = (report){line_file_of(STDOUT_FILENO, "standard output"),
                     line_file_of(STDERR_FILENO, "standard error"), .options = *options,
                     .has_json = options->json || documents_are_wanted(options)};
    if (!self->has_json) return true;
    if (options->json && !line_file_open(&self->json, options->json, why)) return false;
    if (options->json && !self->json.is_ours) self->words = self->errors;
    digest_begin_source(&self->all);
    json_lines_start(options, jobs, &self->json.pending);
    if (report_flush(self)) return true;
    report_close(self, false, why);
    return false;
}

/* A debugger has the terminal to itself. */
void report_expect(report *self, size_t titles) {
    if (!self->options.wrapper.count) progress_start(&self->bar, titles);
}

void report_begin(report *self, title under) {
    self->under = under;
    self->began = machine_seconds();
    text name = {0};
    terminal_title(&under, &name);
    progress_begin_step(&self->bar, name.data);
    text_free(&name);
    text_truncate(&self->fields, 0);
    if (self->has_json) json_lines_title(&under, &self->fields);
}

void report_superseded(report *self, const result *item) {
    self->checked += item->status != STATUS_SKIP && item->status != STATUS_ERROR &&
                     !fault_is_of_test(item->fault);
    if (self->held && item->status == STATUS_PASS) return;
    self->cases[item->status]++;
    if (self->has_json) json_lines_case(&self->under, &self->fields, item, &self->json.pending);
    if (self->json.pending.length > MOST_PENDING_BYTES) report_flush(self);
}

void report_result(report *self, const result *item) {
    tally_add(&self->sum, item);
    report_superseded(self, item);
    if (item->timing) figures_write(item, &self->sum.timings);
    if (item->status == STATUS_FAIL) terminal_result(&self->under, item, &self->words.pending);
    if (item->status == STATUS_ERROR) terminal_result(&self->under, item, &self->errors.pending);
}

void report_candidate(report *self, const result *item) {
    report_superseded(self, item);
    if (item->attempt->is_best) figures_write(item, &self->sum.timings);
    if (item->status != STATUS_PASS) figures_add_rejection(item, &self->sum.rejections);
}

void report_search(report *self, const search_summary *done) {
    figures_add_search(done, &self->sum.rejections, &self->sum.timings);
    if (self->has_json) json_lines_search(&self->fields, done, &self->json.pending);
}

void report_deferred(report *self, const result *item) {
    if (self->has_json) json_lines_deferred(&self->under, &self->fields, item, &self->json.pending);
}

static void note_unrunnable(report *self, const strings *variants) {
    for (size_t i = 0; i < variants->count; i++)
        if (strings_find(&self->unrunnable, variants->items[i]) < 0)
            strings_add(&self->memory, &self->unrunnable,
                        arena_copy(&self->memory, variants->items[i]));
}

void report_end(report *self) {
    progress_end_step(&self->bar);
    if (self->held && tally_status(&self->sum) == STATUS_PASS) {
        *self->held = self->sum;
        self->held->unrunnable = (strings){0};
        self->sum = (tally){0};
        return;
    }
    status verdict = tally_status(&self->sum);
    if (verdict == STATUS_FAIL || verdict == STATUS_ERROR)
        terminal_recap(&self->under, &self->sum, self->titles[verdict], &self->recaps[verdict]);
    self->titles[verdict]++;
    note_unrunnable(self, &self->sum.unrunnable);
    terminal_tally(&self->under, &self->sum, &self->words.pending);
    text_add(&self->words.pending, text_string(&self->sum.timings));
    if (self->has_json) json_lines_tally(&self->fields, &self->sum, &self->json.pending);
    tally_free(&self->sum);
    report_flush(self);
    if (self->all.entry_count)
        self->all.entries[self->all.entry_count - 1].seconds = machine_seconds() - self->began;
}

static void digest_pending(report *self) {
    for (const char *line = text_string(&self->json.pending), *end; (end = strchr(line, '\n'));
         line = end + 1)
        if (!digest_take(&self->all, line, (size_t)(end - line), &self->trouble))
            self->is_broken = true;
}

static bool wants_colour(const line_file *file) {
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && progress_is_terminal(file->descriptor);
}

bool report_flush(report *self) {
    if (documents_are_wanted(&self->options)) digest_pending(self);
    if (!self->options.json) text_truncate(&self->json.pending, 0);
    line_file *files[] = {&self->json, &self->errors, &self->words};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        line_file *file = files[i];
        if (!file->pending.length) continue;
        if (file != &self->json) terminal_finish(&file->pending, wants_colour(file));
        if (!file->is_ours) progress_hold(&self->bar, true);
        if (!line_file_flush(file, &self->trouble)) self->is_broken = true;
        if (!file->is_ours) progress_hold(&self->bar, false);
    }
    return !self->is_broken;
}

static int exit_status_of(const report *self, cause *why) {
    if (self->titles[STATUS_ERROR]) return EXIT_TROUBLE;
    if (self->titles[STATUS_FAIL]) return EXIT_KERNEL_FAILED;
    if (self->titles[STATUS_PASS] || self->titles[STATUS_XFAIL]) return EXIT_PASSED;
    /* Whether the whole run checked something is for `opvet report` to say. */
    if (self->options.shard.count) return EXIT_PASSED;
    cause_write(why, "nothing was checked: every test was skipped");
    return EXIT_TROUBLE;
}

static int conclude(report *self, cause *why) {
    uint64_t titles = 0;
    for (size_t i = 0; i < STATUS_COUNT; i++) titles += self->titles[i];
    int exit_status = exit_status_of(self, why);
    text *words = &self->words.pending;
    terminal_unrunnable(&self->unrunnable, words);
    terminal_summary(self->titles, self->checked, self->options.build_only, words);
    if (titles > 1) {
        text_add(words, text_string(&self->recaps[STATUS_ERROR]));
        text_add(words, text_string(&self->recaps[STATUS_FAIL]));
    }
    if (self->has_json)
        json_lines_end(self->cases, titles, self->checked, exit_status, &self->json.pending);
    if (report_flush(self) && !documents_write(&self->options, &self->all, &self->trouble))
        self->is_broken = true;
    return exit_status;
}

int report_close(report *self, bool is_complete, cause *why) {
    why->text[0] = '\0';
    progress_stop(&self->bar);
    int exit_status = report_flush(self) && is_complete ? conclude(self, why) : EXIT_TROUBLE;
    line_file *files[] = {&self->json, &self->errors, &self->words};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!line_file_close(files[i], &self->trouble)) self->is_broken = true;
    for (size_t i = 0; i < STATUS_COUNT; i++) text_free(&self->recaps[i]);
    digest_free(&self->all);
    arena_free(&self->memory);
    text_free(&self->fields);
    tally_free(&self->sum);
    if (self->is_broken) *why = self->trouble;
    return self->is_broken ? EXIT_TROUBLE : exit_status;
}

int report_retell(digest *all, cause *why) {
    report out;
    if (!report_open(&out, &(run_options){0}, 0, why)) return EXIT_TROUBLE;
    for (size_t i = 0; i < all->entry_count; i++) {
        digest_entry *entry = &all->entries[i];
        report_begin(&out, entry->under);
        for (size_t j = 0; j < digest_problem_count(entry); j++) {
            result item = digest_problem(entry, j);
            report_result(&out, &item);
        }
        entry->sum.last_fault = out.sum.last_fault;
        tally_free(&out.sum);
        out.sum = entry->sum;
        entry->sum = (tally){0};
        out.options.build_only |= out.sum.is_built && !all->checked;
        report_end(&out);
    }
    out.checked = all->checked;
    return report_close(&out, true, why);
}
