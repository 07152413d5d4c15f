/* The names of files: made absolute, taken apart, and found. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

/* `path` as seen from `directory`, or from the current directory if that is NULL: absolute. */
const char *path_resolve(arena *owner, const char *directory, const char *path);

/* The absolute directory that holds `path`. */
const char *path_directory(arena *owner, const char *path);

/* Whether `path` ends with `suffix`. */
bool path_ends_with(const char *path, const char *suffix);
bool path_ends_with_any(const char *path, const char *const *suffixes); /* NULL ends them */

/* The running program's own file, links resolved. */
const char *path_of_program(arena *owner);

/* `path` as seen from the prefix. The program is in PREFIX/bin, in a build tree too. */
const char *path_installed(arena *owner, const char *path);

/* The file that a shell would run for `command`, links resolved, or NULL. */
const char *path_of_command(arena *owner, const char *command);
