/* Files, read or written whole. Causes start with the path. */
#pragma once

#include "base/cause.h"
#include "base/path.h"
#include "base/text.h"

/* Like mkdir -p. */
bool directory_make(const char *path, unsigned mode, cause *why);

/* Appends the file to `contents`. Refuses one of more than `limit` bytes. */
bool file_read(const char *path, size_t limit, text *contents, cause *why);

/* The number after `label` in a small file, such as one of /proc, or `otherwise`. */
double file_read_number(const char *path, const char *label, double otherwise);

/* Whether it exists, and is no folder, device or pipe. */
bool file_is_regular(const char *path);

/* Whether both exist, and are one file. */
bool file_is_same(const char *a, const char *b);

/* Sets errno when it fails. */
bool file_write_all(int descriptor, const void *bytes, size_t count);

typedef struct file_part {
    const void *bytes;
    size_t count;
} file_part;

/* Replaces the file with the parts, whole or not at all. A device or a pipe is just written to. */
bool file_replace(const char *path, const file_part *parts, size_t count, cause *why);

/* Whether file_replace could write there now, be it only a little. It changes nothing. */
bool file_check_replaceable(const char *path, cause *why);
