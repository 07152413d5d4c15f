/* The search for one fixture's fastest parameters, up to the final checks. */
#pragma once

#include "driver/agenda.h"
#include "driver/candidate.h"
#include "report/report.h"
#include "search/space.h"

/* Starts as {from, item, out}. */
typedef struct search {
    runner *from;
    const fixture *item;
    report *out;
    arena memory;
    settings narrowed; /* the variant, and the parameters that only its plugin gives values */
    test asked;
    const char *skip; /* why there is nothing to search, or NULL */
    space over;
    timed_cases cases;
    candidate **tried;
    size_t count;
    search_summary summary;
    const char *journal_path; /* or NULL */
} search;

/* Fails if the test itself can't run. A candidate's failure is reported as it comes. */
bool search_run(search *self, cause *why);

/* Reads the test with a candidate's values, unless that is NULL, and with `extra` over all else.
 * `as_flags` gets the settings of a command that would ask for the same. */
bool search_read_test(search *self, const candidate *with, const settings *extra, suite *as_flags,
                      test *read, cause *why);

/* The geometric mean of its times. A disturbance only ever adds time, so until a candidate has
 * raced, the low end of its interval stands for it. */
double search_score(const search *self, const candidate *of);

/* Records and reports the failure, with a command that repeats it. */
void search_report_failure(search *self, candidate *of, const char *command, const settings *extra);
