#include "common/c_code.h"

#include <stdlib.h>

#include "common/host_code.h"

typedef enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_UNKNOWN } language;

/* The commands of one build. */
typedef struct recipe {
    word_list compilers[LANGUAGE_UNKNOWN], flags, link_flags;
} recipe;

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

static bool recipe_write(recipe *made, const opvet_program *program, const char *library_path) {
    word_list_add_command(&made->compilers[LANGUAGE_C], "CC", "cc");
    word_list_add_command(&made->compilers[LANGUAGE_CXX], "CXX", "c++");

    word_list_add_split(&made->flags, "-O2 -march=native -fPIC");
    if (!program->is_candidate) word_list_add_split(&made->flags, "-g");
    word_list_add_all(&made->flags, "-D", program->defines);
    word_list_add_all(&made->flags, "", program->cflags);

    /* -Bsymbolic binds the user's calls to their own functions, even those named like libc's. The
     * kernel may be in a library that no source mentions, so the linker must not drop any. Assembly
     * that says nothing of its stack would make the worker's executable. */
    word_list_add_split(&made->link_flags,
                        "-shared -Wl,-Bsymbolic -Wl,--no-as-needed -Wl,-z,noexecstack");
    word_list_add_all(&made->link_flags, "", (const char *const[]){library_path, NULL});
    host_code_add_link_flags(&made->link_flags, program->ldflags);
    word_list_add_split(&made->link_flags, "-lm");
    return !(made->compilers[LANGUAGE_C].out_of_memory ||
             made->compilers[LANGUAGE_CXX].out_of_memory || made->flags.out_of_memory ||
             made->link_flags.out_of_memory);
}

static void recipe_free(recipe *made) {
    for (language i = 0; i < LANGUAGE_UNKNOWN; i++) word_list_free(&made->compilers[i]);
    word_list_free(&made->flags);
    word_list_free(&made->link_flags);
}

static opvet_status compile(void *services, const opvet_program *program, const char *library_path,
                            const char **product) {
    const opvet_host *host = services;
    size_t total = 0;
    for (; program->sources[total]; total++)
        if (language_of(program->sources[total]) == LANGUAGE_UNKNOWN)
            return host->fail(
                host,
                "%s: a host function is built from C (.c), C++ (.cc, .cpp, .cxx, .C) or assembly "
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
                        (opvet_compilation){word_list_items(&made.compilers[kind]),
                                            word_list_items(&made.flags), program->sources[i]};
        status = host->compile(host, units, count, word_list_items(&made.link_flags), product);
    } else {
        status = host->fail(host, "out of memory");
    }
    recipe_free(&made);
    free(units);
    return status;
}

opvet_status c_code_build(const opvet_host *host, const opvet_program *program, void **function) {
    host_code loaded;
    if (host_code_load(host, program, compile, (void *)host, &loaded) != OPVET_OK)
        return OPVET_FAILED;
    return host_code_find(host, program, loaded, function);
}
