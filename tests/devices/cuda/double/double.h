/* A stand-in for NVIDIA's driver, for tests alone. It is written against cuda.h, refuses what that
 * header's documentation forbids, and interprets kernels. The environment shapes it:
 *
 *     DOUBLE_GPUS=0, DOUBLE_CAPABILITY=80, DOUBLE_VERSION=12020, DOUBLE_VIRTUAL_MEMORY=0
 *     DOUBLE_FAIL="cuMemCreate 2 3"    that function gives error 2 from its third call on
 *     DOUBLE_KEEPS=1                   each PTX text that it is given becomes ./loaded.N.ptx
 *
 * What is left allocated when the context ends is reported on standard error. */
#pragma once

#include <cuda.h>
#include <stdbool.h>

typedef enum need { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } need;

/* What a call must fail with before it does anything, if so. */
CUresult double_enter(const char *function, need needed);

#define ENTER(needed)                                                                              \
    do {                                                                                           \
        CUresult refusal = double_enter(__func__, needed);                                         \
        if (refusal) return refusal;                                                               \
    } while (0)

int double_setting(const char *variable, int usual);

/* Counts the things that must be given back. */
void double_hold(int change);

/* As a kernel's fault does, it makes every later call in the context fail. */
void double_break(CUresult error);
