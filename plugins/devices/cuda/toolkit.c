#include "toolkit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With no GPU to ask: the oldest that has bfloat16 and asynchronous copies. */
enum { USUAL_CAPABILITY = 80, MOST_ARCHS = 128 };

static bool take_root(toolkit *tools, const char *folder) {
    if (folder && *folder && realpath(folder, tools->root)) return true;
    tools->root[0] = '\0';
    return false;
}

/* The folder above the one that really holds the nvcc on PATH. */
static bool take_root_of_nvcc(toolkit *tools) {
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        size_t length = strcspn(rest, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s/nvcc", (int)length, rest);
        if (*rest == '/' && access(path, X_OK) == 0 && take_root(tools, path)) {
            for (int i = 0; i < 2; i++) {
                char *slash = strrchr(tools->root, '/');
                if (slash) *slash = '\0';
            }
            return true;
        }
        rest += length;
    }
    return false;
}

#define NVRTC_ROW(name, ...) {#name, offsetof(toolkit, name)},

static bool load_nvrtc(toolkit *tools, const char *path) {
    static const struct {
        const char *name;
        size_t offset;
    } rows[] = {NVRTC_FUNCTIONS(NVRTC_ROW)};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; library && i < sizeof rows / sizeof *rows; i++) {
        void *found = dlsym(library, rows[i].name);
        if (!found) return false;
        memcpy((char *)tools + rows[i].offset, &found, sizeof found);
    }
    return library != NULL;
}

static bool find_nvrtc(toolkit *tools, bool asks_loader) {
    static const char *const names[] = {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"};
    enum { NAMES = sizeof names / sizeof *names };
    for (size_t i = 0; tools->root[0] && i < 2 * (size_t)NAMES; i++) {
        char path[PATH_MAX + 32];
        snprintf(path, sizeof path, "%s/%s/%s", tools->root, i < NAMES ? "lib64" : "lib",
                 names[i % NAMES]);
        if (load_nvrtc(tools, path)) return true;
    }
    for (size_t i = 0; asks_loader && i < NAMES; i++)
        if (load_nvrtc(tools, names[i])) return true;
    return false;
}

/* Machine code for this very GPU loads under a driver that is older than the toolkit, as PTX does
 * not. A GPU that is newer than the toolkit gets the newest PTX. */
static void choose_arch(toolkit *tools) {
    int wanted = tools->capability ? tools->capability : USUAL_CAPABILITY;
    int count = 0, archs[MOST_ARCHS], best = 0;
    if (tools->has_nvrtc && tools->nvrtcGetNumSupportedArchs(&count) == NVRTC_SUCCESS &&
        count <= MOST_ARCHS && tools->nvrtcGetSupportedArchs(archs) == NVRTC_SUCCESS)
        for (int i = 0; i < count; i++)
            if (archs[i] <= wanted && archs[i] > best) best = archs[i];
    if (!best) best = wanted; /* the compiler will say that it is too old */
    snprintf(tools->arch, sizeof tools->arch, "%s_%d", best == wanted ? "sm" : "compute", best);
}

void toolkit_find(toolkit *tools) {
    if (tools->was_sought) return;
    tools->was_sought = true;
    const char *only = getenv("OPVET_CUDA_TOOLKIT");
    bool has_root = only ? take_root(tools, only)
                         : take_root(tools, getenv("CUDA_HOME")) ||
                               take_root(tools, getenv("CUDA_PATH")) || take_root_of_nvcc(tools) ||
                               take_root(tools, "/usr/local/cuda");
    snprintf(tools->nvcc, sizeof tools->nvcc, "%s/bin/nvcc", tools->root);
    if (!has_root || access(tools->nvcc, X_OK) != 0) tools->nvcc[0] = '\0';
    tools->has_nvrtc = find_nvrtc(tools, !only);
    if (!tools->arch[0]) choose_arch(tools);
}

bool toolkit_flags_name_arch(const char *const *flags) {
    static const char *const options[] = {"-arch", "--gpu-architecture", "-gencode",
                                          "--generate-code"};
    for (; flags && *flags; flags++)
        for (size_t i = 0; i < sizeof options / sizeof *options; i++)
            if (strncmp(*flags, options[i], strlen(options[i])) == 0) return true;
    return false;
}
