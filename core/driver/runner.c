#include "driver/runner.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/nearest.h"
#include "config/merge.h"
#include "registry/search.h"

static bool list_files(runner *self, cause *why) {
    suite *given = &self->given;
    for (size_t i = 0; i < given->plugin_places.count; i++) {
        if (search_plugins(&given->memory, given->plugin_places.items[i], &self->plugins, why))
            continue;
        setting_blame(settings_find(&given->run_settings, "plugin_path"), why);
        return false;
    }
    return search_plugins(&given->memory, given->installed_plugins, &self->plugins, why);
}

/* A warning starts with the path of the file that it is about. */
static bool is_about(const char *warning, const char *path) {
    size_t length = strlen(path);
    return strncmp(warning, path, length) == 0 && warning[length] == ':';
}

static void drop_warned_of(runner *self) {
    strings kept = {0};
    for (size_t i = 0; i < self->plugins.count; i++) {
        bool is_broken = false;
        for (size_t j = 0; j < self->warnings.count; j++)
            is_broken |= is_about(self->warnings.items[j], self->plugins.items[i]);
        if (!is_broken) strings_add(&self->given.memory, &kept, self->plugins.items[i]);
    }
    self->plugins = kept;
}

static bool discover(runner *self, cause *why) {
    arena *memory = &self->given.memory;
    wire answer;
    for (;;) {
        size_t count = self->plugins.count;
        crew_request(&self->workers, REQUEST_DISCOVER, &self->plugins);
        if (crew_ask(&self->workers, &answer, why)) break;
        strings_add(memory, &self->warnings, arena_copy(memory, why->text));
        drop_warned_of(self);
        if (self->plugins.count == count) return false;
    }
    wire_get_strings(&answer, memory, &self->warnings);
    wire_get_strings(&answer, memory, &self->ops);
    wire_get_strings(&answer, memory, &self->device_types);
    const char *usual = wire_get_string(&answer);
    self->usual_device = usual ? arena_copy(memory, usual) : NULL;
    drop_warned_of(self);
    return true;
}

/* A file that is named for itself, and not found in a folder, is needed. */
static bool check_named_files(runner *self, cause *why) {
    suite *given = &self->given;
    for (size_t i = 0; self->warnings.count && i < given->run.plugin_path.count; i++) {
        const char *named = given->run.plugin_path.items[i];
        strings real = {0};
        if (!path_ends_with(named, ".so") || !search_plugins(&given->memory, named, &real, why))
            continue;
        for (size_t j = 0; real.count == 1 && j < self->warnings.count; j++)
            if (is_about(self->warnings.items[j], real.items[0]))
                return FAIL(why, "%s", self->warnings.items[j]);
    }
    return true;
}

bool runner_start(runner *self, const char *const *words, cause *why) {
    if (!suite_read(&self->given, words, why) || !list_files(self, why)) return false;
    crew_init(&self->workers, &self->given.run);
    if (!discover(self, why) || !check_named_files(self, why)) return false;
    for (size_t i = 0; i < self->warnings.count; i++)
        fprintf(stderr, "opvet: warning: %s\n", self->warnings.items[i]);
    return true;
}

void runner_free(runner *self) {
    crew_free(&self->workers);
    suite_free(&self->given);
}

static bool mention_broken(const runner *self, cause *why) {
    if (self->warnings.count) cause_append(why, "\nit may be in a plugin that can't be used:");
    for (size_t i = 0; i < self->warnings.count; i++)
        cause_append(why, "\n  %s", self->warnings.items[i]);
    return false;
}

bool runner_check_operator(const runner *self, const char *name, cause *why) {
    if (strings_find(&self->ops, name) >= 0) return true;
    nearest search = {.word = name};
    for (size_t i = 0; i < self->ops.count; i++) nearest_offer(&search, self->ops.items[i]);
    cause_write(why, "unknown operator '%s'", name);
    nearest_suggest(&search, why);
    return mention_broken(self, why);
}

bool runner_check_device(const runner *self, const char *name, cause *why) {
    if (!name) cause_write(why, "no plugin has a device that runs host code");
    return (name && merge_check_device(&self->given, name, &self->device_types, why)) ||
           mention_broken(self, why);
}
