/* Verifies one fixture: runs its cases, shrinks and dumps a failure, and reports it all. */
#pragma once

#include "driver/agenda.h"
#include "report/report.h"

/* What the dtypes of one test have shown so far. It starts as {0}, and is reset after the last. */
typedef struct history {
    bool has_case;    /* or an excuse for having none */
    bool has_fault;   /* expected or not, or an error */
    bool has_verdict; /* on some case */
} history;

/* Returns what came of it, a skip included. */
status verify_fixture(runner *from, const fixture *item, history *so_far, report *out);

/* Verifies and reports every fixture, and gives the exit status. */
int verify_agenda(runner *from, const agenda *planned, cause *why);
