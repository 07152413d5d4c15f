#include "program.h"

#include <stdio.h>
#include <stdlib.h>

#include "sources.h"

_Static_assert(sizeof(long) == sizeof(int64_t) && (int)MOST_AXES == (int)OPVET_MAX_RANK,
               "layout.h must mean the same on the host and on a device");

enum {
    PACK_BYTES = 16, /* a GPU's widest load */
    SERIAL_LANES = 16,
    BLOCK_THREADS = 256,
    SERIAL_SHARE = 1024,
};

typedef struct storage {
    const char *type, *kind;
} storage;

static storage storage_of(opvet_dtype dtype, arithmetic computes) {
    size_t size = opvet_dtype_size(dtype);
    const char *bits = size == 1 ? "uchar" : size == 2 ? "ushort" : size == 4 ? "uint" : "ulong";
    bool saturates = computes == ARITHMETIC_FLOATS;
    switch (computes == ARITHMETIC_NONE ? 0 : dtype) {
    case OPVET_FLOAT16: return (storage){bits, "FLOAT16"};
    case OPVET_BFLOAT16: return (storage){bits, "BFLOAT16"};
    case OPVET_FLOAT32: return (storage){"float", "PLAIN"};
    case OPVET_FLOAT64: return (storage){"double", "PLAIN"};
    case OPVET_INT8: return (storage){"schar", saturates ? "INT8" : "PLAIN"};
    case OPVET_INT16: return (storage){"short", "PLAIN"};
    case OPVET_INT32: return (storage){"int", saturates ? "INT32" : "PLAIN"};
    case OPVET_INT64: return (storage){"long", "PLAIN"};
    default: return (storage){bits, "PLAIN"};
    }
}

static opvet_dtype real_of(opvet_dtype dtype, arithmetic computes) {
    bool is_wide = opvet_dtype_size(dtype) == 8;
    if (computes == ARITHMETIC_FLOATS ||
        (opvet_dtype_is_float(dtype) && computes != ARITHMETIC_NONE))
        return dtype == OPVET_FLOAT64 ? OPVET_FLOAT64 : OPVET_FLOAT32;
    if (computes == ARITHMETIC_OWN && opvet_dtype_code(dtype) == OPVET_CODE_INT)
        return is_wide ? OPVET_INT64 : OPVET_INT32;
    return is_wide ? OPVET_UINT64 : OPVET_UINT32;
}

static program shape_for(const opvet_problem *problem) {
    const opvet_device_facts *facts = problem->facts;
    if (facts->is_serial) return (program){SERIAL_LANES, 1};
    program made = {PACK_BYTES / opvet_dtype_size(problem->dtype), BLOCK_THREADS};
    while (facts->largest_block && made.threads > facts->largest_block) made.threads /= 2;
    return made;
}

opvet_status program_build(const opvet_problem *problem, const recipe *wanted, const char *driver,
                           const char *const *symbols, void **state) {
    const opvet_host *host = problem->host;
    if (!problem->queue) return host->fail(host, "the device can't build a plugin's source");
    program made = shape_for(problem);
    storage element = storage_of(problem->dtype, wanted->computes);
    storage result = wanted->result ? storage_of(wanted->result, wanted->computes) : element;
    made.made_from = *wanted;
    made.real = real_of(problem->dtype, wanted->computes);
    const char *real_is = made.real == OPVET_FLOAT64   ? "DOUBLE"
                          : made.real == OPVET_FLOAT32 ? "FLOAT"
                                                       : "INTEGER";
    char settings[512];
    snprintf(settings, sizeof settings,
             "\n#define THREADS %zu\n#define LANES %zu\n#define ARITY %d\n#define REAL %s\n"
             "#define ELEMENT %s\n#define ELEMENT_KIND KIND_%s\n"
             "#define RESULT %s\n#define RESULT_KIND KIND_%s\n#define REAL_IS_%s\n"
             "#define FORMULA FORMULA_%s\n#define CONDITIONS %d\n",
             made.threads, made.lanes, wanted->arity, storage_of(made.real, ARITHMETIC_OWN).type,
             element.type, element.kind, result.type, result.kind, real_is, wanted->name,
             wanted->has_condition);
    const char *texts[] = {
        problem->queue->prelude, settings, SOURCE_COMMON, SOURCE_LAYOUT, SOURCE_NEST,
        wanted->formula,         driver,   NULL};
    opvet_code code = {wanted->name, texts, NULL, symbols};
    if (problem->queue->build(problem->device, &code, made.kernels) != OPVET_OK)
        return OPVET_FAILED;
    *state = malloc(sizeof made);
    if (!*state) return host->fail(host, "out of memory");
    memcpy(*state, &made, sizeof made);
    return OPVET_OK;
}

bool program_is_aligned(const opvet_problem *problem, const opvet_tensor *tensor) {
    const program *built = problem->state;
    return tensor->byte_offset % (built->lanes * opvet_dtype_size(tensor->dtype)) == 0;
}

size_t program_share(const opvet_problem *problem, size_t packs) {
    const program *built = problem->state;
    if (problem->facts->is_serial) return SERIAL_SHARE;
    /* A grid has fewer than 2^31 blocks. */
    return built->threads * (1 + (packs / built->threads >> 30));
}

opvet_status program_enqueue(const opvet_problem *problem, int kernel, size_t blocks,
                             const opvet_argument *arguments, size_t count) {
    const program *built = problem->state;
    opvet_call call = {arguments, count, .grid = {1, {blocks, 1, 1}},
                       .block = {1, {built->threads, 1, 1}}};
    return blocks ? problem->queue->enqueue(problem->device, built->kernels[kernel], &call)
                  : OPVET_OK;
}

void nest_add(loop_nest *nest, int64_t size, const int64_t *strides, int count) {
    if (size == 1) return;
    long last = nest->rank - 1;
    bool goes_on = last >= 0;
    for (int k = 0; goes_on && k < count; k++)
        goes_on = strides[k] == nest->sizes[last] * nest->strides[k][last];
    if (goes_on) {
        nest->sizes[last] *= size;
        return;
    }
    for (int k = 0; k < count; k++) nest->strides[k][nest->rank] = strides[k];
    nest->sizes[nest->rank++] = size;
}
