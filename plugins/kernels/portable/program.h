/* The host's side of portable kernels: builds them for a dtype and a device, and enqueues them. */
#pragma once

#include <opvet/device.h>
#include <opvet/kit/common.h>

#include "source/layout.h"

enum { MOST_KERNELS = 3 };

/* The type that a formula computes in. */
typedef enum arithmetic {
    ARITHMETIC_FLOATS, /* float32, or float64 for that dtype */
    ARITHMETIC_OWN,    /* the same, but integers stay integers */
    ARITHMETIC_WRAPS,  /* the same, but integers are unsigned, so that they may overflow */
    ARITHMETIC_NONE,   /* elements are moved as bits */
} arithmetic;

typedef struct recipe {
    const char *name;
    const char *formula; /* source that follows common.cl */
    int arity;           /* of an elementwise formula */
    arithmetic computes;
    opvet_dtype result; /* default: the case's */
    int attributes;     /* how many of the first ones an elementwise formula reads, up to 2 */
    bool has_limits;    /* these are a least and a greatest value of the dtype, or none */
    bool has_condition; /* the first input is a bool */
} recipe;

/* A kernel's state. */
typedef struct program {
    size_t lanes, threads;
    void *kernels[MOST_KERNELS];
    recipe made_from;
    opvet_dtype real; /* that the formula computes in */
} program;

/* `driver` is source that follows the formula. `symbols` end with NULL. */
opvet_status program_build(const opvet_problem *problem, const recipe *wanted, const char *driver,
                           const char *const *symbols, void **state);

/* Whether a tensor starts on a pack. */
bool program_is_aligned(const opvet_problem *problem, const opvet_tensor *tensor);

/* The packs for a block to take, out of `packs`, in FOR_SHARE. */
size_t program_share(const opvet_problem *problem, size_t packs);

/* With no blocks, nothing is launched. */
opvet_status program_enqueue(const opvet_problem *problem, int kernel, size_t blocks,
                             const opvet_argument *arguments, size_t count);

#define PROGRAM_ENQUEUE(problem, kernel, blocks, ...)                                              \
    program_enqueue(problem, kernel, blocks, (const opvet_argument[]){__VA_ARGS__},                \
                    sizeof((const opvet_argument[]){__VA_ARGS__}) / sizeof(opvet_argument))

static inline opvet_argument pass_tensor(const opvet_tensor *tensor) {
    return (opvet_argument){OPVET_ARGUMENT_POINTER, tensor ? tensor->dtype : 0, .tensor = tensor};
}

static inline opvet_argument pass_size(size_t size) {
    return (opvet_argument){OPVET_ARGUMENT_VALUE, OPVET_UINT64, size};
}

static inline opvet_argument pass_struct(const void *bytes, size_t size) {
    return (opvet_argument){OPVET_ARGUMENT_STRUCT, .bits = size, .bytes = bytes};
}

/* Adds a loop outside the others, with a stride for each of `count` operands. It is dropped if it
 * has one step, and joined to the last if it goes on where that ends. */
void nest_add(loop_nest *nest, int64_t size, const int64_t *strides, int count);

/* Elementwise operators: source/map.cl. */
opvet_status map_build(const opvet_problem *problem, const recipe *wanted, void **state);
opvet_status map_launch(const opvet_problem *problem);

/* Sums over the axes that OPVET_REDUCTION_ATTRIBUTES name: source/sum.cl. */
opvet_status sum_build(const opvet_problem *problem, const recipe *wanted, void **state);
opvet_status sum_launch(const opvet_problem *problem);
