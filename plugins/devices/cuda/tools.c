/* Loads and starts the kernels of source/tools.ptx. */
#include <string.h>

#include "device.h"
#include "sources.h"

/* About 100 us. */
enum { HOLD_CYCLES = 200000 };

opvet_status tools_load(cuda_device *cuda) {
    char *names[TOOL_COUNT] = {[TOOL_SOIL] = "soil",
                               [TOOL_HOLD] = "hold",
                               [TOOL_STREAM] = "stream",
                               [TOOL_MULTIPLY_F32] = "multiply_f32",
                               [TOOL_MULTIPLY_F64] = "multiply_f64"};
    static char text[] = SOURCE_TOOLS;
    image code = {strchr(text, '\n'), .symbols = {names, TOOL_COUNT}}; /* without the #line */
    void *functions[TOOL_COUNT];
    if (function_load(cuda, &code, "opvet's own PTX", (const char *const *)names, functions) !=
        OPVET_OK)
        return OPVET_FAILED;
    for (int i = 0; i < TOOL_COUNT; i++)
        cuda->helpers[i] = ((const cuda_function *)functions[i])->kernel;
    return status_of(DRIVER_CALL(&cuda->driver, cuFuncSetAttribute, cuda->helpers[TOOL_SOIL],
                                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                 cuda->most_shared));
}

bool tools_start(cuda_device *cuda, tool which, size_t blocks, unsigned shared, void **arguments) {
    return DRIVER_CALL(&cuda->driver, cuLaunchKernel, cuda->helpers[which], (unsigned)blocks, 1, 1,
                       TOOL_THREADS, 1, 1, shared, cuda->stream, arguments, NULL);
}

/* A block that takes all of a multiprocessor's shared memory has it to itself. */
bool tools_soil(cuda_device *cuda, unsigned char junk) {
    uint32_t bytes = (uint32_t)cuda->most_shared / 16 * 16, word = junk * 0x01010101U;
    return tools_start(cuda, TOOL_SOIL, (size_t)cuda->units, bytes, (void *[]){&bytes, &word});
}

bool tools_hold(cuda_device *cuda) {
    return tools_start(cuda, TOOL_HOLD, 1, 0, (void *[]){&(uint32_t){HOLD_CYCLES}});
}
