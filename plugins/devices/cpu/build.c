/* Builds and loads a user's sources and library. Nothing is ever unloaded: a library that has
 * started threads, as OpenMP does, would crash. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu.h"

typedef enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_UNKNOWN } language;

/* A list of strings that owns them and ends with NULL. */
typedef struct words {
    char **items;
    size_t count;
    bool out_of_memory;
} words;

/* The commands of one build. */
typedef struct recipe {
    words compilers[LANGUAGE_UNKNOWN], flags, link_flags;
} recipe;

static void add_part(words *list, const char *prefix, const char *word, size_t length) {
    char **items = realloc(list->items, (list->count + 2) * sizeof *items);
    if (items) list->items = items;
    if (items && asprintf(&items[list->count], "%s%.*s", prefix, (int)length, word) >= 0)
        list->count++;
    else
        list->out_of_memory = true;
    if (items) items[list->count] = NULL;
}

static void add_all(words *list, const char *prefix, const char *const *items) {
    for (; items && *items; items++) add_part(list, prefix, *items, strlen(*items));
}

static void add_split(words *list, const char *line) {
    while (*(line += strspn(line, " \t"))) {
        size_t length = strcspn(line, " \t");
        add_part(list, "", line, length);
        line += length;
    }
}

static void add_compiler(words *list, const char *variable, const char *usual) {
    const char *value = getenv(variable);
    if (value) add_split(list, value);
    if (!list->count) add_split(list, usual);
}

static void words_free(words *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
}

static const char *const *items_of(const words *list) { return (const char *const *)list->items; }

static bool has_suffix(const char *path, const char *suffix) {
    const char *last = strrchr(path, '.');
    return last && strcmp(last, suffix) == 0;
}

static language language_of(const char *source) {
    static const struct {
        const char *suffix;
        language compiler;
    } rows[] = {{".c", LANGUAGE_C},    {".s", LANGUAGE_C},     {".S", LANGUAGE_C},
                {".cc", LANGUAGE_CXX}, {".cpp", LANGUAGE_CXX}, {".cxx", LANGUAGE_CXX},
                {".C", LANGUAGE_CXX}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (has_suffix(source, rows[i].suffix)) return rows[i].compiler;
    return LANGUAGE_UNKNOWN;
}

/* The loader must look for a shared library wherever the linker did. */
static void add_run_paths(words *list, const char *const *flags) {
    for (; flags && *flags; flags++) {
        if (strncmp(*flags, "-L", 2) != 0) continue;
        add_split(list, "-Xlinker -rpath -Xlinker");
        const char *folder = (*flags)[2] || !flags[1] ? *flags + 2 : flags[1];
        add_part(list, "", folder, strlen(folder));
    }
}

static bool recipe_write(recipe *made, const opvet_program *program, const char *library_path) {
    add_compiler(&made->compilers[LANGUAGE_C], "CC", "cc");
    add_compiler(&made->compilers[LANGUAGE_CXX], "CXX", "c++");

    add_split(&made->flags, "-O2 -march=native -g -fPIC");
    add_all(&made->flags, "-D", program->defines);
    add_all(&made->flags, "", program->cflags);

    /* -Bsymbolic binds the user's calls to their own functions, even those named like libc's. The
     * kernel may be in a library that no source mentions, so the linker must not drop any. Assembly
     * that says nothing of its stack would make the worker's executable. */
    add_split(&made->link_flags, "-shared -Wl,-Bsymbolic -Wl,--no-as-needed -Wl,-z,noexecstack");
    add_all(&made->link_flags, "", (const char *const[]){library_path, NULL});
    add_all(&made->link_flags, "", program->ldflags);
    add_run_paths(&made->link_flags, program->ldflags);
    add_split(&made->link_flags, "-lm");
    return !(made->compilers[LANGUAGE_C].out_of_memory ||
             made->compilers[LANGUAGE_CXX].out_of_memory || made->flags.out_of_memory ||
             made->link_flags.out_of_memory);
}

static void recipe_free(recipe *made) {
    for (language i = 0; i < LANGUAGE_UNKNOWN; i++) words_free(&made->compilers[i]);
    words_free(&made->flags);
    words_free(&made->link_flags);
}

static opvet_status compile(const opvet_host *host, const opvet_program *program,
                            const char *library_path, const char **product) {
    size_t total = 0;
    for (; program->sources[total]; total++)
        if (language_of(program->sources[total]) == LANGUAGE_UNKNOWN)
            return host->fail(host,
                              "%s: the cpu builds C (.c), C++ (.cc, .cpp, .cxx, .C) and assembly "
                              "(.s, .S); for another kind of source, set `device`",
                              program->sources[total]);
    recipe made = {0};
    opvet_compilation *units = calloc(total + 1, sizeof *units);
    opvet_status status;
    if (units && recipe_write(&made, program, library_path)) {
        /* C++ goes last, because the last unit's compiler links. */
        size_t count = 0;
        for (language kind = 0; kind < LANGUAGE_UNKNOWN; kind++)
            for (size_t i = 0; i < total; i++)
                if (language_of(program->sources[i]) == kind)
                    units[count++] =
                        (opvet_compilation){items_of(&made.compilers[kind]), items_of(&made.flags),
                                            program->sources[i]};
        status = host->compile(host, units, count, items_of(&made.link_flags), product);
    } else {
        status = host->fail(host, "out of memory");
    }
    recipe_free(&made);
    free(units);
    return status;
}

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
    struct link_map *map;
    if (*handle && dlinfo(*handle, RTLD_DI_LINKMAP, &map) == 0) *path = map->l_name;
    return OPVET_OK;
}

opvet_status cpu_build(void *device, const opvet_program *program, void **function) {
    const opvet_host *host = ((const cpu_device *)device)->host;
    bool has_sources = program->sources && program->sources[0];
    if (!has_sources && !program->library)
        return host->fail(host, "a call needs a `source` or a `library` that defines '%s'",
                          program->symbol);
    void *built = NULL, *library = NULL;
    const char *library_path = NULL, *product = "";
    if (program->library &&
        open_library(host, program->library, has_sources, &library, &library_path) != OPVET_OK)
        return OPVET_FAILED;
    if (has_sources && (compile(host, program, library_path, &product) != OPVET_OK ||
                        load(host, product, program->sources[0], &built) != OPVET_OK))
        return OPVET_FAILED;
    return cpu_find_function(host, program, built, library, function);
}
