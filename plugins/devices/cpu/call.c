/* Calls a user's function, whose type is known only from the arguments that the test gives it. */
#include <ffi.h>
#include <stdlib.h>
#include <string.h>

#include "cpu.h"
#include "registers.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a value of any width is kept at the start of a 64-bit word");

enum { MAX_ARGUMENTS = 64, BLOCK = 256 };

/* Kept from call to call, since preparing it costs as much as the call. */
typedef struct cpu_signature {
    ffi_cif interface;
    ffi_type *types[MAX_ARGUMENTS];
    bool is_prepared;
    uint64_t blocks[MAX_ARGUMENTS + 1][BLOCK]; /* elements of each argument, and of the result */
} cpu_signature;

/* libffi has no half type. A _Float16 travels in the low bits of the register that a float would.
 */
static ffi_type *type_of(opvet_dtype dtype) {
    switch (dtype) {
    case OPVET_FLOAT16:
    case OPVET_FLOAT32: return &ffi_type_float;
    case OPVET_FLOAT64: return &ffi_type_double;
    case OPVET_INT8: return &ffi_type_sint8;
    case OPVET_INT16: return &ffi_type_sint16;
    case OPVET_INT32: return &ffi_type_sint32;
    case OPVET_INT64: return &ffi_type_sint64;
    case OPVET_BOOL:
    case OPVET_UINT8: return &ffi_type_uint8;
    case OPVET_BFLOAT16:
    case OPVET_UINT16: return &ffi_type_uint16;
    case OPVET_UINT32: return &ffi_type_uint32;
    case OPVET_UINT64: return &ffi_type_uint64;
    default: return NULL;
    }
}

static ffi_type *type_of_argument(const opvet_argument *argument) {
    if (argument->kind == OPVET_ARGUMENT_POINTER) return &ffi_type_pointer;
    return type_of(argument->kind == OPVET_ARGUMENT_ELEMENT ? argument->tensor->dtype
                                                            : argument->dtype);
}

static opvet_status prepare(cpu_device *cpu, const opvet_call *call) {
    const opvet_host *host = cpu->host;
    if (call->argument_count > MAX_ARGUMENTS)
        return host->fail(host, "a call takes at most %d arguments", MAX_ARGUMENTS);
    cpu_signature *signature = cpu->signature;

    ffi_type *result = call->result ? type_of(call->result->dtype) : &ffi_type_void;
    bool known = result != NULL;
    bool same = signature->is_prepared && signature->interface.rtype == result &&
                signature->interface.nargs == call->argument_count;
    for (size_t i = 0; i < call->argument_count; i++) {
        ffi_type *type = type_of_argument(&call->arguments[i]);
        known = known && type;
        same = same && type == signature->types[i];
        signature->types[i] = type;
    }
    signature->is_prepared = same || (known && ffi_prep_cif(&signature->interface, FFI_DEFAULT_ABI,
                                                            (unsigned)call->argument_count, result,
                                                            signature->types) == FFI_OK);
    if (signature->is_prepared) return OPVET_OK;
    return host->fail(host, "the call passes or returns a dtype that has no C type");
}

static char *data_of(const opvet_tensor *tensor) {
    return tensor->byte_offset ? (char *)tensor->data + tensor->byte_offset : tensor->data;
}

/* One call, on element `index` of the gathered blocks. libffi writes a whole word of result. */
static uint64_t call_once(cpu_signature *signature, cpu_function *kernel, const opvet_call *call,
                          size_t index) {
    uint64_t words[MAX_ARGUMENTS], result = 0;
    void *addresses[MAX_ARGUMENTS];
    for (size_t i = 0; i < call->argument_count; i++) {
        const opvet_argument *argument = &call->arguments[i];
        addresses[i] = &words[i];
        words[i] = argument->kind == OPVET_ARGUMENT_VALUE ? argument->bits : 0;
        if (argument->kind == OPVET_ARGUMENT_POINTER && argument->tensor) {
            words[i] = (uintptr_t)data_of(argument->tensor);
        } else if (argument->kind == OPVET_ARGUMENT_ELEMENT) {
            size_t size = opvet_dtype_size(argument->tensor->dtype);
            memcpy(&words[i], (const char *)signature->blocks[i] + index * size, size);
        }
    }
    ffi_call(&signature->interface, registers_guard(kernel), &result, addresses);
    return result;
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
    char *results = (char *)signature->blocks[MAX_ARGUMENTS];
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
    if (prepare(cpu, call) != OPVET_OK) return OPVET_FAILED;
    if (call->result)
        call_for_each_element(cpu, (cpu_function *)function, call);
    else
        call_once(cpu->signature, (cpu_function *)function, call, 0);
    registers_report(seen);
    return OPVET_OK;
}
