#include "config/suite.h"

#include <errno.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/words.h"
#include "config/flags.h"
#include "config/keys.h"

enum { DEEPEST_INCLUDE = 32 };

typedef struct loader {
    suite *into;
    strings files;    /* all that were read, by real path: each is read once */
    const char *root; /* the file on the command line that is being read */
    void *test_names; /* a tsearch tree of that file's tests */
    cause *why;
} loader;

static void add_declared(suite *self, declared_list *list, declared item) {
    *ARENA_PUSH(&self->memory, list->items, list->count) = item;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const section *)a)->name, ((const section *)b)->name);
}

static void keep_section(void *node) { (void)node; }

static bool fail_repeated(const section *again, const section *first, cause *why) {
    cause_write(why, "the name '%s' is taken: %s:%d has it too", again->name, first->at.file,
                first->at.line);
    return place_blame(again->at, why);
}

static bool same_settings(const settings *a, const settings *b) {
    for (size_t i = 0; i < a->count; i++) {
        const setting *other = settings_find(b, a->items[i].key);
        if (!other || strcmp(other->value, a->items[i].value) != 0) return false;
    }
    return a->count == b->count;
}

static bool add_section(loader *self, const section *item, const settings *defaults,
                        bool installed) {
    suite *into = self->into;
    declared added = {*item, defaults, self->root, item->name};
    if (item->kind == SECTION_TOLERANCE) {
        add_declared(into, installed ? &into->installed_tolerances : &into->tolerances, added);
    } else if (item->kind == SECTION_DEVICE) {
        declared_list *devices = installed ? &into->installed_devices : &into->devices;
        for (size_t i = 0; i < devices->count; i++) {
            const section *first = &devices->items[i].section;
            if (!compare_names(first, item) && !same_settings(&first->settings, &item->settings))
                return fail_repeated(item, first, self->why);
        }
        add_declared(into, devices, added);
    } else if (installed) {
        cause_write(self->why, "a file of defaults for every run can't hold a [test]");
        return place_blame(item->at, self->why);
    } else {
        const section *const *first = tsearch(item, &self->test_names, compare_names);
        if (first && *first != item) return fail_repeated(item, *first, self->why);
        add_declared(into, &into->tests, added);
    }
    return true;
}

/* The first to set a key wins, but every plugin_path counts. */
static void add_run_settings(suite *self, const settings *list) {
    settings earlier = self->run_settings;
    for (size_t i = 0; i < list->count; i++) {
        const setting *item = &list->items[i];
        if (!strcmp(item->key, "include")) continue; /* spent, and each test would read it again */
        /* A replay must not write over the results that it was copied from. */
        bool is_of_results = keys_of(item)->read == read_output || !strcmp(item->key, "shard");
        if (item->at.file && is_of_results && settings_find(&earlier, "case")) continue;
        if (keys_of(item)->scopes & (SCOPE_RUN | SCOPE_FLAG) &&
            (!settings_find(&earlier, item->key) || !strcmp(item->key, "plugin_path")))
            settings_add(&self->memory, &self->run_settings, *item);
    }
}

static bool check_defaults(const ini_file *file, cause *why) {
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].kind == SECTION_TEST) return true;
    if (!file->defaults.count) return true;
    cause_write(why, "[defaults] reaches only its own file's tests, and the file has no [test]; "
                     "for defaults of the whole run, name a file with --config");
    return place_blame(file->defaults.items[0].at, why);
}

static bool load_file(loader *self, const char *path, int depth, bool installed) {
    suite *into = self->into;
    char real[PATH_MAX];
    if (realpath(path, real)) {
        if (strings_find(&self->files, real) >= 0) return true;
        strings_add(&into->memory, &self->files, arena_copy(&into->memory, real));
    }
    strings_add(&into->memory, &into->files, path_resolve(&into->memory, NULL, path));
    ini_file *file = arena_new(&into->memory, 1, sizeof *file);
    test options;
    if (!ini_file_read(&into->memory, path, file, self->why) ||
        !keys_read(&into->memory, &file->run, &options, self->why) ||
        (!installed && !check_defaults(file, self->why)))
        return false;
    add_run_settings(into, &file->run);
    for (size_t i = 0; installed && i < file->defaults.count; i++)
        if (!settings_find(&into->installed_defaults, file->defaults.items[i].key))
            settings_add(&into->memory, &into->installed_defaults, file->defaults.items[i]);

    /* Included sections come first, so that the including file's [tolerance] is the last. */
    for (size_t i = 0; i < options.run.includes.count; i++) {
        bool ok = depth < DEEPEST_INCLUDE ||
                  FAIL(self->why, "includes nest more than %d deep", DEEPEST_INCLUDE);
        if (!ok || !load_file(self, options.run.includes.items[i], depth + 1, installed))
            return test_blame(&options, "include", self->why);
    }
    for (size_t i = 0; i < file->section_count; i++)
        if (!add_section(self, &file->sections[i], &file->defaults, installed)) return false;
    return true;
}

/* One file's tolerances must not loosen another's tests, so each root is a world of its own, unless
 * it has no tests. */
static bool load_root(loader *self, const char *path) {
    suite *into = self->into;
    size_t tests = into->tests.count, tolerances = into->tolerances.count;
    self->root = path_resolve(&into->memory, NULL, path);
    self->files = (strings){0};
    bool ok = load_file(self, path, 0, false);
    tdestroy(self->test_names, keep_section);
    self->test_names = NULL;
    if (into->tests.count > tests) return ok;
    strings_add(&into->memory, &into->shared_files, self->root);
    while (tolerances < into->tolerances.count) into->tolerances.items[tolerances++].root = NULL;
    return ok;
}

static bool load_installed(loader *self, const char *chosen) {
    suite *into = self->into;
    const char *variable = getenv("OPVET_CONFIG");
    if (!chosen && variable && *variable) chosen = path_resolve(&into->memory, NULL, variable);
    into->config = chosen;
    self->root = NULL;
    self->files = (strings){0};
    return load_file(self,
                     chosen ? chosen : path_installed(&into->memory, OPVET_DATA_DIR "/default.ini"),
                     0, true);
}

static void list_plugin_places(suite *self) {
    arena *memory = &self->memory;
    strings_add_all(memory, &self->plugin_places, self->run.plugin_path.items);
    const char *variable = getenv("OPVET_PLUGIN_PATH");
    char *rest = arena_copy(memory, variable ? variable : "");
    /* An empty entry is not the current directory; a missing one is passed over, as in PATH. */
    for (const char *entry; (entry = strsep(&rest, ":"));)
        if (*entry && access(entry, F_OK) == 0)
            strings_add(memory, &self->plugin_places, path_resolve(memory, NULL, entry));
    self->installed_plugins = path_installed(memory, OPVET_PLUGIN_DIR);
}

static bool names_file(const char *operand) {
    return strchr(operand, '/') || path_ends_with(operand, ".ini") ||
           (strchr(operand, '.') && access(operand, F_OK) == 0);
}

static bool load_operands(loader *self, const strings *operands) {
    strings seen = {0};
    for (size_t i = 0; i < operands->count; i++) {
        const char *operand = operands->items[i];
        bool is_file = names_file(operand);
        const char *name = is_file ? path_resolve(&self->into->memory, NULL, operand) : operand;
        if (strings_find(&seen, name) >= 0) continue;
        strings_add(&self->into->memory, &seen, name);
        if (!is_file)
            suite_add_operator(self->into, operand);
        else if (!load_root(self, operand))
            return false;
    }
    return true;
}

/* A test's name is in its cases' ids, and in the names of its dumps and of its JUnit cases. */
static void name_tests_apart(suite *self) {
    void *taken = NULL;
    declared *first = self->tests.items, *end = first + self->tests.count;
    for (declared *each = first; each < end; each++)
        if (!each->root) tsearch(&each->section, &taken, compare_names);
    for (declared *each = first; each < end; each++)
        if (each->root) tsearch(&each->section, &taken, compare_names);
    for (declared *each = first; each < end; each++) {
        section *its = &each->section, **holder;
        for (size_t tries = 1;
             each->root && (holder = tsearch(its, &taken, compare_names)) && *holder != its;
             tries++) {
            its->name =
                arena_format(&self->memory, "%s@%s", each->written_name, basename(each->root));
            if (tries > 1) its->name = arena_format(&self->memory, "%s-%zu", its->name, tries);
        }
    }
    tdestroy(taken, keep_section);
}

/* A --json that is added to a replay must not write over the results in the replay's directory. */
static void pin_outputs(suite *self) {
    for (size_t i = 0; i < self->flags.count; i++) {
        setting *flag = &self->flags.items[i];
        const key *row = keys_of(flag);
        reading in = {&self->memory, words_trim(&self->memory, flag->value, strlen(flag->value))};
        cause ignored; /* it has been read before */
        if (row->read == read_output ||
            (row->read == read_path && strcmp(row->name, "config") != 0))
            row->read(&in, (void *)&flag->value, &ignored);
    }
}

bool suite_read(suite *self, const char *const *words, cause *why) {
    strings operands = {0};
    test flagged, merged;
    if (!flags_parse(&self->memory, words, &self->flags, &operands, why) ||
        !keys_read(&self->memory, &self->flags, &flagged, why))
        return false;
    const char *directory = flagged.run.directory;
    if (directory) pin_outputs(self);
    if (directory && chdir(directory) != 0)
        return FAIL(why, "--directory: %s: %s", directory, strerror(errno));
    if (directory && !keys_read(&self->memory, &self->flags, &flagged, why)) return false;

    add_run_settings(self, &self->flags);
    loader files = {.into = self, .why = why};
    bool has_operands = operands.count > 0;
    strings_add_all(&self->memory, &operands, flagged.run.includes.items);
    if (!load_operands(&files, &operands)) return false;
    if (!self->tests.count && load_operands(&files, &flagged.ops) && !self->tests.count) {
        if (has_operands) return FAIL(why, "%s: the file has no [test]", operands.items[0]);
        self->names_no_test = true;
    }
    if (!load_installed(&files, flagged.run.config) ||
        !keys_read(&self->memory, &self->run_settings, &merged, why))
        return false;
    self->run = merged.run;
    list_plugin_places(self);
    if (self->tests.count) name_tests_apart(self);
    return true;
}

void suite_free(suite *self) { arena_free(&self->memory); }

void suite_add_operator(suite *self, const char *op) {
    declared added = {.section = {SECTION_TEST, op}, .written_name = op};
    settings_add(&self->memory, &added.section.settings, (setting){"op", op});
    add_declared(self, &self->tests, added);
}
