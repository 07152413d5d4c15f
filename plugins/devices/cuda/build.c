/* Chooses how each kind of source becomes a function. */
#include <stdlib.h>
#include <string.h>

#include "device.h"

static bool is_compiled(const char *path) {
    return path && (has_suffix(path, ".ptx") || has_suffix(path, ".cubin"));
}

static opvet_status build_compiled(cuda_device *cuda, const char *path, const char *symbol,
                                   void **function) {
    image ready = {0};
    /* Where there is a GPU, its driver finds the faults in PTX. */
    bool ok = image_read(cuda->host, path, &ready) == OPVET_OK &&
              image_select(cuda->host, &ready, path, symbol) == OPVET_OK &&
              (cuda->context || !has_suffix(path, ".ptx") ||
               nvcc_check_ptx(cuda, path, ready.bytes) == OPVET_OK) &&
              function_load(cuda, &ready, path, &symbol, function) == OPVET_OK;
    image_free(&ready);
    return status_of(ok);
}

static opvet_status build_by_nvrtc(cuda_device *cuda, const device_code *code, void **functions) {
    image made = {0};
    opvet_status status = nvrtc_compile(cuda, code, &made);
    if (status == OPVET_OK)
        status = function_load(cuda, &made, code->name, code->symbols, functions);
    image_free(&made);
    return status;
}

static opvet_status build_by_nvcc(cuda_device *cuda, const opvet_program *program,
                                  void **function) {
    cuda_function *made = *function = function_new(cuda, program->symbol);
    if (!made) return OPVET_FAILED;
    if (program->is_host_launcher) {
        void *launcher = NULL;
        opvet_status status = nvcc_build_launcher(cuda, program, &launcher);
        made->launcher = (void (*)(void))launcher;
        return status;
    }
    return nvcc_build_kernel(cuda, program, made);
}

/* NVRTC is many times quicker, but takes no host code. If it fails, nvcc has the last word. */
static opvet_status build_source(cuda_device *cuda, const opvet_program *program, void **function) {
    if (program->sources[1] || program->library) return build_by_nvcc(cuda, program, function);
    image source = {0};
    opvet_status status = image_read(cuda->host, program->sources[0], &source);
    device_code code = {program->sources[0],
                        source.bytes,
                        program->defines,
                        program->cflags,
                        (const char *[]){program->symbol, NULL},
                        .is_users = true};
    if (status == OPVET_OK) status = build_by_nvrtc(cuda, &code, function);
    image_free(&source);
    return status == OPVET_DECLINED ? build_by_nvcc(cuda, program, function) : status;
}

opvet_status cuda_build(void *device, const opvet_program *program, void **function) {
    cuda_device *cuda = device;
    const char *first = program->sources ? program->sources[0] : NULL;
    const char *file = first ? first : program->library;
    if (is_compiled(file)) {
        if (!program->is_host_launcher && !(first && (program->sources[1] || program->library)))
            return build_compiled(cuda, file, program->symbol, function);
        return cuda->host->fail(cuda->host,
                                "%s is ready device code: it goes with no other source, no library "
                                "and no `launcher = host`",
                                file);
    }
    if (program->is_host_launcher) return build_by_nvcc(cuda, program, function);
    if (first && has_suffix(first, ".cu")) return build_source(cuda, program, function);
    return cuda->host->fail(cuda->host,
                            "%s%sa kernel for cuda is in a .cu, .ptx or .cubin file, which comes "
                            "first in `source`; a host function needs `launcher = host`",
                            file ? file : "", file ? ": " : "");
}

opvet_status cuda_build_code(void *device, const opvet_code *code, void **functions) {
    cuda_device *cuda = device;
    size_t length = 0;
    for (const char *const *piece = code->texts; *piece; piece++) length += strlen(*piece);
    char *text = calloc(length + 1, 1), *end = text;
    if (!text) return cuda->host->fail(cuda->host, "out of memory");
    for (const char *const *piece = code->texts; *piece; piece++) end = stpcpy(end, *piece);
    opvet_status status = build_by_nvrtc(
        cuda, &(device_code){code->name, text, code->defines, NULL, code->symbols}, functions);
    free(text);
    return status;
}
