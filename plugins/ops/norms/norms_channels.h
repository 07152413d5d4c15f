/* The norms that have a gamma and a beta for each channel: group_norm and batch_norm. */
#pragma once

#include "norms_formulas.h"

/* The tables' entries for a vector of elements. */
typedef struct channel {
    opvet_f64v gamma, beta;
    opvet_f64v mean, root; /* batch_norm's */
} channel;

typedef bounded channel_formula(const opvet_piece *piece, const channel *of, size_t at);

static inline opvet_f64v entries(const opvet_piece *piece, int table, size_t c) {
    return piece->repeat == 1 ? opvet_load_f64(piece->in[table] + c)
                              : opvet_f64(piece->in[table][c]);
}

OPVET_INLINE void write_lanes(double *to, opvet_f64v x, size_t left) {
    if (left < OPVET_F64_LANES)
        x = opvet_select(opvet_first_lanes_f64(left), x, opvet_load_f64(to));
    opvet_store_f64(to, x);
}

/* A vector spans one channel's elements, or with no further axes several channels. */
OPVET_INLINE void each_channel(const opvet_piece *whole, channel_formula *formula,
                               bool has_errors) {
    const opvet_piece piece = *whole;
    const opvet_problem *problem = piece.problem;
    size_t size = piece.slabs * piece.length, used = piece.first % piece.repeat;
    for (size_t at = 0, c = 0, run; at < size; at += run, used = 0) {
        run = opvet_lesser(piece.repeat == 1 ? OPVET_F64_LANES : piece.repeat - used, size - at);
        channel of = {entries(&piece, 1, c), entries(&piece, 2, c)};
        if (problem->input_count > 3) {
            of.mean = entries(&piece, 3, c);
            of.root = opvet_sqrt(entries(&piece, 4, c) + epsilon_of(problem));
        }
        for (size_t i = 0; i < run; i += OPVET_F64_LANES) {
            bounded y = formula(&piece, &of, at + i);
            write_lanes(piece.out[0] + at + i, y.value, run - i);
            if (has_errors) write_lanes(piece.error + at + i, y.error, run - i);
        }
        c += piece.repeat == 1 ? run : 1;
    }
}

static inline double roundoff_of(const opvet_piece *piece) {
    return piece->problem->compute.roundoff + OPVET_ROUNDOFF;
}

static inline bounded group_reference_vector(const opvet_piece *piece, const channel *of,
                                             size_t at) {
    bounded h = {opvet_load_f64(piece->out[0] + at), opvet_load_f64(piece->error + at)};
    bounded y = reference_affine(h, of->gamma, of->beta, roundoff_of(piece));
    return (bounded){y.value, opvet_select(h.error == UNDEFINED, h.error, y.error)};
}

static inline bounded group_kernel_vector(const opvet_piece *piece, const channel *of, size_t at) {
    return (bounded){opvet_fma(opvet_load_f64(piece->out[0] + at), of->gamma, of->beta)};
}

static void group_reference(opvet_piece *piece) {
    opvet_each_panel(piece, plain_reference, 1, true);
    each_channel(piece, group_reference_vector, true);
}

static void group_kernel(opvet_piece *piece) {
    opvet_each_panel(piece, plain_kernel, 1, false);
    each_channel(piece, group_kernel_vector, false);
}

/* batch_norm's statistics are given, so a row is one element. */
static inline opvet_rows batch_rows(const opvet_problem *problem) {
    const opvet_tensor *x = problem->inputs;
    return (opvet_rows){opvet_size(x), 1, 1, 0x1e, opvet_product(x, 2, x->rank)};
}

static inline bounded batch_reference_vector(const opvet_piece *piece, const channel *of,
                                             size_t at) {
    double u = roundoff_of(piece);
    opvet_f64v x = opvet_load_f64(piece->in[0] + at), r = 1 / of->root;
    bounded h = {(x - of->mean) * r, (opvet_abs(x) + opvet_abs(of->mean)) * (10 * u * r)};
    return reference_affine(h, of->gamma, of->beta, u);
}

static inline bounded batch_kernel_vector(const opvet_piece *piece, const channel *of, size_t at) {
    opvet_f64v scale = of->gamma / of->root, shift = of->beta - of->mean * scale;
    return (bounded){opvet_fma(opvet_load_f64(piece->in[0] + at), scale, shift)};
}

static void batch_reference(opvet_piece *piece) {
    each_channel(piece, batch_reference_vector, true);
    piece->own_relative = 6 * OPVET_ROUNDOFF;
}

static void batch_kernel(opvet_piece *piece) { each_channel(piece, batch_kernel_vector, false); }

/* x over the root of a usual variance, times a usual gamma, must not overflow. */
static void batch_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    if (input == 0) values->largest = problem->compute.largest / 256;
}
