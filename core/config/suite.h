/* All that one command was told: its flags, its files and default.ini. */
#pragma once

#include "config/ini_file.h"
#include "model/test.h"

/* A section, and the file on the command line through which it was read. */
typedef struct declared {
    section section;
    const settings *defaults; /* of its own file; NULL for a test named on the command line */
    const char *root;         /* NULL if it is in no file, or holds for the whole run */
    const char *written_name; /* the section's own differs if an earlier file has that too */
} declared;

typedef struct declared_list {
    declared *items;
    size_t count;
} declared_list;

typedef struct suite {
    arena memory;
    settings flags, run_settings;
    run_options run;
    declared_list tests, devices, tolerances;
    bool names_no_test; /* so it means every operator */

    strings files;         /* every INI file that was read */
    strings shared_files;  /* on the command line with no test of their own: they hold for all */
    strings plugin_places; /* from plugin_path and OPVET_PLUGIN_PATH */
    const char *installed_plugins;

    const char *config; /* if it is not the installed default.ini */
    settings installed_defaults;
    declared_list installed_devices, installed_tolerances;
} suite;

/* Reads the words after the command. `self` starts as {0}, and is freed even if this fails. */
bool suite_read(suite *self, const char *const *words, cause *why);
void suite_free(suite *self);

/* Adds the test that an operator's name on the command line stands for. */
void suite_add_operator(suite *self, const char *op);

/* Applies --test and --exclude. A --test that matches nothing is an error, as is no test left. */
bool suite_pick(suite *self, cause *why);
