/* The driver of operators that work on one row at a time, such as a softmax. It moves data and has
 * no arithmetic: a reference and a kernel each bring a formula.
 *
 * The first input is outer x length x inner, and a row lies along the middle. A formula gets a
 * piece: some whole rows, as float64, or as int64 if they are not floats. kit/panel.h lets it see
 * them as vectors. */
#ifndef OPVET_KIT_ROWS_H
#define OPVET_KIT_ROWS_H

#include "axes.h"
#include "block.h"
#include "convert.h"
#include "scratch.h"

enum {
    OPVET_PIECE_ELEMENTS = 1024, /* unless rows are longer */
    OPVET_PIECE_COLUMNS = 32,    /* the fewest that are worth a strided load */
    OPVET_ROWS_TASK = 1 << 15,   /* elements */
    OPVET_PANEL_ARRAYS = 5,      /* three inputs, the output and its errors */
    OPVET_LONG_ROW = 48,         /* from here a row fills vectors well on its own */
};

typedef struct opvet_rows {
    size_t outer, length, inner;
    /* A bit for each input that is a table: element i of the first input goes with its entry
     * i / repeat % size. Then `inner` is 1. */
    uint32_t tables;
    size_t repeat;
} opvet_rows;

/* Each array is slabs x length x width, where an output has a length of its own. A vector of
 * padding follows it. */
typedef struct opvet_piece {
    const opvet_problem *problem;
    size_t first;        /* the first input's element that it starts at */
    size_t slab, column; /* the same place, along outer and inner */
    size_t slabs, length, width, repeat;
    const double *in[OPVET_MAX_INPUTS]; /* of a table, the entries from that of `first` on */
    double *out[OPVET_MAX_OUTPUTS];
    double *error;       /* a reference's allowed errors, of the first output; else scratch */
    double own_relative; /* for a reference to set, as in opvet_tile */
    bool is_exact;       /* for a reference to set: it allows no error */
    double *spare;       /* scratch, of at least two rows */
    bool in_lanes;       /* rows are short or strided, and best worked on side by side */
} opvet_piece;

typedef void opvet_piece_formula(opvet_piece *piece);

typedef struct opvet_row_method {
    opvet_rows (*rows_of)(const opvet_problem *problem);
    opvet_piece_formula *reference, *kernel;
    bool spreads; /* a table is one row, so every piece has the same entries */
} opvet_row_method;

typedef struct opvet_row_walk {
    const opvet_problem *problem;
    const opvet_row_method *method;
    opvet_rows rows;
    size_t slabs, width; /* of a whole piece */
    size_t across, pieces, grain;
    bool failed;
} opvet_row_walk;

static inline opvet_rows opvet_rows_along_axis(const opvet_problem *problem) {
    const opvet_tensor *x = problem->inputs;
    int32_t axis = opvet_axis_of(problem);
    opvet_rows rows = {opvet_product(x, 0, axis), (size_t)x->shape[axis],
                       opvet_product(x, axis + 1, x->rank), 0, 1};
    return rows;
}

/* An `infer` hook: checks the axis, and gives the output the first input's shape. */
static inline opvet_status opvet_infer_rows(const opvet_problem *problem, opvet_result *outputs) {
    outputs[0].shape = opvet_shape_from(problem->inputs, 0);
    return opvet_check_axes(problem->host, &problem->attributes[OPVET_AXIS_ATTRIBUTE],
                            problem->inputs[0].rank);
}

static inline opvet_row_walk opvet_plan_rows(const opvet_problem *problem,
                                             const opvet_row_method *method) {
    opvet_row_walk walk = {problem, method, method->rows_of(problem), 1, 1, 1, 0, 1, false};
    if (!opvet_size(problem->outputs) || !walk.rows.length || !walk.rows.inner) return walk;
    size_t fitting = opvet_greater(OPVET_PIECE_ELEMENTS / walk.rows.length, 1);
    size_t columns = opvet_ceil_div(fitting, OPVET_PIECE_COLUMNS) * OPVET_PIECE_COLUMNS;
    walk.width = opvet_lesser(walk.rows.inner, columns);
    walk.across = opvet_ceil_div(walk.rows.inner, walk.width);
    walk.slabs = opvet_greater(fitting / walk.width, 1);
    if (walk.slabs > 8) walk.slabs -= walk.slabs % 8;
    walk.slabs = walk.across > 1 ? 1 : opvet_lesser(walk.slabs, walk.rows.outer);
    walk.pieces = opvet_ceil_div(walk.rows.outer, walk.slabs) * walk.across;
    walk.grain = opvet_ceil_div(OPVET_ROWS_TASK, walk.slabs * walk.rows.length * walk.width);
    /* A task's memory is fresh, so for long rows it should serve several. */
    if (walk.grain < 4) walk.grain = opvet_greater(walk.grain, opvet_lesser(walk.pieces / 16, 4));
    return walk;
}

/* Where a piece lies in a tensor: `count` runs of `length` elements, `stride` apart. */
typedef struct opvet_runs {
    size_t first, count, length, stride;
} opvet_runs;

static inline opvet_runs opvet_runs_of(const opvet_row_walk *walk, const opvet_piece *piece,
                                       const opvet_tensor *tensor) {
    size_t inner = walk->rows.inner, slab = opvet_size(tensor) / opvet_greater(walk->rows.outer, 1);
    size_t first = piece->slab * slab + piece->column;
    opvet_runs whole = {first, 1, piece->slabs * slab, 0};
    opvet_runs lines = {first, slab / opvet_greater(inner, 1), piece->width, inner};
    return walk->across == 1 ? whole : lines;
}

/* The processor sees no stream in short runs that lie far apart. */
OPVET_INLINE void opvet_prefetch_run(const opvet_tensor *tensor, opvet_runs runs, size_t run) {
    enum { AHEAD = 8 };
    if (run + AHEAD < runs.count && tensor->data)
        opvet_prefetch(tensor, runs.first + (run + AHEAD) * runs.stride, runs.length);
}

static inline void opvet_deliver_runs(const opvet_piece *piece, int32_t output, opvet_runs runs,
                                      opvet_sink *sink) {
    const opvet_tensor *y = &piece->problem->outputs[output];
    bool is_float = opvet_dtype_is_float(y->dtype);
    for (size_t i = 0; i < runs.count; i++) {
        const double *values = piece->out[output] + i * runs.length;
        opvet_tile tile = {output,
                           runs.first + i * runs.stride,
                           runs.length,
                           is_float ? values : NULL,
                           is_float ? NULL : (const int64_t *)values,
                           output == 0 && !piece->is_exact ? piece->error + i * runs.length : NULL,
                           is_float ? piece->own_relative : 0,
                           opvet_underflow(y->dtype),
                           {0}};
        opvet_prefetch_run(y, runs, i);
        if (sink)
            sink->emit(sink, &tile);
        else
            opvet_store_wide(piece->problem->host, y, tile.first, tile.count, values);
    }
}

/* Whole cache lines, and an odd number, so that arrays do not compete for the cache's sets. */
static inline size_t opvet_padded(size_t count) { return ((count / 8 + 2) | 1) * 8; }

static inline size_t opvet_input_room(const opvet_row_walk *walk, int32_t input) {
    size_t size = walk->slabs * walk->rows.length * walk->width;
    bool is_table = walk->rows.tables >> input & 1;
    return is_table && walk->rows.repeat > 1 ? size / walk->rows.repeat + 2 : size;
}

/* A table's entries from `first` on, round and round. */
static inline void opvet_load_table(const opvet_host *host, const opvet_tensor *table, size_t first,
                                    size_t count, double *to) {
    size_t size = opvet_size(table), start = first % size;
    size_t head = opvet_lesser(size - start, count), done = opvet_lesser(size, count);
    host->load(table, start, head, to);
    if (done > head) host->load(table, 0, done - head, to + head);
    for (; done < count; done *= 2)
        memcpy(to + done, to, opvet_lesser(done, count - done) * sizeof *to);
    opvet_store_f64(to + count, opvet_f64(0));
}

/* Gives the piece its arrays, and loads the tables that spread. Returns the memory to free, or
 * NULL. */
static inline double *opvet_allot_rows(const opvet_row_walk *walk, opvet_piece *piece) {
    const opvet_problem *problem = walk->problem;
    size_t length = walk->rows.length, each = opvet_padded(walk->slabs * length * walk->width);
    piece->in_lanes = length < OPVET_LONG_ROW || walk->width >= OPVET_F64_LANES;
    size_t spare = opvet_padded(length * (piece->in_lanes ? OPVET_F64_LANES : 1));
    size_t total = (size_t)(problem->output_count + 1) * each +
                   (piece->in_lanes || walk->width > 1 ? OPVET_PANEL_ARRAYS : 2) * spare;
    for (int32_t i = 0; i < problem->input_count; i++)
        total += opvet_padded(opvet_input_room(walk, i));
    double *all = (double *)opvet_scratch(problem->host, total, sizeof(double)), *next = all;
    if (!all) return NULL;

    for (int32_t i = 0; i < problem->input_count; i++) {
        size_t room = opvet_input_room(walk, i);
        if (walk->rows.tables >> i & 1 && walk->method->spreads)
            opvet_load_table(problem->host, &problem->inputs[i], 0, room, next);
        piece->in[i] = next;
        next += opvet_padded(room);
    }
    for (int32_t i = 0; i < problem->output_count; i++, next += each) piece->out[i] = next;
    piece->error = next;
    piece->spare = next + each;
    return all;
}

/* The inputs' arrays stand first in a piece's memory. */
static inline void opvet_load_piece(const opvet_row_walk *walk, opvet_runs runs, double *to) {
    const opvet_problem *problem = walk->problem;
    for (int32_t i = 0; i < problem->input_count; to += opvet_padded(opvet_input_room(walk, i++))) {
        const opvet_tensor *x = &problem->inputs[i];
        if (walk->rows.tables >> i & 1) {
            size_t repeat = walk->rows.repeat, first = runs.first / repeat;
            if (!walk->method->spreads)
                opvet_load_table(problem->host, x, first,
                                 opvet_ceil_div(runs.first + runs.length, repeat) - first, to);
            continue;
        }
        for (size_t run = 0; run < runs.count; run++) {
            opvet_prefetch_run(x, runs, run);
            opvet_load_wide(problem->host, x, runs.first + run * runs.stride, runs.length,
                            to + run * runs.length);
        }
        opvet_store_f64(to + runs.count * runs.length, opvet_f64(0));
    }
}

/* Gives the reference's results to `sink`, or with none stores the kernel's. */
static inline opvet_status opvet_walk_rows(const opvet_row_walk *walk, size_t first, size_t count,
                                           opvet_sink *sink) {
    const opvet_problem *problem = walk->problem;
    opvet_piece piece;
    memset(&piece, 0, sizeof piece);
    piece.problem = problem;
    piece.length = walk->rows.length;
    piece.repeat = walk->rows.repeat;
    double *memory = opvet_allot_rows(walk, &piece);
    if (!memory)
        return problem->host->fail(problem->host, "out of memory for rows of %zu", piece.length);
    for (size_t i = first; i < first + count; i++) {
        size_t down = walk->across > 1 ? i / walk->across : i;
        piece.slab = down * walk->slabs;
        piece.column = (i - down * walk->across) * walk->width;
        piece.slabs = opvet_lesser(walk->slabs, walk->rows.outer - piece.slab);
        piece.width = opvet_lesser(walk->width, walk->rows.inner - piece.column);
        opvet_runs runs = opvet_runs_of(walk, &piece, problem->inputs);
        piece.first = runs.first;
        opvet_load_piece(walk, runs, memory);
        (sink ? walk->method->reference : walk->method->kernel)(&piece);
        for (int32_t y = 0; y < problem->output_count; y++)
            opvet_deliver_runs(&piece, y, opvet_runs_of(walk, &piece, &problem->outputs[y]), sink);
    }
    free(memory);
    return OPVET_OK;
}

static inline void opvet_rows_task(void *context, size_t index) {
    opvet_row_walk *walk = (opvet_row_walk *)context;
    size_t first = index * walk->grain, count = opvet_lesser(walk->grain, walk->pieces - first);
    if (opvet_walk_rows(walk, first, count, NULL) != OPVET_OK)
        __atomic_store_n(&walk->failed, true, __ATOMIC_RELAXED);
}

static inline opvet_status opvet_launch_rows(const opvet_problem *problem,
                                             const opvet_row_method *method) {
    opvet_row_walk walk = opvet_plan_rows(problem, method);
    opvet_run_tasks(problem->host, opvet_ceil_div(walk.pieces, walk.grain), opvet_rows_task, &walk);
    return walk.failed ? OPVET_FAILED : OPVET_OK;
}

/* Defines an operator's hooks from the fields of an opvet_row_method. OPVET_ROW_HOOKS(name) lists
 * them in its descriptor. */
#define OPVET_ROW_METHOD(name, ...)                                                                \
    static const opvet_row_method name##_method = {__VA_ARGS__};                                   \
    static opvet_status name##_prepare(const opvet_problem *problem, opvet_work *work) {           \
        opvet_row_walk walk = opvet_plan_rows(problem, &name##_method);                            \
        work->units = walk.pieces;                                                                 \
        work->grain = walk.grain;                                                                  \
        return OPVET_OK;                                                                           \
    }                                                                                              \
    static opvet_status name##_ref(const opvet_problem *problem, size_t first, size_t count,       \
                                   opvet_sink *sink) {                                             \
        opvet_row_walk walk = opvet_plan_rows(problem, &name##_method);                            \
        return opvet_walk_rows(&walk, first, count, sink);                                         \
    }                                                                                              \
    static opvet_status name##_launch(const opvet_problem *problem) {                              \
        return opvet_launch_rows(problem, &name##_method);                                         \
    }

#define OPVET_ROW_HOOKS(name) .prepare = name##_prepare, .ref = name##_ref, .launch = name##_launch

/* A `compare` hook for formulas in which an infinity becomes NaN, or stays, by the order of their
 * operations. */
static inline void opvet_forgive_non_finite(const opvet_problem *problem, const opvet_tile *tile,
                                            bool *wrong) {
    double got[OPVET_BLOCK];
    problem->host->load(&problem->outputs[tile->output], tile->first, tile->count, got);
    for (size_t i = 0; i < tile->count; i++)
        if (!isfinite(tile->exact[i]) && !isfinite(got[i]) &&
            isnan(got[i]) != isnan(tile->exact[i]))
            wrong[i] = false;
}

#endif
