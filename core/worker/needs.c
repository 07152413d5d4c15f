#include "worker/needs.h"

#include "base/nearest.h"
#include "numeric/cpu.h"
#include "worker/describe.h"

static bool has_device(const registry *plugins, const opvet_host *host, const char *type) {
    const opvet_device *device;
    cause ignored;
    text lines = {0};
    bool found = registry_find_device(plugins, type, &device, &ignored) &&
                 describe_device(device, host, &lines);
    text_free(&lines);
    return found;
}

static bool check_spelling(const registry *plugins, const char *name, cause *why) {
    if (cpu_knows(name)) return true;
    nearest search = {.word = name};
    for (size_t i = 0; i < plugins->device_count; i++)
        nearest_offer(&search, plugins->devices[i].device->type);
    cpu_offer_features(&search);
    return search.distance != 1 ||
           FAIL(why, "unknown feature or device '%s'; did you mean '%s'?", name, search.best);
}

bool needs_find_unmet(const test *asked, const registry *plugins, const opvet_host *host,
                      const char **unmet, cause *why) {
    *unmet = NULL;
    for (size_t i = 0; i < asked->needs.count; i++) {
        const char *name = asked->needs.items[i];
        if (cpu_has(name) || has_device(plugins, host, name)) continue;
        if (!check_spelling(plugins, name, why)) return test_blame(asked, "needs", why);
        if (!*unmet) *unmet = name;
    }
    return true;
}
