/* Drivers for reductions that add up a term of each float: compensated sums for the reference, and
 * blocked ones for the kernel. The two share the walk and no arithmetic. */
#ifndef OPVET_KIT_SUM_H
#define OPVET_KIT_SUM_H

#include "blocked.h"

/* An operator's `add` calls opvet_add_compensated or opvet_add_blocked with its term. */
typedef void opvet_adder(const opvet_problem *problem, const opvet_patch *patch,
                         opvet_totals *totals);

/* opvet_sum_share, for a block's sums. */
static inline double opvet_sum_error(const opvet_block *block, size_t length) {
    return opvet_sum_share(block->problem, (double)length);
}

/* For `tailor`: no sum of `length` elements of the first input, floats or signed, overflows. */
static inline void opvet_tailor_summands(const opvet_problem *problem, size_t length,
                                         opvet_values *values) {
    opvet_dtype dtype = problem->inputs[0].dtype;
    double range = ldexp(1, 8 * (int)opvet_dtype_size(dtype) - 2);
    values->largest = opvet_dtype_is_float(dtype)
                          ? opvet_largest_term(problem, length)
                          : fmax(range / (double)opvet_greater(length, 1), 1);
}

/* Sums of whole numbers are exact in any order, up to this sum of their sizes. So they show one
 * lost term in a row whose usual bound would hide it. */
static inline double opvet_exact_up_to(const opvet_problem *problem) {
    return 1 / fmax(problem->compute.roundoff, problem->accumulate.roundoff);
}

#define OPVET_WHOLE_BOUND                                                                          \
    "Whole numbers add up exactly while the terms' sizes total under 1 / max(u, v)"

/* It may deny it of 2^52 and more. */
static inline bool opvet_is_whole(double x) { return (fabs(x) + 0x1p52) - 0x1p52 - fabs(x) == 0; }

/* The `gen` hook for a pattern "signs", in which every term is 1 or -1. */
static inline opvet_status opvet_gen_signs(const opvet_problem *problem, const opvet_fill *fill) {
    if (strcmp(fill->pattern, "signs") != 0) return OPVET_DECLINED;
    uint32_t words[OPVET_BLOCK];
    double values[OPVET_BLOCK];
    problem->host->random(fill->seed, 0, fill->first, fill->count, words);
    for (size_t i = 0; i < fill->count; i++) values[i] = 1 - 2 * (int32_t)(words[i] & 1);
    problem->host->store(problem->inputs[fill->input].dtype, values, fill->count, fill->elements);
    return OPVET_OK;
}

/* The reference's arithmetic. A total is value + residue, where the residue collects what each
 * addition rounded away (Knuth's TwoSum). */

static inline void opvet_two_sum(opvet_f64v *value, opvet_f64v *residue, opvet_f64v term) {
    opvet_f64v sum = *value + term, taken = sum - *value;
    *residue += (*value - (sum - taken)) + (term - taken);
    *value = sum;
}

static inline void opvet_clear_compensated(opvet_totals *totals, size_t count) {
    memset(totals->value, 0, (count + OPVET_REDUCE_LANES) * sizeof(double));
    memset(totals->residue, 0, (count + OPVET_REDUCE_LANES) * sizeof(double));
}

static inline void opvet_merge_compensated(opvet_totals *to, const opvet_totals *from,
                                           const opvet_pairing *pairing) {
    const opvet_pairing own = *pairing;
    for (size_t i = 0; i < own.count; i += OPVET_F64_LANES) {
        size_t lanes = opvet_lesser(own.count - i, OPVET_F64_LANES);
        size_t target = own.to + i * own.to_step, source = own.from + i * own.from_step;
        opvet_f64v value = opvet_load_spaced_f64(to->value + target, own.to_step, lanes);
        opvet_f64v residue = opvet_load_spaced_f64(to->residue + target, own.to_step, lanes);
        for (size_t row = 0; row < own.rows; row++, source += own.stride) {
            residue += opvet_load_spaced_f64(from->residue + source, own.from_step, lanes);
            opvet_two_sum(&value, &residue,
                          opvet_load_spaced_f64(from->value + source, own.from_step, lanes));
        }
        opvet_store_spaced_f64(to->value + target, own.to_step, value, lanes);
        opvet_store_spaced_f64(to->residue + target, own.to_step, residue, lanes);
    }
}

/* Adds dense rows, which have a vector of padding after them. */
OPVET_INLINE void opvet_add_rows_compensated(const double *x, size_t rows, size_t columns,
                                             double *values, double *residues,
                                             opvet_term_f64 *term) {
    for (size_t column = 0; column < columns; column += OPVET_F64_LANES) {
        opvet_i64v inside = opvet_first_lanes_f64(columns - column);
        opvet_f64v value = opvet_load_f64(values + column);
        opvet_f64v residue = opvet_load_f64(residues + column);
        for (size_t row = 0; row < rows; row++) {
            opvet_f64v next = term(opvet_load_f64(x + row * columns + column));
            opvet_two_sum(&value, &residue, (opvet_f64v)((opvet_i64v)next & inside));
        }
        opvet_store_f64(values + column, value);
        opvet_store_f64(residues + column, residue);
    }
}

OPVET_INLINE void opvet_add_compensated(const opvet_problem *problem, const opvet_patch *patch,
                                        opvet_totals *totals, opvet_term_f64 *term) {
    OPVET_ALIGNED double x[OPVET_PATCH_ROOM];
    for (size_t row = 0, rows; row < patch->rows; row += rows) {
        rows = opvet_load_patch(problem, patch, row, x);
        opvet_add_rows_compensated(x, rows, patch->columns, totals->value + patch->total,
                                   totals->residue + patch->total, term);
    }
}

/* The `prepare` hook of a sum, whose `release` is `free`. A unit of work is a tile. */
static inline opvet_status opvet_prepare_sums(const opvet_problem *problem, opvet_work *work,
                                              opvet_adder *add) {
    opvet_arithmetic arithmetic = {opvet_clear_compensated, add, opvet_merge_compensated,
                                   OPVET_STACK};
    return opvet_prepare_reduction(problem, work, &arithmetic);
}

/* Turns block->count sums of `length` terms into results, in place, and gives their allowed
 * errors. block->own_relative comes with the sums' error, for terms of one sign: add to it. */
typedef void opvet_sum_reference(opvet_block *block, size_t length, double *y, double *error);

/* The `ref` hook of a sum. */
OPVET_INLINE opvet_status opvet_ref_sums(const opvet_problem *problem, size_t first, size_t count,
                                         opvet_sink *sink, opvet_adder *add,
                                         opvet_sum_reference *formula) {
    opvet_arithmetic arithmetic = {opvet_clear_compensated, add, opvet_merge_compensated,
                                   OPVET_STACK};
    opvet_reduction walk;
    opvet_reduction_plan(&walk, problem, &arithmetic);
    walk.partial = (opvet_totals *)problem->state;
    /* The residues are a plain sum, which loses depth^2 roundoffs of a roundoff. */
    double depth =
        (double)(opvet_ceil_div(walk.lines.count, walk.segments) + walk.apart + walk.segments);

    OPVET_ALIGNED opvet_totals totals;
    for (size_t tile = first; tile < first + count; tile++) {
        opvet_extent extent = opvet_reduction_tile(&walk, tile, &totals);
        opvet_block block = opvet_blocks(problem, extent.first, extent.count);
        opvet_next_block(&block);
        /* An infinite sum has a NaN for its residue. */
        for (size_t i = 0; i < extent.count; i++)
            totals.value[i] += fabs(totals.value[i]) <= DBL_MAX ? totals.residue[i] : 0;
        block.own_relative = (1 + depth * depth * OPVET_ROUNDOFF) * OPVET_ROUNDOFF;
        formula(&block, walk.length, totals.value, totals.residue);
        opvet_block_emit(&block, sink, totals.value, totals.residue);
    }
    return OPVET_OK;
}

/* The kernel's arithmetic. */

static inline void opvet_clear_blocked(opvet_totals *totals, size_t count) {
    memset(totals->value, 0, (count + OPVET_REDUCE_LANES) * sizeof(double));
}

static inline void opvet_merge_blocked(opvet_totals *to, const opvet_totals *from,
                                       const opvet_pairing *pairing) {
    const opvet_pairing own = *pairing;
    for (size_t i = 0; i < own.count; i += OPVET_F64_LANES) {
        size_t lanes = opvet_lesser(own.count - i, OPVET_F64_LANES);
        double *target = to->value + own.to + i * own.to_step;
        const double *source = from->value + own.from + i * own.from_step;
        opvet_f64v sum = opvet_load_spaced_f64(target, own.to_step, lanes);
        for (size_t row = 0; row < own.rows; row++)
            sum += opvet_load_spaced_f64(source + row * own.stride, own.from_step, lanes);
        opvet_store_spaced_f64(target, own.to_step, sum, lanes);
    }
}

static inline opvet_f32v opvet_plus_f32(opvet_f32v a, opvet_f32v b) { return a + b; }

static inline opvet_f64v opvet_plus_f64(opvet_f64v a, opvet_f64v b) { return a + b; }

OPVET_INLINE void opvet_add_blocked(const opvet_problem *problem, const opvet_patch *patch,
                                    opvet_totals *totals, opvet_term_f32 *f32,
                                    opvet_term_f64 *f64) {
    const opvet_blocking how = {f32, f64, opvet_plus_f32, opvet_plus_f64, 0};
    opvet_join_blocked(problem, patch, totals, how);
}

/* The `launch` hook of a sum. */
static inline opvet_status opvet_launch_sums(const opvet_problem *problem, opvet_adder *add,
                                             opvet_finish *finish) {
    opvet_arithmetic arithmetic = {opvet_clear_blocked, add, opvet_merge_blocked, 0};
    return opvet_launch_reduction(problem, &arithmetic, finish);
}

/* An opvet_finish. */
static inline void opvet_finish_mean(const opvet_reduction *walk, opvet_totals *totals,
                                     size_t count) {
    double reciprocal = 1 / (double)walk->length;
    for (size_t i = 0; i < count; i++) totals->value[i] *= reciprocal;
}

#endif
