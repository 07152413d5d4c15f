/* Builds and launches the kernel under test, be it a plugin's or a user's. */
#pragma once

#include "registry/host.h"
#include "worker/stage.h"

enum { MOST_REPEATS = 8 };

enum { BUILD_SECONDS = 900 };

typedef struct built {
    const char *key;                          /* the variant's name, and the values of its macros */
    void *state;                              /* the plugin's, or the device's function */
    fp_state state_before, state_after;       /* loading it */
    int64_t parameters[OPVET_MAX_PARAMETERS]; /* of a plugin's kernel */
    strings defines;
    const char *product; /* the file that the host compiled for it, or NULL */
} built;

/* Starts as {owner, services, on, bound}. */
typedef struct launcher {
    arena *owner;
    host *services;
    stage *on;
    const subject *bound;
    built *builds;
    size_t build_count;
    built current;
    bool reorders; /* a call's threads, on a device that can */
    bool is_searching;
    const char *copied, *copy; /* the kernel's file that was last handed over, and where to */
} launcher;

/* Makes the case's kernel the current one, and builds it if need be. */
bool launcher_prepare(launcher *self, const planned *next, cause *why);

/* Runs the current kernel on the placed case. If it broke a rule of calling, appends to `offence`
 * and sets `kind`. */
bool launcher_run(launcher *self, const planned *next, fault *kind, text *offence, cause *why);

/* The same, timed, on each of `count` placings of one case, back to back. `count` is 1 unless the
 * device repeats. `seconds` is for one launch. */
bool launcher_time(launcher *self, const planned *const *batch, size_t count, double *seconds,
                   fault *kind, text *offence, cause *why);
