/* opvet new: copies the installed template, with the operator's name in it. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "driver/commands.h"
#include "driver/runner.h"
#include "report/report.h"

enum { LARGEST_TEMPLATE = 1 << 20 };

/* The template is a working project for an operator of this name. */
#define PLACEHOLDER "my_operator"

static const char *const FILES[] = {"CMakeLists.txt", PLACEHOLDER ".c", PLACEHOLDER ".ini",
                                    "test_" PLACEHOLDER ".c"};

/* It becomes a folder, a CMake target and an operand of `opvet run`, where a dot means a file. */
static bool check_name(const char *name, cause *why) {
    bool is_plain = isalpha((unsigned char)*name);
    for (const char *letter = name; *letter; letter++)
        is_plain &= isalnum((unsigned char)*letter) || strchr("_-", *letter);
    if (is_plain) return case_check_label("an operator", name, why);
    return FAIL(why,
                "'%s' can't name an operator: start with a letter, and go on with letters, "
                "digits, _ and -",
                name);
}

static bool check_unused(const char *name, cause *why) {
    runner from = {0};
    bool ok = runner_start(&from, (const char *[]){NULL}, why) &&
              (strings_find(&from.ops, name) < 0 ||
               FAIL(why,
                    "there is an operator '%s' already, so choose another name; to test a "
                    "kernel for that one, see opvet describe %s",
                    name, name));
    runner_free(&from);
    return ok;
}

static const char *with_name(arena *owner, const char *source, const char *name) {
    text made = {0};
    for (const char *found; (found = strstr(source, PLACEHOLDER));
         source = found + strlen(PLACEHOLDER))
        text_add_format(&made, "%.*s%s", (int)(found - source), source, name);
    const char *whole = arena_format(owner, "%s%s", text_string(&made), source);
    text_free(&made);
    return whole;
}

/* Adds the path to `made` once the file exists. */
static bool create(arena *owner, const char *path, const char *contents, strings *made,
                   cause *why) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) strings_add(owner, made, path);
    bool ok = descriptor >= 0 && file_write_all(descriptor, contents, strlen(contents));
    if (descriptor >= 0 && close(descriptor) != 0) ok = false;
    return ok || FAIL(why, "%s: %s; nothing was written", path, strerror(errno));
}

/* All of the files, or none. */
static bool copy_template(arena *owner, const char *name, strings *made, cause *why) {
    const char *folder = path_installed(owner, OPVET_DATA_DIR "/template");
    bool is_new = mkdir(name, 0777) == 0;
    bool ok = is_new || errno == EEXIST || FAIL(why, "%s: %s", name, strerror(errno));
    for (size_t i = 0; ok && i < COUNT_OF(FILES); i++) {
        text source = {0};
        ok = file_read(path_resolve(owner, folder, FILES[i]), LARGEST_TEMPLATE, &source, why) &&
             create(owner, arena_format(owner, "%s/%s", name, with_name(owner, FILES[i], name)),
                    with_name(owner, text_string(&source), name), made, why);
        text_free(&source);
    }
    for (size_t i = 0; !ok && i < made->count; i++) unlink(made->items[i]);
    if (!ok && is_new) rmdir(name);
    return ok;
}

static bool tell_next_steps(arena *owner, const char *name, const strings *made, cause *why) {
    line_file out = line_file_of(STDOUT_FILENO, "standard output");
    for (size_t i = 0; i < made->count; i++)
        text_add_format(&out.pending, "wrote %s\n", made->items[i]);
    text_add_format(&out.pending, "\nNext:\n  cmake -S %s -B %s/build -DCMAKE_PREFIX_PATH=", name,
                    name);
    text_add_shell_word(&out.pending, path_directory(owner, path_installed(owner, "bin")));
    text_add(&out.pending,
             with_name(owner,
                       "\n  cmake --build " PLACEHOLDER "/build"
                       "\n  ctest --test-dir " PLACEHOLDER "/build"
                       "\n  OPVET_PLUGIN_PATH=" PLACEHOLDER "/build opvet run " PLACEHOLDER "\n",
                       name));
    return line_file_close(&out, why);
}

int command_new(const char *const *words, cause *why) {
    arena memory = {0};
    strings made = {0};
    const char *name = words[0];
    bool ok = ((name && !words[1]) || FAIL(why, "usage: opvet new NAME")) &&
              check_name(name, why) && check_unused(name, why) &&
              copy_template(&memory, name, &made, why) &&
              tell_next_steps(&memory, name, &made, why);
    arena_free(&memory);
    return ok ? EXIT_PASSED : EXIT_TROUBLE;
}
