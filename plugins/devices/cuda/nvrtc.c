/* Compiles device code in the worker's own process. */
#include <stdlib.h>
#include <string.h>

#include "device.h"

static void list_options(const toolkit *tools, const device_code *code, word_list *options) {
    if (!toolkit_flags_name_arch(code->flags)) word_list_add(options, "-arch=%s", tools->arch);
    word_list_add(options, "-lineinfo"); /* for compute-sanitizer; the code is the same */
    word_list_add_all(options, "-D", code->defines);
    word_list_add_all(options, "", code->flags);
    if (!tools->root[0]) return;
    word_list_add(options, "-I%s/include", tools->root);
    word_list_add(options, "-I%s/include/cccl", tools->root);
}

static bool may_decline(const toolkit *tools, const device_code *code) {
    return code->is_users && tools->nvcc[0];
}

static opvet_status fail_with_log(const cuda_device *cuda, nvrtcProgram program,
                                  const device_code *code) {
    const toolkit *tools = &cuda->tools;
    size_t size = 0;
    char *log = tools->nvrtcGetProgramLogSize(program, &size) ? NULL : calloc(size + 1, 1);
    if (log && tools->nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS)
        for (size = strlen(log); size && log[size - 1] == '\n';) log[--size] = '\0';
    cuda->host->fail(cuda->host, "NVRTC can't compile %s%s:\n%s", code->name,
                     code->is_users ? ", and there is no nvcc, which host code needs" : "",
                     log ? log : "");
    free(log);
    return OPVET_FAILED;
}

typedef nvrtcResult size_getter(nvrtcProgram program, size_t *size);
typedef nvrtcResult bytes_getter(nvrtcProgram program, char *bytes);

/* With a NUL after them. NULL if there are none. */
static char *fetch(nvrtcProgram program, size_getter *get_size, bytes_getter *get, size_t *size) {
    char *bytes = get_size(program, size) == NVRTC_SUCCESS && *size ? calloc(*size + 1, 1) : NULL;
    if (bytes && get(program, bytes) == NVRTC_SUCCESS) return bytes;
    free(bytes);
    return NULL;
}

/* A virtual architecture has no cubin. */
static bool fetch_image(const toolkit *tools, nvrtcProgram program, image *made) {
    size_t ptx_size = 0;
    made->ptx = fetch(program, tools->nvrtcGetPTXSize, tools->nvrtcGetPTX, &ptx_size);
    made->bytes = fetch(program, tools->nvrtcGetCUBINSize, tools->nvrtcGetCUBIN, &made->size);
    if (!made->bytes) *made = (image){made->ptx, ptx_size};
    return made->bytes != NULL;
}

static opvet_status compile(cuda_device *cuda, nvrtcProgram program, const device_code *code,
                            const word_list *options, image *made) {
    const toolkit *tools = &cuda->tools;
    /* Naming a template's instance is also what brings it about. */
    for (const char *const *name = code->symbols; *name; name++)
        if (!is_mangled(*name) && tools->nvrtcAddNameExpression(program, *name) != NVRTC_SUCCESS)
            return cuda->host->fail(cuda->host, "NVRTC takes no kernel named '%s'", *name);
    if (tools->nvrtcCompileProgram(program, (int)options->count, word_list_items(options)))
        return may_decline(tools, code) ? OPVET_DECLINED : fail_with_log(cuda, program, code);
    if (!fetch_image(tools, program, made))
        return cuda->host->fail(cuda->host, "NVRTC made no code of %s", code->name);
    for (const char *const *name = code->symbols; *name; name++) {
        const char *lowered = NULL;
        if (is_mangled(*name) || tools->nvrtcGetLoweredName(program, *name, &lowered) || !lowered)
            lowered = *name;
        if (image_select(cuda->host, made, code->name, lowered) != OPVET_OK) return OPVET_FAILED;
    }
    return OPVET_OK;
}

opvet_status nvrtc_compile(cuda_device *cuda, const device_code *code, image *made) {
    toolkit *tools = &cuda->tools;
    toolkit_find(tools);
    if (!tools->has_nvrtc) {
        if (prebuilt_find(cuda->host, code, made)) return OPVET_OK;
        if (may_decline(tools, code)) return OPVET_DECLINED;
        return cuda->host->fail(cuda->host, "can't compile %s without NVRTC (libnvrtc.so); %s",
                                code->name, TOOLKIT_ADVICE);
    }
    word_list options = {0};
    list_options(tools, code, &options);
    nvrtcProgram program = NULL;
    opvet_status status;
    if (options.out_of_memory ||
        tools->nvrtcCreateProgram(&program, code->text, code->name, 0, NULL, NULL)) {
        status = cuda->host->fail(cuda->host, "out of memory");
    } else {
        status = compile(cuda, program, code, &options, made);
        tools->nvrtcDestroyProgram(&program);
    }
    word_list_free(&options);
    if (status != OPVET_OK || !cuda->keep) return status;
    return prebuilt_keep(cuda->host, cuda->keep, code, made);
}
