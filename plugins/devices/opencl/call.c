/* Runs a user's kernel or host launcher, in the most searching edition that a call allows. */
#include <math.h>
#include <stdio.h>

#include "opencl.h"

static const double SHORT_SECONDS = 0.02, MONITORED_CORE_SECONDS = 0.25;
static const double MONITORED_ALLOWANCE = 60, MONITORED_SLOWDOWN = 200;

/* The function gets a cl_mem for each tensor, and the cl_command_queue for `stream`. */
static opvet_status call_host(opencl_device *self, const function *called, const opvet_call *call) {
    if (signature_prepare(self->host, &self->signature, call) != OPVET_OK) return OPVET_FAILED;
    uint64_t words[MOST_ARGUMENTS];
    for (size_t i = 0; i < call->argument_count; i++) {
        const opvet_argument *argument = &call->arguments[i];
        cl_mem buffer;
        if (memory_view(self, argument->tensor, &buffer) != OPVET_OK) return OPVET_FAILED;
        words[i] = argument->kind == OPVET_ARGUMENT_STREAM    ? (uintptr_t)self->usual.queue
                   : argument->kind == OPVET_ARGUMENT_POINTER ? (uintptr_t)buffer
                                                              : argument->bits;
    }
    if (launch_mark(self) != OPVET_OK) return OPVET_FAILED;
    signature_call(&self->signature, called->on_host, words);
    return launch_mark(self);
}

/* Of its last two usual launches, since one time alone may be long by chance. */
static double usual_seconds(const function *called) {
    return fmin(called->seconds[0], called->seconds[1]);
}

/* On one thread and with a call at each access, a long launch would take minutes. */
static edition watching_edition(const opencl_device *self, const function *called) {
    double longest = fmax(SHORT_SECONDS, MONITORED_CORE_SECONDS / self->facts.units);
    return usual_seconds(called) <= longest ? EDITION_MONITORED : EDITION_SAMPLED;
}

/* Makes it `*chosen`, unless the compiler refuses that edition. */
static opvet_status try_edition(opencl_device *self, function *called, edition which,
                                edition *chosen) {
    const bool *is_refused = &called->from->is_refused[which];
    if (*is_refused) return OPVET_OK;
    if (launch_build(self, called, which) != OPVET_OK) return *is_refused ? OPVET_OK : OPVET_FAILED;
    *chosen = which;
    return OPVET_OK;
}

static void warn_unwatched(const opencl_device *self, function *called, edition chosen) {
    llvm api;
    const char *reason =
        chosen == EDITION_USUAL ? "it won't build backwards, as with sub-group numbers or scans"
        : !self->monitor        ? "PoCL can't run it on one core"
        : !llvm_find(&api)
            ? "PoCL hides its cache's paths, or has no shared LLVM of version 13 or later"
            : "it is too large, or won't build with the reports";
    fprintf(stderr, "opvet: warning: the monitor can't watch %s, so a race may go unseen: %s\n",
            called->symbol, reason);
    called->is_warned_of = true;
}

static opvet_status choose_edition(opencl_device *self, function *called, const opvet_call *call,
                                   edition *chosen) {
    *chosen = EDITION_USUAL;
    if (!call->is_reordered) return OPVET_OK;
    if (self->monitor && arguments_measure(self, called, call) &&
        try_edition(self, called, watching_edition(self, called), chosen) != OPVET_OK)
        return OPVET_FAILED;
    if (*chosen != EDITION_USUAL) return OPVET_OK;
    if (try_edition(self, called, EDITION_REORDERED, chosen) != OPVET_OK) return OPVET_FAILED;
    if (self->wants_monitor && !called->is_warned_of) warn_unwatched(self, called, *chosen);
    return OPVET_OK;
}

static opvet_status call_kernel(opencl_device *self, function *called, const opvet_call *call,
                                opvet_observation *seen) {
    if (!called->is_checked && arguments_check(self, called, call) != OPVET_OK) return OPVET_FAILED;
    called->is_checked = true;
    edition which;
    if (choose_edition(self, called, call, &which) != OPVET_OK) return OPVET_FAILED;
    bool is_watched = which >= EDITION_MONITORED;
    if (which == EDITION_MONITORED) self->current.on = &self->narrow;
    if (is_watched) monitor_start(self->monitor, &called->from->sites, called->extents, seen);
    opvet_status status = launch_edition(self, called, which, call);
    if (is_watched)
        self->host->restart_clock(MONITORED_ALLOWANCE + MONITORED_SLOWDOWN * usual_seconds(called));
    status = launch_land(self, status, seen);
    if (is_watched) seen->seconds = usual_seconds(called);
    if (which != EDITION_USUAL) return status;
    called->seconds[1] = called->seconds[0];
    called->seconds[0] = seen->seconds;
    return status;
}

opvet_status call_function(void *device, void *called, const opvet_call *call,
                           opvet_observation *seen) {
    opencl_device *self = device;
    function *user = called;
    self->current.junk = seen->junk;
    self->current.on = &self->usual;
    return user->on_host ? launch_land(self, call_host(self, user, call), seen)
                         : call_kernel(self, user, call, seen);
}
