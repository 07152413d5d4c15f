/* Operators' kernels for accelerators. Each is written once, in formulas/, for every device whose
 * queue has a prelude; source/common.cl says what that defines. */
#include <opvet/plugin.h>

#include "elementwise.h"
#include "program.h"
#include "sources.h"

static opvet_status move_build(const opvet_problem *problem, const recipe *wanted, void **state) {
    return program_build(problem, wanted, "", (const char *const[]){"move_slices", NULL}, state);
}

static opvet_status move_launch(const opvet_problem *problem) {
    const opvet_tensor *x = problem->inputs, *y = problem->outputs;
    size_t kept = opvet_size(y) / 2;
    size_t packs = opvet_ceil_div(kept, ((const program *)problem->state)->lanes);
    size_t share = program_share(problem, packs);
    bool is_aligned = program_is_aligned(problem, x) && program_is_aligned(problem, y);
    return PROGRAM_ENQUEUE(problem, 0, opvet_ceil_div(packs, share), pass_tensor(y), pass_tensor(x),
                           pass_size(share), pass_size(kept), pass_size((size_t)opvet_stride(x, 0)),
                           pass_size(is_aligned));
}

enum { ANY_LAYOUT = OPVET_SUPPORTS_INPLACE | OPVET_SUPPORTS_STRIDES };

/* The operator, its driver, the layouts that it takes, and the rest of its recipe. */
#define OPERATORS(ROW)                                                                             \
    ROW(acos_grad, map, ANY_LAYOUT, FORMULAS_ACOS_GRAD, .arity = 2)                                \
    ROW(discontinous_mov, move, 0, FORMULAS_DISCONTINOUS_MOV, .computes = ARITHMETIC_NONE)         \
    ROW(equal, map, OPVET_SUPPORTS_STRIDES, FORMULAS_EQUAL, .arity = 2,                            \
        .computes = ARITHMETIC_OWN, .result = OPVET_BOOL)                                          \
    ROW(mean_square, sum, 0, FORMULAS_MEAN_SQUARE)                                                 \
    ROW(selu, map, ANY_LAYOUT, FORMULAS_SELU, .arity = 1)                                          \
    ELEMENTWISE_OPERATORS(ROW)

#define DEFINE_BUILD(name, driver, layouts, ...)                                                   \
    static opvet_status name##_build(const opvet_problem *problem, void **state) {                 \
        return driver##_build(problem, &(recipe){#name, __VA_ARGS__}, state);                      \
    }

#define ENTRY(type, name, driver, layouts)                                                         \
    &(const opvet_kernel){.op = #name,                                                             \
                          .device = (type),                                                        \
                          .variant = "portable",                                                   \
                          .supports = (layouts),                                                   \
                          .build = name##_build,                                                   \
                          .launch = driver##_launch},

#define LIST_ENTRIES(name, driver, layouts, ...)                                                   \
    ENTRY("opencl", name, driver, layouts) ENTRY("cuda", name, driver, layouts)

OPERATORS(DEFINE_BUILD)

static const opvet_kernel *const kernels[] = {OPERATORS(LIST_ENTRIES) NULL};

OPVET_PLUGIN(.kernels = kernels);
