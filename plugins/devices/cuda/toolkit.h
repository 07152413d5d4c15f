/* The CUDA toolkit: where it is, its NVRTC, and the architecture to compile for. */
#pragma once

#include <limits.h>
#include <opvet/host.h>

#include "api.h"

#define NVRTC_MEMBER(name, ...) nvrtcResult (*name)(__VA_ARGS__);

typedef struct toolkit {
    int capability; /* of the GPU; 0 if there is none */
    char arch[32];  /* "sm_80" or "compute_80"; set by option.arch, or by toolkit_find */

    bool was_sought, has_nvrtc;
    char root[PATH_MAX];      /* empty if there is none */
    char nvcc[PATH_MAX + 16]; /* likewise */
    NVRTC_FUNCTIONS(NVRTC_MEMBER)
} toolkit;

/* Finds what there is, once. */
void toolkit_find(toolkit *tools);

/* How to get a compiler, for the end of a message. */
#define TOOLKIT_ADVICE "install the CUDA toolkit, or name its folder in CUDA_HOME"

/* Whether a user's flags choose an architecture, which then replaces `arch`. */
bool toolkit_flags_name_arch(const char *const *flags);
