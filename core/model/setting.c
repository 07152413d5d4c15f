#include "model/setting.h"

#include <string.h>

const setting *settings_find(const settings *list, const char *key) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].key, key) == 0) return &list->items[i];
    return NULL;
}

bool place_blame(place at, cause *why) {
    return at.file && FAIL_IN(why, "%s:%d", at.file, at.line);
}

bool setting_blame(const setting *item, cause *why) {
    if (!item) return false;
    cause_write_before(why, "%s%s", item->at.file ? "" : "--", item->key);
    return place_blame(item->at, why);
}

void settings_put(text *out, const settings *list) {
    wire_put(out, list->count);
    for (const setting *item = list->items; item && item < list->items + list->count; item++) {
        wire_put_string(out, item->key);
        wire_put_string(out, item->value);
        wire_put_string(out, item->at.file);
        wire_put(out, (uint64_t)item->at.line);
    }
}

static const char *get_copy(wire *in, arena *owner) {
    const char *string = wire_get_string(in);
    return string ? arena_copy(owner, string) : NULL;
}

void settings_get(wire *in, arena *owner, settings *list) {
    for (uint64_t left = wire_get(in); left && !in->broken; left--) {
        setting item;
        item.key = get_copy(in, owner);
        item.value = get_copy(in, owner);
        item.at.file = get_copy(in, owner);
        item.at.line = (int)wire_get(in);
        settings_add(owner, list, item);
    }
}
