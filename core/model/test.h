/* A test with all its settings read: its own, its device's and the run's. config/keys.c says which
 * key fills which field. */
#pragma once

#include <opvet/operator.h>

#include "model/setting.h"
#include "numeric/dtype.h"

typedef enum level { LEVEL_SMOKE, LEVEL_FULL, LEVEL_EXHAUSTIVE } level;

/* A number that may be left out. */
typedef struct optional {
    bool is_set;
    double value;
} optional;

/* The value of a key such as domain.NAME. Each family of keys uses its own few fields. */
typedef struct member {
    const char *name;
    const setting *from;
    const char *text; /* an expression, a path or a name */
    strings items;
    opvet_dtype dtype;
    double low, high;
    opvet_distribution distribution;
    bool column_major;
} member;

typedef struct members {
    member *items;
    size_t count;
} members;

typedef struct dtypes {
    opvet_dtype items[OPVET_MAX_DTYPES];
} dtypes;

/* One of `count` parts of a run, from 1. With no count, the whole. */
typedef struct shard {
    uint64_t index, count;
} shard;

static inline bool shard_has(shard part, uint64_t id) { return id % part.count + 1 == part.index; }

typedef struct run_options {
    uint64_t seed, jobs;
    strings plugin_path, includes, picked, excluded, wrapper, sanitizers;
    const char *directory, *config, *json, *dump, *only_case;
    const char *baseline, *best;
    bool build_only;
    members outputs;
    const char *junit, *html;
    shard shard;

    /* From the driver. */
    const char *command;
    uint64_t fingerprint; /* of a sharded run */
} run_options;

typedef struct device_options {
    const char *type, *name;
    uint64_t index;
    members options;
} device_options;

typedef struct expected_faults {
    uint32_t faults; /* a bit for each */
    const char *reason;
} expected_faults;

/* The keys that size a launch. */
typedef enum launch_key {
    LAUNCH_GLOBAL,
    LAUNCH_LOCAL,
    LAUNCH_GRID,
    LAUNCH_BLOCK,
    LAUNCH_SHARED,
    LAUNCH_KEYS,
} launch_key;

typedef enum strategy { STRATEGY_MODEL, STRATEGY_RANDOM } strategy;

typedef struct test {
    const char *name;
    place at;
    settings settings;
    run_options run;
    device_options device;

    strings ops, devices, shapes, needs, variants;
    dtypes dtypes;
    members attributes, inputs;
    level level;
    bool equal_nan;
    optional rtol, atol, ulp, timeout;
    expected_faults xfail;

    strings sources, cflags, ldflags;
    const char *library, *call, *requirement;
    members defines, buffers, inits, own_dtypes, layouts, domains;
    strings launch_sizes[LAUNCH_KEYS];
    bool is_host_launcher;
    uint64_t align, overread;
    const float_format *compute, *accumulate;
    uint32_t supports;
    bool flushes, deterministic;

    members tunes;
    optional budget, threshold;
    uint64_t samples, trials;
    strategy strategy;
    bool is_cold, sweeps;
} test;

/* Puts the place of one of its keys before a cause or, if it lacks the key, its own place. */
bool test_blame(const test *self, const char *key, cause *why);

/* Workers read the values again for themselves, so only the text travels. */
void test_put(text *out, const test *self);
void test_get(wire *in, arena *owner, const char **name, place *at, settings *list);
