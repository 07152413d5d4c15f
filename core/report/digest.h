/* What a report shows, gathered from JSON lines: a run's as it writes them, or those of files. A
 * passing case is counted and forgotten. */
#pragma once

#include "model/test.h"
#include "report/tally.h"
#include "report/title.h"

typedef struct json_t json_t;

/* The results under one title, over all shards. */
typedef struct digest_entry {
    title under;
    tally sum;
    double seconds;   /* known only in the run: its lines have no clock in them */
    text errors;      /* its curve */
    json_t *test;     /* of its first `test` line, the fields that are not summed */
    json_t *problems; /* lines: each failure and error, and an example of an xfail */
    json_t *times, *candidates, *search;
    json_t *deferred; /* a line that holds if every shard has it */
    size_t votes;     /* the shards that have it */
    bool plans_differ;
} digest_entry;

/* One file, or the run. */
typedef struct digest_source {
    json_t *run; /* its first line */
    shard part;
    uint64_t seed;
    uint64_t hash; /* of all its lines */
    uint64_t cases[STATUS_COUNT];
    size_t first_entry, entry_count;
    bool is_complete;
} digest_source;

/* Starts as {0}. */
typedef struct digest {
    arena memory;
    digest_source *sources;
    size_t source_count;
    digest_entry *entries;
    size_t entry_count;
    uint64_t checked; /* cases */
} digest;

/* Called before the first line of each source. */
void digest_begin_source(digest *self);

/* Takes one line, without its line feed. Fails if it is no result, or out of place. */
bool digest_take(digest *self, const char *line, size_t length, cause *why);

/* Once every shard is in, applies the rules on whole tests. */
void digest_apply_deferred(digest *self);

/* A string field of a line, or NULL. */
const char *digest_string(const json_t *line, const char *key);

/* A new object with the fields that the list names, each with a space after it. */
json_t *digest_pick(const json_t *line, const char *names);

/* One of an entry's problems. Its strings are the digest's. */
result digest_problem(const digest_entry *entry, size_t i);
size_t digest_problem_count(const digest_entry *entry);

void digest_free(digest *self);
