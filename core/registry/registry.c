#include "registry/registry.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/stat.h>

#include "base/nearest.h"
#include "model/case.h"
#include "numeric/cpu.h"
#include "registry/descriptor.h"

/* Copies a struct of the size that the plugin knew into a zeroed one of the size known here. */
static void *adopt(registry *self, const void *theirs, size_t their_size, size_t our_size) {
    return memcpy(arena_new(&self->memory, 1, our_size), theirs, size_min(their_size, our_size));
}

static void add_kernel(registry *self, const plugin *from, const opvet_plugin *build,
                       const opvet_kernel *kernel) {
    kernel_entry *entry = ARENA_PUSH(&self->memory, self->kernels, self->kernel_count);
    bool runnable = cpu_has_all(build->features) && cpu_has_all(kernel->features);
    *entry = (kernel_entry){*kernel, from, runnable};
}

/* A further kernel with no name of its own is called after its file: "mine", "mine.avx2". */
static const char *name_after_file(registry *self, const plugin *from, const char *build) {
    const char *file = basename(from->path);
    const char *name =
        arena_format(&self->memory, "%.*s%s%s", (int)size_min(strcspn(file, "."), 20), file,
                     build ? "." : "", build ? build : "");
    cause ignored;
    return case_check_label("a variant", name, &ignored) ? name : "unnamed";
}

/* `place` is 0 for the exported descriptor and counts up through its builds. */
static bool add_build(registry *self, const plugin *from, const opvet_plugin *build, int place,
                      bool is_chosen, cause *why) {
    for (size_t i = 0; build->operators && build->operators[i]; i++) {
        opvet_operator *op = adopt(self, build->operators[i], build->operator_size, sizeof *op);
        if (!descriptor_check_operator(op, why)) return false;
        opvet_kernel own = {.variant = build->variant ? build->variant : "baseline",
                            .op = op->name,
                            .supports = op->supports,
                            .speed = 1 + place,
                            .launch = op->launch};
        memcpy(own.parameters, op->parameters, sizeof own.parameters);
        if (op->launch) add_kernel(self, from, build, &own);
        if (!is_chosen) continue;
        *ARENA_PUSH(&self->memory, self->operators, self->operator_count) =
            (operator_entry){op, from};
    }
    for (size_t i = 0; build->kernels && build->kernels[i]; i++) {
        opvet_kernel *kernel = adopt(self, build->kernels[i], build->kernel_size, sizeof *kernel);
        if (!descriptor_check_kernel(kernel, why)) return false;
        if (!kernel->variant)
            kernel->variant = name_after_file(self, from, place ? build->variant : NULL);
        add_kernel(self, from, build, kernel);
    }
    for (size_t i = 0; is_chosen && build->devices && build->devices[i]; i++) {
        opvet_device *device = adopt(self, build->devices[i], build->device_size, sizeof *device);
        if (!descriptor_check_device(device, why)) return false;
        *ARENA_PUSH(&self->memory, self->devices, self->device_count) =
            (device_entry){device, from};
    }
    return true;
}

static bool add_plugin(registry *self, const plugin *from, const opvet_plugin *exported,
                       cause *why) {
    if (!descriptor_check_head(exported, why)) return false;
    const opvet_plugin *base = adopt(self, exported, exported->size, sizeof *base);
    if (!cpu_has_all(base->features)) return FAIL(why, "it needs a CPU with %s", base->features);
    int count = 0, chosen = 0;
    for (; base->builds && base->builds[count]; count++) {
        if (!descriptor_check_head(base->builds[count], why)) return false;
        if (cpu_has_all(base->builds[count]->features)) chosen = count + 1;
    }
    bool ok = add_build(self, from, base, 0, chosen == 0, why);
    for (int i = 0; ok && i < count; i++) {
        const opvet_plugin *build = base->builds[i];
        build = adopt(self, build, build->size, sizeof *build);
        ok = add_build(self, from, build, i + 1, chosen == i + 1, why);
    }
    return ok;
}

bool registry_load(registry *self, const char *path, cause *why) {
    if (strings_find(&self->paths, path) >= 0) return true;
    struct stat about; /* the loader would wait for ever on a pipe */
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return FAIL(why, "it can't be loaded: it is not a regular file");
    plugin *from = arena_new(&self->memory, 1, sizeof *from);
    from->path = arena_copy(&self->memory, path);
    from->state_before = fp_state_read();
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    from->state_after = fp_state_read();
    if (from->state_after != from->state_before) fp_state_write(from->state_before);
    if (!library) {
        const char *reason = dlerror();
        size_t named = strlen(path);
        bool repeats_path = strncmp(reason, path, named) == 0 && reason[named] == ':';
        return FAIL(why, "it can't be loaded:%s", repeats_path ? reason + named + 1 : reason);
    }
    const opvet_plugin *exported = dlsym(library, OPVET_PLUGIN_SYMBOL);
    if (!exported) return FAIL(why, "it is no opvet plugin: it lacks " OPVET_PLUGIN_SYMBOL);

    size_t operators = self->operator_count, kernels = self->kernel_count;
    size_t devices = self->device_count;
    if (!add_plugin(self, from, exported, why)) {
        self->operator_count = operators;
        self->kernel_count = kernels;
        self->device_count = devices;
        return false;
    }
    strings_add(&self->memory, &self->paths, from->path);
    return true;
}

void registry_free(registry *self) {
    arena_free(&self->memory);
    *self = (registry){0};
}

typedef const char *name_reader(const registry *self, size_t i, const plugin **from);

static const char *operator_name(const registry *self, size_t i, const plugin **from) {
    *from = self->operators[i].from;
    return self->operators[i].op->name;
}

static const char *device_type(const registry *self, size_t i, const plugin **from) {
    *from = self->devices[i].from;
    return self->devices[i].device->type;
}

static bool find_one(const registry *self, name_reader *name_at, size_t count, const char *what,
                     const char *name, size_t *place, cause *why) {
    const plugin *found = NULL, *from;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name_at(self, i, &from), name) != 0) continue;
        if (found)
            return FAIL(why, "the %s '%s' is defined twice, in %s and in %s", what, name,
                        found->path, from->path);
        found = from;
        *place = i;
    }
    if (found) return true;
    nearest search = {.word = name};
    for (size_t i = 0; i < count; i++) nearest_offer(&search, name_at(self, i, &from));
    cause_write(why, "unknown %s '%s'", what, name);
    nearest_suggest(&search, why);
    return false;
}

bool registry_find_operator(const registry *self, const char *name, const opvet_operator **op,
                            cause *why) {
    size_t i = 0;
    if (!find_one(self, operator_name, self->operator_count, "operator", name, &i, why))
        return false;
    *op = self->operators[i].op;
    return true;
}

bool registry_find_device(const registry *self, const char *type, const opvet_device **device,
                          cause *why) {
    size_t i = 0;
    if (!find_one(self, device_type, self->device_count, "device", type, &i, why)) return false;
    *device = self->devices[i].device;
    return true;
}

static void add_path(arena *owner, strings *paths, const plugin *from) {
    if (strings_find(paths, from->path) < 0) strings_add(owner, paths, from->path);
}

void registry_paths_for(const registry *self, const char *op, const char *type, arena *owner,
                        strings *paths) {
    for (size_t i = 0; i < self->kernel_count; i++)
        if (strcmp(self->kernels[i].kernel.op, op) == 0)
            add_path(owner, paths, self->kernels[i].from);
    for (size_t i = 0; i < self->operator_count; i++)
        if (strcmp(self->operators[i].op->name, op) == 0)
            add_path(owner, paths, self->operators[i].from);
    for (size_t i = 0; i < self->device_count; i++)
        if (strcmp(self->devices[i].device->type, type) == 0)
            add_path(owner, paths, self->devices[i].from);
}
