/* cum_sum: the running sum along one axis. */
#include <opvet/kit/panel.h>
#include <opvet/plugin.h>

enum { EXCLUSIVE = 1, REVERSE };

/* A row's elements in the order of the sum: each term goes into the result `lag` further on. */
typedef struct course {
    ptrdiff_t start, step, lag;
    size_t terms;
} course;

static course course_of(const opvet_piece *piece) {
    const opvet_value *attributes = piece->problem->attributes;
    ptrdiff_t width = (ptrdiff_t)piece->width, step = attributes[REVERSE].integer ? -width : width;
    return (course){step < 0 ? (ptrdiff_t)(piece->length - 1) * width : 0, step,
                    attributes[EXCLUSIVE].integer ? step : 0,
                    piece->length - (attributes[EXCLUSIVE].integer != 0)};
}

static bool adds_exactly(const opvet_piece *piece, course along, ptrdiff_t at) {
    double size = 0;
    for (size_t i = 0; i < piece->length; i++, at += along.step) {
        if (!opvet_is_whole(piece->in[0][at])) return false;
        size += fabs(piece->in[0][at]);
    }
    return size < opvet_exact_up_to(piece->problem);
}

/* A result is a sum of the terms so far, in any order, with reduce_sum's bound. */
static void reference_floats(const opvet_piece *piece, course along, ptrdiff_t at) {
    opvet_block block = opvet_blocks(piece->problem, 0, 0);
    const double *x = piece->in[0];
    double *y = piece->out[0], *error = piece->error, sum = 0, residue = 0, size = 0;
    double bound = 2 * block.roundoff, most = bound + opvet_sum_error(&block, along.terms);
    if (adds_exactly(piece, along, at)) most = 0;
    y[at] = error[at] = 0;
    for (size_t i = 0; i < along.terms; i++, at += along.step) {
        double term = x[at], next = sum + term, taken = next - sum;
        residue += (sum - (next - taken)) + (term - taken);
        sum = next;
        size += fabs(term);
        bound += block.sum_roundoff;
        y[at + along.lag] = fabs(sum) <= DBL_MAX ? sum + residue : sum;
        error[at + along.lag] = (bound < most ? bound : most) * size;
    }
}

static void reference_integers(const opvet_piece *piece, course along, ptrdiff_t at) {
    const int64_t *x = (const int64_t *)piece->in[0];
    int64_t *y = (int64_t *)piece->out[0], sum = 0;
    int unused = 64 - 8 * (int)opvet_dtype_size(piece->problem->outputs[0].dtype);
    y[at] = 0;
    for (size_t i = 0; i < along.terms; i++, at += along.step) {
        __builtin_add_overflow(sum, x[at], &sum);
        y[at + along.lag] = (int64_t)((uint64_t)sum << unused) >> unused;
    }
}

static void reference(opvet_piece *piece) {
    course along = course_of(piece);
    bool is_float = opvet_dtype_is_float(piece->problem->inputs[0].dtype);
    for (size_t row = 0; row < piece->slabs * piece->width; row++)
        (is_float ? reference_floats : reference_integers)(
            piece, along, (ptrdiff_t)opvet_row_start(piece, row) + along.start);
    piece->own_relative = 2 * OPVET_ROUNDOFF;
}

/* One row in a register, or several side by side, each line added to the one before. */
#define SCAN(name, type)                                                                           \
    typedef type name##_element;                                                                   \
    static void name(const opvet_piece *piece, course along, ptrdiff_t at) {                       \
        const name##_element *x = (const name##_element *)piece->in[0];                            \
        name##_element *y = (name##_element *)piece->out[0], sum = 0;                              \
        ptrdiff_t width = (ptrdiff_t)piece->width, to = at + along.lag;                            \
        for (ptrdiff_t k = 0; k < width; k++) y[at + k] = 0;                                       \
        for (size_t i = 0; width == 1 && i < along.terms; i++, at += along.step)                   \
            y[at + along.lag] = sum += x[at];                                                      \
        for (size_t i = 0; width > 1 && i < along.terms; i++, at += along.step) {                  \
            ptrdiff_t from = i ? to : at;                                                          \
            to = at + along.lag;                                                                   \
            for (ptrdiff_t k = 0; k < width; k++) y[to + k] = y[from + k] + x[at + k];             \
        }                                                                                          \
    }

SCAN(scan_floats, double)
SCAN(scan_integers, uint64_t)

static void kernel(opvet_piece *piece) {
    course along = course_of(piece);
    bool is_float = opvet_dtype_is_float(piece->problem->inputs[0].dtype);
    for (size_t slab = 0; slab < piece->slabs; slab++)
        (is_float ? scan_floats : scan_integers)(
            piece, along, (ptrdiff_t)(slab * piece->length * piece->width) + along.start);
}

static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    opvet_tailor_summands(problem, opvet_rows_along_axis(problem).length, values);
}

OPVET_ROW_METHOD(cum_sum, opvet_rows_along_axis, reference, kernel, false)

static const opvet_operator cum_sum = {
    .name = "cum_sum",
    .summary = "the running sum of x along axis",
    .bound = "(2 u + n v) sum(|x|) over the terms so far, as each addition rounds a partial sum. "
             "Integers are exact. " OPVET_WHOLE_BOUND,
    .flops = 1,
    .traits = OPVET_SUMS,
    .dtypes = {OPVET_FLOATS, OPVET_INT32, OPVET_INT64},
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .attributes = {{"axis", OPVET_ATTRIBUTE_AXIS, "-1", NULL, "the axis that the sum runs along"},
                   {"exclusive", OPVET_ATTRIBUTE_BOOL, "false", "false, true",
                    "leave out each element's own term"},
                   {"reverse", OPVET_ATTRIBUTE_BOOL, "false", "false, true", "run from the end"}},
    .patterns = {{.name = "signs", .flags = OPVET_PATTERN_LONG_SUMS}},
    .infer = opvet_infer_rows,
    .tailor = tailor,
    .gen = opvet_gen_signs,
    OPVET_ROW_HOOKS(cum_sum),
};

OPVET_OPERATORS(&cum_sum);
