/* concat: two to four tensors, end to end along an axis. */
#include "copy.h"

static bool takes_part(const opvet_problem *problem, int32_t i) {
    return i < 2 || !opvet_is_absent(&problem->inputs[i]);
}

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_host *host = problem->host;
    const opvet_tensor *a = problem->inputs;
    if (opvet_check_axes(host, problem->attributes, a->rank) != OPVET_OK) return OPVET_FAILED;
    int32_t axis = opvet_axis_of(problem);
    outputs[0].shape = opvet_shape_from(a, 0);
    for (int32_t i = 1; i < problem->input_count; i++) {
        if (!takes_part(problem, i)) continue;
        bool fits = a[i].rank == a->rank;
        for (int32_t j = 0; fits && j < a->rank; j++)
            fits = j == axis || a[i].shape[j] == a->shape[j];
        if (!fits) return host->fail(host, "the inputs may differ along axis %d only", axis);
        outputs[0].shape.dims[axis] += a[i].shape[axis];
    }
    return OPVET_OK;
}

/* The core tries each axis, and keeps those along which the shapes fit. */
static void cases(opvet_sweep *sweep) {
    opvet_shape shape;
    size_t i;
    for (shape_walk walk = {sweep}; swept_shape(&walk, &i, &shape);)
        for (int32_t axis = 0; axis < shape.rank; axis++) {
            opvet_shape other = shape;
            other.dims[axis] = (int64_t)(i * 5 % 11);
            words a = shape_words(&shape), b = shape_words(&other);
            bool swaps = i / 3 % 2;
            sweep->add(sweep, "%s:%s attr.axis=%d", (swaps ? &b : &a)->text,
                       (swaps ? &a : &b)->text, axis);
            if (i % 7 == 1)
                sweep->add(sweep, "%s:%s:%s:%s attr.axis=%d", a.text, b.text, a.text,
                           i % 2 ? b.text : "0", axis);
        }
    sweep->add(sweep, "4x4:4x4");
    sweep->add(sweep, "3x5x7:3x5x7");
}

/* An input has `width` of each `whole` elements of y, after `before` of them. */
typedef struct share {
    size_t before, width, whole;
} share;

/* How many of its elements lie before one of y. */
static size_t taken_before(share of, size_t index) {
    size_t column = opvet_greater(index % of.whole, of.before) - of.before;
    return index / of.whole * of.width + opvet_lesser(column, of.width);
}

static void load_share(const opvet_block *block, const opvet_tensor *x, share of, moved *values) {
    size_t first = taken_before(of, block->first);
    size_t count = taken_before(of, block->first + block->count) - first;
    if (!count) return;
    size_t column = first % of.width, gap = of.whole - of.width;
    size_t at = first / of.width * of.whole + of.before + column - block->first;
    if (of.width >= 16) {
        for (size_t done = 0, part; done < count; done += part, at += part + gap, column = 0) {
            part = opvet_lesser(of.width - column, count - done);
            moved_load(block->problem, x, first + done, part, values, at);
        }
        return;
    }
    moved staged;
    moved_load(block->problem, x, first, count, &staged, 0);
    for (size_t i = 0; i < count; i++) {
        values->integers[at++] = staged.integers[i];
        if (++column == of.width) column = 0, at += gap;
    }
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    int32_t axis = opvet_axis_of(problem), rank = problem->outputs->rank;
    moved values;
    for (opvet_block block = opvet_blocks(problem, first, count); opvet_next_block(&block);) {
        share of = {.whole = opvet_product(problem->outputs, axis, rank)};
        for (int32_t i = 0; i < problem->input_count; i++, of.before += of.width) {
            of.width = takes_part(problem, i) ? opvet_product(&problem->inputs[i], axis, rank) : 0;
            load_share(&block, &problem->inputs[i], of, &values);
        }
        moved_emit(problem, &values, block.first, block.count, sink);
    }
    return OPVET_OK;
}

static opvet_status launch(const opvet_problem *problem) {
    const opvet_tensor *y = problem->outputs;
    int32_t axis = opvet_axis_of(problem);
    int64_t before = 0;
    for (int32_t i = 0; i < problem->input_count; i++) {
        if (!opvet_size(&problem->inputs[i])) continue;
        box part = box_between(&problem->inputs[i], y);
        part.to = opvet_element(y, (size_t)(before * opvet_stride(y, axis)));
        box_copy(problem->host, &part);
        before += problem->inputs[i].shape[axis];
    }
    return OPVET_OK;
}

static const char *const TIMED[] = {"16x128, 2048", "128x256, 32768", "1024x512, 524288",
                                    "4096x4096, 16777216", NULL};

const opvet_operator concat_operator = {
    .name = "concat",
    .summary = "two to four tensors, end to end along axis",
    MOVES_ANYTHING,
    .inputs = {{.name = "a"},
               {.name = "b"},
               {.name = "c", .is_optional = true},
               {.name = "d", .is_optional = true}},
    .attributes = {{"axis", OPVET_ATTRIBUTE_AXIS, "0", NULL, "along which they are joined"}},
    .infer = infer,
    .cases = cases,
    .ref = ref,
    .launch = launch,
    .timed_shapes = TIMED,
};
