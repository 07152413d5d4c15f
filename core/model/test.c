#include "model/test.h"

bool test_blame(const test *self, const char *key, cause *why) {
    const setting *item = settings_find(&self->settings, key);
    return item ? setting_blame(item, why) : place_blame(self->at, why);
}

void test_put(text *out, const test *self) {
    setting heading = {"", self->name, self->at};
    settings_put(out, &(settings){&heading, 1});
    settings_put(out, &self->settings);
}

void test_get(wire *in, arena *owner, const char **name, place *at, settings *list) {
    settings heading = {0};
    settings_get(in, owner, &heading);
    settings_get(in, owner, list);
    *name = heading.count ? heading.items[0].value : "";
    *at = heading.count ? heading.items[0].at : (place){0};
}
