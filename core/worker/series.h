/* The test that a worker has open, at one operator, device and dtype: runs its cases onto the
 * board. */
#pragma once

#include "plan/survey.h"
#include "worker/stopwatch.h"

/* Starts as {0}. It points into itself. */
typedef struct series {
    arena memory;
    test asked;
    subject bound;
    plan cases;
    launcher kernel;
    bench at;
    stopwatch clock;
    text encoded, record;
} series;

/* Reads a test from a request. */
bool series_read(series *self, wire *request, cause *why);

/* Binds the test that was read in one dtype, and chooses its kernels. */
bool series_bind(series *self, const registry *plugins, const opvet_host *services,
                 const opvet_operator *op, opvet_dtype dtype, cause *why);

/* Opens its device. */
bool series_open(series *self, host *services, stage *on, size_t jobs, cause *why);

/* Builds every kernel that its cases would and, with `dump`, hands each case over. */
bool series_build(series *self, cause *why);

/* Runs until the chunk's end, a failure, or a full board, and moves its start past what was run.
 * Returns whether the test goes on. */
bool series_run(series *self, chunk *range);

/* A case that the test does not take is a skip. `dump` is a folder for its tensors, or NULL. */
void series_run_one(series *self, const char *encoded, const char *dump);

/* All but the memory of its kept inputs, which serves the next test. */
void series_free(series *self);
