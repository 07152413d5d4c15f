/* Any reduction on the walk of kit/reduce.h, from two functions of vectors: one lifts elements to
 * tallies, and one joins tallies, in any order. */
#ifndef OPVET_KIT_FOLD_H
#define OPVET_KIT_FOLD_H

#include "reduce.h"

/* A vector of opvet_totals. A field may hold the bits of integers. */
typedef struct opvet_tally {
    opvet_f64v value, residue, extra;
} opvet_tally;

typedef opvet_tally opvet_join(opvet_tally a, opvet_tally b);

/* `x` holds wide elements, and `index` their places in the input, or those of elements of the
 * same row of a neighbouring slab. */
typedef opvet_tally opvet_lift(opvet_f64v x, opvet_i64v index, const void *context);

/* `fields` is a constant: how many of a tally's are used. */
OPVET_INLINE opvet_tally opvet_load_tally(const opvet_totals *totals, size_t at, size_t step,
                                          size_t lanes, int fields) {
    opvet_tally tally = {opvet_load_spaced_f64(totals->value + at, step, lanes), {0}, {0}};
    if (fields > 1) tally.residue = opvet_load_spaced_f64(totals->residue + at, step, lanes);
    if (fields > 2) tally.extra = opvet_load_spaced_f64(totals->extra + at, step, lanes);
    return tally;
}

OPVET_INLINE void opvet_store_tally(opvet_totals *totals, size_t at, size_t step, size_t lanes,
                                    int fields, opvet_tally tally) {
    opvet_store_spaced_f64(totals->value + at, step, tally.value, lanes);
    if (fields > 1) opvet_store_spaced_f64(totals->residue + at, step, tally.residue, lanes);
    if (fields > 2) opvet_store_spaced_f64(totals->extra + at, step, tally.extra, lanes);
}

OPVET_INLINE void opvet_fold_merge(opvet_totals *to, const opvet_totals *from, opvet_pairing own,
                                   int fields, opvet_join *join) {
    for (size_t i = 0; i < own.count; i += OPVET_F64_LANES) {
        size_t lanes = opvet_lesser(own.count - i, OPVET_F64_LANES);
        size_t target = own.to + i * own.to_step, source = own.from + i * own.from_step;
        opvet_tally tally = opvet_load_tally(to, target, own.to_step, lanes, fields);
        for (size_t row = 0; row < own.rows; row++, source += own.stride)
            tally = join(tally, opvet_load_tally(from, source, own.from_step, lanes, fields));
        opvet_store_tally(to, target, own.to_step, lanes, fields, tally);
    }
}

OPVET_INLINE void opvet_fold_add(const opvet_problem *problem, const opvet_patch *patch,
                                 opvet_totals *totals, int fields, opvet_join *join,
                                 opvet_lift *lift, const void *context) {
    OPVET_ALIGNED double x[OPVET_PATCH_ROOM];
    size_t columns = patch->columns, stride = patch->stride;
    opvet_i64v order = {0};
    for (size_t lane = 0; lane < OPVET_F64_LANES; lane++)
        order[lane] = patch->is_stack ? 0 : (int64_t)lane;
    for (size_t row = 0, rows; row < patch->rows; row += rows) {
        rows = opvet_load_patch(problem, patch, row, x);
        for (size_t column = 0; column < columns; column += OPVET_F64_LANES) {
            size_t at = patch->total + column;
            opvet_i64v index =
                order + (int64_t)(patch->first + row * stride + (patch->is_stack ? 0 : column));
            opvet_tally before = opvet_load_tally(totals, at, 1, OPVET_F64_LANES, fields);
            opvet_tally tally = before;
            for (size_t i = 0; i < rows; i++, index += (int64_t)stride)
                tally = join(tally, lift(opvet_load_f64(x + i * columns + column), index, context));
            opvet_i64v inside = opvet_first_lanes_f64(columns - column);
            tally.value = opvet_select(inside, tally.value, before.value);
            tally.residue = opvet_select(inside, tally.residue, before.residue);
            tally.extra = opvet_select(inside, tally.extra, before.extra);
            opvet_store_tally(totals, at, 1, OPVET_F64_LANES, fields, tally);
        }
    }
}

/* Defines name_clear and name_merge, for an opvet_arithmetic, from the function name_join. The
 * last arguments are the fields of the tally of no elements. */
#define OPVET_FOLD(name, fields, ...)                                                              \
    enum { name##_fields = (fields) };                                                             \
    static void name##_clear(opvet_totals *totals, size_t count) {                                 \
        opvet_tally none = {__VA_ARGS__};                                                          \
        for (size_t i = 0; i < count + OPVET_F64_LANES; i += OPVET_F64_LANES)                      \
            opvet_store_tally(totals, i, 1, OPVET_F64_LANES, fields, none);                        \
    }                                                                                              \
    static void name##_merge(opvet_totals *to, const opvet_totals *from,                           \
                             const opvet_pairing *pairing) {                                       \
        opvet_fold_merge(to, from, *pairing, fields, name##_join);                                 \
    }

/* Defines the opvet_arithmetic `name`: a fold of what `lift` makes. `context` may use `problem`. */
#define OPVET_ARITHMETIC(name, fold, lift, context)                                                \
    OPVET_FLATTEN static void name##_add(const opvet_problem *problem, const opvet_patch *patch,   \
                                         opvet_totals *totals) {                                   \
        opvet_fold_add(problem, patch, totals, fold##_fields, fold##_join, lift, context);         \
    }                                                                                              \
    static const opvet_arithmetic name = {fold##_clear, name##_add, fold##_merge, OPVET_STACK}

/* Turns block->count totals into exact results, as wide elements in totals->value, and their
 * allowed errors, in totals->residue. */
typedef void opvet_conclusion(opvet_block *block, size_t length, opvet_totals *totals);

static inline opvet_status opvet_ref_fold(const opvet_problem *problem, size_t first, size_t count,
                                          opvet_sink *sink, const opvet_arithmetic *arithmetic,
                                          opvet_conclusion *conclude) {
    opvet_reduction walk;
    opvet_reduction_plan(&walk, problem, arithmetic);
    walk.partial = (opvet_totals *)problem->state;
    OPVET_ALIGNED opvet_totals totals;
    for (size_t tile = first; tile < first + count; tile++) {
        opvet_extent extent = opvet_reduction_tile(&walk, tile, &totals);
        opvet_block block = opvet_blocks(problem, extent.first, extent.count);
        opvet_next_block(&block);
        conclude(&block, walk.length, &totals);
        if (opvet_dtype_is_float(problem->outputs[0].dtype))
            opvet_block_emit(&block, sink, totals.value, totals.residue);
        else
            opvet_block_emit_integers(&block, sink, (const int64_t *)totals.value);
    }
    return OPVET_OK;
}

/* Defines a reduction's hooks, from expressions that may use `problem`. OPVET_FOLD_HOOKS(name)
 * lists them in its descriptor. */
#define OPVET_FOLD_METHOD(...)                                                                     \
    OPVET_FOLD_METHOD_BY(opvet_prepare_reduction, opvet_ref_fold, __VA_ARGS__)

/* The same, with two functions of those types in their place. */
#define OPVET_FOLD_METHOD_BY(prepare, fold, name, reference, conclude, launching)                  \
    static opvet_status name##_prepare(const opvet_problem *problem, opvet_work *work) {           \
        return prepare(problem, work, reference);                                                  \
    }                                                                                              \
    static opvet_status name##_ref(const opvet_problem *problem, size_t first, size_t count,       \
                                   opvet_sink *sink) {                                             \
        return fold(problem, first, count, sink, reference, conclude);                             \
    }                                                                                              \
    static opvet_status name##_launch(const opvet_problem *problem) { return launching; }

#define OPVET_FOLD_HOOKS(name)                                                                     \
    .cases = opvet_reduction_cases, .prepare = name##_prepare, .release = free, .ref = name##_ref, \
    .launch = name##_launch

static inline opvet_f64v opvet_bits_of(int64_t integer) {
    const opvet_i64v zero = {0};
    return (opvet_f64v)(zero + integer);
}

static inline bool opvet_takes_floats(const opvet_problem *problem) {
    return opvet_dtype_is_float(problem->inputs[0].dtype);
}

#endif
