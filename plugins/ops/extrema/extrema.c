/* The operators that pick a row's best elements: reduce_max, reduce_min, arg_max, arg_min, top_k.
 */
#include <opvet/kit/quiet.h>
#include <opvet/plugin.h>

#include "extrema_best.h"
#include "extrema_best_kernels.h"
#include "extrema_top.h"

#define LAUNCH(name, finish)                                                                       \
    opvet_launch_reduction(                                                                        \
        problem, opvet_takes_floats(problem) ? &name##_floats : &name##_integers, finish)

OPVET_FOLD_METHOD(reduce_max, &exact_max, conclude_max, LAUNCH(max, finish_max))
OPVET_FOLD_METHOD(reduce_min, &exact_min, conclude_min, LAUNCH(min, finish_min))
OPVET_FOLD_METHOD(arg_max, wants_last_tie(problem) ? &exact_last_max : &exact_max, conclude_place,
                  LAUNCH(place_max, finish_place))
OPVET_FOLD_METHOD(arg_min, wants_last_tie(problem) ? &exact_last_min : &exact_min, conclude_place,
                  LAUNCH(place_min, finish_place))
OPVET_ROW_METHOD(top_k, opvet_rows_along_axis, top_reference, top_kernel, false)

static void compare_max(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    compare_values(problem, tile, wrong, false);
}

static void compare_min(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    compare_values(problem, tile, wrong, true);
}

static void compare_arg_max(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    compare_places(problem, tile, wrong, false);
}

static void compare_arg_min(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    compare_places(problem, tile, wrong, true);
}

static opvet_status infer_place(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_value *axis = &problem->attributes[OPVET_AXIS_ATTRIBUTE];
    if (axis->kind != OPVET_VALUE_NONE && axis->list.rank != 1)
        return problem->host->fail(problem->host, "axis must be one axis, or none");
    if (opvet_infer_reduction(problem, outputs) != OPVET_OK) return OPVET_FAILED;
    if (opvet_reduced_length(problem) > 0) return OPVET_OK;
    return problem->host->fail(problem->host, "an empty row has no best element");
}

static opvet_status infer_top(const opvet_problem *problem, opvet_result *outputs) {
    if (opvet_infer_rows(problem, outputs) != OPVET_OK) return OPVET_FAILED;
    int64_t *length = &outputs[TOP_VALUES].shape.dims[opvet_axis_of(problem)];
    long long k = problem->attributes[TOP_K].integer;
    if (k < 0 || k > *length)
        return problem->host->fail(problem->host, "k is %lld, and a row has %lld elements", k,
                                   (long long)*length);
    *length = k;
    outputs[TOP_INDICES].shape = outputs[TOP_VALUES].shape;
    return OPVET_OK;
}

/* The standard sweep takes few values of k, as each multiplies it. */
static void top_cases(opvet_sweep *sweep) {
    sweep->add_standard(sweep);
    for (int k = 0; k <= 66; k += k < 9 ? 1 : 7) {
        sweep->add(sweep, "3x%d attr.k=%d", k, k);
        sweep->add(sweep, "2x%d attr.k=%d attr.sorted=%s", 70 + k, k, k % 2 ? "false" : "true");
    }
    sweep->add(sweep, "2x1031 attr.k=257");
    sweep->add(sweep, "1100 attr.k=1031");
}

#define COMMON(called)                                                                             \
    .name = #called, .traits = OPVET_SUMS | OPVET_EXACT | OPVET_FORGIVES, .flops = 1,              \
    .gen = opvet_gen_quiet, .inputs = {{.name = "x"}}

#define VALUE(called, ...)                                                                         \
    static const opvet_operator called = {                                                         \
        COMMON(called),                                                                            \
        .bound = "exact. NaN wins, or is passed over as by fmax; of two zeros either wins",        \
        .dtypes = {OPVET_FLOATS, OPVET_INT8, OPVET_UINT8, OPVET_INT32, OPVET_INT64, OPVET_BOOL},   \
        .outputs = {{.name = "y"}},                                                                \
        .attributes = {OPVET_AXES_ATTRIBUTES("the axis or axes to reduce; none is all of them")},  \
        .infer = opvet_infer_reduction,                                                            \
        OPVET_FOLD_HOOKS(called),                                                                  \
        __VA_ARGS__}

VALUE(reduce_max, .summary = "the maximum of x over axis; of nothing, the lowest value",
      .compare = compare_max);
VALUE(reduce_min, .summary = "the minimum of x over axis; of nothing, the highest value",
      .compare = compare_min);

#define PLACE(called, ...)                                                                         \
    static const opvet_operator called = {                                                         \
        COMMON(called),                                                                            \
        .bound = "exact, but for what `ties` leaves open. NaN wins, or is passed over",            \
        .dtypes = {OPVET_FLOATS, OPVET_INT32},                                                     \
        .outputs = {{.name = "y", .dtype = OPVET_INT64}},                                          \
        .attributes = {OPVET_AXES_ATTRIBUTES("one axis; with none, x is taken as flat"),           \
                       {"ties", OPVET_ATTRIBUTE_WORD, "any", "any, first, last",                   \
                        "which of equal elements wins; ONNX's select_last_index is last"}},        \
        .infer = infer_place,                                                                      \
        OPVET_FOLD_HOOKS(called),                                                                  \
        __VA_ARGS__}

PLACE(arg_max, .summary = "the index of the maximum of x along axis", .compare = compare_arg_max);
PLACE(arg_min, .summary = "the index of the minimum of x along axis", .compare = compare_arg_min);

static const opvet_operator top_k = {
    COMMON(top_k),
    .summary = "the k largest or smallest elements of x along axis, and their indices",
    .bound = "exact, with any choice and order among equal elements. NaN ranks above all numbers, "
             "or below them all",
    .dtypes = {OPVET_FLOATS, OPVET_INT32, OPVET_INT64},
    .outputs = {{.name = "values"}, {.name = "indices", .dtype = OPVET_INT64}},
    .attributes = {{"axis", OPVET_ATTRIBUTE_AXIS, "-1", NULL, "the axis that a row lies on"},
                   {"k", OPVET_ATTRIBUTE_INTEGER, "1", "1, 4", "how many to take"},
                   {"largest", OPVET_ATTRIBUTE_BOOL, "true", "true, false", "else the smallest"},
                   {"sorted", OPVET_ATTRIBUTE_BOOL, "true", NULL, "best first; else in any order"}},
    .infer = infer_top,
    .cases = top_cases,
    .compare = top_compare,
    OPVET_ROW_HOOKS(top_k),
};

OPVET_OPERATORS(&reduce_max, &reduce_min, &arg_max, &arg_min, &top_k);
