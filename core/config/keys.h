/* The one table of settings, behind INI keys, flags, --help and the manual. */
#pragma once

#include "config/readers.h"

/* Where a key may be written. Every key is also a flag. */
enum { SCOPE_RUN = 1, SCOPE_TEST = 2, SCOPE_DEVICE = 4, SCOPE_TOLERANCE = 8, SCOPE_FLAG = 16 };

enum {
    KEY_FAMILY = 1,       /* written NAME.member */
    KEY_SWITCH = 2,       /* a flag that needs no value */
    KEY_PATHS = 4,        /* its value may hold relative paths */
    KEY_KEEPS_QUOTES = 8, /* quotes belong to the items of its list, or to the value itself */
    KEY_MAY_BE_EMPTY = 16,
    KEY_NEEDS_CALL = 32,
    KEY_NOT_IN_REPLAY = 64, /* the case says it, or it can't change a verdict */
};

typedef struct key {
    const char *name; /* NULL in a row that heads a group, which has only `help` */
    unsigned scopes, traits;
    value_reader *read;
    size_t offset; /* in struct test */
    const char *hint, *help;
} key;

/* The i-th row, or NULL past the last. */
const key *keys_at(size_t i);

/* Finds the key that `written` means, in any letter case before the dot and with '-' for '_'. */
bool keys_find(arena *owner, const char *written, unsigned scope, const key **found,
               const char **spelling, cause *why);

/* For a key in its standard spelling. */
const key *keys_of(const setting *item);

/* Reads the values into a test, over the defaults. Causes say where the value was written. */
bool keys_read(arena *owner, const settings *list, test *into, cause *why);

/* Checks what no one key shows, on a test's merged settings. */
bool keys_check(const test *read, cause *why);
