/* Loads kernels, learns what each takes, and holds a launch against that. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"

cuda_function *function_new(cuda_device *cuda, const char *name) {
    cuda_function *made = calloc(1, sizeof *made + strlen(name) + 1);
    if (!made) {
        cuda->host->fail(cuda->host, "out of memory");
        return NULL;
    }
    memcpy(made->name, name, strlen(name) + 1);
    made->next = cuda->functions;
    return cuda->functions = made;
}

void function_free_all(cuda_device *cuda) {
    while (cuda->functions) {
        cuda_function *first = cuda->functions;
        cuda->functions = first->next;
        if (first->module) cuda->driver.cuModuleUnload(first->module);
        free(first->ptx);
        free(first->symbol);
        free(first);
    }
}

/* No call gives their number: the driver refuses the index past the last. */
static bool list_parameters(const cuda_driver *driver, cuda_function *function) {
    function->knows_parameters = driver->cuFuncGetParamInfo && !function->is_staggered;
    for (size_t i = 0; function->knows_parameters && i <= MOST_ARGUMENTS; i++) {
        size_t offset;
        CUresult result =
            driver->cuFuncGetParamInfo(function->kernel, i, &offset, &function->parameter_sizes[i]);
        if (result == CUDA_ERROR_INVALID_VALUE) break;
        if (!driver_check(driver, "cuFuncGetParamInfo", result)) return false;
        function->parameter_count++;
    }
    return true;
}

opvet_status function_adopt(cuda_device *cuda, cuda_function *function, CUfunction kernel) {
    const cuda_driver *driver = &cuda->driver;
    function->kernel = kernel;
    return status_of(DRIVER_CALL(driver, cuFuncGetAttribute, &function->most_threads,
                                 CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel) &&
                     DRIVER_CALL(driver, cuFuncGetAttribute, &function->static_shared,
                                 CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel) &&
                     DRIVER_CALL(driver, cuFuncGetAttribute, &function->dynamic_shared,
                                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel) &&
                     list_parameters(driver, function));
}

static bool load_module(cuda_device *cuda, const image *from, const char *file, CUmodule *module) {
    const cuda_driver *driver = &cuda->driver;
    char log[4096] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)};
    CUresult result = driver->cuModuleLoadDataEx(module, from->bytes, 2, options, values);
    if (result == CUDA_SUCCESS) return true;
    *module = NULL;
    bool is_mismatch =
        result == CUDA_ERROR_NO_BINARY_FOR_GPU || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    cuda->host->fail(
        cuda->host, "can't load %s on this GPU (sm_%d, driver for CUDA %d.%d): %s%s%s%s", file,
        cuda->tools.capability, driver->version / 1000, driver->version % 1000 / 10,
        driver_explain(driver, result).text,
        is_mismatch ? "; build it for that architecture and version" : "", *log ? "\n" : "", log);
    return false;
}

opvet_status function_load(cuda_device *cuda, const image *from, const char *file,
                           const char *const *names, void **functions) {
    CUmodule module = NULL;
    for (size_t i = 0; i < from->symbols.count; i++) {
        cuda_function *made = functions[i] = function_new(cuda, names[i]);
        if (!made) return OPVET_FAILED;
        if (!cuda->context) continue;
        if (!module && !load_module(cuda, from, file, &made->module)) return OPVET_FAILED;
        if (!module) module = made->module;
        CUfunction kernel;
        if (!DRIVER_CALL(&cuda->driver, cuModuleGetFunction, &kernel, module,
                         from->symbols.items[i]) ||
            function_adopt(cuda, made, kernel) != OPVET_OK)
            return OPVET_FAILED;
        function_keep_ptx(made, image_ptx(from), from->symbols.items[i]);
    }
    return OPVET_OK;
}

void function_keep_ptx(cuda_function *function, const char *ptx, const char *symbol) {
    function->symbol = ptx ? strdup(symbol) : NULL;
    function->ptx = function->symbol ? strdup(ptx) : NULL;
}

/* The kernel is not at fault if the driver refuses: its PTX may be newer than the driver. */
static cuda_function *load_staggered(cuda_device *cuda, const cuda_function *function) {
    const cuda_driver *driver = &cuda->driver;
    char *text = stagger_rewrite(function->ptx, function->symbol);
    cuda_function *made = text ? function_new(cuda, function->name) : NULL;
    CUmodule module;
    CUfunction kernel;
    CUresult result =
        made ? driver->cuModuleLoadDataEx(&module, text, 0, NULL, NULL) : CUDA_ERROR_INVALID_VALUE;
    free(text);
    if (made && result == CUDA_SUCCESS) {
        made->module = module;
        made->is_staggered = true;
        result = driver->cuModuleGetFunction(&kernel, module, function->symbol);
        if (result == CUDA_SUCCESS && function_adopt(cuda, made, kernel) == OPVET_OK) return made;
    }
    fprintf(stderr, "opvet: warning: can't stagger the warps of %s, so a race may go unseen: %s\n",
            function->name, driver_explain(driver, result).text);
    return NULL;
}

/* The edition needs a few more registers, and so may take fewer threads. */
cuda_function *function_staggered(cuda_device *cuda, cuda_function *function,
                                  const opvet_call *call) {
    if (function->ptx) function->staggered = load_staggered(cuda, function);
    free(function->ptx);
    function->ptx = NULL;
    const uint64_t *block = call->block.sizes;
    bool fits = function->staggered &&
                block[0] * block[1] * block[2] <= (uint64_t)function->staggered->most_threads;
    return fits ? function->staggered : function;
}

static size_t size_of(const opvet_argument *argument) {
    if (argument->kind == OPVET_ARGUMENT_STRUCT) return argument->bits;
    if (argument->kind == OPVET_ARGUMENT_VALUE) return opvet_dtype_size(argument->dtype);
    return sizeof(CUdeviceptr);
}

/* The driver copies as many bytes as the kernel takes, whatever it was given. */
static opvet_status check_arguments(const opvet_host *host, const cuda_function *function,
                                    const opvet_call *call) {
    if (call->argument_count > MOST_ARGUMENTS)
        return host->fail(host, "a call takes at most %d arguments", MOST_ARGUMENTS);
    if (!function->knows_parameters) return OPVET_OK;
    if (call->argument_count != function->parameter_count)
        return host->fail(host, "%s takes %zu arguments, and the call gives %zu", function->name,
                          function->parameter_count, call->argument_count);
    for (size_t i = 0; i < call->argument_count; i++)
        if (size_of(&call->arguments[i]) != function->parameter_sizes[i])
            return host->fail(host,
                              "argument %zu of %s has %zu bytes, and the call gives %zu; cast it "
                              "to the kernel's own type",
                              i + 1, function->name, function->parameter_sizes[i],
                              size_of(&call->arguments[i]));
    return OPVET_OK;
}

static opvet_status fail_past_limit(const opvet_host *host, const char *what, uint64_t given,
                                    const char *who, int most) {
    return host->fail(host,
                      "%s is %" PRIu64 ", and %s takes at most %d; lower it, or leave such cases "
                      "out with `requires`",
                      what, given, who, most);
}

static opvet_status check_sizes(const cuda_device *cuda, const cuda_function *function,
                                const opvet_call *call) {
    static const char *const grid[] = {"grid x", "grid y", "grid z"};
    static const char *const block[] = {"block x", "block y", "block z"};
    uint64_t threads = 1;
    for (int i = 0; i < OPVET_MAX_LAUNCH_RANK; i++) {
        if (call->grid.sizes[i] > (uint64_t)cuda->largest_grid[i])
            return fail_past_limit(cuda->host, grid[i], call->grid.sizes[i], "this GPU",
                                   cuda->largest_grid[i]);
        if (call->block.sizes[i] > (uint64_t)cuda->largest_block[i])
            return fail_past_limit(cuda->host, block[i], call->block.sizes[i], "this GPU",
                                   cuda->largest_block[i]);
        threads *= call->block.sizes[i];
    }
    if (threads > (uint64_t)function->most_threads)
        return fail_past_limit(cuda->host, "the number of threads in a block", threads,
                               function->name, function->most_threads);
    int room = cuda->most_shared - function->static_shared;
    if (call->shared > (uint64_t)room)
        return fail_past_limit(cuda->host, "shared", call->shared, function->name, room);
    return OPVET_OK;
}

opvet_status function_check_call(cuda_device *cuda, cuda_function *function,
                                 const opvet_call *call) {
    if (check_arguments(cuda->host, function, call) != OPVET_OK ||
        check_sizes(cuda, function, call) != OPVET_OK)
        return OPVET_FAILED;
    /* A kernel gets more than 48 KiB only by asking. */
    if ((int)call->shared <= function->dynamic_shared) return OPVET_OK;
    if (!DRIVER_CALL(&cuda->driver, cuFuncSetAttribute, function->kernel,
                     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)call->shared))
        return OPVET_FAILED;
    function->dynamic_shared = (int)call->shared;
    return OPVET_OK;
}
