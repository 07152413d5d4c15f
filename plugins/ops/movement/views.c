/* transpose, slice, tile and expand: y is a view of x with other strides. */
#include "copy.h"

/* Axes of length 1 are left out. */
typedef struct view {
    int64_t first;
    int32_t rank;
    int64_t shape[2 * OPVET_MAX_RANK], strides[2 * OPVET_MAX_RANK];
    opvet_shape output;
} view;

/* Checks the attributes too. */
typedef opvet_status viewer(const opvet_problem *problem, view *made);

static void add_axis(view *made, int64_t length, int64_t stride) {
    if (length == 1) return;
    made->shape[made->rank] = length;
    made->strides[made->rank++] = stride;
}

static void add_output_axis(view *made, int64_t length, int64_t stride) {
    add_axis(made, length, stride);
    made->output.dims[made->output.rank++] = length;
}

static opvet_status view_transposed(const opvet_problem *problem, view *made) {
    const opvet_tensor *x = problem->inputs;
    const opvet_value *perm = problem->attributes;
    if (perm->kind != OPVET_VALUE_NONE && perm->list.rank != x->rank)
        return problem->host->fail(problem->host, "perm has %d axes, and x has %d", perm->list.rank,
                                   x->rank);
    if (opvet_check_axes(problem->host, perm, x->rank) != OPVET_OK) return OPVET_FAILED;
    for (int32_t i = 0; i < x->rank; i++) {
        int32_t axis = opvet_counted_forward(entry_or(perm, i, x->rank - 1 - i), x->rank);
        add_output_axis(made, x->shape[axis], opvet_stride(x, axis));
    }
    return OPVET_OK;
}

enum { STARTS, ENDS, AXES, STEPS };

/* As in Python: an end of a range counts back from the length, and stops at the axis's ends. */
static int64_t range_end(const opvet_value *list, int32_t i, int64_t length, bool is_forward,
                         int64_t otherwise) {
    if (list->kind == OPVET_VALUE_NONE) return otherwise;
    int64_t place = entry_or(list, i, 0), least = is_forward ? 0 : -1;
    if (place < 0) place += length;
    return place < least ? least : place > length + least ? length + least : place;
}

static opvet_status view_sliced(const opvet_problem *problem, view *made) {
    const opvet_host *host = problem->host;
    const opvet_tensor *x = problem->inputs;
    const opvet_value *lists = problem->attributes;
    int32_t count = 0;
    for (int32_t i = STARTS; i <= STEPS; i++)
        if (lists[i].kind != OPVET_VALUE_NONE && lists[i].list.rank > count)
            count = lists[i].list.rank;
    for (int32_t i = STARTS; i <= STEPS; i++)
        if (lists[i].kind != OPVET_VALUE_NONE && lists[i].list.rank != count &&
            (i == AXES || lists[i].list.rank != 1))
            return host->fail(host, "starts, ends, axes and steps differ in length");
    if (count > x->rank) return host->fail(host, "x has %d axes, and not %d", x->rank, count);
    if (opvet_check_axes(host, &lists[AXES], x->rank) != OPVET_OK) return OPVET_FAILED;

    for (int32_t axis = 0; axis < x->rank; axis++) {
        int64_t length = x->shape[axis], step = 1;
        for (int32_t i = 0; i < count; i++) {
            if (opvet_counted_forward(entry_or(&lists[AXES], i, i), x->rank) != axis) continue;
            step = entry_or(&lists[STEPS], i, 1);
            if (!step) return host->fail(host, "a step can't be 0");
            bool is_forward = step > 0;
            int64_t start =
                range_end(&lists[STARTS], i, length, is_forward, is_forward ? 0 : length - 1);
            int64_t end = range_end(&lists[ENDS], i, length, is_forward, is_forward ? length : -1);
            length = (is_forward ? start < end : start > end)
                         ? (end - start - (is_forward ? 1 : -1)) / step + 1
                         : 0;
            if (length) made->first += start * opvet_stride(x, axis);
        }
        add_output_axis(made, length, length > 1 ? step * opvet_stride(x, axis) : 0);
    }
    return OPVET_OK;
}

static opvet_status view_tiled(const opvet_problem *problem, view *made) {
    const opvet_host *host = problem->host;
    const opvet_tensor *x = problem->inputs;
    const opvet_value *repeats = problem->attributes;
    if (repeats->kind != OPVET_VALUE_NONE && repeats->list.rank != 1 &&
        repeats->list.rank != x->rank)
        return host->fail(host, "repeats has %d values, and x has %d axes", repeats->list.rank,
                          x->rank);
    made->output.rank = x->rank;
    for (int32_t i = 0; i < x->rank; i++) {
        int64_t times = entry_or(repeats, i, 1);
        if (times < 0 || __builtin_mul_overflow(times, x->shape[i], &made->output.dims[i]))
            return host->fail(host, "axis %d can't be repeated %lld times", i, (long long)times);
        add_axis(made, times, 0);
        add_axis(made, x->shape[i], opvet_stride(x, i));
    }
    if (made->rank <= OPVET_MAX_RANK) return OPVET_OK;
    return host->fail(host, "at most %d lengths and repeats may be other than 1", OPVET_MAX_RANK);
}

static opvet_status view_expanded(const opvet_problem *problem, view *made) {
    const opvet_tensor *x = problem->inputs;
    opvet_shape wanted = problem->attributes->list;
    if (problem->attributes->kind == OPVET_VALUE_NONE) {
        wanted = (opvet_shape){x->rank + (x->rank < OPVET_MAX_RANK)};
        for (int32_t i = 0; i < wanted.rank; i++)
            wanted.dims[i] = i + x->rank < wanted.rank ? 2 : 1;
    }
    for (int32_t back = wanted.rank > x->rank ? wanted.rank : x->rank; back > 0; back--) {
        long long own = back <= x->rank ? x->shape[x->rank - back] : 1;
        long long length = back <= wanted.rank ? wanted.dims[wanted.rank - back] : 1;
        if (length < 0 || (own != length && own != 1 && length != 1))
            return problem->host->fail(
                problem->host, "a length of %lld does not broadcast with %lld", own, length);
        add_output_axis(made, own == 1 ? length : own,
                        own == 1 ? 0 : opvet_stride(x, x->rank - back));
    }
    return OPVET_OK;
}

static opvet_status infer(viewer *look, const opvet_problem *problem, opvet_result *outputs) {
    view seen = {0};
    opvet_status status = look(problem, &seen);
    outputs[0].shape = seen.output;
    return status;
}

/* Where x runs along an axis other than y's last, the reference reads patches of the two. */
enum { PATCH_ROWS = 32, PATCH_COLUMNS = 256, PATCHED_FROM = 1 << 14 };

typedef struct patches {
    int32_t axis; /* or -1 */
    size_t rows, columns, between, down, across;
} patches;

static patches patches_of(const opvet_problem *problem, const view *seen) {
    patches found = {-1, .between = 1};
    if (opvet_size(problem->outputs) < PATCHED_FROM) return found;
    for (int32_t i = 0; i + 1 < seen->rank; i++) {
        if (found.axis >= 0) found.between *= (size_t)seen->shape[i];
        if (found.axis < 0 && seen->strides[i] == 1 && seen->strides[seen->rank - 1] >= 16 &&
            seen->shape[seen->rank - 1] >= 64)
            found.axis = i;
    }
    if (found.axis < 0) return found;
    found.rows = (size_t)seen->shape[found.axis];
    found.columns = (size_t)seen->shape[seen->rank - 1];
    found.down = opvet_ceil_div(found.rows, PATCH_ROWS);
    found.across = opvet_ceil_div(found.columns, PATCH_COLUMNS);
    return found;
}

static opvet_status prepare(viewer *look, const opvet_problem *problem, opvet_work *work) {
    view seen = {0};
    look(problem, &seen);
    patches cut = patches_of(problem, &seen);
    if (cut.axis < 0) return OPVET_OK;
    work->units = work->units / cut.rows / cut.columns * cut.down * cut.across;
    work->grain = 8;
    return OPVET_OK;
}

static void emit_patch(const opvet_problem *problem, const view *seen, const patches *cut,
                       size_t unit, opvet_sink *sink) {
    const opvet_tensor *x = problem->inputs;
    size_t column = unit % cut->across * PATCH_COLUMNS, line = unit / cut->across;
    size_t row = line / cut->between % cut->down * PATCH_ROWS, pitch = cut->between * cut->columns;
    size_t first = (line / cut->between / cut->down * cut->rows + row) * pitch +
                   line % cut->between * cut->columns + column;
    int64_t source = seen->first, rest = (int64_t)first;
    for (int32_t i = seen->rank - 1; i >= 0; rest /= seen->shape[i--])
        source += rest % seen->shape[i] * seen->strides[i];

    size_t rows = opvet_lesser(PATCH_ROWS, cut->rows - row);
    size_t columns = opvet_lesser(PATCH_COLUMNS, cut->columns - column);
    int64_t shape[] = {(int64_t)columns, (int64_t)rows};
    int64_t strides[] = {seen->strides[seen->rank - 1], 1};
    opvet_tensor patch = {opvet_element(x, (size_t)source), .rank = 2, x->dtype, shape, strides};
    uint64_t staged[PATCH_ROWS * PATCH_COLUMNS];
    problem->host->gather(&patch, 0, rows * columns, staged);
    moved block;
    for (size_t i = 0; i < rows; i++) {
        opvet_tensor along = {(char *)staged + i * opvet_dtype_size(x->dtype), .rank = 1, x->dtype,
                              shape, shape + 1};
        moved_load(problem, &along, 0, columns, &block, 0);
        moved_emit(problem, &block, first + i * pitch, columns, sink);
    }
}

static opvet_status ref(viewer *look, const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    view seen = {0};
    look(problem, &seen);
    patches cut = patches_of(problem, &seen);
    if (cut.axis >= 0) {
        for (size_t i = 0; i < count; i++) emit_patch(problem, &seen, &cut, first + i, sink);
        return OPVET_OK;
    }
    const opvet_tensor *x = problem->inputs;
    opvet_tensor viewed = {opvet_element(x, (size_t)seen.first), .rank = seen.rank, x->dtype,
                           seen.shape, seen.strides};
    moved values;
    for (opvet_block block = opvet_blocks(problem, first, count); opvet_next_block(&block);) {
        moved_load(problem, &viewed, block.first, block.count, &values, 0);
        moved_emit(problem, &values, block.first, block.count, sink);
    }
    return OPVET_OK;
}

static opvet_status launch(viewer *look, const opvet_problem *problem) {
    if (!opvet_size(problem->outputs)) return OPVET_OK;
    view seen = {0};
    look(problem, &seen);
    box all = {opvet_element(problem->inputs, (size_t)seen.first), problem->outputs->data,
               opvet_dtype_size(problem->dtype), seen.rank};
    int64_t stride = 1;
    for (int32_t i = seen.rank - 1; i >= 0; stride *= seen.shape[i--])
        all.axes[i] = (box_axis){seen.shape[i], seen.strides[i], stride};
    box_copy(problem->host, &all);
    return OPVET_OK;
}

#define DEFINE_HOOKS(look)                                                                         \
    static opvet_status look##_infer(const opvet_problem *problem, opvet_result *outputs) {        \
        return infer(look, problem, outputs);                                                      \
    }                                                                                              \
    static opvet_status look##_prepare(const opvet_problem *problem, opvet_work *work) {           \
        return prepare(look, problem, work);                                                       \
    }                                                                                              \
    static opvet_status look##_ref(const opvet_problem *problem, size_t first, size_t count,       \
                                   opvet_sink *sink) {                                             \
        return ref(look, problem, first, count, sink);                                             \
    }                                                                                              \
    static opvet_status look##_launch(const opvet_problem *problem) {                              \
        return launch(look, problem);                                                              \
    }

#define HOOKS(look)                                                                                \
    .infer = look##_infer, .prepare = look##_prepare, .ref = look##_ref, .launch = look##_launch

DEFINE_HOOKS(view_transposed)
DEFINE_HOOKS(view_sliced)
DEFINE_HOOKS(view_tiled)
DEFINE_HOOKS(view_expanded)

static void transpose_cases(opvet_sweep *sweep) {
    opvet_shape shape;
    size_t i;
    for (shape_walk walk = {sweep}; swept_shape(&walk, &i, &shape);) {
        words x = shape_words(&shape);
        /* A kernel may be told the order, or know only one. */
        sweep->add(sweep, "%s attr.perm=none", x.text);
        /* Each swap of neighbours, and a turn each way. */
        for (int32_t kind = 0; shape.rank > 1 && kind <= shape.rank; kind++) {
            int64_t perm[OPVET_MAX_RANK];
            for (int32_t j = 0; j < shape.rank; j++)
                perm[j] = kind == shape.rank       ? (j + 1) % shape.rank
                          : kind == shape.rank - 1 ? (j + kind) % shape.rank
                                                   : j + (j == kind) - (j == kind + 1);
            sweep->add(sweep, "%s attr.perm=%s", x.text, list_words(perm, shape.rank).text);
        }
    }
    sweep->add(sweep, "5x7 attr.perm=[0,1]");
    for (int64_t j = 0; j < 256; j++) {
        const int64_t perm[] = {j >> 6, j >> 4 & 3, j >> 2 & 3, j & 3};
        if ((1 << perm[0] | 1 << perm[1] | 1 << perm[2] | 1 << perm[3]) == 15)
            sweep->add(sweep, "2x3x4x5 attr.perm=%s", list_words(perm, 4).text);
    }
    sweep->add(sweep, "2x35x5x7 attr.perm=[0,2,3,1]");
    sweep->add(sweep, "2x5x7x35 attr.perm=[0,3,1,2]");
    sweep->add(sweep, "128x256 attr.perm=none");
    sweep->add(sweep, "1031x1021 attr.perm=none");
    sweep->add(sweep, "259x3x37 attr.perm=none");
}

static void slice_cases(opvet_sweep *sweep) {
    static const int64_t ranges[][3] = {{1, -1, 1},   {0, 1000, 2}, {-1, -1000, -1}, {2, 5, 1},
                                        {-7, 999, 3}, {999, 0, -2}, {3, 3, 1}};
    opvet_shape shape;
    size_t i;
    for (shape_walk walk = {sweep}; swept_shape(&walk, &i, &shape);) {
        words x = shape_words(&shape);
        int64_t lists[3][OPVET_MAX_RANK];
        for (int32_t axis = 0; axis < shape.rank; axis++) {
            const int64_t *range = ranges[(i + 2 * (size_t)axis) % COUNT_OF(ranges)];
            sweep->add(sweep, "%s attr.starts=%lld attr.ends=%lld attr.steps=%lld attr.axes=%d",
                       x.text, (long long)range[0], (long long)range[1], (long long)range[2], axis);
            for (size_t j = 0; j < 3; j++) lists[j][axis] = ranges[(i / 3 + (size_t)axis) % 3][j];
        }
        if (shape.rank > 0)
            sweep->add(sweep, "%s attr.starts=1 attr.ends=-1 attr.axes=none", x.text);
        if (shape.rank > 0 && (i % 2 || shape.rank != 2))
            sweep->add(sweep, "%s attr.starts=%s attr.ends=%s attr.steps=%s attr.axes=none", x.text,
                       list_words(lists[0], shape.rank).text, list_words(lists[1], shape.rank).text,
                       list_words(lists[2], shape.rank).text);
    }
    sweep->add(sweep, "3x5x7 attr.starts=[1,0] attr.ends=[6,2] attr.axes=[-1,0]");
    sweep->add(sweep, "5x7 attr.starts=none attr.ends=none attr.axes=none");
}

static void tile_cases(opvet_sweep *sweep) {
    opvet_shape shape;
    size_t i;
    for (shape_walk walk = {sweep}; swept_shape(&walk, &i, &shape);) {
        int64_t repeats[OPVET_MAX_RANK];
        for (int32_t j = 0; j < shape.rank; j++) repeats[j] = 1 + (int64_t)(i / 3 + (size_t)j) % 3;
        words x = shape_words(&shape);
        if (shape.rank < 4 && i % 2) sweep->add(sweep, "%s", x.text);
        sweep->add(sweep, "%s attr.repeats=%s", x.text,
                   shape.rank ? list_words(repeats, shape.rank).text : "2");
    }
    sweep->add(sweep, "5x7 attr.repeats=[2,0]");
    sweep->add(sweep, "2x3 attr.repeats=[33,17]");
}

static void expand_cases(opvet_sweep *sweep) {
    opvet_shape shape;
    size_t i;
    for (shape_walk walk = {sweep}; swept_shape(&walk, &i, &shape);) {
        words y = shape_words(&shape);
        if (i % 3 == 0) sweep->add(sweep, "%s attr.shape=none", y.text);
        for (int32_t axis = 0; axis < shape.rank; axis++) {
            opvet_shape x = shape;
            x.dims[axis] = 1;
            sweep->add(sweep, "%s attr.shape=%s", shape_words(&x).text, y.text);
        }
    }
    static const char *const others[][2] = {{"()", "5x7"},    {"7", "5x7"},      {"1x1", "5x7"},
                                            {"5x1", "1x7"},   {"3x1x7", "5x1"},  {"5x7", "7"},
                                            {"3x1", "2x1x6"}, {"1x5x1", "3x5x7"}};
    for (i = 0; i < COUNT_OF(others); i++)
        sweep->add(sweep, "%s attr.shape=%s", others[i][0], others[i][1]);
}

static const char *const TILE_TIMED[] = {"16x64, 1024", "128x128, 16384", "512x512, 262144",
                                         "4096x2048, 8388608", NULL};

const opvet_operator transpose_operator = {
    .name = "transpose",
    .summary = "x with its axes in the order of perm",
    MOVES_ANYTHING,
    .inputs = {{.name = "x"}},
    .attributes = {{"perm", OPVET_ATTRIBUTE_INTEGERS, "none", NULL,
                    "the axis of x for each axis of y; none reverses them"}},
    .cases = transpose_cases,
    HOOKS(view_transposed),
};

const opvet_operator slice_operator = {
    .name = "slice",
    .summary = "x[start:end:step] on some axes, as in Python",
    MOVES_ANYTHING,
    .inputs = {{.name = "x"}},
    .attributes = {{"starts", OPVET_ATTRIBUTE_INTEGERS, "none", NULL,
                    "for each of axes, or one for all; none is from the start"},
                   {"ends", OPVET_ATTRIBUTE_INTEGERS, "none", NULL, "likewise; none is to the end"},
                   {"axes", OPVET_ATTRIBUTE_INTEGERS, "none", NULL, "none is the first ones"},
                   {"steps", OPVET_ATTRIBUTE_INTEGERS, "1", NULL, "likewise"}},
    .cases = slice_cases,
    HOOKS(view_sliced),
    .count = count_chosen,
};

const opvet_operator tile_operator = {
    .name = "tile",
    .summary = "x, repeated whole along each axis",
    MOVES_ANYTHING,
    .inputs = {{.name = "x"}},
    .attributes = {{"repeats", OPVET_ATTRIBUTE_INTEGERS, "2", NULL,
                    "for each axis, or one for all"}},
    .cases = tile_cases,
    HOOKS(view_tiled),
    .timed_shapes = TILE_TIMED,
};

const opvet_operator expand_operator = {
    .name = "expand",
    .summary = "x, broadcast with shape",
    MOVES_ANYTHING,
    .inputs = {{.name = "x"}},
    .attributes = {{"shape", OPVET_ATTRIBUTE_SHAPE, "none", NULL,
                    "none is a new first axis of length 2"}},
    .cases = expand_cases,
    HOOKS(view_expanded),
};
