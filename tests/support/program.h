/* Runs the built opvet as a user does: from a shell, in a scratch folder, with a private cache. */
#pragma once

#include <jansson.h>

#include "base/cause.h"
#include "support/scratch_folder.h"

/* It lives until the test ends. */
typedef struct outcome {
    const char *command;
    int status;    /* 128 + the signal, if one ended it */
    long peak_kib; /* of the largest of its processes */
    const char *out, *err;
    json_t *lines; /* the lines of results.jsonl, if the command wrote it; a broken one fails */
} outcome;

int program_enter(void **state);
int program_leave(void **state);
#define program_test(name) cmocka_unit_test_setup_teardown(name, program_enter, program_leave)

/* Gives the command to sh. `opvet` is on its PATH; $SOURCE_DIR and $BUILD_DIR are set, and
 * $SUPERVISOR is the shell's process id, which `exec opvet` keeps. */
outcome shell(const char *format, ...) PRINTF_LIKE(1);

/* Likewise, where it may mount things that no other process sees. It needs no privileges, but skips
 * the test where the system forbids user namespaces. */
outcome shell_with_mounts(const char *command);

/* RUN("selu --shape %d", 16) */
#define RUN(...) shell("exec opvet run --json results.jsonl " __VA_ARGS__)

/* A string that lives until the test ends. */
const char *formatted(const char *format, ...) PRINTF_LIKE(1);

/* A field as text: a string as it is, anything else as compact JSON, "" if it is not there. */
const char *field(const json_t *line, const char *key);

/* `filter` lists fields and their texts: "type=case test=mine shapes=[[16]]". */
size_t count_lines(outcome ran, const char *filter);

/* Fails the test if no line matches. */
const json_t *last_line(outcome ran, const char *filter);

void check_status(outcome ran, int expected, const char *in_errors, const char *file, int line);

/* These show the command and all that it printed when they fail. */
#define assert_status(ran, expected) check_status(ran, expected, "", __FILE__, __LINE__)
#define assert_refused(ran, words) check_status(ran, 2, words, __FILE__, __LINE__)

#define assert_field(line, key, expected) assert_string_equal(field(line, key), expected)

/* The replay command of a failing case, run from another directory, gives that failure alone. */
void assert_replays(const json_t *failure);

/* Debian's NumPy is for this one, whichever is first on PATH. */
#define PYTHON "/usr/bin/python3"

/* Skips the test, with a message, unless the command succeeds. */
void skip_without(const char *command);
