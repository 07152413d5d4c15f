/* Applies --test and --exclude to a suite. */
#include <fnmatch.h>
#include <string.h>

#include "base/nearest.h"
#include "config/suite.h"

static bool matches_name(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

static bool matches(const char *glob, const declared *which) {
    return matches_name(glob, which->section.name) || matches_name(glob, which->written_name);
}

static bool matches_any(const strings *globs, const declared *which) {
    for (size_t i = 0; i < globs->count; i++)
        if (matches(globs->items[i], which)) return true;
    return false;
}

static bool check_glob(const suite *self, const char *glob, cause *why) {
    for (size_t i = 0; i < self->tests.count; i++)
        if (matches(glob, &self->tests.items[i])) return true;
    nearest search = {.word = glob};
    for (size_t i = 0; i < self->tests.count; i++)
        nearest_offer(&search, self->tests.items[i].section.name);
    cause_write(why, "--test: no test matches '%s'", glob);
    nearest_suggest(&search, why);
    return false;
}

bool suite_pick(suite *self, cause *why) {
    const strings *picked = &self->run.picked;
    for (size_t i = 0; i < picked->count; i++)
        if (!check_glob(self, picked->items[i], why)) return false;
    declared_list kept = {0};
    for (size_t i = 0; i < self->tests.count; i++) {
        const declared *each = &self->tests.items[i];
        if ((!picked->count || matches_any(picked, each)) &&
            !matches_any(&self->run.excluded, each))
            *ARENA_PUSH(&self->memory, kept.items, kept.count) = *each;
    }
    self->tests = kept;
    return kept.count || FAIL(why, "no test is left to run");
}
