/* The reference of operators that are a stack of matrix products, and its bound. */
#include "product.h"

enum {
    BLOCK = 240,          /* rows and columns of a unit, at most */
    LARGE = 1 << 25,      /* multiplications, from which a second product costs too much */
    TASK_TERMS = 1 << 20, /* and for one call of `ref` */
};

static size_t block_rows(const stack *all) {
    return even_piece(all->m, all->m > BLOCK || all->n > BLOCK ? BLOCK : BLOCK / 2, 6);
}

static size_t block_columns(const stack *all) { return even_piece(all->n, BLOCK, 16); }

opvet_status stack_prepare(const stack *all, opvet_work *work) {
    size_t rows = block_rows(all), columns = block_columns(all);
    work->units = all->count * opvet_ceil_div(all->m, rows) * opvet_ceil_div(all->n, columns);
    work->grain = opvet_ceil_div(TASK_TERMS, rows * columns * (all->depth + 16));
    return OPVET_OK;
}

/* Whether each line's magnitudes are as alike as normal values are, and its norm is accurate. */
static bool are_even(const lines *all, size_t count, size_t depth) {
    bool is_even = true;
    for (size_t i = 0; i < count; i++)
        is_even &= all->squares[i] > 0x1p-900 && all->squares[i] < 0x1p900 &&
                   all->sum[i] * all->sum[i] >= 0.4 * (double)depth * all->squares[i];
    return is_even;
}

/* By Cauchy and Schwarz the norms' product is never less than the sum of |a b|, and on normal
 * values it is 1.6 times as much. */
static void find_magnitudes(const stack *all, const product *block, product_room *room) {
    size_t rows = block->rows.count, columns = block->columns.count;
    if ((double)all->count * (double)all->m * (double)all->n * (double)all->depth < LARGE ||
        !are_even(&room->rows, rows, all->depth) ||
        !are_even(&room->columns, columns, all->depth)) {
        product_sum_magnitudes(block, room);
        return;
    }
    double norms[BLOCK];
    for (size_t j = 0; j < columns; j++) norms[j] = sqrt(room->columns.squares[j]);
    for (size_t i = 0; i < rows; i++) {
        double norm = sqrt(room->rows.squares[i]), *magnitudes = room->magnitudes + i * room->pitch;
        for (size_t j = 0; j < columns; j++) magnitudes[j] = norm * norms[j];
    }
}

/* Rows that follow each other in the output go out as one tile. */
typedef struct pending {
    const opvet_problem *problem;
    opvet_sink *sink;
    size_t first, count;
    double exact[OPVET_BLOCK], error[OPVET_BLOCK], own[OPVET_BLOCK];
} pending;

static void emit_pending(pending *rows) {
    opvet_tile tile = {0, rows->first, rows->count, rows->exact, .error = rows->error};
    rows->count = 0;
    if (!tile.count) return;
    if (opvet_dtype_is_float(rows->problem->outputs->dtype)) {
        emit_with_own_errors(rows->problem, rows->sink, tile, rows->own);
        return;
    }
    int64_t integers[OPVET_BLOCK];
    for (size_t j = 0; j < tile.count; j++) integers[j] = (int64_t)tile.exact[j];
    rows->sink->emit(rows->sink, &(opvet_tile){0, tile.first, tile.count, .integers = integers});
}

/* What the bound is made of, whatever the row. */
typedef struct allowance {
    double alpha, beta;
    bool adds;
    double extra; /* roundings, for alpha, beta and the addend */
    double fixed, most, underflow, scaling;
    double exact_below; /* for a row of signs */
} allowance;

static allowance allowance_of(const opvet_problem *problem, const affine *map) {
    double u = problem->compute.roundoff, v = problem->accumulate.roundoff;
    allowance made = {map->alpha, map->beta, map->addend.tensor && map->beta != 0};
    made.extra = (made.alpha != 1) + made.adds * (1 + (made.beta != 1));
    made.fixed = 3 * u + made.extra * fmax(u, v);
    made.most = opvet_sum_share(problem, INFINITY);
    made.underflow = opvet_underflow_loss(problem) * fmax(fabs(made.alpha), 1);
    /* Scaling by anything else would round each term, in a kernel that scales a factor. */
    bool may_be_exact = fabs(made.alpha) == 1 && fabs(made.beta) <= 1;
    made.exact_below = may_be_exact ? 1 / fmax(v, made.extra ? u : 0) : -1;
    /* And a subnormal factor would lose digits, before the other one magnifies it. */
    made.scaling = fabs(made.alpha) == 1 ? 0 : 2 * u;
    return made;
}

/* A zero term adds no error in any order, so a sum counts no more terms than its row or its column
 * has. The addend may be the sum's first term. */
static void conclude_row(const product *block, allowance by, const product_room *room, size_t row,
                         const double *addends, pending *restrict rows) {
    const opvet_problem *problem = block->problem;
    const double *sums = room->sums + row * room->pitch;
    const double *magnitudes = room->magnitudes + row * room->pitch;
    const lines columns = room->columns;
    double v = problem->accumulate.roundoff, row_terms = room->rows.nonzeros[row];
    double own_share = product_own_error(problem, row_terms) + by.extra * OPVET_ROUNDOFF;
    double exact_below = room->rows.off_sign[row] == 0 ? by.exact_below : -1;
    double row_sum = room->rows.sum[row], smallest = problem->compute.smallest;
    for (size_t j = 0, at = rows->count, count = block->columns.count; j < count; j++, at++) {
        double addend = by.beta * addends[j];
        double size = fabs(by.alpha) * magnitudes[j] + fabs(addend);
        double terms = columns.nonzeros[j] < row_terms ? columns.nonzeros[j] : row_terms;
        bool is_exact = (columns.off_sign[j] == 0) & (size <= exact_below) &
                        ((addend == 0) | (fabs(addend) == 1));
        double bound =
            (by.fixed + (terms * v < by.most ? terms * v : by.most)) * size + terms * by.underflow;
        double lost = by.scaling * (row_sum + columns.sum[j]) * smallest;
        bound += by.scaling > 0 ? lost : 0;
        rows->exact[at] = by.alpha * sums[j] + addend;
        rows->error[at] = is_exact ? 0 : bound;
        rows->own[at] = is_exact ? 0 : own_share * size;
    }
}

static void conclude_block(const stack *all, const product *block, const affine *map,
                           product_room *room, pending *rows) {
    const opvet_problem *problem = block->problem;
    bool is_float = opvet_dtype_is_float(problem->outputs->dtype);
    allowance by = allowance_of(problem, map);
    size_t count = block->columns.count;
    double addends[BLOCK];
    memset(addends, 0, count * sizeof *addends);
    if (is_float) find_magnitudes(all, block, room);
    for (size_t i = 0; i < block->rows.count; i++, rows->count += count) {
        size_t row = block->rows.first + i,
               first = map->first + row * all->n + block->columns.first;
        if (first != rows->first + rows->count || rows->count + count > OPVET_BLOCK) {
            emit_pending(rows);
            rows->first = first;
        }
        if (by.adds)
            factor_load(&map->addend, problem->host, (span){row, 1}, block->columns, addends);
        if (is_float)
            conclude_row(block, by, room, i, addends, rows);
        else
            memcpy(rows->exact + rows->count, room->sums + i * room->pitch, count * sizeof(double));
    }
}

opvet_status stack_ref(const opvet_problem *problem, const stack *all, span units,
                       opvet_sink *sink) {
    size_t rows = block_rows(all), columns = block_columns(all);
    size_t down = opvet_ceil_div(all->m, rows), across = opvet_ceil_div(all->n, columns);
    pending results;
    results.problem = problem, results.sink = sink;
    results.first = results.count = 0;
    product_room room;
    if (!product_open(&room, problem->host, rows, columns, all->depth))
        return opvet_fail_memory(problem->host);
    for (size_t unit = units.first; unit < units.first + units.count; unit++) {
        affine map = all->at(problem, all, unit / across / down);
        product block = {problem,
                         map.left,
                         map.right,
                         piece_of(all->m, rows, unit / across % down),
                         piece_of(all->n, columns, unit % across),
                         all->depth};
        product_sum(&block, &room);
        conclude_block(all, &block, &map, &room, &results);
    }
    emit_pending(&results);
    product_close(&room);
    return OPVET_OK;
}
