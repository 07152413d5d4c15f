/* An operator with every hook of a check, a wrong kernel for it, and a device. */
#include "opvet/plugin.h"

#include <stdlib.h>
#include <string.h>

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    if (problem->inputs->rank != 1) return problem->host->fail(problem->host, "x is no vector");
    outputs->shape = (opvet_shape){1, {problem->inputs->shape[0]}};
    return OPVET_OK;
}

static void cases(opvet_sweep *sweep) {
    for (int length = 1; length < 3000; length *= 7) sweep->add(sweep, "%d", length);
}

static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    values->largest = problem->compute.largest / 8;
}

static opvet_status gen(const opvet_problem *problem, const opvet_fill *fill) {
    (void)problem;
    if (strcmp(fill->pattern, "ramp") != 0) return OPVET_DECLINED;
    float *x = fill->elements;
    for (size_t i = 0; i < fill->count; i++) x[i] = (float)(fill->first + i);
    return OPVET_OK;
}

static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    double *factor = work->state = malloc(sizeof *factor);
    if (!factor) return problem->host->fail(problem->host, "out of memory");
    *factor = problem->attributes[0].real;
    return OPVET_OK;
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    for (size_t i = first; i < first + count; i++) {
        double exact;
        problem->host->load(problem->inputs, i, 1, &exact);
        exact *= *(const double *)problem->state;
        sink->emit(sink, &(opvet_tile){.first = i, .count = 1, .exact = &exact});
    }
    return OPVET_OK;
}

/* It is stricter than the default rule, which allows for underflow. */
static void compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    const float *y = (const float *)problem->outputs->data + tile->first;
    for (size_t i = 0; i < tile->count; i++) wrong[i] |= tile->exact[i] == 0 && y[i] != 0;
}

static opvet_status launch(const opvet_problem *problem) {
    const float *x = problem->inputs->data;
    float *y = problem->outputs->data, factor = (float)problem->attributes[0].real;
    for (size_t i = 0; i < opvet_size(problem->outputs); i++) y[i] = factor * x[i];
    return OPVET_OK;
}

static opvet_status launch_wrong(const opvet_problem *problem) {
    memcpy(problem->outputs->data, problem->inputs->data,
           opvet_size(problem->outputs) * sizeof(float));
    return OPVET_OK;
}

static const opvet_operator frozen = {
    .name = "frozen",
    .summary = "factor x",
    .dtypes = {OPVET_FLOAT32},
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .attributes = {{"factor", OPVET_ATTRIBUTE_REAL, "2", "2, -4"}},
    .patterns = {{.name = "ramp"}},
    .infer = infer,
    .cases = cases,
    .tailor = tailor,
    .gen = gen,
    .prepare = prepare,
    .release = free,
    .ref = ref,
    .compare = compare,
    .launch = launch};

static const opvet_kernel wrong = {.op = "frozen", .variant = "wrong", .launch = launch_wrong};

static opvet_status open_device(const opvet_host *host, const opvet_device_options *options,
                                void **device) {
    *device = (void *)host;
    return options->index == 0 ? OPVET_OK : host->fail(host, "there is one");
}

static opvet_status allocate(void *device, opvet_memory *memory) {
    const opvet_host *host = device;
    memory->address = memory->host_view = malloc(memory->bytes);
    return memory->address ? OPVET_OK : host->fail(host, "out of memory");
}

static void release(void *device, opvet_memory *memory) {
    (void)device;
    free(memory->address);
}

static opvet_status run(void *device, opvet_launch *kernel, const opvet_problem *problem,
                        opvet_observation *seen) {
    (void)device, (void)seen;
    return kernel(problem);
}

static const opvet_device heap = {.type = "heap",
                                  .dlpack_type = 1,
                                  .runs_host_code = true,
                                  .open = open_device,
                                  .allocate = allocate,
                                  .release = release,
                                  .launch = run};

static const opvet_operator *const operators[] = {&frozen, NULL};
static const opvet_kernel *const kernels[] = {&wrong, NULL};
static const opvet_device *const devices[] = {&heap, NULL};

OPVET_PLUGIN(.operators = operators, .kernels = kernels, .devices = devices);
