/* What the tests of the CUDA device share. CMake defines TOOLKIT, empty if there is none. */
#pragma once

#include "support/program.h"

enum { STATUS_SKIPPED = 77 };

#define ZOO "\"$SOURCE_DIR\"/tests/zoo/cuda/"

/* No test may reach a real GPU. */
static inline bool use_toolkit(void) {
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    setenv("OPVET_CUDA_TOOLKIT", TOOLKIT, 1);
    if (!*TOOLKIT) puts("skipped, since there is no CUDA 13 toolkit");
    return *TOOLKIT;
}

static inline bool use_double(void) {
    return use_toolkit() && setenv("LD_LIBRARY_PATH", DOUBLE_DIR, 1) == 0;
}

/* Writes mine.ini, a test of selu with these keys too. */
static inline void write_test(const char *keys) {
    scratch_write("mine.ini", formatted("[defaults]\nop = selu\ndevice = cuda\ndtype = float32\n"
                                        "shape = 100\ngrid = 1\nblock = 128\n[test mine]\n%s\n",
                                        keys));
}
