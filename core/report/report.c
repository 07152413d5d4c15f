#include "report/report.h"

#include <unistd.h>

#include "report/figures.h"
#include "report/json_lines.h"
#include "report/terminal.h"

enum { MOST_PENDING_BYTES = 1 << 20 };

bool report_open(report *self, const run_options *options, size_t jobs, cause *why) {
    *self = (report){line_file_of(STDOUT_FILENO, "standard output"),
                     line_file_of(STDERR_FILENO, "standard error"),
                     .has_json = options->json != NULL, .only_builds = options->build_only};
    if (!self->has_json) return true;
    if (!line_file_open(&self->json, options->json, why)) return false;
    if (!self->json.is_ours) self->words = self->errors;
    json_lines_start(options->seed, jobs, &self->json.pending);
    if (line_file_flush(&self->json, why)) return true;
    line_file_close(&self->json, why);
    return false;
}

void report_begin(report *self, title under) {
    self->under = under;
    text_truncate(&self->fields, 0);
    if (self->has_json) json_lines_title(&under, &self->fields);
}

void report_superseded(report *self, const result *item) {
    if (self->held && item->status == STATUS_PASS) {
        self->unlisted++;
        return;
    }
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

void report_end(report *self) {
    if (self->held && tally_status(&self->sum) == STATUS_PASS) {
        *self->held = self->sum;
        self->held->unrunnable = (strings){0};
        self->sum = (tally){0};
        return;
    }
    self->titles[tally_status(&self->sum)]++;
    terminal_tally(&self->under, &self->sum, &self->words.pending);
    text_add(&self->words.pending, text_string(&self->sum.timings));
    if (self->has_json) json_lines_tally(&self->fields, &self->sum, &self->json.pending);
    tally_free(&self->sum);
    report_flush(self);
}

bool report_flush(report *self) {
    line_file *files[] = {&self->json, &self->errors, &self->words};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i]->pending.length && !line_file_flush(files[i], &self->trouble))
            self->is_broken = true;
    return !self->is_broken;
}

static int exit_status_of(const report *self, cause *why) {
    if (self->titles[STATUS_ERROR]) return EXIT_TROUBLE;
    if (self->titles[STATUS_FAIL]) return EXIT_KERNEL_FAILED;
    if (self->titles[STATUS_PASS] || self->titles[STATUS_XFAIL]) return EXIT_PASSED;
    cause_write(why, "nothing was checked: every test was skipped");
    return EXIT_TROUBLE;
}

int report_close(report *self, bool is_complete, cause *why) {
    why->text[0] = '\0';
    int exit_status = EXIT_TROUBLE;
    if (is_complete && !self->is_broken) {
        const uint64_t *cases = self->cases;
        exit_status = exit_status_of(self, why);
        terminal_summary(self->titles,
                         cases[STATUS_PASS] + cases[STATUS_FAIL] + cases[STATUS_XFAIL] +
                             self->unlisted,
                         self->only_builds, &self->words.pending);
        if (self->has_json) json_lines_end(cases, exit_status, &self->json.pending);
    }
    line_file *files[] = {&self->json, &self->errors, &self->words};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!line_file_close(files[i], &self->trouble)) self->is_broken = true;
    text_free(&self->fields);
    tally_free(&self->sum);
    if (self->is_broken) *why = self->trouble;
    return self->is_broken ? EXIT_TROUBLE : exit_status;
}
