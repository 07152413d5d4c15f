#include "driver/replay.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "config/keys.h"

static void add_word(text *out, const char *word) {
    text_add(out, " ");
    text_add_shell_word(out, word);
}

static void add_flag(arena *scratch, const char *name, const char *value, text *out) {
    /* Apart, a value that looks like a flag would be taken for one. */
    bool is_attached = *value == '-' || !*value;
    add_word(out, arena_format(scratch, "--%s%s%s", name, is_attached ? "=" : "",
                               is_attached ? value : ""));
    if (!is_attached) add_word(out, value);
}

static void add_program(arena *scratch, const test *asked, text *out) {
    static const char *const variables[] = {"OPVET_ISA", "CC", "CXX"};
    const char *lead = "env ";
    for (size_t i = 0; i < (asked->sources.count ? COUNT_OF(variables) : 1); i++) {
        const char *value = getenv(variables[i]);
        if (!value || !*value) continue;
        text_add_format(out, "%s%s=", lead, variables[i]);
        text_add_shell_word(out, value);
        text_add(out, " ");
        lead = "";
    }
    const char *program = path_of_program(scratch), *on_path = path_of_command(scratch, "opvet");
    text_add_shell_word(out, on_path && strcmp(on_path, program) == 0 ? "opvet" : program);
}

static const char *as_glob(arena *scratch, const char *name) {
    char *glob = arena_new(scratch, 2 * strlen(name) + 1, 1);
    for (char *next = glob; *name; *next++ = *name++)
        if (strchr("*?[\\", *name)) *next++ = '\\';
    return glob;
}

static void add_test(arena *scratch, const suite *from, const declared *which, text *out) {
    add_word(out, which->root ? which->root : which->section.name);
    for (size_t i = 0; i < from->shared_files.count; i++)
        add_word(out, from->shared_files.items[i]);
    if (which->root) add_flag(scratch, "test", as_glob(scratch, which->written_name), out);
    if (from->config) add_flag(scratch, "config", from->config, out);
}

/* A case says its own shape, attributes and variant; without one, the flags must. */
static void add_flags(arena *scratch, const suite *from, bool has_case, text *out) {
    bool has_paths = false;
    for (size_t i = 0; i < from->flags.count; i++) {
        const setting *flag = &from->flags.items[i];
        const key *row = keys_of(flag);
        bool shapes_plan = row->scopes == SCOPE_TEST;
        if (row->traits & KEY_NOT_IN_REPLAY && (has_case || !shapes_plan)) continue;
        add_flag(scratch, flag->key, flag->value, out);
        has_paths |= !!(row->traits & KEY_PATHS);
    }
    if (has_paths) add_flag(scratch, "directory", path_directory(scratch, "."), out);
}

static void add_plugins(arena *scratch, const suite *from, const strings *plugins, text *out) {
    char installed[PATH_MAX];
    if (!realpath(from->installed_plugins, installed)) installed[0] = '\0';
    for (size_t i = 0; i < plugins->count; i++) {
        const char *path = plugins->items[i];
        if (strcmp(path_directory(scratch, path), installed) == 0) continue;
        if (strpbrk(path, ",()[]")) path = arena_format(scratch, "\"%s\"", path);
        add_flag(scratch, "plugin_path", path, out);
    }
}

void replay_write(const char *command, const suite *from, const fixture *item, const test *asked,
                  const char *encoded, text *out) {
    arena scratch = {0};
    add_program(&scratch, asked, out);
    add_word(out, command);
    add_test(&scratch, from, item->which, out);
    add_flags(&scratch, from, encoded != NULL, out);
    add_plugins(&scratch, from, &item->plugins, out);
    if (encoded) {
        add_flag(&scratch, "case", encoded, out);
    } else {
        if (item->which->root) add_flag(&scratch, "op", item->chosen.op, out);
        add_flag(&scratch, "device", item->chosen.device, out);
        add_flag(&scratch, "dtype", dtype_name(item->chosen.dtype), out);
        text_add(out, " --seed ");
        text_add_unsigned(out, asked->run.seed);
    }
    arena_free(&scratch);
}
