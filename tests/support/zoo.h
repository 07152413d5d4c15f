/* Judges a folder of tests/zoo: its right_* tests must pass, and each wrong_* test must fail with
 * the fault that its source has. ZOO_SEED=N in the environment picks other inputs. */
#pragma once

#include "base/memory.h"
#include "support/program.h"

/* A test's name without "wrong_", and its fault. */
typedef struct zoo_fault {
    const char *test, *fault;
} zoo_fault;

/* Once in a test. The paths are relative, so that a replay from elsewhere has something to get
 * wrong. */
static inline outcome zoo_run(const char *folder, const char *flags) {
    const char *seed = getenv("ZOO_SEED");
    assert_int_equal(symlink(formatted(SOURCE_DIR "/tests/zoo/%s", folder), "zoo"), 0);
    return shell("CC=gcc opvet run zoo/*.ini --json results.jsonl --seed %lu %s",
                 seed ? strtoul(seed, NULL, 10) : 1, flags);
}

static inline void assert_zoo_passes(const char *folder, size_t right_count) {
    outcome ran = zoo_run(folder, "--test 'right_*'");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=test verdict=pass"), right_count);
}

/* `wrong` lists all of the folder's wrong tests. Each failure must also replay. */
static inline void assert_zoo_fails(const char *folder, const zoo_fault *wrong, size_t count) {
    outcome ran = zoo_run(folder, "--exclude 'right_*'");
    assert_status(ran, 1);
    assert_int_equal(count_lines(ran, "type=test"), count);
    for (size_t i = 0; i < count; i++) {
        const json_t *failure = last_line(ran, formatted("type=case test=wrong_%s", wrong[i].test));
        assert_string_equal(formatted("%s: %s", wrong[i].test, field(failure, "fault")),
                            formatted("%s: %s", wrong[i].test, wrong[i].fault));
        assert_replays(failure);
    }
}
