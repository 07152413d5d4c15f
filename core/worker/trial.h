/* One case, from its buffers to its verdict. */
#pragma once

#include "judge/judge.h"
#include "model/curve.h"
#include "worker/kept_inputs.h"
#include "worker/launcher.h"

/* What the trials of one test share. */
typedef struct bench {
    const subject *bound;
    stage *on;
    launcher *kernel;
    verdict *verdicts;   /* one for each thread */
    const char *dump;    /* the folder for this case's tensors, or NULL */
    text message, worst; /* the last result's */
    text map, curve;
    double records[CURVE_SLOTS]; /* the worst errors of passing cases that gave a curve */
    kept_inputs inputs;
} bench;

/* Fills in all of the result but the case's text. Fails if the harness or a plugin does. */
bool trial_run(bench *at, planned *next, result *outcome, cause *why);

/* Judges the outputs of a launch over POISON_NAN that was made elsewhere, on the case that `on` has
 * placed, by the reference of `op`. `occasion` may be NULL. */
bool trial_hear(bench *at, stage *on, const opvet_operator *op, const char *occasion,
                result *outcome, cause *why);
