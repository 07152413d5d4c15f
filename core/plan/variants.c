#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "model/tables.h"
#include "plan/geometry.h"
#include "plan/parameters.h"
#include "plan/subject.h"

static bool serves(const opvet_kernel *kernel, const subject *bound) {
    bool on_device = kernel->device ? strcmp(kernel->device, bound->device->type) == 0
                                    : bound->device->runs_host_code;
    return on_device && strcmp(kernel->op, bound->op->name) == 0 &&
           (!kernel->dtypes[0] || tables_has_dtype(kernel->dtypes, bound->dtype));
}

/* Workers load plugins in different orders, and must still number the cases alike. */
static int compare_speeds(const void *first, const void *second) {
    const variant *a = first, *b = second;
    int32_t speed_a = a->entry->kernel.speed, speed_b = b->entry->kernel.speed;
    return speed_a != speed_b ? (speed_a > speed_b) - (speed_a < speed_b)
                              : strcmp(a->name, b->name);
}

static bool check_named(const subject *bound, const strings *known, cause *why) {
    const strings *named = &bound->test->variants;
    for (size_t i = 0; known->count && i < named->count; i++) {
        if (strings_find(known, named->items[i]) >= 0) continue;
        nearest search = {.word = named->items[i]};
        for (size_t j = 0; j < known->count; j++) nearest_offer(&search, known->items[j]);
        cause_write(why, "%s has no variant '%s' for %s", bound->op->name, search.word,
                    dtype_name(bound->dtype));
        nearest_suggest(&search, why);
        return test_blame(bound->test, "variant", why);
    }
    return true;
}

static bool choose_variants(arena *owner, const registry *plugins, subject *bound, cause *why) {
    const test *asked = bound->test;
    strings known = {0};
    for (size_t i = 0; i < plugins->kernel_count; i++) {
        const kernel_entry *entry = &plugins->kernels[i];
        const char *name = entry->kernel.variant;
        if (!serves(&entry->kernel, bound)) continue;
        if (strings_find(&known, name) >= 0)
            return FAIL(why, "%s: %s has a variant '%s' already", entry->from->path,
                        bound->op->name, name);
        strings_add(owner, &known, name);
        if (asked->variants.count && strings_find(&asked->variants, name) < 0) continue;
        if (entry->runnable)
            *ARENA_PUSH(owner, bound->variants, bound->variant_count) =
                (variant){name, entry, entry->kernel.supports | OPVET_SUPPORTS_BROADCAST};
        else
            strings_add(owner, &bound->unrunnable, name);
    }
    if (bound->variant_count)
        qsort(bound->variants, bound->variant_count, sizeof *bound->variants, compare_speeds);
    if (!parameters_check_variants(bound, why)) return false;
    if (bound->variant_count && asked->level == LEVEL_SMOKE && !asked->variants.count &&
        !asked->run.only_case) {
        bound->variants += bound->variant_count - 1;
        bound->variant_count = 1;
        bound->unrunnable = (strings){0};
    }
    return check_named(bound, &known, why);
}

bool subject_choose_kernels(arena *owner, const registry *plugins, subject *bound, cause *why) {
    const test *asked = bound->test;
    if (!registry_find_device(plugins, asked->device.type, &bound->device, why))
        return test_blame(asked, "type", why);
    if (!asked->call && asked->own_dtypes.count) {
        cause_write(why, "a plugin's kernel has its own dtypes; this is for a `call`");
        return setting_blame(asked->own_dtypes.items[0].from, why);
    }
    if (!asked->call) return choose_variants(owner, plugins, bound, why);
    if (!bound->device->build || !bound->device->call) {
        cause_write(why, "a %s device runs no kernels but those of plugins", bound->device->type);
        return test_blame(asked, "call", why);
    }
    if (!geometry_check_device(bound, why)) return false;
    *ARENA_PUSH(owner, bound->variants, bound->variant_count) =
        (variant){CASE_VARIANT_OF_CALL, NULL, asked->supports};
    return true;
}
