/* A test bound to its operator, its device and one dtype: every name in its settings resolved. */
#pragma once

#include "data/supply.h"
#include "expr/call.h"
#include "model/case.h"
#include "model/test.h"
#include "registry/registry.h"

enum { MAX_BUFFERS = 8, MAX_TENSORS = OPVET_MAX_INPUTS + OPVET_MAX_OUTPUTS + MAX_BUFFERS };

/* What an output or a buffer starts with, if not the input of that number. */
enum { START_POISONED = -1, START_ZEROED = -2 };

/* Inputs come first, then outputs, then buffers. */
typedef struct tensor_rule {
    const char *name;
    opvet_dtype dtype; /* 0: as the operator has it */
    bool column_major;
    bool may_stride;
    int start;
    const expr *length; /* of a buffer */
} tensor_rule;

typedef struct value_list {
    opvet_value *items;
    size_t count;
} value_list;

typedef struct attribute_rule {
    opvet_value fallback;
    value_list given, sweep;
    bool is_free; /* the kernel can be told any value: it is a plugin's, or its call names it */
    bool needs_number; /* an expression names it */
    bool needs_list;   /* or its entries */
} attribute_rule;

typedef struct variant {
    const char *name;
    const kernel_entry *entry; /* NULL for a user's call */
    uint32_t supports;
} variant;

typedef struct macro {
    const member *setting;
    const expr *value;
} macro;

typedef struct parameter {
    const char *text;
    opvet_value value;
} parameter;

typedef struct subject {
    const test *test;
    const opvet_host *host;
    const opvet_operator *op;
    opvet_dtype dtype;
    int32_t input_count, output_count, tensor_count, attribute_count;
    tensor_rule tensors[MAX_TENSORS];
    input_source sources[OPVET_MAX_INPUTS];
    int32_t given_inputs;
    attribute_rule attributes[OPVET_MAX_ATTRIBUTES];
    const float_format *compute, *accumulate;
    const expr *requirement;
    call call;
    const expr *launch_sizes[LAUNCH_KEYS][OPVET_MAX_LAUNCH_RANK];
    macro *macros;                              /* one for each of the test's defines */
    parameter parameters[OPVET_MAX_PARAMETERS]; /* one for each of its `tune` keys */

    /* From subject_choose_kernels. */
    const opvet_device *device;
    variant *variants; /* slowest first */
    size_t variant_count;
    strings unrunnable; /* variants that this CPU lacks the features for */
} subject;

/* The dtypes to bind the test in: those that it names, that of its first file, or the operator's.
 */
bool subject_dtypes(const test *asked, const opvet_operator *op, dtypes *found, cause *why);

bool subject_bind(arena *owner, const test *asked, const opvet_host *services,
                  const opvet_operator *op, opvet_dtype dtype, subject *bound, cause *why);

/* Finds the device and the variants to run. There may be none. */
bool subject_choose_kernels(arena *owner, const registry *plugins, subject *bound, cause *why);

/* The place of an attribute among the operator's; the cause suggests the nearest name. */
bool subject_find_attribute(const subject *bound, const char *name, int32_t *found, cause *why);

/* The tensor that a key such as domain.NAME names, among those from `first` to before `end`. */
bool subject_find_tensor(const subject *bound, const member *key, int32_t first, int32_t end,
                         int32_t *found, cause *why);
