/* One set of a timed case's tensors. Each timed launch finds other inputs in its lane than the
 * launch before did, and poison in its outputs, so that no earlier answer is of use. */
#pragma once

#include "judge/kept_reference.h"
#include "worker/trial.h"

enum { MOST_SPOTS = 32 };

/* The elements of an input that are changed just before a launch, and what they become. */
typedef struct spots {
    size_t count, places[MOST_SPOTS];
    uint64_t values[MOST_SPOTS];
} spots;

/* It points into itself. */
typedef struct lane {
    bench *at;
    stage on;
    planned next;
    spots changes[OPVET_MAX_INPUTS];
    uint64_t draws; /* of random numbers so far */
    uint64_t seed;  /* of the inputs */

    /* With kept data the inputs have two states, with and without the changes. */
    bool keeps_data, is_changed;
    kept_reference expected[2];
    uint64_t passed[2]; /* the hash of outputs that were right */
    double ulps[2];     /* and their worst error */
} lane;

/* Places and fills the case's tensors. `self` starts with `at`, `draws` and `keeps_data`, and is
 * closed even if this fails. */
bool lane_open(lane *self, const char *encoded, size_t number, cause *why);
void lane_close(lane *self);

/* Follows a change of the test's parameters, on which buffers' lengths may depend. */
bool lane_refit(lane *self, const char *encoded, cause *why);

/* Draws all inputs anew, unless they are kept, and poisons all outputs. */
bool lane_refill(lane *self, cause *why);

/* As lane_refill, but it draws the same inputs as last time. */
bool lane_rewrite(lane *self, cause *why);

/* Changes a few elements of each input and poisons a few of each output, which leaves the caches as
 * they are. Unless `is_real`, it does the same work and changes nothing. */
bool lane_stir(lane *self, bool is_real, cause *why);

/* Drops its tensors from the device's caches. */
bool lane_evict(lane *self, cause *why);

/* Judges what the last launch left, and sets `outcome` unless that is right. */
bool lane_check(lane *self, const char *occasion, result *outcome, cause *why);
