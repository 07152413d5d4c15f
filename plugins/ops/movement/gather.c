/* gather: ONNX's, and numpy.take. */
#include "indices.h"

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_tensor *x = &problem->inputs[X], *indices = &problem->inputs[INDICES];
    if (check_axis(problem) != OPVET_OK) return OPVET_FAILED;
    if (x->rank + indices->rank - 1 > OPVET_MAX_RANK)
        return problem->host->fail(problem->host, "y would have over %d axes", OPVET_MAX_RANK);
    opvet_shape *shape = &outputs[0].shape;
    shape->rank = 0;
    for (int32_t i = 0; i < x->rank; i++) {
        if (i != opvet_axis_of(problem)) shape->dims[shape->rank++] = x->shape[i];
        for (int32_t j = 0; i == opvet_axis_of(problem) && j < indices->rank; j++)
            shape->dims[shape->rank++] = indices->shape[j];
    }
    return OPVET_OK;
}

/* As many indices as the axis is long. */
static void derive(const opvet_problem *problem, int32_t input, opvet_shape *shape) {
    (void)input;
    int64_t axis = problem->attributes[AXIS].integer;
    if (axis >= -shape->rank && axis < shape->rank)
        *shape = (opvet_shape){1, {shape->dims[opvet_counted_forward(axis, shape->rank)]}};
}

static void cases(opvet_sweep *sweep) {
    static const char *const indices[] = {"5", "2x3", "17", "()", "1", "9", "2x1x2"};
    opvet_shape shape;
    size_t i;
    for (shape_walk walk = {sweep}; swept_shape(&walk, &i, &shape);) {
        words x = shape_words(&shape);
        sweep->add(sweep, "%s:%s attr.negative_indices=%s", x.text,
                   shape.rank == 1 ? x.text : indices[i % COUNT_OF(indices)],
                   i % 5 == 4 ? "true" : "false");
    }
    sweep->add(sweep, "5x7:0");
    sweep->add(sweep, "5x7:33");
    sweep->add(sweep, "300x2:1025 attr.axis=0");
    sweep->add(sweep, "66000:67 attr.negative_indices=false");
}

static opvet_status gen(const opvet_problem *problem, const opvet_fill *fill) {
    double places[OPVET_BLOCK];
    return fill->input == INDICES ? fill_indices(problem, fill, places, false) : OPVET_DECLINED;
}

static size_t slice_size(const opvet_problem *problem) {
    return opvet_product(problem->inputs, opvet_axis_of(problem) + 1, problem->inputs->rank);
}

static void pick_elements(void *to, const void *from, const int64_t *places, size_t count,
                          size_t size) {
    for (size_t i = 0; i < count; i++) {
        if (size == 8) ((uint64_t *)to)[i] = ((const uint64_t *)from)[places[i]];
        if (size == 4) ((uint32_t *)to)[i] = ((const uint32_t *)from)[places[i]];
        if (size == 2) ((uint16_t *)to)[i] = ((const uint16_t *)from)[places[i]];
        if (size == 1) ((uint8_t *)to)[i] = ((const uint8_t *)from)[places[i]];
    }
}

/* Asks for a slice some turns before its own, so that several are on their way at once. */
OPVET_INLINE void prefetch_slice(const char *x, const int64_t *places, size_t i, size_t count,
                                 size_t bytes) {
    enum { AHEAD = 24 };
    if (i + AHEAD < count) __builtin_prefetch(x + (size_t)places[i + AHEAD] * bytes);
}

/* Finds the element of x for each of a block of y, and reads them one by one or in runs. */
static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    const opvet_tensor *x = problem->inputs;
    size_t slice = slice_size(problem), picks = opvet_size(&problem->inputs[INDICES]);
    size_t length = (size_t)axis_length(problem), size = opvet_dtype_size(x->dtype);
    size_t inside = first % slice, pick = first / slice % picks, outer = first / slice / picks;
    int64_t loaded[OPVET_BLOCK];
    uint64_t elements[OPVET_BLOCK];
    moved values;
    bool are_few = picks <= OPVET_BLOCK;
    if (are_few && load_indices(problem, 0, picks, loaded) != OPVET_OK) return OPVET_FAILED;
    for (opvet_block block = opvet_blocks(problem, first, count); opvet_next_block(&block);) {
        for (size_t done = 0; done < block.count;) {
            size_t left = inside + block.count - done, slices = picks - pick;
            if (slices * slice > left) slices = opvet_ceil_div(left, slice);
            if (!are_few && load_indices(problem, pick, slices, loaded) != OPVET_OK)
                return OPVET_FAILED;
            const int64_t *places = are_few ? loaded + pick : loaded;
            const char *from = (const char *)x->data + outer * length * slice * size;
            if (slice == 1) {
                pick_elements((char *)elements + done * size, from, places, slices, size);
                done += slices, pick += slices;
            }
            for (size_t i = 0; slice > 1 && i < slices; i++) {
                prefetch_slice(from, places, i, slices, slice * size);
                size_t part = opvet_lesser(slice - inside, block.count - done);
                copy_bytes((char *)elements + done * size,
                           from + ((size_t)places[i] * slice + inside) * size, part * size);
                done += part;
                inside += part;
                if (inside == slice) inside = 0, pick++;
            }
            if (pick == picks) pick = 0, outer++;
        }
        moved_widen(problem, x->dtype, elements, block.count, &values, 0);
        moved_emit(problem, &values, block.first, block.count, sink);
    }
    return OPVET_OK;
}

/* A task copies the slices for a block of indices, in some rows. */
typedef struct job {
    const opvet_problem *problem;
    size_t bytes, picks, rows; /* of a slice; in all */
    size_t task_picks, task_rows;
    _Atomic bool failed;
} job;

OPVET_INLINE void copy_slices(char *restrict y, const char *restrict x, const int64_t *places,
                              size_t count, size_t bytes) {
    for (size_t i = 0; i < count; i++) {
        if (bytes > 8) prefetch_slice(x, places, i, count, bytes);
        copy_bytes(y + i * bytes, x + (size_t)places[i] * bytes, bytes);
    }
}

static void copy_task(void *context, size_t index) {
    job *self = context;
    const opvet_problem *problem = self->problem;
    size_t across = opvet_ceil_div(self->picks, self->task_picks), bytes = self->bytes;
    size_t pick = index % across * self->task_picks, row = index / across * self->task_rows;
    size_t count = opvet_lesser(self->task_picks, self->picks - pick);
    size_t length = (size_t)axis_length(problem);
    int64_t places[OPVET_BLOCK];
    if (load_indices(problem, pick, count, places) != OPVET_OK) {
        self->failed = true;
        return;
    }
    for (size_t end = opvet_lesser(row + self->task_rows, self->rows); row < end; row++) {
        char *y = (char *)problem->outputs->data + (row * self->picks + pick) * bytes;
        const char *x = (const char *)problem->inputs->data + row * length * bytes;
        switch (bytes) {
        case 1: copy_slices(y, x, places, count, 1); break;
        case 2: copy_slices(y, x, places, count, 2); break;
        case 4: copy_slices(y, x, places, count, 4); break;
        case 8: copy_slices(y, x, places, count, 8); break;
        default: copy_slices(y, x, places, count, bytes); break;
        }
    }
}

static opvet_status launch(const opvet_problem *problem) {
    enum { TASK_BYTES = 64 * 1024 };
    if (!opvet_size(problem->outputs)) return OPVET_OK;
    job self = {problem, slice_size(problem) * opvet_dtype_size(problem->dtype),
                opvet_size(&problem->inputs[INDICES]),
                opvet_product(problem->inputs, 0, opvet_axis_of(problem))};
    size_t slices = TASK_BYTES / opvet_greater(self.bytes, 1) + 1;
    self.task_picks = opvet_greater(opvet_lesser(opvet_lesser(slices, self.picks), OPVET_BLOCK), 1);
    self.task_rows = opvet_greater(slices / self.task_picks, 1);
    opvet_run_tasks(problem->host,
                    opvet_ceil_div(self.picks, self.task_picks) *
                        opvet_ceil_div(self.rows, self.task_rows),
                    copy_task, &self);
    return self.failed ? OPVET_FAILED : OPVET_OK;
}

static const char *const TIMED[] = {"16x256:16, 4096:4096", "128x512:128, 65536:65536",
                                    "1024x1024:1024, 1048576:1048576",
                                    "8192x4096:8192, 16777216:16777216", NULL};

const opvet_operator gather_operator = {
    .name = "gather",
    .summary = "the slices of x at indices along axis, as numpy.take gives them",
    MOVES_ANYTHING,
    .inputs = {{.name = "x"}, {.name = "indices", .dtype = OPVET_INT64}},
    .attributes = {INDEX_ATTRIBUTES},
    .infer = infer,
    .cases = cases,
    .derive = derive,
    .gen = gen,
    .ref = ref,
    .launch = launch,
    .count = count_chosen,
    .timed_shapes = TIMED,
};
