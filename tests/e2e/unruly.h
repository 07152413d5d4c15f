/* Runs the kernels of tests/zoo/unruly. */
#pragma once

#include "support/program.h"

/* The arguments of `opvet run` for the kernel whose name takes the place of %s. */
#define UNRULY                                                                                     \
    "selu --dtype float32 --source \"$SOURCE_DIR/tests/zoo/unruly/selu.c\" "                       \
    "--call '%s(x, y, (size_t) y.size)' "

/* One cache for a whole program, which would else compile the same file for each test. */
static inline int unruly_enter(void **state) {
    return program_enter(state) || setenv("OPVET_CACHE", BUILD_DIR "/tests/e2e/cache", 1);
}

#define unruly_test(name) cmocka_unit_test_setup_teardown(name, unruly_enter, program_leave)
