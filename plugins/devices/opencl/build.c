/* Builds plugins' and users' sources. The cache of products is the driver's own. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/c_code.h"
#include "common/word_list.h"
#include "opencl.h"
#include "sources.h"

/* Joins the words, and frees the list. NULL if memory ran out. */
static char *join(word_list *words) {
    size_t length = 0;
    for (size_t i = 0; i < words->count; i++) length += strlen(words->items[i]);
    char *joined = words->out_of_memory ? NULL : calloc(length + 1, 1), *next = joined;
    for (size_t i = 0; joined && i < words->count; i++) next = stpcpy(next, words->items[i]);
    word_list_free(words);
    return joined;
}

/* As lines of source, a value needs no quoting. */
static void add_defines(word_list *source, const char *const *defines) {
    for (; defines && *defines; defines++) {
        size_t name = strcspn(*defines, "=");
        word_list_add(source, "#define %.*s %s\n", (int)name, *defines,
                      (*defines)[name] ? *defines + name + 1 : "1");
    }
}

/* The device owns it from the start. Frees the lists. */
static unit *unit_new(opencl_device *self, const char *name, word_list *source, word_list *flags,
                      const char *const *symbols, size_t count) {
    char *text = join(source), *options = join(flags);
    unit *made = calloc(1, sizeof *made + count * sizeof *made->functions);
    bool is_whole = made && text && options;
    if (made) {
        *made = (unit){self->units, strdup(name), text, options, .count = count};
        self->units = made;
        for (size_t i = 0; i < count; i++)
            made->functions[i] = (function){made, strdup(symbols[i])};
        for (size_t i = 0; i < count; i++) is_whole &= made->functions[i].symbol != NULL;
    } else {
        free(text);
        free(options);
    }
    if (is_whole && made->name) return made;
    self->host->fail(self->host, "out of memory");
    return NULL;
}

void build_free_all(opencl_device *self) {
    for (unit *each; (each = self->units);) {
        self->units = each->next;
        for (edition which = 0; which < EDITION_COUNT; which++) {
            for (size_t i = 0; i < each->count; i++)
                if (each->functions[i].editions[which].kernel)
                    self->cl.ReleaseKernel(each->functions[i].editions[which].kernel);
            if (each->editions[which]) self->cl.ReleaseProgram(each->editions[which]);
        }
        for (size_t i = 0; i < each->count; i++) {
            free(each->functions[i].symbol);
            free(each->functions[i].extents);
        }
        free(each->sites.items);
        free(each->name);
        free(each->source);
        free(each->flags);
        free(each);
    }
}

static opvet_status fail_with_log(const opencl_device *self, const unit *from, cl_program program,
                                  const lane *on, cl_int error) {
    size_t size = 0;
    self->cl.GetProgramBuildInfo(program, on->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log) self->cl.GetProgramBuildInfo(program, on->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (size_t end = log ? strlen(log) : 0; end && log[end - 1] == '\n';) log[--end] = '\0';
    self->host->fail(self->host, "can't build %s%s:\n%s", from->name,
                     error == CL_INVALID_BUILD_OPTIONS ? " with these `cflags`" : "",
                     log && *log ? log : driver_error_name(error));
    free(log);
    return OPVET_FAILED;
}

static cl_program program_of(const opencl_device *self, const unit *from, edition which,
                             const lane *on, cl_int *error) {
    const char *texts[] = {which >= EDITION_REORDERED ? SOURCE_REORDER : "\n",
                           which == EDITION_SAMPLED ? "#define OPVET_SAMPLES\n" : "\n",
                           which >= EDITION_MONITORED ? SOURCE_MONITOR : "\n", from->source};
    return self->cl.CreateProgramWithSource(on->context, sizeof texts / sizeof *texts, texts, NULL,
                                            error);
}

/* PoCL takes IR in place of a binary. Replaces `*program`, if it succeeds. */
static cl_int instrument_program(const opencl_device *self, unit *from, const lane *on,
                                 cl_program *program) {
    char *flags;
    if (asprintf(&flags, "%s -w -g -cl-opt-disable", from->flags) < 0) return CL_OUT_OF_HOST_MEMORY;
    cl_int error = self->cl.CompileProgram(*program, 1, &on->id, flags, 0, NULL, NULL, NULL, NULL);
    free(flags);
    if (error != CL_SUCCESS) return error;
    size_t size;
    unsigned char *bitcode = instrument(*program, from->functions->symbol, &from->sites, &size);
    cl_program made =
        bitcode ? self->cl.CreateProgramWithBinary(on->context, 1, &on->id, &size,
                                                   (const unsigned char **)&bitcode, NULL, NULL)
                : NULL;
    free(bitcode);
    if (!made) return CL_INVALID_BINARY;
    self->cl.ReleaseProgram(*program);
    *program = made;
    return CL_SUCCESS;
}

static opvet_status compile(opencl_device *self, unit *from, edition which, const lane *on) {
    cl_int error;
    cl_program program = program_of(self, from, which, on, &error);
    if (!program) return driver_check(self->host, error, "make a program");
    handlers kept;
    handlers_save(&kept);
    if (which >= EDITION_MONITORED) error = instrument_program(self, from, on, &program);
    if (error == CL_SUCCESS)
        error = self->cl.BuildProgram(program, 1, &on->id, from->flags, NULL, NULL);
    handlers_restore(&kept);
    if (error == CL_SUCCESS) {
        from->editions[which] = program;
        return OPVET_OK;
    }
    if (which >= EDITION_REORDERED)
        from->is_refused[which] = true;
    else
        fail_with_log(self, from, program, on, error);
    self->cl.ReleaseProgram(program);
    return OPVET_FAILED;
}

static opvet_status fail_to_find(const opencl_device *self, const function *wanted,
                                 cl_program program) {
    char names[2048] = "";
    self->cl.GetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL);
    for (char *next = names; (next = strchr(next, ';'));) *next = ' ';
    return self->host->fail(self->host, "%s has no kernel '%s'; %s%s", wanted->from->name,
                            wanted->symbol, *names ? "it has: " : "is `kernel` before its name?",
                            names);
}

opvet_status build_edition(opencl_device *self, function *wanted, edition which) {
    compiled *made = &wanted->editions[which];
    if (made->kernel) return OPVET_OK;
    lane *on = which == EDITION_TWIN ? &self->twin : &self->usual;
    unit *from = wanted->from;
    if (lane_open(self, on) != OPVET_OK ||
        (!from->editions[which] && compile(self, from, which, on) != OPVET_OK))
        return OPVET_FAILED;
    cl_int error;
    made->kernel = self->cl.CreateKernel(from->editions[which], wanted->symbol, &error);
    if (error == CL_INVALID_KERNEL_NAME) return fail_to_find(self, wanted, from->editions[which]);
    if (!made->kernel) return driver_check(self->host, error, "make a kernel");
    cl_ulong bytes = 0;
    self->cl.GetKernelWorkGroupInfo(made->kernel, on->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes,
                                    &bytes, NULL);
    made->local_bytes = bytes;
    return OPVET_OK;
}

/* With a twin, only the first launch tells which edition is needed. */
opvet_status build_code(void *device, const opvet_code *code, void **functions) {
    opencl_device *self = device;
    word_list source = {0}, flags = {0};
    add_defines(&source, code->defines);
    word_list_add_all(&source, "", code->texts);
    word_list_add(&flags, "-w");
    size_t count = 0;
    while (code->symbols[count]) count++;
    unit *made = unit_new(self, code->name, &source, &flags, code->symbols, count);
    if (!made) return OPVET_FAILED;
    bool waits = self->twin.id && !self->build_only;
    for (size_t i = 0; i < made->count; i++) {
        functions[i] = &made->functions[i];
        if (!waits && build_edition(self, functions[i], EDITION_USUAL) != OPVET_OK)
            return OPVET_FAILED;
    }
    return OPVET_OK;
}

static opvet_status check_sources(const opvet_host *host, const opvet_program *program) {
    if (program->library || (program->ldflags && program->ldflags[0]))
        return host->fail(host, "an OpenCL kernel has no `library` or `ldflags`: it is built from "
                                "`source`. For a host function, add `launcher = host`");
    for (const char *const *path = program->sources; *path; path++) {
        if (has_suffix(*path, ".c") || has_suffix(*path, ".cpp") || has_suffix(*path, ".cu"))
            return host->fail(host,
                              "%s is not OpenCL C (.cl); change `device` or, for a host function, "
                              "add `launcher = host`",
                              *path);
        if (access(*path, R_OK) != 0)
            return host->fail(host, "can't read %s: %s", *path, strerror(errno));
        if (strpbrk(*path, "\"\n"))
            return host->fail(host, "%s: OpenCL can't include a path with a quote in it", *path);
    }
    return OPVET_OK;
}

/* A source is included, so that the log names it and its own includes are found beside it. */
static void write_unit(const opvet_program *program, word_list *source, word_list *flags) {
    add_defines(source, program->defines);
    for (const char *const *path = program->sources; *path; path++)
        word_list_add(source, "#include \"%s\"\n", *path);
    word_list_add(flags, "-cl-kernel-arg-info");
    for (const char *const *flag = program->cflags; flag && *flag; flag++) {
        if (strncmp(*flag, "-I", 2) == 0 && strchr(*flag, ' '))
            word_list_add(flags, " -I \"%s\"", *flag + 2);
        else
            word_list_add(flags, " %s", *flag);
    }
}

opvet_status build_program(void *device, const opvet_program *program, void **built) {
    opencl_device *self = device;
    word_list source = {0}, flags = {0};
    void *on_host = NULL;
    if (program->is_host_launcher ? c_code_build(self->host, program, &on_host) != OPVET_OK
                                  : check_sources(self->host, program) != OPVET_OK)
        return OPVET_FAILED;
    if (!on_host) write_unit(program, &source, &flags);
    unit *made = unit_new(self, on_host ? program->symbol : program->sources[0], &source, &flags,
                          &program->symbol, 1);
    if (!made) return OPVET_FAILED;
    made->functions->on_host = (void (*)(void))on_host;
    *built = made->functions;
    return on_host ? OPVET_OK : build_edition(self, made->functions, EDITION_USUAL);
}

/* Of a program for one device. NULL if the driver gives none. */
static unsigned char *binary_of(const opencl_device *self, cl_program program, size_t *size) {
    *size = 0;
    self->cl.GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL);
    unsigned char *binary = *size ? malloc(*size) : NULL;
    if (binary && self->cl.GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary,
                                          NULL) == CL_SUCCESS)
        return binary;
    free(binary);
    return NULL;
}

opvet_status build_save(void *device, void *built, const char *path) {
    const opencl_device *self = device;
    const unit *from = ((const function *)built)->from;
    size_t size;
    handlers kept;
    handlers_save(&kept); /* PoCL compiles the machine code only now */
    unsigned char *binary = binary_of(self, from->editions[EDITION_USUAL], &size);
    handlers_restore(&kept);
    if (!binary)
        return self->host->fail(self->host, "the driver gives no binary of %s", from->name);
    FILE *file = fopen(path, "wbe");
    bool ok = file && fwrite(binary, 1, size, file) == size;
    ok = file && fclose(file) == 0 && ok;
    if (!ok) self->host->fail(self->host, "can't write %s: %s", path, strerror(errno));
    free(binary);
    return ok ? OPVET_OK : OPVET_FAILED;
}
