/* Operators and devices that load, each with one breach of the contract; and `sound`, with none. */
#include <math.h>
#include <opvet/plugin.h>
#include <stdlib.h>
#include <string.h>

#include "plain_hooks.h"

/* Emits y = -x, after statements that may change `exact` and `error`. */
#define REF(name, ...)                                                                             \
    static opvet_status name(const opvet_problem *problem, size_t first, size_t count,             \
                             opvet_sink *sink) {                                                   \
        float *x = problem->inputs->data;                                                          \
        for (size_t i = first; i < first + count; i++) {                                           \
            double exact = -x[i], error = 0;                                                       \
            __VA_ARGS__;                                                                           \
            opvet_tile tile = {.first = i, .count = 1, .exact = &exact, .error = &error};          \
            sink->emit(sink, &tile);                                                               \
        }                                                                                          \
        return OPVET_OK;                                                                           \
    }

static _Atomic unsigned calls;

REF(ref, (void)0)
REF(ref_by_range, exact = -x[i - first])
REF(ref_by_call, exact += calls++)
REF(ref_error_by_range, error = 1e-9 * (double)count)
REF(ref_writing, x[i] = 0)
REF(ref_negative, error = -1)
REF(ref_lax, error = fabs(exact))

#define GEN(name, value)                                                                           \
    static opvet_status name(const opvet_problem *problem, const opvet_fill *fill) {               \
        (void)problem;                                                                             \
        float *x = fill->elements;                                                                 \
        for (size_t i = 0; i < fill->count; i++) x[i] = (float)(value);                            \
        return OPVET_OK;                                                                           \
    }

GEN(gen, 1 + fill->first + i)
GEN(gen_by_range, 1 + i)

static opvet_status gen_partly(const opvet_problem *problem, const opvet_fill *fill) {
    opvet_fill rest = *fill;
    rest.count -= fill->first + fill->count == opvet_size(problem->inputs);
    return gen(problem, &rest);
}

#define COMPARE(name, verdict)                                                                     \
    static void name(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {          \
        size_t size = opvet_size(problem->outputs);                                                \
        (void)size;                                                                                \
        for (size_t i = 0; i < tile->count; i++) wrong[i] = verdict;                               \
    }

COMPARE(compare, wrong[i] != false)
COMPARE(compare_lax, false)
COMPARE(compare_short, wrong[i] && tile->first + i != size - 1)
COMPARE(compare_harsh, true)

#define OPERATOR(name, ...)                                                                        \
    (&(const opvet_operator){name, .summary = "-x", .outputs = {{"y"}}, __VA_ARGS__})
#define USUAL .dtypes = {OPVET_FLOAT32}, .inputs = {{"x"}}

static const opvet_operator *const operators[] = {
    OPERATOR("sound", USUAL, .gen = gen, .ref = ref, .compare = compare),
    OPERATOR("gen_by_range", USUAL, .gen = gen_by_range, .ref = ref),
    OPERATOR("gen_partly", USUAL, .gen = gen_partly, .ref = ref),
    OPERATOR("ref_by_range", USUAL, .ref = ref_by_range),
    OPERATOR("ref_by_call", USUAL, .ref = ref_by_call),
    OPERATOR("ref_error_by_range", USUAL, .ref = ref_error_by_range),
    OPERATOR("ref_writing", USUAL, .ref = ref_writing),
    OPERATOR("ref_negative", USUAL, .ref = ref_negative),
    OPERATOR("ref_lax", USUAL, .ref = ref_lax),
    OPERATOR("compare_lax", USUAL, .ref = ref, .compare = compare_lax),
    OPERATOR("compare_short", USUAL, .ref = ref, .compare = compare_short),
    OPERATOR("compare_harsh", USUAL, .ref = ref, .compare = compare_harsh),
    OPERATOR("dtype_twice", .dtypes = {OPVET_FLOAT32, OPVET_FLOAT32}, .inputs = {{"x"}},
             .ref = ref),
    OPERATOR("gap", .dtypes = {OPVET_FLOAT32}, .inputs = {{"x"}, [2] = {"z"}}, .ref = ref),
    OPERATOR("empty_domain", .dtypes = {OPVET_FLOAT32},
             .inputs = {{"x", .values = {.low = 2, .high = 1}}}, .ref = ref),
    OPERATOR("pattern_taken", USUAL, .patterns = {{"usual"}}, .gen = gen, .ref = ref),
    OPERATOR("release_alone", USUAL, .release = free, .ref = ref),
    OPERATOR("idle_kernel", USUAL, .ref = ref),
    OPERATOR("variant_twice", USUAL, .ref = ref),
    NULL};

static opvet_status launch_none(const opvet_problem *problem) {
    return problem->host->fail(problem->host, "opvet conform launches nothing");
}

static const opvet_kernel idle = {"idle_kernel", .dtypes = {OPVET_INT8}, .launch = launch_none};
static const opvet_kernel twice = {"variant_twice", .launch = launch_none};
static const opvet_kernel stray = {"no_such_operator", .launch = launch_none};
static const opvet_kernel *const kernels[] = {&idle, &twice, &twice, &stray, NULL};

static opvet_status open_device(const opvet_host *host, const opvet_device_options *options,
                                void **device) {
    (void)host, (void)options;
    *device = NULL;
    return OPVET_OK;
}

static opvet_status allocate(void *device, opvet_memory *memory) {
    (void)device;
    memory->address = calloc(1, memory->bytes);
    return OPVET_OK;
}

static void release(void *device, opvet_memory *memory) {
    (void)device;
    free(memory->address);
}

static opvet_status write_at_start(void *device, const opvet_memory *memory, size_t offset,
                                   size_t bytes, const void *source) {
    (void)device, (void)offset;
    memcpy(memory->address, source, bytes);
    return OPVET_OK;
}

#define DEVICE(type, ...)                                                                          \
    (&(const opvet_device){type, .dlpack_type = 12, .open = open_device, .allocate = allocate,     \
                           .release = release, .launch = launch, __VA_ARGS__})

static const opvet_device *const devices[] = {
    DEVICE("no_offsets", .write = write_at_start, .read = copy_out),
    DEVICE("unreachable", .write = NULL), NULL};

OPVET_PLUGIN(.operators = operators, .kernels = kernels, .devices = devices);
