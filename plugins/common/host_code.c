#include "common/host_code.h"

#include <dlfcn.h>
#include <string.h>

#include "common/elf_image.h"

/* `name` is what the user knows the file by. */
static opvet_status load(const opvet_host *host, const char *path, const char *name,
                         void **handle) {
    *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (*handle) return OPVET_OK;
    const char *error = dlerror(), *advice = "";
    size_t length = strlen(path);
    if (strncmp(error, path, length) == 0 && error[length] == ':') error += length + 2;
    if (strstr(error, "undefined symbol"))
        advice = "; add what defines it to `source` or `ldflags`";
    else if (!strchr(path, '/'))
        advice =
            "; a name with no slash is for the loader to find, so write ./NAME for a file here";
    return host->fail(host, "can't load %s: %s%s", name, error, advice);
}

/* Gives the file to link against. A shared library is loaded first, so that the sources find that
 * very one, with no search path. */
static opvet_status open_library(const opvet_host *host, const char *library, bool has_sources,
                                 void **handle, const char **path) {
    *path = library;
    if (has_suffix(library, ".a") || has_suffix(library, ".o")) {
        if (has_sources) return OPVET_OK;
        return host->fail(host, "%s is not a shared library; add a `source` that calls into it",
                          library);
    }
    if (load(host, library, library, handle) != OPVET_OK) return OPVET_FAILED;
    const struct link_map *map = elf_map_of(*handle);
    if (map) *path = map->l_name;
    return OPVET_OK;
}

opvet_status host_code_load(const opvet_host *host, const opvet_program *program,
                            host_code_compiler *compile, void *device, host_code *loaded) {
    *loaded = (host_code){0};
    bool has_sources = program->sources && program->sources[0];
    if (!has_sources && !program->library)
        return host->fail(host, "a call needs a `source` or a `library` that defines '%s'",
                          program->symbol);
    const char *library_path = NULL, *product = "";
    if (program->library && open_library(host, program->library, has_sources, &loaded->library,
                                         &library_path) != OPVET_OK)
        return OPVET_FAILED;
    if (!has_sources) return OPVET_OK;
    if (compile(device, program, library_path, &product) != OPVET_OK) return OPVET_FAILED;
    return load(host, product, program->sources[0], &loaded->built);
}

void host_code_add_link_flags(word_list *list, const char *const *ldflags) {
    word_list_add_all(list, "", ldflags);
    for (const char *const *flag = ldflags; flag && *flag; flag++) {
        if (strncmp(*flag, "-L", 2) != 0) continue;
        word_list_add_split(list, "-Xlinker -rpath -Xlinker");
        word_list_add(list, "%s", (*flag)[2] || !flag[1] ? *flag + 2 : flag[1]);
    }
}
