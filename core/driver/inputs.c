#include "driver/inputs.h"

#include <stdlib.h>
#include <string.h>

#include "base/build_inputs.h"
#include "base/file.h"
#include "base/includes.h"
#include "report/outputs.h"

static void add(arena *owner, strings *files, const char *path) {
    if (path && strings_find(files, path) < 0) strings_add(owner, files, arena_copy(owner, path));
}

static void add_all(arena *owner, strings *files, const strings *paths) {
    for (size_t i = 0; i < paths->count; i++) add(owner, files, paths->items[i]);
}

/* A bare name is for the loader to find. */
static void add_library(arena *owner, strings *files, const char *name) {
    const char *variable = getenv("LD_LIBRARY_PATH");
    if (strchr(name, '/')) {
        add(owner, files, name);
    } else if (variable) {
        char *rest = arena_copy(owner, variable);
        for (const char *folder; (folder = strsep(&rest, ":"));)
            add(owner, files, path_resolve(owner, *folder ? folder : NULL, name));
    }
}

static void add_test(arena *owner, strings *files, const test *asked) {
    strings code = {0}, flags = {0};
    build_inputs named = {owner};
    for (size_t i = 0; i < asked->sources.count; i++)
        includes_find(owner, asked->sources.items[i], &asked->cflags, &code);
    add_all(owner, files, &code);
    for (size_t i = 0; i < asked->inputs.count; i++) add(owner, files, asked->inputs.items[i].text);
    if (asked->library) add_library(owner, files, asked->library);
    for (size_t i = 0; i < asked->cflags.count; i++)
        strings_add(owner, &flags, asked->cflags.items[i]);
    for (size_t i = 0; i < asked->ldflags.count; i++)
        strings_add(owner, &flags, asked->ldflags.items[i]);
    build_inputs_add_flags(&named, strings_terminated(&flags));
    for (size_t i = 0; i < named.entries.count; i++) add(owner, files, named.entries.items[i] + 1);
}

bool inputs_guard(const runner *from, const agenda *planned, cause *why) {
    const suite *given = &from->given;
    if (!outputs_are_wanted(&given->run)) return true;
    arena memory = {0};
    strings files = {0};
    add_all(&memory, &files, &given->files);
    add_all(&memory, &files, &from->plugins);
    add(&memory, &files, given->run.baseline);
    for (const fixture *item = planned->items; item < planned->items + planned->count; item++) {
        arena scratch = {0};
        strings its_own = {0};
        test asked;
        cause ignored; /* it is reported when the test runs */
        if (agenda_read_test(given, item->which, &item->chosen, &scratch, &asked, &ignored))
            add_test(&scratch, &its_own, &asked);
        add_all(&memory, &files, &its_own);
        arena_free(&scratch);
    }
    bool ok = outputs_check(&given->run, &files, why);
    arena_free(&memory);
    return ok;
}
