/* Turns the tests into the series to run, and finds every mistake in them before any runs. */
#pragma once

#include "config/merge.h"
#include "driver/runner.h"
#include "report/title.h"

/* A test at one operator, device and dtype. */
typedef struct fixture {
    const declared *which;
    selection chosen;
    strings plugins;
    const char *skip; /* why it can't run here, or NULL */
    bool ends_test;   /* it is the last dtype of its test, operator and device */
} fixture;

static inline title agenda_title(const fixture *item) {
    const selection *chosen = &item->chosen;
    return (title){item->which->section.name, chosen->op, chosen->device, chosen->dtype};
}

typedef struct agenda {
    fixture *items;
    size_t count;
} agenda;

/* Starts the runner on a command's words. The caller frees it, even if this fails. */
bool agenda_start(runner *from, const char *command, const char *const *words, agenda *made,
                  cause *why);

/* Reads a test's merged settings. */
bool agenda_read_test(const suite *from, const declared *which, const selection *chosen,
                      arena *owner, test *read, cause *why);
