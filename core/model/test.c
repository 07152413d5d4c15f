#include "model/test.h"

bool test_blame(const test *self, const char *key, cause *why) {
    const setting *item = settings_find(&self->settings, key);
    return item ? setting_blame(item, why) : place_blame(self->at, why);
}
