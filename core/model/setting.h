/* One key with its value as text, and where it was written. */
#pragma once

#include "base/wire.h"

/* A line of a file or, with no file, the command line. */
typedef struct place {
    const char *file;
    int line;
} place;

typedef struct setting {
    const char *key; /* in its standard spelling: "attr.axis" */
    const char *value;
    place at;
} setting;

typedef struct settings {
    setting *items;
    size_t count;
} settings;

const setting *settings_find(const settings *list, const char *key);

static inline void settings_add(arena *owner, settings *list, setting item) {
    *ARENA_PUSH(owner, list->items, list->count) = item;
}

/* Puts "file.ini:12: " before a cause, if there is a file. Returns false. */
bool place_blame(place at, cause *why);

/* Puts "file.ini:12: key: " or "--key: " before a cause. Returns false. `item` may be NULL. */
bool setting_blame(const setting *item, cause *why);

void settings_put(text *out, const settings *list);
void settings_get(wire *in, arena *owner, settings *list);
