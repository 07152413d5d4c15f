/* Calls a host function whose type is known only from the arguments that a test gives it. */
#pragma once

#include <ffi.h>
#include <opvet/device.h>

enum { MOST_ARGUMENTS = 64 };

/* Starts as zeros. Keep it from call to call, since preparing it costs as much as the call. */
typedef struct call_signature {
    ffi_cif interface;
    ffi_type *types[MOST_ARGUMENTS];
    bool is_prepared;
} call_signature;

opvet_status signature_prepare(const opvet_host *host, call_signature *signature,
                               const opvet_call *call);

/* Each argument, and the result, is at the start of a word. */
uint64_t signature_call(call_signature *signature, void (*function)(void), uint64_t *words);

/* The word for a value, or for a pointer where addresses take arithmetic; else 0. */
static inline uint64_t argument_word(const opvet_argument *argument) {
    if (argument->kind == OPVET_ARGUMENT_POINTER && argument->tensor)
        return (uintptr_t)argument->tensor->data + argument->tensor->byte_offset;
    return argument->kind == OPVET_ARGUMENT_VALUE ? argument->bits : 0;
}
