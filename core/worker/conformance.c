#include "worker/conformance.h"

#include <string.h>

#include "conform/conform.h"
#include "worker/watch.h"

static void add_if_from(const plugin *from, const char *path, const char *name, arena *owner,
                        strings *names) {
    if (strcmp(from->path, path) == 0 && strings_find(names, name) < 0)
        strings_add(owner, names, name);
}

void conformance_list_contents(const registry *plugins, wire *request, text *reply) {
    const char *path = wire_get_string(request);
    arena scratch = {0};
    strings ops = {0}, types = {0};
    for (size_t i = 0; i < plugins->operator_count; i++)
        add_if_from(plugins->operators[i].from, path, plugins->operators[i].op->name, &scratch,
                    &ops);
    for (size_t i = 0; i < plugins->kernel_count; i++)
        add_if_from(plugins->kernels[i].from, path, plugins->kernels[i].kernel.op, &scratch, &ops);
    for (size_t i = 0; i < plugins->device_count; i++)
        add_if_from(plugins->devices[i].from, path, plugins->devices[i].device->type, &scratch,
                    &types);
    wire_put_strings(reply, &ops);
    wire_put_strings(reply, &types);
    arena_free(&scratch);
}

static void announce(void *shared, phase next) { watch_enter(shared, next, watch_patience(0)); }

bool conformance_serve(const registry *plugins, stage *on, series *open, wire *request, text *reply,
                       cause *why) {
    examiner by = {plugins, on->host, on->threads, announce, on->shared};
    const opvet_operator *op;
    const opvet_device *device;
    text summary = {0};
    series_free(open);
    if (!series_read(open, request, why)) return false;
    const test *asked = &open->asked;
    bool ok = asked->ops.count
                  ? registry_find_operator(plugins, asked->ops.items[0], &op, why) &&
                        conform_operator(&by, asked, op, &summary, why)
                  : registry_find_device(plugins, asked->devices.items[0], &device, why) &&
                        conform_device(&by, device, &summary, why);
    wire_put_string(reply, text_string(&summary));
    text_free(&summary);
    return ok;
}
