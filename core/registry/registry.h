/* Loads plugins, and finds what they hold. Only workers use it; nothing is ever unloaded. */
#pragma once

#include <opvet/plugin.h>

#include "base/cause.h"
#include "base/memory.h"
#include "numeric/fp_state.h"

typedef struct plugin {
    const char *path;
    fp_state state_before, state_after; /* loading it: they differ if it set a mode */
} plugin;

/* Entries hold the host's own copies, in which fields newer than the plugin are zero. */
typedef struct operator_entry {
    const opvet_operator *op;
    const plugin *from;
} operator_entry;

/* An operator's `launch` is one too. `variant` is always set. */
typedef struct kernel_entry {
    opvet_kernel kernel;
    const plugin *from;
    bool runnable; /* on this CPU */
} kernel_entry;

typedef struct device_entry {
    const opvet_device *device;
    const plugin *from;
} device_entry;

/* Starts as {0}. */
typedef struct registry {
    arena memory;
    strings paths;
    operator_entry *operators;
    kernel_entry *kernels;
    device_entry *devices;
    size_t operator_count, kernel_count, device_count;
} registry;

/* Adds all of the plugin or none. Loading a path again does nothing. */
bool registry_load(registry *self, const char *path, cause *why);
void registry_free(registry *self);

/* A name that two plugins define is an error, as is an unknown one. */
bool registry_find_operator(const registry *self, const char *name, const opvet_operator **op,
                            cause *why);
bool registry_find_device(const registry *self, const char *type, const opvet_device **device,
                          cause *why);

/* Appends the paths of the plugins that have this operator, kernels for it, or this device. */
void registry_paths_for(const registry *self, const char *op, const char *type, arena *owner,
                        strings *paths);
