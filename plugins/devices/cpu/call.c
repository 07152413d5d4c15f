/* Calls a user's function, whose type is known only from the arguments that the test gives it. */
#include <stdlib.h>
#include <string.h>

#include "common/signature.h"
#include "cpu.h"
#include "registers.h"

enum { BLOCK = 256, MOST_DIRECT_REPEATS = 16 };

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

static void call_guarded(const cpu_device *cpu, cpu_function *kernel, const opvet_call *call) {
    if (call->result)
        call_for_each_element(cpu, kernel, call);
    else
        call_once(cpu->signature, kernel, call, 0);
}

/* Arguments that all travel in registers. Integers and floats fill their own sets, each in order,
 * so one type of function stands for every such mix, and takes a tenth of libffi's time. */
typedef struct register_file {
    uint64_t integers[6];
    double reals[4];
} register_file;

typedef void register_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, double,
                               double, double, double);

static bool fill_registers(const opvet_call *call, register_file *file) {
#if !defined(__x86_64__) && !defined(__aarch64__)
    return false;
#endif
    size_t integers = 0, reals = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        const opvet_argument *argument = &call->arguments[i];
        bool is_value = argument->kind == OPVET_ARGUMENT_VALUE;
        if (is_value && opvet_dtype_size(argument->dtype) < sizeof(int)) return false;
        if (is_value && opvet_dtype_is_float(argument->dtype)) {
            if (reals == sizeof file->reals / sizeof *file->reals) return false;
            memcpy(&file->reals[reals++], &argument->bits, sizeof argument->bits);
        } else {
            if (integers == sizeof file->integers / sizeof *file->integers) return false;
            file->integers[integers++] = argument_word(argument);
        }
    }
    return !call->result;
}

/* The registers were checked on a launch that was not timed. */
__attribute__((no_sanitize("undefined"))) static void
time_calls(cpu_device *cpu, cpu_function *kernel, opvet_observation *seen) {
    register_file files[MOST_DIRECT_REPEATS] = {0};
    bool is_direct = seen->repeats <= MOST_DIRECT_REPEATS;
    for (size_t i = 0; is_direct && i < seen->repeats; i++)
        is_direct = fill_registers(seen->calls[i], &files[i]);
    int64_t start = cpu_now();
    for (size_t i = 0; i < seen->repeats; i++) {
        if (!is_direct) {
            call_guarded(cpu, kernel, seen->calls[i]);
            continue;
        }
        const uint64_t *words = files[i].integers;
        const double *reals = files[i].reals;
        ((register_function *)kernel)(words[0], words[1], words[2], words[3], words[4], words[5],
                                      reals[0], reals[1], reals[2], reals[3]);
    }
    seen->seconds = cpu_seconds_since(cpu, start);
}

opvet_status cpu_call(void *device, void *function, const opvet_call *call,
                      opvet_observation *seen) {
    cpu_device *cpu = device;
    if (!cpu->signature) cpu->signature = calloc(1, sizeof *cpu->signature);
    if (!cpu->signature) return cpu->host->fail(cpu->host, "out of memory");
    if (signature_prepare(cpu->host, &cpu->signature->types, call) != OPVET_OK) return OPVET_FAILED;
    if (seen->repeats)
        time_calls(cpu, (cpu_function *)function, seen);
    else
        call_guarded(cpu, (cpu_function *)function, call);
    registers_report(seen);
    return OPVET_OK;
}
