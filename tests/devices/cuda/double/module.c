/* The double's modules and launches. It runs PTX, and so a cubin only if -lineinfo left its PTX in
 * it. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "double.h"
#include "ptx.h"

/* That section has a NUL after each line. */
static char *text_in_cubin(const char *image) {
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    memcpy(&header, image, sizeof header);
    memcpy(&names, image + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
    for (size_t i = 0; i < header.e_shnum; i++) {
        memcpy(&section, image + header.e_shoff + i * sizeof section, sizeof section);
        if (strcmp(image + names.sh_offset + section.sh_name, ".nv_debug_ptx_txt") != 0) continue;
        char *text = calloc(section.sh_size + 1, 1);
        for (size_t at = 0; at < section.sh_size; at++)
            text[at] = (char)(image[section.sh_offset + at] ? image[section.sh_offset + at] : '\n');
        return text;
    }
    return NULL;
}

/* Machine code runs within its major version, and PTX on any later GPU. */
static bool fits_gpu(const char *text, bool is_cubin) {
    const char *line = strstr(text, ".target sm_");
    long target = line ? strtol(line + strlen(".target sm_"), NULL, 10) : 0;
    int capability = double_setting("DOUBLE_CAPABILITY", 80);
    return target <= capability && (!is_cubin || target / 10 == capability / 10);
}

static void write_log(unsigned count, const CUjit_option *options, void **values) {
    char *log = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) size = (size_t)values[i];
    }
    if (log) snprintf(log, size, "the double's log of the load");
}

static void keep(const char *text) {
    static int count;
    char name[32];
    snprintf(name, sizeof name, "loaded.%d.ptx", count++);
    FILE *file = fopen(name, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) abort();
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues) {
    CUresult result = double_enter(__func__, NEEDS_CONTEXT);
    bool is_cubin = strncmp(image, ELFMAG, SELFMAG) == 0;
    char *text = is_cubin ? text_in_cubin(image) : strdup(image);
    if (!is_cubin && double_setting("DOUBLE_KEEPS", 0)) keep(image);
    if (!result && !text) result = CUDA_ERROR_NOT_SUPPORTED;
    if (!result && !fits_gpu(text, is_cubin)) result = CUDA_ERROR_NO_BINARY_FOR_GPU;
    if (!result) *module = ptx_parse(text);
    if (!result && !*module) result = CUDA_ERROR_INVALID_PTX;
    free(text);
    if (result) write_log(numOptions, options, optionValues);
    double_hold(!result);
    return result;
}

CUresult cuModuleUnload(CUmodule hmod) {
    ptx_free(hmod);
    double_hold(-1);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    ENTER(NEEDS_CONTEXT);
    for (*hfunc = hmod->kernels; *hfunc; *hfunc = (*hfunc)->next)
        if (strcmp((*hfunc)->name, name) == 0) return CUDA_SUCCESS;
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
    ENTER(NEEDS_CONTEXT);
    switch (attrib) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *pi = hfunc->most_threads; break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *pi = (int)hfunc->shared_bytes; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *pi = hfunc->most_dynamic_shared; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
    ENTER(NEEDS_CONTEXT);
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
        hfunc->shared_bytes + (size_t)value > MOST_SHARED)
        return CUDA_ERROR_INVALID_VALUE;
    hfunc->most_dynamic_shared = value;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction hfunc) {
    ENTER(NEEDS_CONTEXT);
    *name = hfunc->name;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize) {
    ENTER(NEEDS_CONTEXT);
    if (paramIndex >= func->parameter_count) return CUDA_ERROR_INVALID_VALUE;
    *paramOffset = func->parameters[paramIndex].offset;
    *paramSize = func->parameters[paramIndex].size;
    return CUDA_SUCCESS;
}

/* A kernel's fault is reported by the calls after this one. */
CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
    ENTER(NEEDS_CONTEXT);
    (void)hStream;
    uint64_t threads = (uint64_t)blockDimX * blockDimY * blockDimZ;
    if (!gridDimX || !gridDimY || !gridDimZ || gridDimY > 65535 || gridDimZ > 65535 || !threads ||
        threads > (uint64_t)f->most_threads || sharedMemBytes > (unsigned)f->most_dynamic_shared ||
        extra)
        return CUDA_ERROR_INVALID_VALUE;
    double_break(ptx_run(f, &(ptx_launch){{gridDimX, gridDimY, gridDimZ},
                                          {blockDimX, blockDimY, blockDimZ},
                                          sharedMemBytes,
                                          kernelParams}));
    return CUDA_SUCCESS;
}
