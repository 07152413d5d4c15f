#include "worker/device_choice.h"

#include <string.h>

#include "base/text.h"
#include "model/hook.h"

typedef struct search {
    opvet_listing listing;
    const device_options *wanted;
    uint64_t matches;
    int32_t *index;
    text present;
} search;

static void consider(opvet_listing *listing, int32_t index, const char *description) {
    search *self = (search *)listing;
    text_add_format(&self->present, "\n  index %d  %s", (int)index, description);
    if (strcasestr(description, self->wanted->name) && self->matches++ == self->wanted->index)
        *self->index = index;
}

bool device_choose(const opvet_device *type, const opvet_host *services, const test *asked,
                   int32_t *index, cause *why) {
    const device_options *wanted = &asked->device;
    *index = (int32_t)wanted->index;
    if (!wanted->name) return true;
    search self = {{consider}, wanted, 0, index};
    bool is_listed = !type->list || hook_check(services, type->list(services, &self.listing), why);
    /* Kernels may be built on a machine that has no such device. */
    bool ok = self.matches > wanted->index || (asked->run.build_only && !self.present.length);
    if (!ok && is_listed && self.matches)
        cause_write(why, "index %d is past the last device with '%s' in its name; there are:%s",
                    (int)wanted->index, wanted->name, text_string(&self.present));
    else if (!ok && is_listed)
        cause_write(why, "no device has '%s' in its name; there are:%s", wanted->name,
                    self.present.length ? self.present.data : " none");
    text_free(&self.present);
    return ok;
}
