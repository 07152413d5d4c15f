/* The commands. Each takes the words after its name, and returns the exit status; with EXIT_TROUBLE
 * it may leave a cause to print. */
#pragma once

#include "base/cause.h"

typedef int command_function(const char *const *words, cause *why);

command_function command_run, command_bench, command_tune, command_ref, command_list,
    command_describe;

/* For those who write plugins. */
command_function command_new, command_conform;

/* It reads result files, and loads no plugin. */
command_function command_report;
