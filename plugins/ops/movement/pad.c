/* pad: ONNX's. A negative pad cuts elements off, before any are added. */
#include "copy.h"

enum { PADS, MODE, CONSTANT_VALUE, AXES };
enum { CONSTANT, REFLECT, EDGE, WRAP };

typedef struct margin {
    int64_t cut, kept, before, after;
} margin;

static opvet_status read_margins(const opvet_problem *problem, margin *margins) {
    static const int64_t LARGEST = (int64_t)1 << 40;
    const opvet_host *host = problem->host;
    const opvet_tensor *x = problem->inputs;
    const opvet_value *pads = &problem->attributes[PADS], *axes = &problem->attributes[AXES];
    int32_t count = axes->kind == OPVET_VALUE_NONE ? x->rank : axes->list.rank;
    for (int32_t i = 0; i < x->rank; i++) margins[i] = (margin){0, x->shape[i], 0, 0};
    if (opvet_check_axes(host, axes, x->rank) != OPVET_OK) return OPVET_FAILED;
    if (pads->kind != OPVET_VALUE_NONE && pads->list.rank != 1 && pads->list.rank != 2 * count)
        return host->fail(host, "pads must have one value or %d, and has %d", 2 * count,
                          pads->list.rank);
    for (int32_t i = 0; i < count; i++) {
        int32_t axis = opvet_counted_forward(entry_or(axes, i, i), x->rank);
        int64_t before = entry_or(pads, i, 0), after = entry_or(pads, count + i, 0);
        if (before < -LARGEST || before > LARGEST || after < -LARGEST || after > LARGEST)
            return host->fail(host, "a pad may be 2^40 at most");
        margin *each = &margins[axis];
        *each = (margin){before < 0 ? -before : 0, x->shape[axis], before > 0 ? before : 0,
                         after > 0 ? after : 0};
        each->kept -= each->cut + (each->after - after);
        if (each->kept < 0) return host->fail(host, "pads cut more than axis %d has", axis);
        if (!each->kept && each->before + each->after && problem->attributes[MODE].integer)
            return host->fail(host, "axis %d is empty, so only a constant can pad it", axis);
    }
    return OPVET_OK;
}

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    margin margins[OPVET_MAX_RANK];
    if (read_margins(problem, margins) != OPVET_OK) return OPVET_FAILED;
    outputs[0].shape.rank = problem->inputs->rank;
    for (int32_t i = 0; i < problem->inputs->rank; i++)
        outputs[0].shape.dims[i] = margins[i].before + margins[i].kept + margins[i].after;
    return OPVET_OK;
}

static void cases(opvet_sweep *sweep) {
    static const char *const modes[] = {"constant", "reflect", "edge", "wrap"};
    opvet_shape shape;
    size_t i;
    for (shape_walk walk = {sweep}; swept_shape(&walk, &i, &shape);) {
        words x = shape_words(&shape);
        int64_t pads[OPVET_MAX_RANK];
        for (size_t j = 0; j < 2 * (size_t)shape.rank; j++)
            pads[j] = (int64_t)((i / 4 + j * j + j) % (shape.rank > 3 ? 2 : 5));
        sweep->add(sweep, "%s attr.pads=%zu attr.mode=constant attr.constant_value=%d", x.text,
                   shape.rank > 3 ? 1 : 1 + i / 3 % 2, i % 4 ? 0 : 3);
        if (shape.rank)
            sweep->add(sweep, "%s attr.pads=%s attr.mode=%s attr.constant_value=0", x.text,
                       list_words(pads, 2 * shape.rank).text, modes[i % 4]);
    }
    static const char *const others[] = {"5x7 attr.pads=2", "3 attr.pads=7", "1 attr.pads=2",
                                         "5x7 attr.pads=[-1,2,1,-3]",
                                         "3x5x7 attr.pads=[1,2,0,3] attr.axes=[-1,0]"};
    for (i = 0; i < COUNT_OF(others); i++) sweep->add(sweep, "%s attr.constant_value=0", others[i]);
}

/* The place in x for a place in y, or -1 for the constant. */
static inline int64_t source_of(const margin *axis, int64_t mode, int64_t place) {
    int64_t at = place - axis->before, last = axis->kept - 1;
    if (at < 0 || at > last) {
        if (mode == CONSTANT) return -1;
        if (mode == EDGE || last == 0) return axis->cut + (at < 0 ? 0 : last);
        int64_t period = mode == WRAP ? last + 1 : 2 * last;
        if (at < -period || at >= period) at %= period;
        if (at < 0) at += period;
        if (at > last) at = period - at;
    }
    return axis->cut + at;
}

/* A row of y: its place on each axis, and for each where in x that and the axes before it lead. */
typedef struct row_cursor {
    margin margins[OPVET_MAX_RANK];
    int64_t mode;
    int32_t axes;
    int64_t places[OPVET_MAX_RANK], strides[OPVET_MAX_RANK];
    int64_t sources[OPVET_MAX_RANK + 1]; /* from 0, for no axes; -1 for the constant */
} row_cursor;

static inline void trace_from(row_cursor *row, int32_t axis) {
    for (int32_t i = axis; i < row->axes; i++) {
        int64_t at = source_of(&row->margins[i], row->mode, row->places[i]);
        row->sources[i + 1] =
            at < 0 || row->sources[i] < 0 ? -1 : row->sources[i] + at * row->strides[i];
    }
}

static void find_row(row_cursor *row, const opvet_problem *problem, int64_t index) {
    const opvet_tensor *y = problem->outputs;
    row->mode = problem->attributes[MODE].integer;
    row->axes = y->rank ? y->rank - 1 : 0;
    for (int32_t i = row->axes - 1; i >= 0; index /= y->shape[i--]) {
        row->places[i] = index % y->shape[i];
        row->strides[i] = opvet_stride(problem->inputs, i);
    }
    trace_from(row, 0);
}

/* There must be one. */
static inline void next_row(row_cursor *row, const int64_t *shape) {
    int32_t axis = row->axes - 1;
    while (++row->places[axis] == shape[axis]) row->places[axis--] = 0;
    trace_from(row, axis);
}

static uint64_t constant_bits(const opvet_problem *problem) {
    uint64_t bits = 0;
    problem->host->store(problem->outputs->dtype, &problem->attributes[CONSTANT_VALUE].real, 1,
                         &bits);
    return bits;
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    const opvet_tensor *x = problem->inputs, *y = problem->outputs;
    row_cursor row = {{{0, 1, 0, 0}}};
    read_margins(problem, row.margins);
    const margin *last = &row.margins[x->rank ? x->rank - 1 : 0];
    int64_t end = last->before + last->kept, width = end + last->after;
    int64_t column = (int64_t)first % width;
    find_row(&row, problem, (int64_t)first / width);
    size_t size = opvet_dtype_size(y->dtype);
    uint64_t constant = constant_bits(problem), elements[OPVET_BLOCK + 1];
    moved values;
    for (opvet_block block = opvet_blocks(problem, first, count); opvet_next_block(&block);) {
        for (size_t done = 0, part; done < block.count; done += part, column += (int64_t)part) {
            if (column == width) column = 0, next_row(&row, y->shape);
            int64_t start = row.sources[row.axes];
            int64_t at = start < 0 ? -1 : source_of(last, row.mode, column);
            bool is_kept = start >= 0 && column >= last->before && column < end;
            part = is_kept ? opvet_lesser((size_t)(end - column), block.count - done) : 1;
            char *to = (char *)elements + done * size;
            /* What follows overwrites the rest of the constant's word. */
            if (at < 0)
                memcpy(to, &constant, sizeof constant);
            else
                copy_bytes(to, (const char *)x->data + (size_t)(start + at) * size, part * size);
        }
        moved_widen(problem, y->dtype, elements, block.count, &values, 0);
        moved_emit(problem, &values, block.first, block.count, sink);
    }
    return OPVET_OK;
}

/* Grows the filled part of y by a margin, on the side of `direction`. `filled` is that part, at
 * its place in y, and each step copies what y already has. */
static void grow(const opvet_problem *problem, box *filled, int32_t axis, int64_t kept,
                 int64_t missing, int64_t direction) {
    int64_t mode = problem->attributes[MODE].integer;
    box_axis *along = &filled->axes[axis];
    int64_t step = along->to * (int64_t)filled->size;
    uint64_t bits = constant_bits(problem);
    if (mode == REFLECT && kept == 1) mode = EDGE;
    for (int64_t done = 0, part; done < missing; done += part) {
        int64_t most = mode == WRAP ? kept : mode == REFLECT ? kept - 1 : missing;
        part = missing - done < most ? missing - done : most;
        char *edge = filled->to + (direction > 0 ? along->length - 1 : 0) * step;
        box slab = *filled;
        slab.to = edge + direction * step;
        slab.from = edge;
        slab.axes[axis] = (box_axis){part, 0, direction * along->to};
        if (mode == CONSTANT) {
            slab.from = (const char *)&bits;
            for (int32_t i = 0; i < slab.rank; i++) slab.axes[i].from = 0;
        } else if (mode != EDGE) {
            slab.from = edge - direction * step * (mode == WRAP ? kept - 1 : 1);
            slab.axes[axis].from = (mode == WRAP ? direction : -direction) * along->to;
        }
        box_copy(problem->host, &slab);
        along->length += part;
        if (direction < 0) filled->to -= part * step;
    }
}

static opvet_status launch(const opvet_problem *problem) {
    if (!opvet_size(problem->outputs)) return OPVET_OK;
    margin margins[OPVET_MAX_RANK] = {{0}};
    read_margins(problem, margins);
    box filled = box_between(problem->inputs, problem->outputs);
    for (int32_t i = 0; i < filled.rank; i++) {
        filled.axes[i].length = margins[i].kept;
        filled.from += margins[i].cut * filled.axes[i].from * (int64_t)filled.size;
        filled.to += margins[i].before * filled.axes[i].to * (int64_t)filled.size;
    }
    box_copy(problem->host, &filled);
    for (int32_t i = 0; i < filled.rank; i++) filled.axes[i].from = filled.axes[i].to;
    for (int32_t i = filled.rank - 1; i >= 0; i--) {
        grow(problem, &filled, i, margins[i].kept, margins[i].before, -1);
        grow(problem, &filled, i, margins[i].kept, margins[i].after, 1);
    }
    return OPVET_OK;
}

const opvet_operator pad_operator = {
    .name = "pad",
    .summary = "x with margins, of a constant or of its own elements",
    MOVES_ANYTHING,
    .inputs = {{.name = "x"}},
    .attributes = {{"pads", OPVET_ATTRIBUTE_INTEGERS, "1", NULL,
                    "before each of axes and then after each, or one for all; a negative one cuts"},
                   {"mode", OPVET_ATTRIBUTE_WORD, "constant", "constant, reflect, edge, wrap",
                    "as in numpy.pad"},
                   {"constant_value", OPVET_ATTRIBUTE_REAL, "0", "0, 3", "for mode constant"},
                   {"axes", OPVET_ATTRIBUTE_INTEGERS, "none", NULL, "none is all of them"}},
    .infer = infer,
    .cases = cases,
    .ref = ref,
    .launch = launch,
};
