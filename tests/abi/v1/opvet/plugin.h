/* The descriptor: the one symbol that a plugin exports. */
#ifndef OPVET_PLUGIN_H
#define OPVET_PLUGIN_H

#include "device.h"
#include "operator.h"

/* Within a major version structs only grow, and zero is the default of each new field. */
#define OPVET_ABI_MAJOR 1
#define OPVET_PLUGIN_SYMBOL "opvet_plugin_descriptor"

typedef struct opvet_plugin opvet_plugin;

/* Lists end with NULL, and may be left out. */
struct opvet_plugin {
    uint32_t abi_major;
    uint32_t size;
    uint32_t operator_size, kernel_size, device_size;

    /* A plugin may be compiled once for each instruction set. The exported descriptor is the
     * baseline's, and `builds` lists the others, slowest first. The host takes the kernels of every
     * build that the CPU can run, and the operators of the last such build. */
    const char *variant;
    const char *features;
    const opvet_plugin *const *builds;

    const opvet_operator *const *operators;
    const opvet_kernel *const *kernels;
    const opvet_device *const *devices;
};

#ifdef __cplusplus
#define OPVET_EXTERN extern "C"
#else
#define OPVET_EXTERN extern
#endif

/* opvet_add_plugin(... VARIANTS) sets these macros; see cmake/OpvetPlugin.cmake. */
#if defined(OPVET_BUILD_AVX512)
#define OPVET_DESCRIPTOR opvet_build_avx512
#define OPVET_VISIBILITY "hidden"
#define OPVET_THIS_BUILD                                                                           \
    .variant = "avx512", .features = "avx2 fma f16c avx512f avx512bw avx512dq avx512vl"
#elif defined(OPVET_BUILD_AVX2)
#define OPVET_DESCRIPTOR opvet_build_avx2
#define OPVET_VISIBILITY "hidden"
#define OPVET_THIS_BUILD .variant = "avx2", .features = "avx2 fma f16c"
#else
#define OPVET_DESCRIPTOR opvet_plugin_descriptor
#define OPVET_VISIBILITY "default"
#ifdef OPVET_HAS_BUILDS
OPVET_EXTERN const opvet_plugin opvet_build_avx2, opvet_build_avx512;
static const opvet_plugin *const opvet_builds[] = {&opvet_build_avx2, &opvet_build_avx512, NULL};
#define OPVET_THIS_BUILD .variant = "baseline", .builds = opvet_builds
#else
#define OPVET_THIS_BUILD .variant = "baseline"
#endif
#endif

/* Defines the descriptor: OPVET_PLUGIN(.operators = operators, .kernels = kernels); */
#define OPVET_PLUGIN(...)                                                                          \
    OPVET_EXTERN __attribute__((visibility(OPVET_VISIBILITY)))                                     \
    const opvet_plugin OPVET_DESCRIPTOR;                                                           \
    const opvet_plugin OPVET_DESCRIPTOR = {.abi_major = OPVET_ABI_MAJOR,                           \
                                           .size = sizeof(opvet_plugin),                           \
                                           .operator_size = sizeof(opvet_operator),                \
                                           .kernel_size = sizeof(opvet_kernel),                    \
                                           .device_size = sizeof(opvet_device),                    \
                                           OPVET_THIS_BUILD,                                       \
                                           __VA_ARGS__}

/* The same, for a plugin of operators alone: OPVET_OPERATORS(&softsign); */
#define OPVET_OPERATORS(...)                                                                       \
    static const opvet_operator *const opvet_operators[] = {__VA_ARGS__, NULL};                    \
    OPVET_PLUGIN(.operators = opvet_operators)

#endif
