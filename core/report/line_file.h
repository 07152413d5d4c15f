/* A file that gets whole lines only, even when the disk fills. */
#pragma once

#include "base/text.h"

typedef struct line_file {
    const char *name; /* for messages */
    int descriptor;
    bool is_ours;
    size_t written;
    text pending; /* whole lines, for the next flush */
} line_file;

static inline line_file line_file_of(int descriptor, const char *name) {
    return (line_file){name, descriptor};
}

/* "-", or another name for it, is standard output. */
bool line_file_open(line_file *self, const char *path, cause *why);

bool line_file_flush(line_file *self, cause *why);

/* Flushes first. */
bool line_file_close(line_file *self, cause *why);
