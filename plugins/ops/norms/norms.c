/* layer_norm, rms_norm, group_norm and batch_norm, and the gradients of the first two.
 *
 * Throughout, r = 1 / sqrt(variance + epsilon) and z = |x - mean| r. */
#include <opvet/kit/panel.h>
#include <opvet/plugin.h>

#include "norms_channels.h"
#include "norms_formulas.h"
#include "norms_lines.h"

enum { GROUPS_ATTRIBUTE };

/* As in ONNX, a row is all the axes from `axis` on. */
static opvet_rows trailing_rows(const opvet_problem *problem, uint32_t tables) {
    const opvet_tensor *x = problem->inputs;
    int32_t axis = opvet_axis_of(problem);
    return (opvet_rows){opvet_product(x, 0, axis), opvet_product(x, axis, x->rank), 1, tables, 1};
}

static opvet_rows layer_rows(const opvet_problem *problem) { return trailing_rows(problem, 6); }

static opvet_rows gamma_rows(const opvet_problem *problem) { return trailing_rows(problem, 2); }

static opvet_rows group_rows(const opvet_problem *problem) {
    const opvet_tensor *x = problem->inputs;
    size_t groups = (size_t)problem->attributes[GROUPS_ATTRIBUTE].integer;
    return (opvet_rows){(size_t)x->shape[0] * groups, opvet_product(x, 1, x->rank) / groups, 1, 6,
                        opvet_product(x, 2, x->rank)};
}

static opvet_status check_epsilon(const opvet_problem *problem) {
    double epsilon = epsilon_of(problem);
    if (epsilon >= 0 && isfinite(epsilon)) return OPVET_OK;
    return problem->host->fail(problem->host, "epsilon is %g, and must not be negative", epsilon);
}

/* Inputs 1 to `tables` are gamma and beta, and one after them is dy. */
static opvet_status infer_trailing(const opvet_problem *problem, opvet_result *outputs,
                                   int32_t tables) {
    const opvet_host *host = problem->host;
    if (opvet_infer_rows(problem, outputs) != OPVET_OK) return OPVET_FAILED;
    for (int32_t i = 1; i < problem->input_count; i++) {
        int32_t from = i <= tables ? opvet_axis_of(problem) : 0;
        if (opvet_has_shape(&problem->inputs[i], opvet_shape_from(problem->inputs, from))) continue;
        if (i > tables) return host->fail(host, "dy must have the shape of x");
        return host->fail(host, "%s must have the shape of x from axis %d on",
                          i == 1 ? "gamma" : "beta", from);
    }
    return check_epsilon(problem);
}

static opvet_status layer_infer(const opvet_problem *problem, opvet_result *outputs) {
    return infer_trailing(problem, outputs, 2);
}

static opvet_status gamma_infer(const opvet_problem *problem, opvet_result *outputs) {
    return infer_trailing(problem, outputs, 1);
}

static opvet_status channel_infer(const opvet_problem *problem, opvet_result *outputs) {
    static const char *const names[] = {"x", "gamma", "beta", "mean", "var"};
    const opvet_host *host = problem->host;
    const opvet_tensor *x = problem->inputs;
    if (x->rank < 2) return host->fail(host, "x must be batch x channels x any further axes");
    for (int32_t i = 1; i < problem->input_count; i++)
        if (!opvet_has_shape(&x[i], (opvet_shape){1, {x->shape[1]}}))
            return host->fail(host, "%s must have the shape %lld: an entry for each channel",
                              names[i], (long long)x->shape[1]);
    outputs[0].shape = opvet_shape_from(x, 0);
    return check_epsilon(problem);
}

static opvet_status group_infer(const opvet_problem *problem, opvet_result *outputs) {
    if (channel_infer(problem, outputs) != OPVET_OK) return OPVET_FAILED;
    long long groups = problem->attributes[GROUPS_ATTRIBUTE].integer;
    long long channels = problem->inputs[0].shape[1];
    if (groups > 0 && channels % groups == 0) return OPVET_OK;
    return problem->host->fail(
        problem->host, "num_groups is %lld, and must divide the %lld channels", groups, channels);
}

static void layer_derive(const opvet_problem *problem, int32_t input, opvet_shape *shape) {
    (void)input;
    int64_t axis = problem->attributes[OPVET_AXIS_ATTRIBUTE].integer;
    if (axis < 0) axis += shape->rank;
    if (axis < 0 || axis >= shape->rank) return;
    shape->rank -= (int32_t)axis;
    memmove(shape->dims, shape->dims + axis, (size_t)shape->rank * sizeof *shape->dims);
}

static void gamma_derive(const opvet_problem *problem, int32_t input, opvet_shape *shape) {
    if (input == 1) layer_derive(problem, input, shape);
}

static void channel_derive(const opvet_problem *problem, int32_t input, opvet_shape *shape) {
    (void)problem, (void)input;
    if (shape->rank >= 2) *shape = (opvet_shape){1, {shape->dims[1]}};
}

/* The squares of differences, and their sum, must not overflow. */
static void tailor_squares(const opvet_problem *problem, size_t length, opvet_values *values) {
    if (values->stays_usual) return;
    values->row_length = length;
    values->largest = sqrt(opvet_largest_term(problem, length) / 4);
}

static void layer_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    tailor_squares(problem, layer_rows(problem).length, values);
}

static void group_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    tailor_squares(problem, group_rows(problem).length, values);
}

/* The textbook's gradient has r^3 in it, which on a constant row grows as epsilon shrinks. */
static void grad_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    layer_tailor(problem, input, values);
    if (values->stays_usual) return;
    double usual = cbrt(values->largest * values->largest) / 2, epsilon = epsilon_of(problem);
    values->largest = epsilon > 0 ? fmin(usual, fmax(usual * sqrt(epsilon / 1e-5), 8)) : usual;
}

/* Rows of one large value plus 0 or 1. The mean square minus the squared mean cancels on them,
 * while their sum is exact. */
static opvet_status generate_plateau(const opvet_problem *problem, const opvet_fill *fill,
                                     size_t length) {
    if (fill->input != 0 || strcmp(fill->pattern, "plateau") != 0) return OPVET_DECLINED;
    opvet_dtype dtype = problem->inputs[0].dtype;
    double v = problem->accumulate.roundoff;
    double room = dtype == OPVET_BFLOAT16 ? 250 : dtype == OPVET_FLOAT16 ? 2000 : 0x1p60;
    double level = fmin(fmin(0.98 / sqrt(v), 0.9 / ((double)length * v)), room);
    level = floor(fmin(level, sqrt(opvet_largest_term(problem, length) / 4) - 1));
    uint32_t words[OPVET_BLOCK];
    double values[OPVET_BLOCK];
    problem->host->random(fill->seed, 0, fill->first, fill->count, words);
    for (size_t i = 0; i < fill->count; i++) values[i] = level + (words[i] >> 31);
    problem->host->store(dtype, values, fill->count, fill->elements);
    return OPVET_OK;
}

static opvet_status layer_gen(const opvet_problem *problem, const opvet_fill *fill) {
    return generate_plateau(problem, fill, layer_rows(problem).length);
}

static opvet_status group_gen(const opvet_problem *problem, const opvet_fill *fill) {
    return generate_plateau(problem, fill, group_rows(problem).length);
}

/* The core's sweep has few shapes of images. */
static void channel_cases(opvet_sweep *sweep) {
    for (int width = 1; width <= 67; width++) {
        int batch = 1 + width % 2, channels = width % 3 ? 6 : 4;
        sweep->add(sweep, "%dx%dx1x%d", batch, channels, width);
        if (width % 11 == 1) sweep->add(sweep, "%dx%dx%d", 3 - batch, channels, width);
    }
    static const char *const images[] = {"1x32x7x7",  "2x12x14x14", "1x6x32x33",
                                         "2x6x3x4x5", "19x6x2x3",   "2x1026x1x2"};
    for (size_t i = 0; i < sizeof images / sizeof *images; i++) sweep->add(sweep, "%s", images[i]);
    sweep->add_standard(sweep);
}

static void group_cases(opvet_sweep *sweep) {
    channel_cases(sweep);
    sweep->add(sweep, "2x64x8x8 attr.num_groups=32");
    sweep->add(sweep, "3x32x5x5 attr.num_groups=32");
}

static const char *const IMAGES[] = {"1x16x16x16, 1x16x256", "2x32x32x32, 2x32x1024",
                                     "8x128x32x32, 8x128x1024", "64x128x64x64, 64x128x4096", NULL};

OPVET_PANEL_METHOD(layer_norm, layer_rows, layer_reference, layer_kernel)
OPVET_PANEL_METHOD(rms_norm, gamma_rows, rms_reference, rms_kernel)
OPVET_ROW_METHOD(group_norm, group_rows, group_reference, group_kernel, false)
OPVET_PANEL_METHOD(layer_norm_grad, gamma_rows, layer_grad_reference, layer_grad_kernel)
OPVET_PANEL_METHOD(rms_norm_grad, gamma_rows, rms_grad_reference, rms_grad_kernel)
OPVET_ROW_METHOD(batch_norm, batch_rows, batch_reference, batch_kernel, false)

LINE_METHOD(layer_norm, layer_rows, layer_line, true)
LINE_METHOD(rms_norm, gamma_rows, rms_line, true)
LINE_METHOD(group_norm, group_rows, group_line, channel_length(problem) >= OPVET_F32_LANES)
LINE_METHOD(batch_norm, batch_lines, batch_line, true)

#define EPSILON_THAT(summary)                                                                      \
    { "epsilon", OPVET_ATTRIBUTE_REAL, "1e-5", "1e-5, 1e-2", summary }
#define EPSILON                                                                                    \
    EPSILON_THAT("added to the variance; with 0, a row whose variance rounds or underflows to 0 "  \
                 "may give anything")
#define AXIS                                                                                       \
    { "axis", OPVET_ATTRIBUTE_AXIS, "-1", NULL, "a row is all the axes from this one on" }
#define TABLE(called, ...)                                                                         \
    {                                                                                              \
        .name = called, .values = { {__VA_ARGS__}, .stays_usual = true }                           \
    }
#define GAMMA TABLE("gamma", OPVET_NORMAL, 1, 0.5)
#define BETA TABLE("beta", OPVET_NORMAL, 0, 0.5)

#define CENTRED_BOUND                                                                              \
    "|gamma| ((2 u + n v) mean(|x|) r (1 + z) + (12 u + n v) z) + 2 u |beta|, with r = 1 / "       \
    "sqrt(var + epsilon) and z = |x - mean| r: the mean's error, then the variance's. A row "      \
    "whose deviation is under 8 u mean(|x|) may lose its variance"

static const opvet_operator layer_norm = {
    .name = "layer_norm",
    .summary = "(x - mean) / sqrt(var + epsilon) gamma + beta, over the axes from axis on",
    .bound = CENTRED_BOUND,
    .flops = 7,
    .traits = OPVET_SUMS | OPVET_FORGIVES,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"}, GAMMA, BETA},
    .outputs = {{.name = "y"}},
    .attributes = {AXIS, EPSILON},
    .patterns = {{.name = "plateau"}},
    .infer = layer_infer,
    .derive = layer_derive,
    .tailor = layer_tailor,
    .gen = layer_gen,
    .compare = forgive_undefined,
    LINE_HOOKS(layer_norm),
};

static const opvet_operator rms_norm = {
    .name = "rms_norm",
    .summary = "x / sqrt(mean(x^2) + epsilon) gamma, over the axes from axis on",
    .bound = "(12 u + n v) |y|: the squares have one sign, so nothing cancels",
    .flops = 4,
    .traits = OPVET_SUMS | OPVET_FORGIVES,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"}, GAMMA},
    .outputs = {{.name = "y"}},
    .attributes = {AXIS, EPSILON},
    .infer = gamma_infer,
    .derive = gamma_derive,
    .tailor = layer_tailor,
    .compare = forgive_undefined,
    LINE_HOOKS(rms_norm),
};

static const opvet_operator group_norm = {
    .name = "group_norm",
    .summary =
        "layer_norm over each group of a sample's channels, with a gamma and a beta for each "
        "channel; x is batch x channels x any further axes",
    .bound = CENTRED_BOUND,
    .flops = 7,
    .traits = OPVET_SUMS | OPVET_FORGIVES,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"}, GAMMA, BETA},
    .outputs = {{.name = "y"}},
    .attributes = {{"num_groups", OPVET_ATTRIBUTE_INTEGER, "1", "1, 2, 3",
                    "groups of neighbouring channels; it must divide their number"},
                   EPSILON},
    .patterns = {{.name = "plateau"}},
    .infer = group_infer,
    .cases = group_cases,
    .derive = channel_derive,
    .tailor = group_tailor,
    .gen = group_gen,
    .timed_shapes = IMAGES,
    .compare = forgive_undefined,
    LINE_HOOKS(group_norm),
};

static const opvet_operator batch_norm = {
    .name = "batch_norm",
    .summary = "(x - mean) / sqrt(var + epsilon) gamma + beta, with the given statistics of each "
               "channel, as in inference; x is batch x channels x any further axes",
    .bound = "10 u (|x| + |mean|) |gamma| / sqrt(var + epsilon) + 2 u |beta|, as a kernel may fold "
             "the statistics into a scale and a shift",
    .flops = 2,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"},
               GAMMA,
               BETA,
               TABLE("mean", OPVET_NORMAL, 0, 1),
               TABLE("var", OPVET_UNIFORM, 0.001, 2)},
    .outputs = {{.name = "y"}},
    .attributes = {EPSILON_THAT("added to the variance")},
    .infer = channel_infer,
    .cases = channel_cases,
    .derive = channel_derive,
    .tailor = batch_tailor,
    .timed_shapes = IMAGES,
    LINE_HOOKS(batch_norm),
};

static const opvet_operator layer_norm_grad = {
    .name = "layer_norm_grad",
    .summary =
        "layer_norm's gradient by x: r (g - mean(g) - h mean(g h)), with g = dy gamma, r = 1 "
        "/ sqrt(var + epsilon) and h = (x - mean) r",
    .bound =
        "r (12 u + 2 n v + 2 d (1 + d)) (|g| + (1 + |h|) (mean(|g|) + 2 mean(|g h|))), where d "
        "= (2 u + n v) mean(|x|) r is the error of h: the three terms may cancel. NaN and an "
        "infinity stand for each other",
    .flops = 13,
    .traits = OPVET_SUMS | OPVET_FORGIVES,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"}, GAMMA, {.name = "dy"}},
    .outputs = {{.name = "dx"}},
    .attributes = {AXIS, EPSILON},
    .patterns = {{.name = "plateau"}},
    .infer = gamma_infer,
    .derive = gamma_derive,
    .tailor = grad_tailor,
    .gen = layer_gen,
    .compare = grad_compare,
    OPVET_ROW_HOOKS(layer_norm_grad),
};

static const opvet_operator rms_norm_grad = {
    .name = "rms_norm_grad",
    .summary = "rms_norm's gradient by x: r (g - h mean(g h)), with g = dy gamma, r = 1 / "
               "sqrt(mean(x^2) + epsilon) and h = x r",
    .bound = "r (12 u + 2 n v) (|g| + 2 |h| mean(|g h|)): the two terms may cancel. NaN and an "
             "infinity stand for each other",
    .flops = 9,
    .traits = OPVET_SUMS | OPVET_FORGIVES,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"}, GAMMA, {.name = "dy"}},
    .outputs = {{.name = "dx"}},
    .attributes = {AXIS, EPSILON},
    .infer = gamma_infer,
    .derive = gamma_derive,
    .tailor = grad_tailor,
    .compare = grad_compare,
    OPVET_ROW_HOOKS(rms_norm_grad),
};

OPVET_OPERATORS(&layer_norm, &rms_norm, &group_norm, &batch_norm, &layer_norm_grad, &rms_norm_grad);
