/* A float32 selu that declares parameters. With STEP = 3 it leaves elements out. */
#include <math.h>
#include <opvet/plugin.h>

static opvet_status launch(const opvet_problem *problem) {
    const float *x = problem->inputs->data;
    float *y = problem->outputs->data;
    size_t stride = problem->parameters[1] == 3 ? 3 : 1;
    for (int64_t round = 0; round < problem->parameters[0]; round++) {
        for (size_t i = 0; i < opvet_size(problem->outputs); i += stride)
            y[i] = x[i] > 0 ? 1.0507009873554805f * x[i] : 1.7580993408473768f * expm1f(x[i]);
        __asm__ volatile("" : : : "memory");
    }
    return OPVET_OK;
}

static const opvet_kernel kernel = {.op = "selu",
                                    .dtypes = {OPVET_FLOAT32},
                                    .speed = 1000,
                                    .launch = launch,
                                    .parameters = {{"EFFORT", "16, 1"}, {"STEP", "1, 3"}}};

static const opvet_kernel *const kernels[] = {&kernel, NULL};

OPVET_PLUGIN(.kernels = kernels);
