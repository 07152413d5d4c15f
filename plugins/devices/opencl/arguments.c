/* A kernel's arguments. OpenCL itself checks only their sizes, so a float given for an int, or a
 * size for a pointer, would be taken for junk and blamed on the kernel. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opencl.h"

typedef struct parameter {
    cl_kernel_arg_address_qualifier space;
    char type[96], name[96];
} parameter;

static const struct {
    const char *name;
    opvet_dtype dtype;
} SCALARS[] = {
    {"char", OPVET_INT8},      {"uchar", OPVET_UINT8},  {"short", OPVET_INT16},
    {"ushort", OPVET_UINT16},  {"int", OPVET_INT32},    {"uint", OPVET_UINT32},
    {"long", OPVET_INT64},     {"ulong", OPVET_UINT64}, {"float", OPVET_FLOAT32},
    {"double", OPVET_FLOAT64},
};

enum { SCALAR_COUNT = sizeof SCALARS / sizeof *SCALARS };

/* 0 for a typedef, a vector or a struct. */
static opvet_dtype dtype_named(const char *type) {
    for (size_t i = 0; i < SCALAR_COUNT; i++)
        if (strcmp(SCALARS[i].name, type) == 0) return SCALARS[i].dtype;
    return 0;
}

static const char *what_is_given(const opvet_argument *argument) {
    if (argument->kind == OPVET_ARGUMENT_POINTER) return "a pointer";
    if (argument->kind == OPVET_ARGUMENT_LOCAL) return "local memory";
    for (size_t i = 0; i < SCALAR_COUNT; i++)
        if (SCALARS[i].dtype == argument->dtype) return SCALARS[i].name;
    return "bool";
}

static bool read_parameter(const driver *cl, cl_kernel kernel, cl_uint i, parameter *read) {
    *read = (parameter){0};
    cl->GetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof read->type, read->type, NULL);
    cl->GetKernelArgInfo(kernel, i, CL_KERNEL_ARG_NAME, sizeof read->name, read->name, NULL);
    return cl->GetKernelArgInfo(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof read->space,
                                &read->space, NULL) == CL_SUCCESS;
}

static opvet_status fail_count(const opencl_device *self, const function *called, cl_uint count,
                               size_t given) {
    char list[1024] = "";
    parameter each;
    size_t used = 0;
    for (cl_uint i = 0; i < count && used < sizeof list; i++)
        if (read_parameter(&self->cl, called->editions[EDITION_USUAL].kernel, i, &each))
            used += (size_t)snprintf(list + used, sizeof list - used, "%s%s%s %s", i ? ", " : "",
                                     each.space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local " : "",
                                     each.type, each.name);
    return self->host->fail(self->host, "%s(%s) takes %u argument%s, and the call has %zu",
                            called->symbol, list, (unsigned)count, count == 1 ? "" : "s", given);
}

/* Says how to mend the argument, or nothing if it fits. Signed and unsigned pass for each other, as
 * they do in C. */
static void advise(const parameter *wanted, const opvet_argument *given, char *advice,
                   size_t size) {
    opvet_dtype dtype = dtype_named(wanted->type);
    advice[0] = '\0';
    if (wanted->space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        if (given->kind != OPVET_ARGUMENT_LOCAL) snprintf(advice, size, "pass local(BYTES)");
    } else if (wanted->space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        if (given->kind != OPVET_ARGUMENT_POINTER) snprintf(advice, size, "pass a tensor, or NULL");
    } else if (given->kind != OPVET_ARGUMENT_VALUE) {
        snprintf(advice, size, "pass a number, as in (%s) x.size", dtype ? wanted->type : "int");
    } else if (dtype && (opvet_dtype_size(dtype) != opvet_dtype_size(given->dtype) ||
                         opvet_dtype_is_float(dtype) != opvet_dtype_is_float(given->dtype))) {
        snprintf(advice, size, "cast it with (%s)", wanted->type);
    }
}

opvet_status arguments_check(opencl_device *self, const function *called, const opvet_call *call) {
    cl_kernel kernel = called->editions[EDITION_USUAL].kernel;
    cl_uint count = 0;
    self->cl.GetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != call->argument_count) return fail_count(self, called, count, call->argument_count);
    for (cl_uint i = 0; i < count; i++) {
        parameter wanted;
        char advice[160];
        if (!read_parameter(&self->cl, kernel, i, &wanted)) continue;
        advise(&wanted, &call->arguments[i], advice, sizeof advice);
        if (!*advice) continue;
        return self->host->fail(
            self->host, "argument %u of %s is `%s%s %s`, and the call gives %s; %s",
            (unsigned)i + 1, called->symbol,
            wanted.space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local " : "", wanted.type, wanted.name,
            what_is_given(&call->arguments[i]), advice);
    }
    return OPVET_OK;
}

opvet_status arguments_set(opencl_device *self, const function *called, cl_kernel kernel,
                           const opvet_call *call) {
    for (cl_uint i = 0; i < call->argument_count; i++) {
        const opvet_argument *argument = &call->arguments[i];
        const void *value = &argument->bits;
        size_t size = opvet_dtype_size(argument->dtype);
        cl_mem buffer;
        if (argument->kind == OPVET_ARGUMENT_POINTER) {
            if (memory_view(self, argument->tensor, &buffer) != OPVET_OK) return OPVET_FAILED;
            value = &buffer;
            size = sizeof(cl_mem);
        } else if (argument->kind != OPVET_ARGUMENT_VALUE) {
            value = argument->bytes;
            size = argument->bits ? argument->bits : 1; /* OpenCL has no local(0) */
        }
        cl_int error = self->cl.SetKernelArg(kernel, i, size, value);
        if (error == CL_SUCCESS) continue;
        return self->host->fail(
            self->host, "argument %u of %s does not take %s of %zu bytes (%s)%s", (unsigned)i + 1,
            called->symbol, what_is_given(argument), size, driver_error_name(error),
            argument->kind == OPVET_ARGUMENT_VALUE
                ? "; cast it to the scalar type that the parameter has"
                : "");
    }
    return OPVET_OK;
}

static extent *name_extents(const opencl_device *self, const function *called, size_t count) {
    extent *made = calloc(MOST_EXTENTS, sizeof *made);
    for (cl_uint i = 0; made && i < count; i++) {
        parameter each;
        read_parameter(&self->cl, called->editions[EDITION_USUAL].kernel, i, &each);
        snprintf(made[i].name, sizeof made[i].name, "%.47s", each.name);
    }
    return made;
}

bool arguments_measure(opencl_device *self, function *called, const opvet_call *call) {
    if (call->argument_count > MOST_EXTENTS) return false;
    if (!called->extents) called->extents = name_extents(self, called, call->argument_count);
    for (size_t i = 0; called->extents && i < call->argument_count; i++) {
        const opvet_argument *given = &call->arguments[i];
        extent *each = &called->extents[i];
        each->is_local = given->kind == OPVET_ARGUMENT_LOCAL;
        each->bytes = given->tensor ? memory_span(given->tensor) : given->bits;
        each->overread = given->tensor ? call->overread : 0;
    }
    return called->extents != NULL;
}
