/* Reads a suite from files in a scratch folder, and merges the settings of its tests. */
#pragma once

#include "support/scratch_folder.h"

#include "config/flags.h"
#include "config/keys.h"
#include "config/merge.h"

static cause why;
static suite loaded;

/* The file default.ini of the scratch folder stands in for the installed one. */
static inline bool load(const char *const *words) {
    if (access("default.ini", F_OK) != 0) scratch_write("default.ini", "");
    setenv("OPVET_CONFIG", "default.ini", 1);
    suite_free(&loaded);
    loaded = (suite){0};
    return suite_read(&loaded, words, &why);
}

static inline void must_load(const char *const *words) {
    if (!load(words)) fail_msg("%s", why.text);
}

static inline test merged(size_t which, selection chosen) {
    settings list;
    test read;
    assert_true(which < loaded.tests.count);
    merge_settings(&loaded, &loaded.tests.items[which], &chosen, &loaded.memory, &list);
    if (!keys_read(&loaded.memory, &list, &read, &why)) fail_msg("%s", why.text);
    return read;
}

static inline const char *joined(const strings *list) {
    const char *all = "";
    for (size_t i = 0; i < list->count; i++)
        all = arena_format(&loaded.memory, "%s%s%s", all, i ? "|" : "", list->items[i]);
    return all;
}

/* A path in the scratch folder, made absolute. */
static inline const char *here(const char *path) {
    char folder[256];
    assert_non_null(getcwd(folder, sizeof folder));
    return arena_format(&loaded.memory, "%s/%s", folder, path);
}
