#include "base/header_search.h"

#include <dirent.h>
#include <string.h>

#include "base/file.h"

static strings sorted_endings(arena *owner, const strings *paths) {
    strings endings = {0};
    for (size_t i = 0; i < paths->count; i++)
        for (const char *ending = paths->items[i]; ending; ending = strchr(ending, '/'))
            strings_add(owner, &endings, ending += strspn(ending, "/"));
    strings_sort(&endings);
    return endings;
}

static size_t first_not_before(const strings *sorted, const char *name) {
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(sorted->items[middle], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_if_file(arena *owner, const char *folder, const char *name, strings *found) {
    const char *path = path_resolve(owner, folder, name);
    if (file_is_regular(path)) strings_add(owner, found, path);
}

static void add_through(arena *owner, const char *folder, const char *entry, const strings *endings,
                        strings *found) {
    static const char *const headers[] = {".h", ".hh", ".hpp", ".hxx", ".inc", ".cuh", NULL};
    if (path_ends_with_any(entry, headers)) {
        strings_add(owner, found, path_resolve(owner, folder, entry));
        return;
    }
    size_t length = strlen(entry);
    for (size_t i = first_not_before(endings, entry); i < endings->count; i++) {
        const char *ending = endings->items[i];
        if (strncmp(ending, entry, length) != 0) return;
        if (!ending[length] || ending[length] == '/') add_if_file(owner, folder, ending, found);
    }
}

/* Listing a folder is far quicker than asking it for each ending. */
void header_search_rivals(arena *owner, const strings *folders, const strings *paths,
                          strings *found) {
    strings endings = sorted_endings(owner, paths);
    for (size_t i = 0; i < folders->count; i++) {
        DIR *listing = opendir(folders->items[i]);
        if (!listing) continue;
        for (const struct dirent *entry; (entry = readdir(listing));)
            add_through(owner, folders->items[i], entry->d_name, &endings, found);
        closedir(listing);
    }
}

void header_search_probed(arena *owner, const char *code, strings *names) {
    while ((code = strcasestr(code, "has_include"))) {
        code += strcspn(code, "(\n");
        code += strspn(code, "( \t");
        if (*code == '"' || *code == '<')
            strings_add(owner, names, arena_copy_part(owner, code + 1, strcspn(code + 1, "\">\n")));
    }
}
