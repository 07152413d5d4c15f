/* Calls a user's function, whose type is known only from the arguments that the test gives it. */
#include <stdlib.h>
#include <string.h>

#include "common/signature.h"
#include "cpu.h"
#include "registers.h"

enum { BLOCK = 256 };

typedef struct cpu_signature {
    call_signature types;
    uint64_t blocks[MOST_ARGUMENTS + 1][BLOCK]; /* elements of each argument, and of the result */
} cpu_signature;

/* One call, on element `index` of the gathered blocks. */
static uint64_t call_once(cpu_signature *signature, cpu_function *kernel, const opvet_call *call,
                          size_t index) {
    uint64_t words[MOST_ARGUMENTS];
    for (size_t i = 0; i < call->argument_count; i++) {
        const opvet_argument *argument = &call->arguments[i];
        words[i] = argument_word(argument);
        if (argument->kind != OPVET_ARGUMENT_ELEMENT) continue;
        size_t size = opvet_dtype_size(argument->tensor->dtype);
        memcpy(&words[i], (const char *)signature->blocks[i] + index * size, size);
    }
    return signature_call(&signature->types, registers_guard(kernel), words);
}

/* Whether it is one of libm's usual forms, which level exhaustive calls 2^32 times. */
static bool has_direct_loop(const opvet_call *call) {
    opvet_dtype dtype = call->result->dtype;
    if (dtype != OPVET_FLOAT32 && dtype != OPVET_FLOAT64) return false;
    for (size_t i = 0; i < call->argument_count; i++) {
        const opvet_argument *argument = &call->arguments[i];
        if (argument->kind != OPVET_ARGUMENT_ELEMENT || argument->tensor->dtype != dtype)
            return false;
    }
    return call->argument_count == 1 || call->argument_count == 2;
}

static void gather_block(const cpu_device *cpu, const opvet_call *call, size_t first,
                         size_t count) {
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].kind != OPVET_ARGUMENT_ELEMENT) continue;
        int64_t strides[OPVET_MAX_RANK];
        opvet_tensor view = opvet_broadcast(call->arguments[i].tensor, call->result, strides);
        cpu->host->gather(&view, first, count, cpu->signature->blocks[i]);
    }
}

static void call_for_each_element(const cpu_device *cpu, cpu_function *kernel,
                                  const opvet_call *call) {
    cpu_signature *signature = cpu->signature;
    const opvet_tensor *result = call->result;
    size_t total = opvet_size(result), size = opvet_dtype_size(result->dtype);
    char *results = (char *)signature->blocks[MOST_ARGUMENTS];
    bool direct = has_direct_loop(call);
    for (size_t first = 0; first < total; first += BLOCK) {
        size_t count = total - first < BLOCK ? total - first : BLOCK;
        gather_block(cpu, call, first, count);
        if (direct) {
            registers_map(kernel, result->dtype, count, signature->blocks[0], signature->blocks[1],
                          results);
        } else {
            for (size_t i = 0; i < count; i++) {
                uint64_t word = call_once(signature, kernel, call, i);
                memcpy(results + i * size, &word, size);
            }
        }
        cpu->host->scatter(result, first, count, results);
    }
}

opvet_status cpu_call(void *device, void *function, const opvet_call *call,
                      opvet_observation *seen) {
    cpu_device *cpu = device;
    if (!cpu->signature) cpu->signature = calloc(1, sizeof *cpu->signature);
    if (!cpu->signature) return cpu->host->fail(cpu->host, "out of memory");
    if (signature_prepare(cpu->host, &cpu->signature->types, call) != OPVET_OK) return OPVET_FAILED;
    if (call->result)
        call_for_each_element(cpu, (cpu_function *)function, call);
    else
        call_once(cpu->signature, (cpu_function *)function, call, 0);
    registers_report(seen);
    return OPVET_OK;
}
