#include "base/includes.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum { LARGEST_SOURCE = 64 << 20 };

static void find_header(arena *owner, const char *includer, const char *name, const strings *cflags,
                        strings *found) {
    includes_find(owner, path_resolve(owner, path_directory(owner, includer), name), cflags, found);
    for (size_t i = 0; i < cflags->count; i++) {
        if (strncmp(cflags->items[i], "-I", 2) != 0) continue;
        const char *folder = cflags->items[i] + 2;
        if (!*folder && i + 1 < cflags->count) folder = cflags->items[i + 1];
        includes_find(owner, path_resolve(owner, folder, name), cflags, found);
    }
}

void includes_find(arena *owner, const char *source, const strings *cflags, strings *found) {
    char *real = realpath(source, NULL);
    bool is_new = real && strings_find(found, real) < 0;
    if (is_new) strings_add(owner, found, arena_copy(owner, real));
    free(real);
    text code = {0};
    cause ignored;
    if (is_new && file_is_regular(source)) file_read(source, LARGEST_SOURCE, &code, &ignored);
    for (const char *at = text_string(&code); (at = strstr(at, "include"));) {
        at += strlen("include");
        at += strspn(at, " \t");
        if (*at == '"' || *at == '<')
            find_header(owner, source, arena_copy_part(owner, at + 1, strcspn(at + 1, "\">\n")),
                        cflags, found);
    }
    text_free(&code);
}
