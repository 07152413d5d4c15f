/* Launches source/map.cl. */
#include <math.h>

#include "program.h"
#include "sources.h"

enum { DENSE, STRIDED };

opvet_status map_build(const opvet_problem *problem, const recipe *wanted, void **state) {
    static const char *const symbols[] = {[DENSE] = "map_dense", [STRIDED] = "map_strided", NULL};
    return program_build(problem, wanted, SOURCE_MAP, symbols, state);
}

static void describe_loops(const opvet_problem *problem, loop_nest *nest) {
    const opvet_tensor *y = problem->outputs;
    *nest = (loop_nest){0};
    for (int32_t axis = y->rank - 1; axis >= 0; axis--) {
        int64_t strides[MOST_OPERANDS] = {opvet_stride(y, axis)}, broadcast[OPVET_MAX_RANK] = {0};
        for (int32_t k = 0; k < problem->input_count; k++) {
            opvet_tensor view = opvet_broadcast(&problem->inputs[k], y, broadcast);
            strides[1 + k] = opvet_stride(&view, axis);
        }
        nest_add(nest, y->shape[axis], strides, 1 + problem->input_count);
    }
    if (!nest->rank) nest->sizes[nest->rank++] = 1;
}

/* A limit as a value of the dtype. For integers it is truncated, and saturates. */
static double limit_of(const opvet_problem *problem, int which) {
    const opvet_value *given = &problem->attributes[which];
    double limit = given->kind != OPVET_VALUE_NONE ? given->real : which ? INFINITY : -INFINITY;
    if (opvet_dtype_is_float(problem->dtype)) {
        problem->host->round(problem->dtype, &limit, 1);
        return limit;
    }
    int is_signed = opvet_dtype_code(problem->dtype) == OPVET_CODE_INT;
    double beyond = ldexp(1, 8 * (int)opvet_dtype_size(problem->dtype) - is_signed);
    return fmin(fmax(limit, is_signed ? -beyond : 0), beyond - 1);
}

/* An attribute as the bits of the formula's type. */
static opvet_argument pass_attribute(const opvet_problem *problem, int which) {
    const program *built = problem->state;
    if (which >= built->made_from.attributes) return pass_size(0);
    const opvet_value *given = &problem->attributes[which];
    double value = built->made_from.has_limits       ? limit_of(problem, which)
                   : given->kind == OPVET_VALUE_REAL ? given->real
                                                     : (double)given->integer;
    float single = (float)value;
    uint64_t bits = 0;
    if (built->real == OPVET_FLOAT64)
        memcpy(&bits, &value, sizeof value);
    else if (built->real == OPVET_FLOAT32)
        memcpy(&bits, &single, sizeof single);
    else
        bits = (uint64_t)(value < 0x1p63 ? (int64_t)value : INT64_MAX);
    return pass_size(bits);
}

opvet_status map_launch(const opvet_problem *problem) {
    const opvet_tensor *y = problem->outputs, *inputs[MOST_OPERANDS - 1] = {0};
    size_t size = opvet_size(y), lanes = ((const program *)problem->state)->lanes;
    if (!size) return OPVET_OK;
    bool is_dense = !y->strides && program_is_aligned(problem, y);
    for (int32_t k = 0; k < problem->input_count; k++) {
        const opvet_tensor *x = inputs[k] = &problem->inputs[k];
        is_dense &= !x->strides && opvet_size(x) == size && program_is_aligned(problem, x);
    }
    loop_nest nest;
    if (!is_dense) describe_loops(problem, &nest);
    size_t width = is_dense ? size : (size_t)nest.sizes[0];
    size_t packs = size / width * opvet_ceil_div(width, lanes);
    size_t share = program_share(problem, packs);
    opvet_argument arguments[] = {pass_tensor(y),
                                  pass_tensor(inputs[0]),
                                  pass_tensor(inputs[1]),
                                  pass_tensor(inputs[2]),
                                  pass_attribute(problem, 0),
                                  pass_attribute(problem, 1),
                                  pass_size(share),
                                  pass_size(is_dense ? size : packs),
                                  pass_struct(&nest, sizeof nest)};
    size_t count = sizeof arguments / sizeof *arguments - is_dense;
    return program_enqueue(problem, is_dense ? DENSE : STRIDED, opvet_ceil_div(packs, share),
                           arguments, count);
}
