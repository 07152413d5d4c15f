/* Checks a device's table, and that its memory keeps what is written there. */
#include <string.h>

#include "conform/conform.h"
#include "model/hook.h"

/* A range that starts and ends on no boundary. */
enum { BYTES = 5000, PATCH_AT = 1001, PATCH_BYTES = 777 };

typedef struct presence {
    opvet_listing listing;
    int32_t index; /* of the first, or -1 */
} presence;

static void note_device(opvet_listing *listing, int32_t index, const char *description) {
    (void)description;
    presence *found = (presence *)listing;
    if (found->index < 0) found->index = index;
}

static bool check_table(const opvet_device *device, cause *why) {
    if (!device->write != !device->read) return FAIL(why, "it has one of `write` and `read` only");
    if (!device->build != !device->call) return FAIL(why, "it has one of `build` and `call` only");
    if (device->dlpack_type <= 0) return FAIL(why, "it has no `dlpack_type`");
    return !device->queue ||
           (device->queue->size && device->queue->build && device->queue->enqueue) ||
           FAIL(why, "its queue needs `size`, `build` and `enqueue`");
}

static bool check_copies(const opvet_host *host, const opvet_device *device, void *handle,
                         const opvet_memory *memory, cause *why) {
    unsigned char sent[BYTES], got[BYTES] = {0};
    for (size_t i = 0; i < BYTES; i++) sent[i] = (unsigned char)(1 + i % 251);
    if (!hook_check(host, device->write(handle, memory, 0, BYTES, sent), why)) return false;
    memset(sent + PATCH_AT, 0xff, PATCH_BYTES);
    size_t rest = BYTES - PATCH_BYTES;
    return hook_check(host, device->write(handle, memory, PATCH_AT, PATCH_BYTES, sent + PATCH_AT),
                      why) &&
           hook_check(host, device->read(handle, memory, 0, PATCH_BYTES, got), why) &&
           hook_check(host, device->read(handle, memory, PATCH_BYTES, rest, got + PATCH_BYTES),
                      why) &&
           (memcmp(sent, got, BYTES) == 0 ||
            FAIL(why, "`read` does not give back what `write` was given, at the same offsets"));
}

static bool check_memory(const opvet_host *host, const opvet_device *device, void *handle,
                         bool is_input, cause *why) {
    opvet_memory memory = {.bytes = BYTES, .is_input = is_input};
    if (!hook_check(host, device->allocate(handle, &memory), why)) return false;
    bool ok = memory.bytes >= BYTES || FAIL(why, "`allocate` gave fewer bytes than were asked for");
    if (ok && memory.host_view)
        memset(memory.host_view, 1, memory.bytes);
    else if (ok)
        ok = device->write
                 ? check_copies(host, device, handle, &memory, why)
                 : FAIL(why, "its memory has no `host_view`, so it needs `write` and `read`");
    device->release(handle, &memory);
    return ok;
}

bool conform_device(const examiner *by, const opvet_device *device, text *summary, cause *why) {
    if (!check_table(device, why)) return false;
    presence found = {{note_device}, device->list ? -1 : 0};
    if ((device->list && !hook_check(by->host, device->list(by->host, &found.listing), why)) ||
        found.index < 0) {
        text_add(summary, "its table only: none is present");
        return true;
    }
    static const char *const no_options[] = {NULL};
    opvet_device_options options = {.index = found.index, .options = no_options, .cores = 1};
    void *handle = NULL;
    if (!hook_check(by->host, device->open(by->host, &options, &handle), why))
        return FAIL_IN(why, "`open`");
    bool ok = check_memory(by->host, device, handle, true, why) &&
              check_memory(by->host, device, handle, false, why);
    if (device->close) device->close(handle);
    text_add(summary, "its table and its memory");
    return ok;
}
