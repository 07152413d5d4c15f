/* Builds and launches the kernel under test, be it a plugin's or a user's. */
#pragma once

#include "registry/host.h"
#include "worker/stage.h"

typedef struct built {
    const char *key;                    /* the variant's name, or the values of a call's macros */
    void *state;                        /* the plugin's, or the device's function */
    fp_state state_before, state_after; /* loading it */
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
} launcher;

/* Makes the case's kernel the current one, and builds it if need be. */
bool launcher_prepare(launcher *self, const planned *next, cause *why);

/* The seconds that one launch may take. */
double launcher_time_limit(const subject *bound, const planned *next);

/* Runs the current kernel on the placed case. If it broke a rule of calling, appends to `offence`
 * and sets `kind`. */
bool launcher_run(launcher *self, const planned *next, fault *kind, text *offence, cause *why);
