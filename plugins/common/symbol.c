/* Finds a user's function in what was loaded, or says why it is not there. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "common/elf_image.h"
#include "common/host_code.h"

enum { LONGEST_NAME = 255 };

/* A look through exported functions for the C++ spellings of a name, and for the nearest name. */
typedef struct search {
    const char *wanted;
    char mangled_prefix[2 * LONGEST_NAME];
    const char *overloads[2];
    size_t overload_count;
    const char *nearest;
    size_t nearest_length, distance;
} search;

/* `f` becomes _Z1f and `ns::f` becomes _ZN2ns1fE; the parameters' types would follow. */
static void mangle(const char *name, char *prefix, size_t capacity) {
    if (strncmp(name, "::", 2) == 0) name += 2;
    bool nested = strstr(name, "::") != NULL;
    size_t used = (size_t)snprintf(prefix, capacity, "_Z%s", nested ? "N" : "");
    while (*name && used < capacity) {
        size_t length = strcspn(name, ":");
        const char *next = name + length + strspn(name + length, ":");
        used += (size_t)snprintf(prefix + used, capacity - used, "%zu%.*s%s", length, (int)length,
                                 name, nested && !*next ? "E" : "");
        name = next;
    }
}

static size_t edit_distance(const char *a, const char *b, size_t b_length) {
    size_t costs[LONGEST_NAME + 1];
    for (size_t j = 0; j <= b_length; j++) costs[j] = j;
    for (; *a; a++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t best = diagonal + (*a != b[j - 1]);
            diagonal = costs[j];
            if (costs[j] + 1 < best) best = costs[j] + 1;
            if (costs[j - 1] + 1 < best) best = costs[j - 1] + 1;
            costs[j] = best;
        }
    }
    return costs[b_length];
}

static void consider(void *context, const char *name) {
    search *found = context;
    if (strncmp(name, found->mangled_prefix, strlen(found->mangled_prefix)) == 0) {
        if (found->overload_count < 2) found->overloads[found->overload_count] = name;
        found->overload_count++;
    }
    /* A global C++ function is suggested by the name that its author gave it. */
    size_t length = 0;
    if (strncmp(name, "_Z", 2) == 0)
        for (name += 2; *name >= '0' && *name <= '9'; name++)
            length = 10 * length + (size_t)(*name - '0');
    else
        length = strlen(name);
    if (!length || length > strnlen(name, LONGEST_NAME)) return;
    size_t distance = edit_distance(found->wanted, name, length);
    if (found->nearest && distance >= found->distance) return;
    found->nearest = name;
    found->nearest_length = length;
    found->distance = distance;
}

/* The file name of the language's own library that holds `address`, unless the test asked for that
 * one. Everything links to those, and a test of their `tanhf` in place of the user's would pass. */
static const char *unasked_runtime(void *address, void *library) {
    static const char *const runtimes[] = {"libc.so",     "libm.so",      "libmvec.so", "libc++.so",
                                           "libgcc_s.so", "libstdc++.so", "ld-linux"};
    Dl_info place;
    struct link_map *map = NULL;
    if (!dladdr1(address, &place, (void **)&map, RTLD_DL_LINKMAP) || map == elf_map_of(library))
        return NULL;
    const char *slash = strrchr(map->l_name, '/'), *file = slash ? slash + 1 : map->l_name;
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        if (strncmp(file, runtimes[i], strlen(runtimes[i])) == 0) return file;
    return NULL;
}

static opvet_status fail_to_find(const opvet_host *host, const char *file, const search *found,
                                 const char *runtime) {
    if (found->overload_count > 1)
        return host->fail(host,
                          "%s has %zu C++ functions named '%s'; declare the one to check extern "
                          "\"C\", or call it by its mangled name, such as %s or %s",
                          file, found->overload_count, found->wanted, found->overloads[0],
                          found->overloads[1]);
    char hint[2 * LONGEST_NAME] = "";
    if (runtime)
        snprintf(hint, sizeof hint, " To check the system's function, write library = %s", runtime);
    else if (found->nearest)
        snprintf(hint, sizeof hint, " The nearest exported name is '%.*s'",
                 (int)found->nearest_length, found->nearest);
    return host->fail(host,
                      "%s exports no function '%s': it must not be static, inline or hidden, and "
                      "C++ needs extern \"C\" (for a template, on a wrapper).%s",
                      file, found->wanted, hint);
}

/* A handle also searches what it is linked to. */
static void *look_up(void *built, void *library, const char *name) {
    return dlsym(built ? built : library, name);
}

opvet_status host_code_find(const opvet_host *host, const opvet_program *program, host_code loaded,
                            void **function) {
    void *built = loaded.built, *library = loaded.library;
    const char *file = built ? program->sources[0] : program->library;
    void *address = look_up(built, library, program->symbol);
    const char *runtime = address ? unasked_runtime(address, library) : NULL;
    if (!address || runtime) {
        search found = {.wanted = program->symbol};
        mangle(program->symbol, found.mangled_prefix, sizeof found.mangled_prefix);
        elf_visit_functions(built, consider, &found);
        if (!found.overload_count) elf_visit_functions(library, consider, &found);
        address = found.overload_count == 1 ? look_up(built, library, found.overloads[0]) : NULL;
        if (!address) return fail_to_find(host, file, &found, runtime);
    }
    if (!elf_is_function(address))
        return host->fail(host, "'%s' in %s is data, not a function", program->symbol, file);
    *function = address;
    return OPVET_OK;
}
