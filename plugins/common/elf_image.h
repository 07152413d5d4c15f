/* Reads the tables of a loaded library. A handle is dlopen's, or NULL for none. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* NULL for none. */
const struct link_map *elf_map_of(void *handle);

/* The name of each function that the library itself exports. */
void elf_visit_functions(void *handle, void (*visit)(void *context, const char *name),
                         void *context);

/* Whether an address in any loaded library is code, and no variable. */
bool elf_is_function(void *address);
