#include "product.h"

#include <opvet/kit/block.h>
#include <opvet/kit/convert.h>

enum {
    LANES = OPVET_F64_LANES,
    TILE_ROWS = 6, /* a tile's sums stay in registers */
    TILE_COLUMNS = 2 * LANES,
    PANEL_COLUMNS = 240, /* and a panel of each factor in the second-level cache */
    PANEL_DEPTH = 192,
    ROWS_AHEAD = 2,   /* of a panel, that are on their way from memory */
    CAREFUL_RUN = 32, /* terms that a float64 result adds up before it compensates */
};

static size_t round_up(size_t count, size_t step) { return opvet_ceil_div(count, step) * step; }

static double *take(double **next, size_t count) {
    *next += count;
    return *next - count;
}

static lines take_lines(double **next, size_t count) {
    double *all = take(next, 5 * count);
    return (lines){all, all + count, all + 2 * count, all + 3 * count, all + 4 * count};
}

bool product_open(product_room *room, const opvet_host *host, size_t rows, size_t columns,
                  size_t depth) {
    rows = round_up(rows, TILE_ROWS);
    depth = opvet_lesser(depth, PANEL_DEPTH);
    size_t pitch = round_up(columns, TILE_COLUMNS), results = rows * pitch;
    size_t panel = depth * opvet_lesser(pitch, PANEL_COLUMNS) + TILE_COLUMNS;
    double *next =
        opvet_scratch(host, 3 * results + 5 * (pitch + rows) + panel + rows * depth, sizeof *next);
    if (!next) return false;
    room->pitch = pitch;
    room->sums = take(&next, results);
    room->magnitudes = take(&next, results);
    room->lost = take(&next, results);
    room->right = take(&next, panel);
    room->columns = take_lines(&next, pitch);
    room->rows = take_lines(&next, rows);
    room->left = next;
    return true;
}

/* For a factor whose columns lie dense in memory. Eight of them fill a cache line of each row. */
static void load_transposed(const factor *self, const opvet_host *host, size_t first, size_t rows,
                            size_t columns, double *values) {
    enum { AT_ONCE = 8 };
    double staged[AT_ONCE][PANEL_COLUMNS];
    for (size_t j = 0; j < columns; j += AT_ONCE) {
        size_t start = opvet_lesser(j, columns - AT_ONCE);
        for (size_t c = 0; c < AT_ONCE; c++) {
            size_t at = first + (start + c) * self->column_step;
            opvet_prefetch(self->tensor, at + ROWS_AHEAD * self->column_step, rows);
            host->load(self->tensor, at, rows, staged[c]);
        }
        for (size_t i = 0; i < rows; i++)
            for (size_t c = 0; c < AT_ONCE; c++) values[i * columns + start + c] = staged[c][i];
    }
}

void factor_load(const factor *self, const opvet_host *host, span rows, span columns,
                 double *values) {
    if (self->load) {
        self->load(self, host, rows, columns, values);
        return;
    }
    size_t first = self->first + rows.first * self->row_step + columns.first * self->column_step;
    if (self->row_step == 1 && rows.count >= 32 && rows.count <= PANEL_COLUMNS &&
        columns.count >= 8) {
        load_transposed(self, host, first, rows.count, columns.count, values);
        return;
    }
    int64_t shape[] = {(int64_t)rows.count, (int64_t)columns.count};
    int64_t strides[] = {(int64_t)self->row_step, (int64_t)self->column_step};
    opvet_tensor view = {.data = opvet_element(self->tensor, first),
                         .rank = 2,
                         .dtype = self->tensor->dtype,
                         .shape = shape};
    if (self->column_step == 1 && self->row_step > columns.count && columns.count >= 32) {
        for (size_t i = 0; i < rows.count; i++) {
            opvet_prefetch(self->tensor, first + (i + ROWS_AHEAD) * self->row_step, columns.count);
            host->load(&view, i * self->row_step, columns.count, values + i * columns.count);
        }
        return;
    }
    if (self->column_step != 1 || self->row_step != columns.count) view.strides = strides;
    host->load(&view, 0, rows.count * columns.count, values);
}

/* The fields of `lines`, for a vector of lines or of one line's terms. */
typedef struct tally {
    opvet_f64v nonzeros, sum, squares, largest, off_sign;
} tally;

OPVET_INLINE void tally_add(tally *total, opvet_f64v x) {
    opvet_f64v magnitude = opvet_abs(x);
    opvet_f64v one = (opvet_f64v)((x != 0) & (opvet_i64v)opvet_f64(1));
    total->nonzeros += one;
    total->sum += magnitude;
    total->squares = opvet_fma(x, x, total->squares);
    total->largest = opvet_max(total->largest, magnitude);
    total->off_sign += opvet_abs(magnitude - one);
}

OPVET_INLINE void tally_lane(const tally *total, int lane, const lines *into, size_t line) {
    into->nonzeros[line] += total->nonzeros[lane];
    into->sum[line] += total->sum[lane];
    into->squares[line] += total->squares[lane];
    if (total->largest[lane] > into->largest[line]) into->largest[line] = total->largest[lane];
    into->off_sign[line] += total->off_sign[lane];
}

static void tally_rows(const double *left, size_t rows, size_t depth, const lines *into) {
    for (size_t i = 0; i < rows; i++, left += depth) {
        tally total = {{0}};
        size_t p = 0;
        for (; p + LANES <= depth; p += LANES) tally_add(&total, opvet_load_f64(left + p));
        for (; p < depth; p++) tally_add(&total, (opvet_f64v){left[p]});
        tally_lane(&total, 0, into, i);
        for (int lane = 1; depth >= LANES && lane < LANES; lane++)
            tally_lane(&total, lane, into, i);
    }
}

typedef opvet_f64v strip[PANEL_DEPTH][2];

static void tally_columns(strip right, size_t depth, const lines *into, size_t first) {
    for (size_t half = 0; half < 2; half++) {
        tally total = {{0}};
        for (size_t p = 0; p < depth; p++) tally_add(&total, right[p][half]);
        for (int lane = 0; lane < LANES; lane++)
            tally_lane(&total, lane, into, first + half * LANES + (size_t)lane);
    }
}

static void clear_lines(const lines *all) {
    memset(all->nonzeros, 0, 5 * (size_t)(all->sum - all->nonzeros) * sizeof(double));
}

/* Adds a run of terms to a tile. With `lost`, Knuth's two-sum keeps what that rounds away. */
OPVET_INLINE void add_tile(size_t rows, const double *left, size_t left_pitch, strip right,
                           span run, double *sums, double *lost, size_t pitch) {
    opvet_f64v tile[TILE_ROWS][2] = {{{0}}};
    for (size_t p = run.first; p < run.first + run.count; p++) {
#pragma GCC unroll 6
        for (size_t i = 0; i < rows; i++) {
            opvet_f64v x = opvet_f64(left[i * left_pitch + p]);
            tile[i][0] = opvet_fma(x, right[p][0], tile[i][0]);
            tile[i][1] = opvet_fma(x, right[p][1], tile[i][1]);
        }
    }
#pragma GCC unroll 12
    for (size_t i = 0; i < 2 * rows; i++) {
        size_t at = i / 2 * pitch + i % 2 * LANES;
        opvet_f64v old = opvet_load_f64(sums + at), term = tile[i / 2][i % 2], sum = old + term;
        opvet_store_f64(sums + at, sum);
        if (!lost) continue;
        opvet_f64v kept = sum - old;
        opvet_store_f64(lost + at,
                        opvet_load_f64(lost + at) + ((old - (sum - kept)) + (term - kept)));
    }
}

OPVET_INLINE void add_rows(size_t rows, const double *left, size_t depth, strip right, double *sums,
                           double *lost, size_t pitch) {
    if (!lost) {
        add_tile(rows, left, depth, right, (span){0, depth}, sums, NULL, pitch);
        return;
    }
    for (size_t i = 0; i * CAREFUL_RUN < depth; i++)
        add_tile(rows, left, depth, right, piece_of(depth, CAREFUL_RUN, i), sums, lost, pitch);
}

__attribute__((noinline)) static void add_strip(size_t rows, const double *left, size_t depth,
                                                strip right, double *sums, double *lost,
                                                size_t pitch) {
    for (size_t i = 0; i < rows;) {
        double *lost_here = lost ? lost + i * pitch : NULL;
        if (rows - i >= TILE_ROWS) {
            add_rows(TILE_ROWS, left + i * depth, depth, right, sums + i * pitch, lost_here, pitch);
            i += TILE_ROWS;
        } else {
            add_rows(1, left + i * depth, depth, right, sums + i * pitch, lost_here, pitch);
            i++;
        }
    }
}

static bool is_careful(const opvet_problem *problem) {
    return problem->outputs->dtype == OPVET_FLOAT64 || problem->accumulate.roundoff < 0x1p-24;
}

/* A strip that ends past the panel's row takes in the next row, in lanes that nobody reads. */
static void add_panel(const product *block, product_room *room, bool of_magnitudes, span terms,
                      span columns) {
    span wanted = {block->columns.first + columns.first, columns.count};
    factor_load(&block->right, block->problem->host, terms, wanted, room->right);
    memset(room->right + terms.count * columns.count, 0, TILE_COLUMNS * sizeof(double));
    opvet_i64v kept = (opvet_i64v){0} + (of_magnitudes ? INT64_MAX : -1);
    bool compensates = !of_magnitudes && is_careful(block->problem);
    strip right;
    for (size_t j = 0; j < columns.count; j += TILE_COLUMNS) {
        for (size_t p = 0; p < terms.count; p++)
            for (size_t half = 0; half < 2; half++) {
                opvet_f64v x = opvet_load_f64(room->right + p * columns.count + j + half * LANES);
                right[p][half] = (opvet_f64v)((opvet_i64v)x & kept);
            }
        size_t at = columns.first + j;
        if (!of_magnitudes) tally_columns(right, terms.count, &room->columns, at);
        add_strip(block->rows.count, room->left, terms.count, right,
                  (of_magnitudes ? room->magnitudes : room->sums) + at,
                  compensates ? room->lost + at : NULL, room->pitch);
    }
}

static void add_panels(const product *block, product_room *room, bool of_magnitudes) {
    size_t piece = even_piece(block->depth, PANEL_DEPTH, CAREFUL_RUN);
    for (size_t p = 0; p * piece < block->depth; p++) {
        span terms = piece_of(block->depth, piece, p);
        factor_load(&block->left, block->problem->host, block->rows, terms, room->left);
        if (of_magnitudes)
            for (size_t i = 0; i < block->rows.count * terms.count; i++)
                room->left[i] = fabs(room->left[i]);
        else
            tally_rows(room->left, block->rows.count, terms.count, &room->rows);
        for (size_t j = 0; j * PANEL_COLUMNS < block->columns.count; j++)
            add_panel(block, room, of_magnitudes, terms,
                      piece_of(block->columns.count, PANEL_COLUMNS, j));
    }
}

static void clear_results(const product *block, const product_room *room, double *results) {
    size_t width = round_up(block->columns.count, TILE_COLUMNS);
    size_t rows = block->rows.count, runs = width == room->pitch ? 1 : rows;
    for (size_t i = 0; i < runs; i++)
        memset(results + i * room->pitch, 0, (runs < rows ? rows : 1) * width * sizeof *results);
}

void product_sum(const product *block, product_room *room) {
    bool compensates = is_careful(block->problem);
    clear_results(block, room, room->sums);
    if (compensates) clear_results(block, room, room->lost);
    clear_lines(&room->rows);
    clear_lines(&room->columns);
    add_panels(block, room, false);
    for (size_t i = 0; compensates && i < block->rows.count; i++) {
        double *sums = room->sums + i * room->pitch;
        const double *lost = room->lost + i * room->pitch;
        for (size_t j = 0; j < block->columns.count; j++)
            sums[j] += fabs(lost[j]) <= DBL_MAX ? lost[j] : 0;
    }
}

void product_sum_magnitudes(const product *block, product_room *room) {
    clear_results(block, room, room->magnitudes);
    add_panels(block, room, true);
}

double product_own_error(const opvet_problem *problem, double terms) {
    return ((is_careful(problem) && terms > CAREFUL_RUN ? CAREFUL_RUN : terms) + 1) *
           OPVET_ROUNDOFF;
}

/* A tile has one own error, so a row whose errors differ widely goes out in pieces. In a narrower
 * output they are 2^-29 of a textbook kernel's, and no rule could tell. */
void emit_with_own_errors(const opvet_problem *problem, opvet_sink *sink, opvet_tile tile,
                          const double *own) {
    if (problem->outputs->dtype != OPVET_FLOAT64) {
        sink->emit(sink, &tile);
        return;
    }
    for (size_t first = 0, end; first < tile.count; first = end) {
        double least = INFINITY, most = 0;
        for (end = first; end < tile.count; end++) {
            if (!isfinite(own[end])) continue;
            if (own[end] > 4 * least || 4 * own[end] < most) break;
            least = own[end] < least ? own[end] : least;
            most = own[end] > most ? own[end] : most;
        }
        opvet_tile part = {.first = tile.first + first,
                           .count = end - first,
                           .exact = tile.exact + first,
                           .error = tile.error + first,
                           .own_absolute = most + opvet_underflow(OPVET_FLOAT64)};
        sink->emit(sink, &part);
    }
}
