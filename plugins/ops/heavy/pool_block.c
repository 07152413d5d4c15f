#include "pool_block.h"

/* How much of an axis so many windows span. */
static int64_t extent_of(const window_axis *axis, int64_t outputs) {
    return (outputs - 1) * axis->stride + (axis->kernel - 1) * axis->dilation + 1;
}

pool_plan pool_plan_of(const opvet_problem *problem) {
    window slides = window_of(problem);
    int64_t channels = problem->inputs->shape[0] * problem->inputs->shape[1];
    pool_plan plan = {{{channels, 1, 1, 1, 0, 0, channels}}, slides.taps, .blocks = 1, .room = 1};
    memcpy(plan.axes + 1, slides.axes, sizeof slides.axes);
    size_t shrinking = opvet_ceil_div(slides.input_size + 1, slides.output_size);
    size_t most = opvet_lesser(opvet_greater(TASK_ELEMENTS / shrinking, 8), OPVET_BLOCK), size = 1;
    for (size_t i = POOL_AXES; i-- > 0;) {
        const window_axis *axis = &plan.axes[i];
        plan.sides[i] = even_piece((size_t)axis->output, most / size, 1);
        plan.across[i] = opvet_ceil_div((size_t)axis->output, plan.sides[i]);
        plan.blocks *= plan.across[i];
        plan.room *=
            opvet_lesser((size_t)extent_of(axis, (int64_t)plan.sides[i]), (size_t)axis->input);
        size *= plan.sides[i];
        if (plan.across[i] > 1) most = size;
    }
    plan.per_task = opvet_ceil_div(TASK_ELEMENTS, size + plan.room);
    return plan;
}

static void load_block(pool_block *block, size_t index) {
    const pool_plan *plan = block->plan;
    const opvet_tensor *x = block->problem->inputs;
    int64_t shape[POOL_AXES], strides[POOL_AXES], source = 0, pitch = 1;
    size_t spacing = 1;
    block->outputs = (span){0, 1};
    for (size_t i = POOL_AXES; i-- > 0; index /= plan->across[i]) {
        const window_axis *whole = &plan->axes[i];
        span part = piece_of((size_t)whole->output, plan->sides[i], index % plan->across[i]);
        int64_t start = window_place(whole, (int64_t)part.first, 0), first = start > 0 ? start : 0;
        int64_t end = start + extent_of(whole, (int64_t)part.count);
        shape[i] = (end < whole->input ? end : whole->input) - first;
        strides[i] = pitch;
        block->corner[i] = (int64_t)part.first;
        block->axes[i] = (window_axis){shape[i],           whole->kernel, whole->stride,
                                       whole->dilation,    first - start, 0,
                                       (int64_t)part.count};
        block->outputs.first += part.first * spacing;
        block->outputs.count *= part.count;
        source += first * pitch;
        spacing *= (size_t)whole->output, pitch *= whole->input;
    }
    opvet_tensor view = {opvet_element(x, (size_t)source), .rank = POOL_AXES, x->dtype, shape,
                         strides};
    block->problem->host->load(&view, 0, opvet_size(&view), block->x);
}

opvet_status pool_each_block(const opvet_problem *problem, span blocks, pool_finish *finish,
                             void *context) {
    pool_plan plan = pool_plan_of(problem);
    pool_block block = {problem, &plan,
                        .x = opvet_scratch(problem->host, plan.room, sizeof(double))};
    if (!block.x) return opvet_fail_memory(problem->host);
    for (size_t i = blocks.first; i < blocks.first + blocks.count; i++) {
        load_block(&block, i);
        finish(&block, context);
    }
    free(block.x);
    return OPVET_OK;
}

/* The counts along each axis multiply. The first slice is scaled last, as the others read it. */
void pool_count_terms(const pool_block *block, double *terms) {
    size_t size = 1;
    terms[0] = 1;
    for (size_t i = POOL_AXES; i-- > 0; size *= (size_t)block->axes[i].output)
        for (int64_t place = block->axes[i].output; place-- > 0;) {
            double taps =
                counted_taps(block->problem, &block->plan->axes[i], block->corner[i] + place);
            double *slice = terms + (size_t)place * size;
            for (size_t j = 0; j < size; j++) slice[j] = terms[j] * taps;
        }
}
