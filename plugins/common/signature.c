#include "common/signature.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a value of any width is kept at the start of a 64-bit word");

/* libffi has no half type. A _Float16 travels in the low bits of a float's register. */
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
    if (argument->kind == OPVET_ARGUMENT_POINTER || argument->kind == OPVET_ARGUMENT_STREAM)
        return &ffi_type_pointer;
    return type_of(argument->kind == OPVET_ARGUMENT_ELEMENT ? argument->tensor->dtype
                                                            : argument->dtype);
}

opvet_status signature_prepare(const opvet_host *host, call_signature *signature,
                               const opvet_call *call) {
    if (call->argument_count > MOST_ARGUMENTS)
        return host->fail(host, "a call takes at most %d arguments", MOST_ARGUMENTS);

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

uint64_t signature_call(call_signature *signature, void (*function)(void), uint64_t *words) {
    void *addresses[MOST_ARGUMENTS];
    for (unsigned i = 0; i < signature->interface.nargs; i++) addresses[i] = &words[i];
    uint64_t result = 0; /* libffi writes a whole word of it */
    ffi_call(&signature->interface, function, &result, addresses);
    return result;
}
