/* Takes a run's results, in order, to the terminal and to files; gives the exit status. */
#pragma once

#include "model/attempt.h"
#include "model/test.h"
#include "report/digest.h"
#include "report/line_file.h"
#include "report/progress.h"
#include "report/tally.h"
#include "report/title.h"

enum { EXIT_PASSED = 0, EXIT_KERNEL_FAILED = 1, EXIT_TROUBLE = 2 };

typedef struct report {
    line_file words, errors, json;
    run_options options;
    bool has_json; /* lines are made: for the file, the digest or both */
    digest all;
    progress bar;
    text recaps[STATUS_COUNT];
    arena memory;
    strings unrunnable; /* variants, of all titles */
    double began;       /* the current title */
    bool is_broken;     /* some output was lost, for the cause in `trouble` */
    cause trouble;
    uint64_t titles[STATUS_COUNT], cases[STATUS_COUNT];
    uint64_t checked; /* the cases with a verdict, listed or not */

    /* While it is set, a verification that passes leaves no trace but its tally, which goes there.
     */
    tally *held;

    title under;
    text fields; /* its JSON */
    tally sum;   /* the driver adds what the plan says */
} report;

bool report_open(report *self, const run_options *options, size_t jobs, cause *why);

/* Starts the progress bar, toward so many calls of report_end. */
void report_expect(report *self, size_t titles);

/* The title's strings must last until report_end. */
void report_begin(report *self, title under);
void report_result(report *self, const result *item);

/* A failure that a smaller one follows: it goes to the result file alone. */
void report_superseded(report *self, const result *item);

/* A candidate's time or failure, which does not decide its test; then the sum of them all. */
void report_candidate(report *self, const result *item);
void report_search(report *self, const search_summary *done);

/* A shard's result of a whole test, which holds if every shard has it. */
void report_deferred(report *self, const result *item);
void report_end(report *self);

/* Writes what is pending. Returns whether all output so far was written. */
bool report_flush(report *self);

/* Returns the exit status. With EXIT_TROUBLE, `why` may hold a cause that has not been shown. */
int report_close(report *self, bool is_complete, cause *why);

/* Shows a digest as its run was shown, and returns as report_close does. It takes the tallies. */
int report_retell(digest *all, cause *why);
