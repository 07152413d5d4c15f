/* softmax, log_softmax and softmax_grad, along one axis. */
#include <opvet/kit/panel.h>
#include <opvet/plugin.h>

#include "softmax_kernels.h"

/* Leaves d = x - max in `error` and exp(d) in `out`, and returns the row's maximum. */
static opvet_f64v reference_terms(opvet_panel *panel) {
    const opvet_lanes *x = panel->in[0];
    opvet_lanes *d = panel->error, *terms = panel->out;
    opvet_dtype dtype = panel->problem->outputs[0].dtype;
    size_t count = panel->count;
    opvet_f64v top = opvet_row_max(panel, x);
    for (size_t i = 0; i < count; i++) d[i] = x[i] - top;
    d[count - 1] = opvet_select_f64(panel->last, d[count - 1], opvet_f64(0));

    /* exp is slow where it underflows, and there the result is known. */
    double lowest = dtype == OPVET_FLOAT64 ? -INFINITY : -200;
    for (size_t i = 0; i < count; i++) terms[i] = opvet_max(opvet_f64(lowest), (opvet_f64v)d[i]);
    double own = panel->problem->host->math(OPVET_EXP, dtype, (double *)terms,
                                            count * OPVET_F64_LANES, (double *)terms);
    panel->own_relative = 2 * own + 6 * OPVET_ROUNDOFF;
    for (size_t i = 0; i < count && dtype != OPVET_FLOAT64; i++)
        terms[i] = opvet_select_f64(d[i] < lowest, opvet_f64(0), terms[i]);
    /* What the subtraction rounded away. */
    for (size_t i = 0; i < count && dtype == OPVET_FLOAT64; i++) {
        opvet_f64v value = x[i], lost = {0};
        opvet_two_sum(&value, &lost, -top);
        terms[i] += opvet_select_f64(d[i] > -1000, terms[i] * lost, opvet_f64(0));
    }
    return top;
}

/* An online sum rounds twice for each term, but by no more than the term. `rest` is at least the
 * share of all terms but the largest. */
static inline opvet_f64v sum_error_of(const opvet_panel *panel, opvet_f64v rest) {
    return 2 *
           opvet_min(opvet_f64(panel->sum_error), panel->problem->accumulate.roundoff + 2 * rest);
}

/* Rounding x - max, and scaling it for exp2, each move a term by |x - max| roundoffs. 8 more cover
 * the division, and 8 cover exp, whose error cancels as a term becomes the whole sum.
 *
 * The rule's allowance for underflow in float16, 2^-14, would pass zeros for any long row. It is
 * taken back, and given relative to the row's largest result. */
static void softmax_reference(opvet_panel *panel) {
    opvet_lanes *y = panel->out, *error = panel->error;
    reference_terms(panel);
    opvet_f64v share = 1 / opvet_row_exact_sum(panel, opvet_term_first, y, y), floor = {0};
    if (opvet_computes_in_half(panel->problem)) floor = 0x1p-14 * (share - 1) + 0x1p-24;
    double u = panel->problem->compute.roundoff;
    opvet_f64v fixed = 16 * u + sum_error_of(panel, 1 - share);
    for (size_t i = 0, count = panel->count; i < count; i++) {
        y[i] *= share;
        opvet_f64v shift = opvet_max((opvet_f64v)error[i], opvet_f64(-1000));
        error[i] = y[i] * (fixed - 2 * u * (shift + 4 * y[i])) + floor;
    }
}

/* The sum's relative error, as for softmax, becomes an absolute one. x - (max + log(sum)) is a
 * textbook form too, and rounds at the size of the maximum. */
static void log_softmax_reference(opvet_panel *panel) {
    opvet_lanes *y = panel->out, *error = panel->error;
    opvet_f64v top = reference_terms(panel);
    /* With the 1 of the maximum taken out, the logarithm keeps its relative accuracy. */
    opvet_f64v ones = {0};
    for (size_t i = 0, count = panel->count; i < count; i++) {
        opvet_i64v is_top = error[i] == 0;
        if (i + 1 == count) is_top &= panel->last;
        ones += opvet_select_f64(is_top, opvet_f64(1), opvet_f64(0));
        y[i] = opvet_select_f64(is_top, opvet_f64(0), y[i]);
    }
    ones = opvet_across(panel, opvet_term_sum, ones);
    double logs[OPVET_F64_LANES];
    opvet_store_f64(logs, opvet_row_exact_sum(panel, opvet_term_first, y, y) + (ones - 1));
    panel->own_relative += panel->problem->host->math(OPVET_LOG1P, panel->problem->outputs[0].dtype,
                                                      logs, OPVET_F64_LANES, logs);
    double u = panel->problem->compute.roundoff;
    opvet_f64v shift = opvet_load_f64(logs);
    opvet_f64v fixed = u * (8 + 8 * opvet_min(shift, opvet_f64(1)) + opvet_abs(top) + 6 * shift) +
                       sum_error_of(panel, shift);
    for (size_t i = 0, count = panel->count; i < count; i++) {
        y[i] = error[i] - shift;
        error[i] = fixed - 2 * u * y[i];
    }
}

/* The sum may cancel, so the error follows the size of its terms. */
static void grad_reference(opvet_panel *panel) {
    const opvet_lanes *y = panel->in[0], *dy = panel->in[1];
    opvet_lanes *dx = panel->out, *error = panel->error;
    double u = panel->roundoff;
    opvet_f64v sum = opvet_row_exact_sum(panel, opvet_term_product, y, dy);
    opvet_f64v fixed =
        (4 * u + panel->sum_error) * opvet_row_sum(panel, opvet_term_product_size, y, dy) +
        panel->length * panel->underflow;
    for (size_t i = 0, count = panel->count; i < count; i++) {
        dx[i] = y[i] * (dy[i] - sum);
        error[i] = opvet_abs_f64(y[i]) * (3 * u * opvet_abs_f64(dy[i]) + fixed);
    }
    panel->own_relative = 2 * OPVET_ROUNDOFF;
}

static bool row_has_nan(const opvet_problem *problem, const opvet_rows *rows, size_t start) {
    const opvet_tensor *x = problem->inputs;
    int64_t length = (int64_t)rows->length, stride = (int64_t)rows->inner;
    opvet_tensor row = {opvet_element(x, start), 1, 0, 1, x->dtype, &length, &stride, 0};
    double values[OPVET_BLOCK];
    for (size_t done = 0; done < rows->length; done += OPVET_BLOCK) {
        size_t count = opvet_lesser(rows->length - done, OPVET_BLOCK);
        problem->host->load(&row, done, count, values);
        for (size_t i = 0; i < count; i++)
            if (isnan(values[i])) return true;
    }
    return false;
}

/* The textbook makes NaN of a row that is all masked or holds +inf. Some libraries give such an
 * element the result of no weight, `nothing`, which is its limit. */
static void forgive(const opvet_problem *problem, const opvet_tile *tile, bool *wrong,
                    double nothing) {
    opvet_rows rows = opvet_rows_along_axis(problem);
    double x[OPVET_BLOCK], got[OPVET_BLOCK];
    problem->host->load(problem->inputs, tile->first, tile->count, x);
    problem->host->load(problem->outputs, tile->first, tile->count, got);
    struct {
        size_t after; /* the row's start, plus 1 */
        bool has_nan;
    } seen[64] = {{0}};
    for (size_t i = 0; i < tile->count; i++) {
        if (!wrong[i] || !isnan(tile->exact[i]) || got[i] != nothing || !(x[i] < INFINITY))
            continue;
        size_t index = tile->first + i, column = index % rows.inner, slot = column % 64;
        size_t start = index - index % (rows.length * rows.inner) + column;
        if (x[i] != -INFINITY && seen[slot].after != start + 1) {
            seen[slot].after = start + 1;
            seen[slot].has_nan = row_has_nan(problem, &rows, start);
        }
        wrong[i] = x[i] != -INFINITY && seen[slot].has_nan;
    }
}

static void softmax_compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    forgive(problem, tile, wrong, 0);
}

static void log_softmax_compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    forgive(problem, tile, wrong, -INFINITY);
}

/* x - max, scaled for exp2, must not overflow. */
static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    values->largest = problem->compute.largest / 4;
}

/* A row of y usually adds up to about 1. */
static void grad_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    double length = (double)opvet_greater(opvet_rows_along_axis(problem).length, 2);
    if (input == 0) values->usual = (opvet_distribution){OPVET_UNIFORM, 0, 2 / length};
    if (input == 1) values->largest = opvet_largest_term(problem, (size_t)length) / 2;
}

/* Each pattern's values for y are folded into 0 to 1. */
static opvet_status grad_generate(const opvet_problem *problem, const opvet_fill *fill) {
    if (fill->input != 0 || strcmp(fill->pattern, "usual") == 0) return OPVET_DECLINED;
    double y[OPVET_BLOCK];
    opvet_draw_values(problem, fill, y);
    for (size_t i = 0; i < fill->count; i++) y[i] = fabs(y[i]) > 1 ? 1 / fabs(y[i]) : fabs(y[i]);
    problem->host->store(problem->inputs[0].dtype, y, fill->count, fill->elements);
    return OPVET_OK;
}

static opvet_status grad_infer(const opvet_problem *problem, opvet_result *outputs) {
    if (!opvet_has_shape(&problem->inputs[1], opvet_shape_from(problem->inputs, 0)))
        return problem->host->fail(problem->host, "dy must have the shape of y");
    return opvet_infer_rows(problem, outputs);
}

OPVET_PANEL_METHOD(softmax, opvet_rows_along_axis, softmax_reference, softmax_kernel)
OPVET_PANEL_METHOD(log_softmax, opvet_rows_along_axis, log_softmax_reference, log_softmax_kernel)
OPVET_PANEL_METHOD(softmax_grad, opvet_rows_along_axis, grad_reference, grad_kernel)

LINE_METHOD(softmax, opvet_rows_along_axis, softmax_line, true)
LINE_METHOD(log_softmax, opvet_rows_along_axis, log_softmax_line, true)
LINE_METHOD(softmax_grad, opvet_rows_along_axis, grad_line, true)

#define COMMON                                                                                     \
    .traits = OPVET_SUMS | OPVET_FORGIVES, .dtypes = {OPVET_FLOATS},                               \
    .attributes = {{"axis", OPVET_ATTRIBUTE_AXIS, "-1", .summary = "the axis that a row lies on"}}

static const opvet_operator softmax = {
    .name = "softmax",
    .summary = "exp(x) / sum(exp(x)) along axis",
    .bound = "y ((16 - 8 y + 2 |x - max|) u + 2 min(n v, v + 2 (1 - max(y)))): the shift's "
             "rounding grows in exp, and an online sum rounds twice a term, by no more than the "
             "term. A row that is all -inf, or holds +inf, is NaN; there an "
             "element below +inf may be 0",
    .flops = 5,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .infer = opvet_infer_rows,
    .tailor = tailor,
    .compare = softmax_compare,
    COMMON,
    LINE_HOOKS(softmax),
};

static const opvet_operator log_softmax = {
    .name = "log_softmax",
    .summary = "x - log(sum(exp(x))) along axis",
    .bound = "(8 + 8 min(s, 1) + |max| + 6 s + 2 |y|) u + 2 min(n v, v + 2 s), with s = "
             "log(sum(exp(x - max))): the sum's relative error, and each subtraction's. A row that "
             "is all -inf, or holds +inf, is NaN; there an "
             "element below +inf may be -inf",
    .flops = 5,
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .infer = opvet_infer_rows,
    .tailor = tailor,
    .compare = log_softmax_compare,
    COMMON,
    LINE_HOOKS(log_softmax),
};

static const opvet_operator softmax_grad = {
    .name = "softmax_grad",
    .summary = "y (dy - sum(y dy)) along axis, where y is softmax's result",
    .bound = "|y| (3 u |dy| + (4 u + n v) sum(|y dy|)), as the sum may cancel. NaN and an infinity "
             "stand for each other",
    .flops = 4,
    .inputs = {{.name = "y", .values = {.low = 0, .high = 1}}, {.name = "dy"}},
    .outputs = {{.name = "dx"}},
    .infer = grad_infer,
    .tailor = grad_tailor,
    .gen = grad_generate,
    .compare = opvet_forgive_non_finite,
    COMMON,
    LINE_HOOKS(softmax_grad),
};

OPVET_OPERATORS(&softmax, &log_softmax, &softmax_grad);
