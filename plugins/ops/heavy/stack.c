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

static void emit_integers(opvet_sink *sink, opvet_tile tile, const double *sums) {
    int64_t integers[BLOCK];
    for (size_t j = 0; j < tile.count; j++) integers[j] = (int64_t)sums[j];
    tile.integers = integers;
    sink->emit(sink, &tile);
}

/* A zero term adds no error in any order, so a sum counts no more terms than its row or its column
 * has. The addend may be the sum's first term. */
static void emit_row(const product *block, const affine *map, const product_room *room, size_t row,
                     opvet_tile tile, opvet_sink *sink) {
    const opvet_problem *problem = block->problem;
    double exact[BLOCK], error[BLOCK], own[BLOCK];
    bool adds = map->addend.tensor && map->beta != 0;
    if (adds)
        factor_load(&map->addend, problem->host, (span){block->rows.first + row, 1}, block->columns,
                    exact);
    else
        memset(exact, 0, tile.count * sizeof *exact);

    const double *sums = room->sums + row * room->pitch;
    const double *magnitudes = room->magnitudes + row * room->pitch;
    const double *column_terms = room->columns.nonzeros, *off_sign = room->columns.off_sign;
    double alpha = map->alpha, beta = map->beta, row_terms = room->rows.nonzeros[row];
    double extra = (alpha != 1) + adds * (1 + (beta != 1));
    double v = problem->accumulate.roundoff, most = sum_error(problem, INFINITY);
    double fixed = 3 * problem->compute.roundoff + extra * fmax(problem->compute.roundoff, v);
    double underflow = term_underflow(problem) * fmax(fabs(alpha), 1);
    double own_share = product_own_error(problem, row_terms) + extra * OPVET_ROUNDOFF;
    /* Scaling by anything else would round each term, in a kernel that scales a factor. */
    bool may_be_exact = room->rows.off_sign[row] == 0 && fabs(alpha) == 1 && fabs(beta) <= 1;
    double exact_below = may_be_exact ? 1 / fmax(v, extra ? problem->compute.roundoff : 0) : -1;
    /* And a subnormal factor would lose digits, before the other one magnifies it. */
    double scaling = fabs(alpha) == 1 ? 0 : 2 * problem->compute.roundoff;
    double row_sum = room->rows.sum[row], smallest = problem->compute.smallest;
    for (size_t j = 0; j < tile.count; j++) {
        double addend = beta * exact[j], size = fabs(alpha) * magnitudes[j] + fabs(addend);
        double terms = column_terms[j] < row_terms ? column_terms[j] : row_terms;
        bool is_exact =
            (off_sign[j] == 0) & (size <= exact_below) & ((addend == 0) | (fabs(addend) == 1));
        double bound = (fixed + (terms * v < most ? terms * v : most)) * size + terms * underflow;
        bound += scaling ? scaling * (row_sum + room->columns.sum[j]) * smallest : 0;
        exact[j] = alpha * sums[j] + addend;
        error[j] = is_exact ? 0 : bound;
        own[j] = is_exact ? 0 : own_share * size;
    }
    tile.exact = exact;
    tile.error = error;
    emit_with_own_errors(problem, sink, tile, own);
}

opvet_status stack_ref(const opvet_problem *problem, const stack *all, span units,
                       opvet_sink *sink) {
    size_t rows = block_rows(all), columns = block_columns(all);
    size_t down = opvet_ceil_div(all->m, rows), across = opvet_ceil_div(all->n, columns);
    bool is_float = opvet_dtype_is_float(problem->outputs->dtype);
    product_room room;
    if (!product_open(&room, rows, columns, all->depth)) return fail_memory(problem->host);
    for (size_t unit = units.first; unit < units.first + units.count; unit++) {
        affine map = all->at(problem, all, unit / across / down);
        product block = {problem,
                         map.left,
                         map.right,
                         piece_of(all->m, rows, unit / across % down),
                         piece_of(all->n, columns, unit % across),
                         all->depth};
        product_sum(&block, &room);
        if (is_float) find_magnitudes(all, &block, &room);
        for (size_t i = 0; i < block.rows.count; i++) {
            opvet_tile tile = {.first = map.first + (block.rows.first + i) * all->n +
                                        block.columns.first,
                               .count = block.columns.count};
            if (is_float)
                emit_row(&block, &map, &room, i, tile, sink);
            else
                emit_integers(sink, tile, room.sums + i * room.pitch);
        }
    }
    product_close(&room);
    return OPVET_OK;
}
