/* batch_norm's reference and kernel. Its statistics are given, so a row is one element. */
#pragma once

#include <opvet/kit/rows.h>

typedef struct channel {
    opvet_f64v gamma, beta, mean, root;
} channel;

typedef void channel_formula(const opvet_piece *piece, const channel *of, size_t at);

static inline opvet_rows batch_rows(const opvet_problem *problem) {
    const opvet_tensor *x = problem->inputs;
    return (opvet_rows){opvet_size(x), 1, 1, 0x1e, opvet_product(x, 2, x->rank)};
}

/* A vector spans one channel's elements, or with no further axes several channels. It may run past
 * them, into results that come later. */
OPVET_INLINE void each_channel(const opvet_piece *piece, channel_formula *formula) {
    const double *const *in = piece->in, epsilon = piece->problem->attributes[0].real;
    size_t channels = opvet_size(&piece->problem->inputs[1]), repeat = piece->repeat;
    size_t c = piece->first / repeat % channels, used = piece->first % repeat;
    for (size_t at = 0, run; at < piece->slabs; at += run, used = 0) {
        channel of;
        if (repeat == 1) {
            run = opvet_lesser(channels - c, OPVET_F64_LANES);
            of = (channel){opvet_load_f64(in[1] + c), opvet_load_f64(in[2] + c),
                           opvet_load_f64(in[3] + c), opvet_load_f64(in[4] + c)};
        } else {
            run = opvet_lesser(repeat - used, piece->slabs - at);
            of = (channel){opvet_f64(in[1][c]), opvet_f64(in[2][c]), opvet_f64(in[3][c]),
                           opvet_f64(in[4][c])};
        }
        of.root = opvet_sqrt(of.root + epsilon);
        for (size_t i = 0; i < run; i += OPVET_F64_LANES) formula(piece, &of, at + i);
        c += repeat == 1 ? run : 1;
        if (c == channels) c = 0;
    }
}

static inline void reference_vector(const opvet_piece *piece, const channel *of, size_t at) {
    double u = piece->problem->compute.roundoff + OPVET_ROUNDOFF;
    opvet_f64v x = opvet_load_f64(piece->in[0] + at), scale = of->gamma / of->root;
    opvet_store_f64(piece->out[0] + at, (x - of->mean) * scale + of->beta);
    opvet_store_f64(piece->error + at,
                    10 * u * (opvet_abs(x) + opvet_abs(of->mean)) * opvet_abs(scale) +
                        2 * u * opvet_abs(of->beta));
}

OPVET_FLATTEN static void batch_reference(opvet_piece *piece) {
    each_channel(piece, reference_vector);
    piece->own_relative = 6 * OPVET_ROUNDOFF;
}

static inline void kernel_vector(const opvet_piece *piece, const channel *of, size_t at) {
    opvet_f64v scale = of->gamma / of->root, shift = of->beta - of->mean * scale;
    opvet_store_f64(piece->out[0] + at, opvet_fma(opvet_load_f64(piece->in[0] + at), scale, shift));
}

OPVET_FLATTEN static void batch_kernel(opvet_piece *piece) { each_channel(piece, kernel_vector); }

/* x over the root of a usual variance, times a usual gamma, must not overflow. */
static void batch_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    if (input == 0) values->largest = problem->compute.largest / 256;
}
