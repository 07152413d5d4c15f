/* A user's function that runs on the host: a kernel for the CPU, or another device's launcher.
 * Nothing is ever unloaded: a library that has started threads, as OpenMP does, would crash. */
#pragma once

#include <opvet/device.h>

#include "common/word_list.h"

/* Builds the program's sources as a shared library, linked to `library_path` unless it is NULL. */
typedef opvet_status host_code_compiler(void *device, const opvet_program *program,
                                        const char *library_path, const char **product);

/* The handles of a program's sources and of its library; either may be NULL. */
typedef struct host_code {
    void *built, *library;
} host_code;

opvet_status host_code_load(const opvet_host *host, const opvet_program *program,
                            host_code_compiler *compile, void *device, host_code *loaded);

/* Finds the function that `program` names, or says why it is not there. */
opvet_status host_code_find(const opvet_host *host, const opvet_program *program, host_code loaded,
                            void **function);

/* Adds a program's `ldflags`, and has the loader look wherever they have the linker look. */
void host_code_add_link_flags(word_list *list, const char *const *ldflags);
