/* Launches source/map.cl. */
#include "program.h"
#include "sources.h"

enum { DENSE, STRIDED };

opvet_status map_build(const opvet_problem *problem, const recipe *wanted, void **state) {
    static const char *const symbols[] = {[DENSE] = "map_dense", [STRIDED] = "map_strided", NULL};
    return program_build(problem, wanted, SOURCE_MAP, symbols, state);
}

static void describe_loops(const opvet_problem *problem, loop_nest *nest) {
    const opvet_tensor *y = problem->outputs;
    opvet_tensor views[MOST_OPERANDS] = {*y};
    int64_t broadcast[MOST_OPERANDS][OPVET_MAX_RANK];
    int count = 1 + problem->input_count;
    for (int k = 1; k < count; k++)
        views[k] = opvet_broadcast(&problem->inputs[k - 1], y, broadcast[k]);
    *nest = (loop_nest){0};
    for (int32_t axis = y->rank - 1; axis >= 0; axis--) {
        int64_t strides[MOST_OPERANDS];
        for (int k = 0; k < count; k++) strides[k] = opvet_stride(&views[k], axis);
        nest_add(nest, y->shape[axis], strides, count);
    }
    if (!nest->rank) nest->sizes[nest->rank++] = 1;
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
                                  pass_size(share),
                                  pass_size(is_dense ? size : packs),
                                  pass_struct(&nest, sizeof nest)};
    size_t count = sizeof arguments / sizeof *arguments - is_dense;
    return program_enqueue(problem, is_dense ? DENSE : STRIDED, opvet_ceil_div(packs, share),
                           arguments, count);
}
