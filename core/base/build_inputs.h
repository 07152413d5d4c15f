/* The files that a build reads, and a record by which to tell later that none has changed. */
#pragma once

#include <time.h>

#include "base/memory.h"
#include "base/text.h"

typedef enum build_input_kind {
    BUILD_INPUT_CONTENTS = 'c',
    BUILD_INPUT_STAMP = 's', /* size and time: for the system's files, which are many or large */
} build_input_kind;

/* Start as {.owner = an arena}. */
typedef struct build_inputs {
    arena *owner;
    strings entries;       /* a kind's letter, then a path */
    bool has_unknown;      /* the build may read files that are not listed */
    const char *generated; /* a file that the build itself wrote, which is no input; or NULL */
} build_inputs;

/* Changes when the input does. It is 0 for one that is missing. */
uint64_t build_input_fingerprint(build_input_kind kind, const char *path);

/* Adds a source or a header. */
void build_inputs_add_source(build_inputs *inputs, const char *path);

/* Adds the prerequisites in a Makefile rule, as -MD writes it. */
void build_inputs_add_rule(build_inputs *inputs, const char *rule);

/* Adds the files, libraries and folders of headers that a compiler's flags name. */
void build_inputs_add_flags(build_inputs *inputs, const char *const *flags);

/* A moment that is before the time of any later change to a file. It may wait a clock tick. */
struct timespec build_inputs_start(void);

/* Appends the record. Fails if it might not describe what a build begun at `start` has read. */
bool build_inputs_record(build_inputs *inputs, struct timespec start, text *record);

/* Whether every input is as recorded. `record[length]` must be NUL. */
bool build_inputs_match(arena *owner, const char *record, size_t length);
