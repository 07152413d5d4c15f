/* What every command starts from: its settings, its workers, and the plugins that they found. */
#pragma once

#include "config/suite.h"
#include "supervisor/crew.h"

/* Starts as {0}. */
typedef struct runner {
    suite given;
    crew workers;
    strings plugins; /* the files that did not crash a worker */
    strings warnings, ops, device_types;
    const char *usual_device;
} runner;

/* Reads the words after the command and discovers the plugins. Prints a warning for each plugin
 * that can't be used. `self` is freed even if this fails. */
bool runner_start(runner *self, const char *const *words, cause *why);
void runner_free(runner *self);

/* Fails with the nearest name, and with the plugins that might have had it. */
bool runner_check_operator(const runner *self, const char *name, cause *why);
bool runner_check_device(const runner *self, const char *name, cause *why);
