/* The driver of the catalogue's elementwise and broadcasting operators. */
#pragma once

#include <opvet/kit/shape.h>
#include <opvet/plugin.h>

#include "functions.h"
#include "reference.h"

/* An operator's formulas, for cases of floats and for the others. */
typedef struct map_parts {
    map_reference *reference;
    opvet_span_kernel *kernel;
    map_excuse *excuse; /* optional */
    map_reference *integer_reference;
    opvet_span_kernel *integer_kernel;
} map_parts;

static inline bool map_takes_floats(const map_parts *parts, const opvet_problem *problem) {
    return !parts->integer_kernel || (parts->kernel && opvet_dtype_is_float(problem->dtype));
}

/* Defines `name_op` from its traits, its map_parts in brackets, and fields of opvet_operator. */
#define MAP_OP(op, op_traits, parts, ...)                                                          \
    static const map_parts op##_parts = {MAP_LIST parts};                                          \
    static opvet_status op##_ref(const opvet_problem *problem, size_t first, size_t count,         \
                                 opvet_sink *sink) {                                               \
        bool floats = map_takes_floats(&op##_parts, problem);                                      \
        return map_ref(problem, first, count, sink,                                                \
                       floats ? op##_parts.reference : op##_parts.integer_reference,               \
                       !(OPVET_EXACT & (op_traits)));                                              \
    }                                                                                              \
    static void op##_compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {  \
        map_forgive(problem, tile, wrong, op##_parts.excuse);                                      \
    }                                                                                              \
    static void op##_span(const opvet_span *span) {                                                \
        bool floats = map_takes_floats(&op##_parts, span->problem);                                \
        map_run(span, floats ? op##_parts.kernel : op##_parts.integer_kernel);                     \
    }                                                                                              \
    static opvet_status op##_launch(const opvet_problem *problem) {                                \
        return opvet_launch_elementwise(problem, op##_span);                                       \
    }                                                                                              \
    static const opvet_operator op##_op = {.name = #op,                                            \
                                           .traits = (op_traits) | OPVET_FORGIVES,                 \
                                           .ref = op##_ref,                                        \
                                           .compare = op##_compare,                                \
                                           .launch = op##_launch,                                  \
                                           .supports =                                             \
                                               OPVET_SUPPORTS_INPLACE | OPVET_SUPPORTS_STRIDES,    \
                                           __VA_ARGS__}

/* clang-format off */
#define MAP_SIGNED OPVET_INT8, OPVET_INT16, OPVET_INT32, OPVET_INT64
#define MAP_INTEGERS MAP_SIGNED, OPVET_UINT8, OPVET_UINT16, OPVET_UINT32, OPVET_UINT64

/* The usual tensors. The arguments are the fields of each input's opvet_values. */
#define MAP_X(...) .inputs = {{"x", .values = {__VA_ARGS__}}}
#define MAP_AB(...) .inputs = {{"a", .values = {__VA_ARGS__}}, {"b", .values = {__VA_ARGS__}}}
#define MAP_Y .outputs = {{"y"}}
#define MAP_BOOL_Y .outputs = {{"y", OPVET_BOOL}}
#define MAP_ANY .usual = {OPVET_DISTRIBUTION_DEFAULT}
#define MAP_COIN .usual = {OPVET_UNIFORM, 0, 2}

/* The last attribute of an operator that takes a maximum or a minimum. */
#define MAP_STRICT_NAN \
    {"strict_nan", OPVET_ATTRIBUTE_BOOL, "false", NULL, \
     "a NaN must give NaN, as in NumPy; otherwise it may also be ignored, as by fmax"}
/* clang-format on */

/* Whether `got` is the other zero. */
static inline bool map_is_other_zero(const map_dispute *at) {
    return at->exact == 0 && at->got == 0;
}

/* For a `gen` that corrects integers: draws the core's, and gives them as int64. */
static inline void map_draw(const opvet_problem *problem, const opvet_fill *fill, int64_t *values) {
    fill->draw(fill, fill->input, fill->first, fill->count, fill->elements);
    int64_t length = (int64_t)fill->count;
    opvet_tensor drawn = {fill->elements, 1, 0, 1, problem->inputs[fill->input].dtype, &length};
    problem->host->load_integers(&drawn, 0, fill->count, values);
}

static inline void map_put(const opvet_problem *problem, const opvet_fill *fill, size_t i,
                           int64_t value) {
    switch (opvet_dtype_size(problem->inputs[fill->input].dtype)) {
    case 1: ((uint8_t *)fill->elements)[i] = (uint8_t)value; break;
    case 2: ((uint16_t *)fill->elements)[i] = (uint16_t)value; break;
    case 4: ((uint32_t *)fill->elements)[i] = (uint32_t)value; break;
    default: ((int64_t *)fill->elements)[i] = value; break;
    }
}
