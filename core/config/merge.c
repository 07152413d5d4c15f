#include "config/merge.h"

#include <string.h>

#include "base/nearest.h"
#include "base/words.h"
#include "config/keys.h"
#include "model/tables.h"

static bool is_selector(const char *name) {
    return !strcmp(name, "op") || !strcmp(name, "device") || !strcmp(name, "dtype");
}

/* A limit in ULPs and allclose's are two rules, and the layer that wins chooses between them. */
static bool is_overruled(const settings *higher, const char *name) {
    if (settings_find(higher, name)) return true;
    if (!strcmp(name, "ulp")) return settings_find(higher, "rtol") || settings_find(higher, "atol");
    return (!strcmp(name, "rtol") || !strcmp(name, "atol")) && settings_find(higher, "ulp");
}

static void add_layer(arena *owner, settings *merged, const settings *layer, bool with_selectors) {
    settings higher = *merged;
    for (size_t i = 0; layer && i < layer->count; i++) {
        const setting *item = &layer->items[i];
        if (!is_overruled(&higher, item->key) && (with_selectors || !is_selector(item->key)))
            settings_add(owner, merged, *item);
    }
}

/* The [device] section of that name, or NULL. */
static const section *merge_find_device(const suite *from, const char *name) {
    const declared_list *lists[] = {&from->devices, &from->installed_devices};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            if (strcmp(lists[list]->items[i].section.name, name) == 0)
                return &lists[list]->items[i].section;
    return NULL;
}

static bool allows(const strings *selector, const char *name) {
    return !selector->count || strings_find(selector, name) >= 0;
}

static const settings *last_matching(const declared_list *tolerances, const char *root,
                                     const selection *chosen, const char *type, arena *owner) {
    for (size_t i = tolerances->count; chosen->dtype && i-- > 0;) {
        const declared *item = &tolerances->items[i];
        test selects;
        cause ignored; /* the values were checked when the file was read */
        if (item->root && item->root != root) continue;
        keys_read(owner, &item->section.settings, &selects, &ignored);
        if ((selects.ops.count || !chosen->is_exact) && allows(&selects.ops, chosen->op) &&
            (allows(&selects.devices, chosen->device) || allows(&selects.devices, type)) &&
            (!selects.dtypes.items[0] || tables_has_dtype(selects.dtypes.items, chosen->dtype)))
            return &item->section.settings;
    }
    return NULL;
}

/* Narrows a list to one value, which keeps the place where the list was written. */
static void narrow(arena *owner, settings *merged, const char *name, const char *value, place at) {
    if (!value) return;
    const setting *written = settings_find(merged, name);
    setting narrowed = {name, value, written ? written->at : at};
    settings others = {0};
    for (size_t i = 0; i < merged->count; i++)
        if (strcmp(merged->items[i].key, name) != 0) settings_add(owner, &others, merged->items[i]);
    settings_add(owner, &others, narrowed);
    *merged = others;
}

/* Returns the device's type. */
static const char *add_device(const suite *from, const char *name, arena *owner, settings *merged) {
    if (!name) return NULL;
    const section *device = merge_find_device(from, name);
    if (device) add_layer(owner, merged, &device->settings, true);
    const setting *type = settings_find(merged, "type");
    if (type) return words_trim(owner, type->value, strlen(type->value));
    settings_add(owner, merged, (setting){"type", name, device ? device->at : (place){0}});
    return name;
}

/* A limit of 1, in any unit, would take either truth value. */
static const settings *for_output(const selection *chosen, const settings *layer, arena *owner) {
    if (!chosen->gives_bool || !layer) return layer;
    settings *kept = arena_new(owner, 1, sizeof *kept);
    for (size_t i = 0; i < layer->count; i++) {
        const char *name = layer->items[i].key;
        if (strcmp(name, "ulp") != 0 && strcmp(name, "rtol") != 0 && strcmp(name, "atol") != 0)
            settings_add(owner, kept, layer->items[i]);
    }
    return kept;
}

/* A test of a plugin's kernel may stand among tests of a user's, and leaves aside the keys that
 * they share. But where those name code, its `call` may have been forgotten, and the plugin's
 * kernel must not pass in the user's place: they stay, for keys_check, unless `call = none`. */
static void drop_keys_of_calls(const suite *from, const declared *which, arena *owner,
                               settings *merged) {
    const setting *call = settings_find(merged, "call");
    if (call && strcmp(words_trim(owner, call->value, strlen(call->value)), "none") != 0) return;
    const settings *own = which->root ? &which->section.settings : &from->flags;
    settings kept = {0};
    for (size_t i = 0; i < merged->count; i++) {
        const setting *item = &merged->items[i];
        bool names_code = !strcmp(item->key, "source") || !strcmp(item->key, "library");
        if (item != call && (!(keys_of(item)->traits & KEY_NEEDS_CALL) ||
                             settings_find(own, item->key) || (names_code && !call)))
            settings_add(owner, &kept, *item);
    }
    *merged = kept;
}

void merge_settings(const suite *from, const declared *which, const selection *chosen, arena *owner,
                    settings *merged) {
    *merged = (settings){0};
    add_layer(owner, merged, for_output(chosen, &from->flags, owner), true);
    add_layer(owner, merged, &from->run_settings, true);
    const char *type = add_device(from, chosen->device, owner, merged);
    add_layer(owner, merged, &which->section.settings, true);
    add_layer(owner, merged, last_matching(&from->tolerances, which->root, chosen, type, owner),
              false);
    add_layer(owner, merged, for_output(chosen, which->defaults, owner), true);
    add_layer(owner, merged, last_matching(&from->installed_tolerances, NULL, chosen, type, owner),
              false);
    add_layer(owner, merged, for_output(chosen, &from->installed_defaults, owner), true);
    drop_keys_of_calls(from, which, owner, merged);

    place at = which->section.at;
    narrow(owner, merged, "op", chosen->op, at);
    narrow(owner, merged, "device", chosen->device, at);
    narrow(owner, merged, "dtype", chosen->dtype ? dtype_name(chosen->dtype) : NULL, at);
}

static bool fail_unknown(nearest *search, const char *what, const strings *known, cause *why) {
    for (size_t i = 0; i < known->count; i++) nearest_offer(search, known->items[i]);
    cause_write(why, "unknown %s '%s'", what, search->word);
    nearest_suggest(search, why);
    return false;
}

bool merge_check_device(const suite *from, const char *name, const strings *device_types,
                        cause *why) {
    if (merge_find_device(from, name) || strings_find(device_types, name) >= 0) return true;
    nearest search = {.word = name};
    for (size_t i = 0; i < from->devices.count; i++)
        nearest_offer(&search, from->devices.items[i].section.name);
    return fail_unknown(&search, "device", device_types, why);
}

static bool check_selectors(const suite *from, const test *selects, const strings *ops,
                            const strings *device_types, cause *why) {
    for (size_t i = 0; i < selects->ops.count; i++) {
        if (strings_find(ops, selects->ops.items[i]) >= 0) continue;
        fail_unknown(&(nearest){.word = selects->ops.items[i]}, "operator", ops, why);
        return test_blame(selects, "op", why);
    }
    for (size_t i = 0; i < selects->devices.count; i++)
        if (!merge_check_device(from, selects->devices.items[i], device_types, why))
            return test_blame(selects, "device", why);
    return true;
}

bool merge_check_tolerances(const suite *from, const strings *ops, const strings *device_types,
                            cause *why) {
    arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < from->tolerances.count; i++) {
        test selects;
        ok = keys_read(&scratch, &from->tolerances.items[i].section.settings, &selects, why) &&
             check_selectors(from, &selects, ops, device_types, why);
    }
    arena_free(&scratch);
    return ok;
}
