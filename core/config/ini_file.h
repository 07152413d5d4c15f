/* Reads one INI file into sections of settings, and checks every key and value in it. */
#pragma once

#include "model/setting.h"

typedef enum section_kind {
    SECTION_RUN,
    SECTION_DEFAULTS,
    SECTION_DEVICE,
    SECTION_TOLERANCE,
    SECTION_TEST,
} section_kind;

typedef struct section {
    section_kind kind;
    const char *name;
    place at;
    settings settings;
} section;

typedef struct ini_file {
    settings run, defaults;
    section *sections; /* the others */
    size_t section_count;
} ini_file;

/* `path` must outlive the result. */
bool ini_file_read(arena *owner, const char *path, ini_file *read, cause *why);
