/* The conformance suite: what opvet takes on trust from a plugin, tried. No kernel is launched. */
#pragma once

#include "base/pool.h"
#include "model/protocol.h"
#include "model/test.h"
#include "registry/registry.h"

typedef struct examiner {
    const registry *plugins;
    const opvet_host *host;
    pool *threads;

    /* Told before hooks are called, so that a crash or a hang can be laid to them. */
    void (*announce)(void *context, phase next);
    void *context;
} examiner;

/* Heeds the test's dtypes, seed and level, and writes what was checked. */
bool conform_operator(const examiner *by, const test *asked, const opvet_operator *op,
                      text *summary, cause *why);

/* Opens the first device of the type, if one is present. */
bool conform_device(const examiner *by, const opvet_device *device, text *summary, cause *why);
