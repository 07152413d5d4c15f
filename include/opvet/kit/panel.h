/* Rows as vectors, so that one formula serves long rows, short ones and strided ones.
 *
 * A panel is either one row, cut into vectors, or a row in each lane. A formula loops over its
 * vectors, and gets a row's total, in every lane of that row, from the functions here. */
#ifndef OPVET_KIT_PANEL_H
#define OPVET_KIT_PANEL_H

#include "rows.h"
#include "sum.h"

typedef double opvet_lanes __attribute__((vector_size(OPVET_VECTOR_BYTES), aligned(8)));

typedef struct opvet_panel {
    opvet_i64v last; /* the lanes of the last vector that belong to the row */
    const opvet_problem *problem;
    size_t count;  /* of vectors */
    double length; /* of a row */
    bool is_one_row;
    const opvet_lanes *in[OPVET_PANEL_ARRAYS - 2];
    opvet_lanes *out, *error; /* both may serve as scratch first; a kernel's errors are not read */

    /* A reference's units of error. The roundoffs count its own float64 arithmetic too. */
    double roundoff;  /* u */
    double sum_error; /* n v */
    double underflow; /* what one operation may lose to it */
    double own_relative;
} opvet_panel;

typedef void opvet_panel_formula(opvet_panel *panel);

static inline size_t opvet_row_column(const opvet_piece *piece, size_t row) {
    return piece->width > 1 ? row % piece->width : 0;
}

/* Where a row starts in an array of rows of that length. */
static inline size_t opvet_row_start_in(const opvet_piece *piece, size_t row, size_t length) {
    size_t column = opvet_row_column(piece, row);
    return (row - column) * length + column;
}

static inline size_t opvet_row_start(const opvet_piece *piece, size_t row) {
    return opvet_row_start_in(piece, row, piece->length);
}

/* Rows past the piece's last repeat it. */
static inline void opvet_lane_starts(const opvet_piece *piece, size_t row, size_t *starts) {
    size_t start = opvet_row_start(piece, row), column = opvet_row_column(piece, row);
    for (size_t lane = 0; lane < OPVET_F64_LANES; lane++) {
        starts[lane] = start;
        if (row + lane + 1 >= piece->slabs * piece->width) continue;
        start++;
        if (++column < piece->width) continue;
        column = 0;
        start += (piece->length - 1) * piece->width;
    }
}

static inline bool opvet_are_neighbours(const size_t *starts) {
    size_t last = OPVET_F64_LANES - 1;
    return starts[last] == starts[0] + last && starts[last] == starts[last - 1] + 1;
}

static inline void opvet_pack(const opvet_piece *piece, const size_t *starts, const double *from,
                              double *to) {
    size_t length = piece->length, width = piece->width;
    if (!piece->in_lanes) {
        for (size_t i = 0; i < length; i++) to[i] = from[starts[0] + i * width];
        opvet_store_f64(to + length, opvet_f64(0));
    } else if (opvet_are_neighbours(starts)) {
        for (size_t i = 0; i < length; i++)
            opvet_store_f64(to + i * OPVET_F64_LANES, opvet_load_f64(from + starts[0] + i * width));
    } else {
        for (size_t i = 0; i < length; i++) {
            opvet_f64v next = {0};
#pragma GCC unroll 8
            for (size_t lane = 0; lane < OPVET_F64_LANES; lane++)
                next[lane] = from[starts[lane] + i * width];
            opvet_store_f64(to + i * OPVET_F64_LANES, next);
        }
    }
}

static inline void opvet_unpack(const opvet_piece *piece, const size_t *starts, const double *from,
                                double *to) {
    size_t length = piece->length, width = piece->width;
    size_t lanes = piece->in_lanes ? OPVET_F64_LANES : 1;
    if (piece->in_lanes && opvet_are_neighbours(starts)) {
        for (size_t i = 0; i < length; i++)
            opvet_store_f64(to + starts[0] + i * width, opvet_load_f64(from + i * lanes));
        return;
    }
    for (size_t lane = 0; lane < lanes && (!lane || starts[lane] != starts[lane - 1]); lane++)
        for (size_t i = 0, start = starts[lane]; i < length; i++)
            to[start + i * width] = from[i * lanes + lane];
}

static inline opvet_panel opvet_panel_for(const opvet_piece *piece) {
    const opvet_problem *problem = piece->problem;
    size_t length = piece->length;
    opvet_panel panel;
    memset(&panel, 0, sizeof panel);
    panel.problem = problem;
    panel.length = (double)length;
    panel.is_one_row = !piece->in_lanes;
    panel.count = piece->in_lanes ? length : opvet_ceil_div(length, OPVET_F64_LANES);
    panel.last = opvet_first_lanes_f64(piece->in_lanes ? OPVET_F64_LANES
                                                       : (length - 1) % OPVET_F64_LANES + 1);
    panel.roundoff = problem->compute.roundoff + OPVET_ROUNDOFF;
    panel.sum_error = opvet_sum_share(problem, panel.length);
    panel.underflow = opvet_underflow_loss(problem);
    return panel;
}

/* A piece's formula, made of a panel's, which sees the first `inputs`. */
static inline void opvet_each_panel(opvet_piece *piece, opvet_panel_formula *formula,
                                    int32_t inputs, bool has_errors) {
    opvet_panel panel = opvet_panel_for(piece);
    size_t lanes = piece->in_lanes ? OPVET_F64_LANES : 1;
    size_t each = opvet_padded(piece->length * lanes), starts[OPVET_F64_LANES] = {0};
    bool is_direct = !piece->in_lanes && piece->width == 1;
    for (size_t row = 0; row < piece->slabs * piece->width; row += lanes) {
        size_t start = row * piece->length;
        if (!is_direct) opvet_lane_starts(piece, row, starts);
        for (int32_t i = 0; i < inputs; i++) {
            double *packed = piece->spare + (size_t)(i + 2) * each;
            if (!is_direct) opvet_pack(piece, starts, piece->in[i], packed);
            panel.in[i] = (const opvet_lanes *)(is_direct ? piece->in[i] + start : packed);
        }
        panel.out = (opvet_lanes *)(is_direct ? piece->out[0] + start : piece->spare);
        panel.error = (opvet_lanes *)(is_direct ? piece->error + start : piece->spare + each);
        formula(&panel);
        if (is_direct) continue;
        opvet_unpack(piece, starts, piece->spare, piece->out[0]);
        if (has_errors) opvet_unpack(piece, starts, piece->spare + each, piece->error);
    }
    piece->own_relative = panel.own_relative;
}

/* Like OPVET_ROW_METHOD, for formulas of panels. */
#define OPVET_PANEL_METHOD(name, rows_of, reference, kernel)                                       \
    static void name##_reference_piece(opvet_piece *piece) {                                       \
        opvet_each_panel(piece, reference, piece->problem->input_count, true);                     \
    }                                                                                              \
    static void name##_kernel_piece(opvet_piece *piece) {                                          \
        opvet_each_panel(piece, kernel, piece->problem->input_count, false);                       \
    }                                                                                              \
    OPVET_ROW_METHOD(name, rows_of, name##_reference_piece, name##_kernel_piece, true)

/* Each lane changes places with the one `distance` away, a constant power of two. */
OPVET_INLINE opvet_f64v opvet_swap_lanes(opvet_f64v x, size_t distance) {
    opvet_f64v swapped = x;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < OPVET_F64_LANES; lane++) swapped[lane] = x[lane ^ distance];
    return swapped;
}

typedef opvet_f64v opvet_pair_term(opvet_f64v a, opvet_f64v b);

static inline opvet_f64v opvet_term_first(opvet_f64v a, opvet_f64v b) { return (void)b, a; }
static inline opvet_f64v opvet_term_sum(opvet_f64v a, opvet_f64v b) { return a + b; }
static inline opvet_f64v opvet_term_product(opvet_f64v a, opvet_f64v b) { return a * b; }
static inline opvet_f64v opvet_term_greater(opvet_f64v a, opvet_f64v b) { return opvet_max(a, b); }
static inline opvet_f64v opvet_term_size(opvet_f64v a, opvet_f64v b) {
    return (void)b, opvet_abs(a);
}
static inline opvet_f64v opvet_term_product_size(opvet_f64v a, opvet_f64v b) {
    return opvet_abs(a * b);
}

/* Joins the lanes that share a row. */
OPVET_INLINE opvet_f64v opvet_across(const opvet_panel *panel, opvet_pair_term *join,
                                     opvet_f64v x) {
    if (!panel->is_one_row) return x;
#pragma GCC unroll 3
    for (size_t distance = 1; distance < OPVET_F64_LANES; distance *= 2)
        x = join(x, opvet_swap_lanes(x, distance));
    return x;
}

/* Joins the terms of a row, in no particular order. */
OPVET_INLINE opvet_f64v opvet_row_fold(const opvet_panel *panel, opvet_pair_term *join,
                                       double neutral, opvet_pair_term *term, const opvet_lanes *a,
                                       const opvet_lanes *b) {
    size_t last = panel->count - 1, i = 0;
    opvet_f64v none = opvet_f64(neutral), totals[4] = {none, none, none, none};
    for (; i + 4 <= last; i += 4) {
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++) totals[k] = join(term(a[i + k], b[i + k]), totals[k]);
    }
    opvet_f64v total = join(join(totals[0], totals[1]), join(totals[2], totals[3]));
    for (; i < last; i++) total = join(term(a[i], b[i]), total);
    total = join(opvet_select_f64(panel->last, term(a[last], b[last]), none), total);
    return opvet_across(panel, join, total);
}

/* A plain sum: a kernel's, or one that only scales an error. */
OPVET_INLINE opvet_f64v opvet_row_sum(const opvet_panel *panel, opvet_pair_term *term,
                                      const opvet_lanes *a, const opvet_lanes *b) {
    return opvet_row_fold(panel, opvet_term_sum, 0, term, a, b);
}

/* NaN is passed over. */
static inline opvet_f64v opvet_row_max(const opvet_panel *panel, const opvet_lanes *x) {
    return opvet_row_fold(panel, opvet_term_greater, -INFINITY, opvet_term_first, x, x);
}

/* A reference's sum, as good as rounded once. */
OPVET_INLINE opvet_f64v opvet_row_exact_sum(const opvet_panel *panel, opvet_pair_term *term,
                                            const opvet_lanes *a, const opvet_lanes *b) {
    size_t last = panel->count - 1;
    opvet_f64v value = opvet_select_f64(panel->last, term(a[last], b[last]), opvet_f64(0));
    opvet_f64v residue = {0};
    for (size_t i = 0; i < last; i++) opvet_two_sum(&value, &residue, term(a[i], b[i]));
    if (panel->is_one_row) {
#pragma GCC unroll 3
        for (size_t distance = 1; distance < OPVET_F64_LANES; distance *= 2) {
            residue += opvet_swap_lanes(residue, distance);
            opvet_two_sum(&value, &residue, opvet_swap_lanes(value, distance));
        }
    }
    return opvet_select(opvet_abs(value) <= DBL_MAX, value + residue, value);
}

#endif
