/* scatter_elements: ONNX's. y is x, with each update put, or reduced, into the element that has its
 * own place on every axis but one, where its index says. */
#include <opvet/kit/scratch.h>
#include <pthread.h>

#include "scatter.h"

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_host *host = problem->host;
    const opvet_tensor *x = &problem->inputs[X], *indices = &problem->inputs[INDICES];
    const opvet_tensor *updates = &problem->inputs[UPDATES];
    if (check_axis(problem) != OPVET_OK) return OPVET_FAILED;
    if (indices->rank != x->rank || updates->rank != x->rank)
        return host->fail(host, "x, indices and updates must have one rank");
    for (int32_t i = 0; i < x->rank; i++) {
        if (indices->shape[i] != updates->shape[i])
            return host->fail(host, "indices and updates must have one shape");
        if (i != opvet_axis_of(problem) && indices->shape[i] > x->shape[i])
            return host->fail(host, "indices is longer than x along axis %d", i);
    }
    if (problem->dtype == OPVET_BOOL && reduction_of(problem) != PUT)
        return host->fail(host, "bool has no reduction");
    outputs[0].shape = opvet_shape_from(x, 0);
    return OPVET_OK;
}

static void cases(opvet_sweep *sweep) {
    static const char *const reductions[] = {"add", "mul", "add", "max", "min"};
    opvet_shape shape;
    size_t i;
    for (shape_walk walk = {sweep}; swept_shape(&walk, &i, &shape);)
        for (size_t reduces = 0; shape.rank && reduces < 2; reduces++) {
            int32_t axis = (int32_t)(i / 3 + reduces) % shape.rank;
            opvet_shape part = shape;
            part.dims[axis] = reduces ? shape.dims[axis] + 3 : (2 * shape.dims[axis] + 2) / 3;
            for (int32_t j = 0; i % 4 == 3 && j < shape.rank; j++) part.dims[j] -= part.dims[j] > 1;
            words updates = shape_words(&part);
            sweep->add(sweep, "%s:%s:%s attr.axis=%d attr.negative_indices=%s attr.reduction=%s",
                       shape_words(&shape).text, updates.text, updates.text, axis,
                       i % 7 == 6 ? "true" : "false", reduces ? reductions[i % 5] : "none");
        }
    sweep->add(sweep, "5x7:5x7:5x7");
    sweep->add(sweep, "5x7:0x7:0x7 attr.negative_indices=false attr.reduction=none");
}

/* No order of a reduction may overflow, and libraries differ on NaN in a maximum. */
static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    int64_t reduction = reduction_of(problem);
    if (input == INDICES || !opvet_dtype_is_float(problem->dtype)) return;
    double terms = 1 + (double)problem->inputs[INDICES].shape[opvet_axis_of(problem)];
    double room = fmin(opvet_largest(problem->outputs->dtype), problem->compute.largest) / 2;
    if (reduction == ADD) values->largest = room / terms;
    if (reduction == MUL) values->largest = 1;
    values->is_finite = reduction >= MUL;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) { return b ? common_divisor(b, a % b) : a; }

/* Without a reduction no element is named twice: each line steps through the axis by a number that
 * shares no factor with its length. */
static opvet_status gen(const opvet_problem *problem, const opvet_fill *fill) {
    if (fill->input != INDICES) return OPVET_DECLINED;
    double places[OPVET_BLOCK];
    if (reduction_of(problem) != PUT) return fill_indices(problem, fill, places, false);
    const opvet_tensor *indices = &problem->inputs[INDICES];
    int32_t axis = opvet_axis_of(problem);
    uint64_t length = (uint64_t)axis_length(problem),
             step = (length * 5 / 8 + fill->seed % 7) % (1U << 30);
    while (common_divisor(length, step) != 1) step++;
    size_t inner = opvet_product(indices, axis + 1, indices->rank),
           count = (size_t)indices->shape[axis];
    size_t column = fill->first % inner, turn = fill->first / inner % count;
    size_t line = fill->first / inner / count * inner;
    uint64_t ahead = turn * step % length;
    step %= length;
    for (size_t i = 0; i < fill->count; i++) {
        uint64_t mixed = (fill->seed + line + column) * UINT64_C(0x9e3779b97f4a7c15);
        uint64_t place = ((mixed ^ mixed << 21) >> 40) * length / (1U << 24) + ahead;
        places[i] = (double)(int64_t)(place < length ? place : place - length);
        if (++column < inner) continue;
        column = 0;
        ahead += ahead + step < length ? step : step - length;
        if (++turn == count) turn = ahead = 0, line += inner;
    }
    return fill_indices(problem, fill, places, true);
}

/* The updates to each place, found at the first dispute over which of them won. `links` has an
 * entry for each element of y and then for each update: that of the next update there, or 0. */
typedef struct rivals {
    pthread_mutex_t lock;
    size_t *links;
} rivals;

static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    layout all = layout_of(problem);
    work->units = all.sheets;
    work->grain = sheets_per_task(&all);
    rivals *shared = work->state = malloc(sizeof *shared);
    if (!shared) return opvet_fail_memory(problem->host);
    *shared = (rivals){PTHREAD_MUTEX_INITIALIZER};
    return OPVET_OK;
}

static void release(void *state) {
    rivals *shared = state;
    if (shared) free(shared->links);
    free(shared);
}

typedef union number {
    double real;
    int64_t integer;
} number;

/* Integers wrap. */
static number reduce(opvet_dtype dtype, int64_t reduction, number a, number b) {
    if (opvet_dtype_is_float(dtype)) {
        if (reduction == ADD) return (number){a.real + b.real};
        if (reduction == MUL) return (number){a.real * b.real};
        return isnan(a.real) || (reduction == MAX ? a.real > b.real : a.real < b.real) ? a : b;
    }
    bool is_signed = opvet_dtype_code(dtype) == OPVET_CODE_INT;
    uint64_t left = (uint64_t)a.integer, right = (uint64_t)b.integer;
    if (reduction >= MAX)
        return (is_signed ? a.integer > b.integer : left > right) == (reduction == MAX) ? a : b;
    size_t spare = 64 - 8 * opvet_dtype_size(dtype);
    uint64_t high = (reduction == ADD ? left + right : left * right) << spare;
    return (number){.integer = is_signed ? (int64_t)high >> spare : (int64_t)(high >> spare)};
}

/* A sheet of results. For each, how many updates it had; and for a sum, the terms' magnitudes. */
typedef struct results {
    number *y;
    double *terms, *magnitudes;
} results;

/* Updates may arrive in any order, and each may round to the dtype. For a sum or a product this
 * puts the allowed error in place of the number of terms. `compare` gets either as the tile's
 * error. */
static void find_errors(const opvet_problem *problem, const results *all, size_t count) {
    opvet_dtype dtype = problem->outputs->dtype;
    double roundoff = fmax(opvet_roundoff(dtype), problem->accumulate.roundoff) + OPVET_ROUNDOFF;
    double underflow = dtype == OPVET_FLOAT16 ? 0x1p-24 : problem->compute.smallest;
    bool adds = reduction_of(problem) == ADD;
    for (size_t i = 0; i < count; i++) {
        double terms = all->terms[i], share = terms * roundoff;
        double size = adds ? all->magnitudes[i] : fabs(all->y[i].real);
        all->terms[i] = terms > 0 ? share * (1 + share) * size + terms * underflow : 0;
    }
}

static opvet_status ref_sheet(const opvet_problem *problem, const sheet *on, const results *all,
                              opvet_sink *sink) {
    opvet_dtype dtype = problem->outputs->dtype;
    int64_t reduction = reduction_of(problem), places[OPVET_BLOCK];
    const patch to = on->y;
    bool is_dense = to.pitch == to.columns, is_float = opvet_dtype_is_float(dtype);
    bool adds = is_float && reduction == ADD;
    size_t lines = is_dense ? 1 : to.rows,
           length = to.columns * (is_dense ? to.layers * to.rows : 1);
    number *y = all->y, updates[OPVET_BLOCK];
    for (size_t i = 0; i < lines; i++)
        opvet_load_wide(problem->host, problem->inputs, to.first + i * to.pitch, length,
                        y + i * length);
    memset(all->terms, 0, lines * length * sizeof *all->terms);
    for (size_t i = 0; adds && i < lines * length; i++) all->magnitudes[i] = fabs(y[i].real);
    opvet_status status = OPVET_OK;
    for (run at = {0}; next_run(problem, on, to.columns, &at, places, &status);) {
        opvet_load_wide(problem->host, &problem->inputs[UPDATES], at.first, at.count, updates);
        for (size_t i = 0; i < at.count; i++) {
            int64_t place = places[i];
            y[place] =
                reduction == PUT ? updates[i] : reduce(dtype, reduction, y[place], updates[i]);
            all->terms[place]++;
            if (adds) all->magnitudes[place] += fabs(updates[i].real);
        }
    }
    if (is_float && (reduction == ADD || reduction == MUL))
        find_errors(problem, all, lines * length);
    for (size_t i = 0; i < lines; i++, y += length) {
        opvet_tile tile = {0,
                           to.first + i * to.pitch,
                           length,
                           is_float ? &y->real : NULL,
                           is_float ? NULL : &y->integer,
                           all->terms + i * length};
        sink->emit(sink, &tile);
    }
    return status;
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    layout sheets = layout_of(problem);
    size_t size = sheet_size(&sheets);
    double *memory = opvet_scratch(problem->host, size, 3 * sizeof *memory);
    if (!memory) return opvet_fail_memory(problem->host);
    results all = {(number *)memory, memory + size, memory + 2 * size};
    opvet_status status = OPVET_OK;
    for (size_t unit = first; status == OPVET_OK && unit < first + count; unit++) {
        sheet on = sheet_at(&sheets, unit);
        status = ref_sheet(problem, &on, &all, sink);
    }
    free(memory);
    return status;
}

/* Without the memory it fails, so that the case gets an error and not a verdict. */
static size_t *link_updates(const opvet_problem *problem) {
    size_t size = opvet_size(problem->outputs);
    size_t *links =
        opvet_scratch(problem->host, size + opvet_size(&problem->inputs[UPDATES]), sizeof *links);
    if (!links) {
        opvet_fail_memory(problem->host);
        return NULL;
    }
    memset(links, 0, size * sizeof *links);
    layout all = layout_of(problem);
    opvet_status status = OPVET_OK;
    int64_t places[OPVET_BLOCK];
    for (size_t unit = 0; unit < all.sheets; unit++) {
        sheet on = sheet_at(&all, unit);
        for (run at = {0}; next_run(problem, &on, on.y.pitch, &at, places, &status);)
            for (size_t i = 0; i < at.count; i++) {
                size_t place = on.y.first + (size_t)places[i];
                links[size + at.first + i] = links[place];
                links[place] = size + at.first + i;
            }
    }
    return links;
}

static const size_t *links_of(const opvet_problem *problem) {
    rivals *shared = problem->state;
    pthread_mutex_lock(&shared->lock);
    if (!shared->links) shared->links = link_updates(problem);
    const size_t *links = shared->links;
    pthread_mutex_unlock(&shared->lock);
    return links;
}

static bool is_an_update(const opvet_problem *problem, const size_t *links, size_t index,
                         number got) {
    size_t size = opvet_size(problem->outputs);
    bool is_nan = opvet_dtype_is_float(problem->outputs->dtype) && isnan(got.real);
    for (size_t link = links[index]; link; link = links[link]) {
        number update;
        opvet_load_wide(problem->host, &problem->inputs[UPDATES], link - size, 1, &update);
        if (got.integer == update.integer || (is_nan && isnan(update.real))) return true;
    }
    return false;
}

/* Only an element that was updated may differ from the reference. */
static void compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    int64_t reduction = reduction_of(problem);
    const double *error = tile->error;
    number got[OPVET_BLOCK];
    opvet_load_wide(problem->host, problem->outputs, tile->first, tile->count, got);
    if (reduction == PUT) {
        const size_t *links = NULL;
        for (size_t i = 0; i < tile->count; i++) {
            if (!wrong[i] || (error && error[i] <= 1)) continue;
            if (!links) links = links_of(problem);
            wrong[i] = !links || !is_an_update(problem, links, tile->first + i, got[i]);
        }
    } else if (tile->exact) {
        double share = reduction < MAX;
        for (size_t i = 0; i < tile->count; i++)
            wrong[i] &=
                !((error[i] > 0) & (fabs(got[i].real - tile->exact[i]) <= share * error[i]));
    }
}

static const char *const TIMED[] = {"16x256, 4096", "128x512, 65536", "1024x1024, 1048576",
                                    "4096x4096, 16777216", NULL};

const opvet_operator scatter_elements_operator = {
    .name = "scatter_elements",
    .summary = "x, with each update put or reduced into the place along axis that its index gives",
    .bound = "exact, and any of the updates to one place may win. A sum or a product of floats may "
             "round to the dtype at each update, in any order; integers wrap",
    .traits = OPVET_EXACT | OPVET_FORGIVES,
    .dtypes = {OPVET_FLOATS, OPVET_INT8, OPVET_INT32, OPVET_INT64, OPVET_UINT8, OPVET_BOOL},
    .inputs = {{.name = "x"}, {.name = "indices", .dtype = OPVET_INT64}, {.name = "updates"}},
    .outputs = {{.name = "y"}},
    .attributes = {INDEX_ATTRIBUTES,
                   {"reduction", OPVET_ATTRIBUTE_WORD, "none", "none, add, mul, max, min",
                    "how an update meets what is there"}},
    .infer = infer,
    .cases = cases,
    .tailor = tailor,
    .gen = gen,
    .prepare = prepare,
    .release = release,
    .ref = ref,
    .compare = compare,
    .launch = scatter_launch,
    .timed_shapes = TIMED,
};
