#include "registry/search.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

static int is_plugin_name(const struct dirent *entry) {
    return entry->d_name[0] != '.' && path_ends_with(entry->d_name, ".so");
}

static void add_file(arena *owner, const char *path, strings *paths) {
    char real[PATH_MAX];
    if (realpath(path, real)) path = real;
    if (strings_find(paths, path) < 0) strings_add(owner, paths, arena_copy(owner, path));
}

bool search_plugins(arena *owner, const char *place, strings *paths, cause *why) {
    struct dirent **entries;
    int count = scandir(place, &entries, is_plugin_name, alphasort);
    if (count < 0 && errno != ENOTDIR) return FAIL(why, "%s: %s", place, strerror(errno));
    if (count < 0) {
        add_file(owner, place, paths);
        return true;
    }
    for (int i = 0; i < count; i++) {
        add_file(owner, path_resolve(owner, place, entries[i]->d_name), paths);
        free(entries[i]);
    }
    free(entries);
    return true;
}
