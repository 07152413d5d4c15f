/* max_pool and average_pool: ONNX's. Padding is never the maximum, and adds nothing to a sum. */
#include <opvet/kit/quiet.h>
#include <stdio.h>

#include "pool_block.h"
#include "product.h"

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_tensor *x = problem->inputs;
    window slides;
    if (window_read(problem, NULL, problem->attributes[CEIL_MODE].integer, &slides) != OPVET_OK)
        return OPVET_FAILED;
    /* Only a window that starts in the padding can miss the input. */
    for (const window_axis *axis = slides.axes; axis < slides.axes + WINDOW_AXES; axis++)
        for (int64_t i = 0; i < axis->output && (i == 0 || window_place(axis, i, 0) < 0); i++)
            if (!taps_inside(axis, i).count || !taps_inside(axis, axis->output - 1).count)
                return problem->host->fail(problem->host, "a window holds nothing but padding");
    outputs[0].shape = window_output(&slides, x, x->shape[1]);
    return OPVET_OK;
}

typedef struct swept {
    const char *x, *kernel, *strides, *pads, *dilations, *auto_pad;
    bool rounds_up;
} swept;

static void add_case(opvet_sweep *sweep, swept each, bool averages) {
    bool pads = each.auto_pad || (each.pads && strcmp(each.pads, "0") != 0);
    sweep->add(sweep,
               "%s attr.kernel_shape=%s attr.strides=%s attr.pads=%s attr.dilations=%s "
               "attr.auto_pad=%s attr.ceil_mode=%s%s",
               each.x, each.kernel, each.strides ? each.strides : "1", each.pads ? each.pads : "0",
               each.dilations ? each.dilations : "1", each.auto_pad ? each.auto_pad : "notset",
               each.rounds_up ? "true" : "false",
               averages && !pads ? " attr.count_include_pad=false" : "");
}

/* A width, in the first form from `first` on that the test takes: each usual window, at each rank.
 */
static void add_width(opvet_sweep *sweep, int width, int first, bool averages) {
    static const swept windows[] = {{NULL, "2"},           {NULL, "2", "2"}, {NULL, "3", "2", "1"},
                                    {NULL, "3", "1", "1"}, {NULL, "3", "2"}, {NULL, "3"}};
    static const char *const between[] = {"3x", "4x", "", "", "3x3x", "3x4x"};
    enum { FORMS = COUNT_OF(windows) };
    for (int turn = 0; sweep->wants(sweep, turn, 3 * FORMS); turn++) {
        char x[32];
        snprintf(x, sizeof x, "1x2x%s%d", between[turn / FORMS * 2 + width % 2], width);
        swept each = windows[(first + turn) % FORMS];
        each.x = x;
        add_case(sweep, each, averages);
    }
}

static void add_cases(opvet_sweep *sweep, bool averages) {
    static const swept others[] = {
        {"1x1x2x2", "2"},
        {"2x3x5x7", "2"},
        {"0x3x5x7", "2"},
        {"2x0x5x7", "2"},
        {"2x3x5x7", "1"},
        {"2x3x5x7", "3"},
        {"2x3x5x7", "2", "2"},
        {"2x3x6x8", "2", "2"},
        {"2x3x6x7", "3", "2"},
        {"2x3x7x8", "2", "3"},
        {"1x2x1x1", "3", "1", "1"},
        {"2x3x5x7", "3", "1", "1"},
        {"2x3x6x7", "3", "2", "1"},
        {"1x2x6x9", "5", "1", "2"},
        {"1x2x7x8", "3", "1", "0", "2"},
        {"1x2x7x8", "3", "2", "1", "2"},
        {"1x2x5x7", "2", "2", .rounds_up = true},
        {"1x2x6x7", "3", "2", "1", .rounds_up = true},
        {"1x2x5x6", "2", "2", "1", .rounds_up = true},
        {"1x2x7x8", "2", "3", "0", "2", .rounds_up = true},
        {"1x2x7x9", "[3,2]"},
        {"1x2x7x9", "[2,3]", "[2,1]"},
        {"1x2x7x9", "3", "1", "[1,0,1,0]"},
        {"1x2x7x9", "[3,2]", "[1,2]", "[0,1,2,0]", "[2,3]"},
        {"1x2x6x7", "[3,2]", "2", .auto_pad = "same_upper"},
        {"1x2x6x7", "[3,2]", "2", .auto_pad = "same_lower"},
        {"1x2x6x7", "[3,2]", "2", .auto_pad = "valid"},
        {"2x3x11", "2"},
        {"2x3x11", "3", "2", "1"},
        {"1x2x1031", "4", "3", .rounds_up = true},
        {"1x2x4x5x6", "2"},
        {"1x2x4x5x6", "3", "2", "1"},
        {"1x2x4x5x6", "[2,3,2]", "[1,2,3]", "[1,0,1,0,2,1]", "[2,1,1]", .rounds_up = true},
        {"2x17x7x7", "7"},
        {"1x33x4x4", "2", "2"},
        {"19x2x2x4", "2", "2"},
        {"1x2x33x33", "33"},
        {"1x16x16x16", "2", "2"},
        {"1x1x67x69", "3", "1", "1"},
        {"1x1x131x263", "2", "2"}};
    for (size_t i = 0; i < COUNT_OF(others); i++) add_case(sweep, others[i], averages);
    for (int width = 2; width <= 131; width += width < 35 || (width + 1) % 32 < 4 ? 1 : 28) {
        add_width(sweep, width, width % 3 != 0, averages);
        if (width % 2) add_width(sweep, width, width % 4 == 1 ? 2 : 3, averages);
    }
    /* A kernel for one spatial axis, or for three, needs rows past its vectors too. */
    static const char *const wide[] = {"1x2x2",   "1x2x17",     "1x2x33",    "1x2x64",
                                       "1x2x135", "1x1x2x3x35", "1x1x3x2x70"};
    for (size_t i = 0; i < COUNT_OF(wide); i++) {
        add_case(sweep, (swept){wide[i], "2"}, averages);
        add_case(sweep, (swept){wide[i], "2", "2"}, averages);
        add_case(sweep, (swept){wide[i], "3", i % 2 ? "1" : "2", "1"}, averages);
    }
}

static void max_cases(opvet_sweep *sweep) { add_cases(sweep, false); }

static void average_cases(opvet_sweep *sweep) { add_cases(sweep, true); }

static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    pool_plan plan = pool_plan_of(problem);
    work->units = plan.blocks;
    work->grain = plan.per_task;
    return OPVET_OK;
}

/* In two steps, as only the test for NaN is a branch that can be predicted. */
static inline double larger_or_nan(double best, double x) {
    double larger = x > best ? x : best;
    return isnan(x) ? x : larger;
}

static inline void take_run(void *context, size_t first, size_t spacing, const double *restrict x,
                            size_t count, size_t stride) {
    double *restrict y = (double *)context + first;
    for (size_t i = 0; i < count; i++)
        y[i * spacing] = larger_or_nan(y[i * spacing], x[i * stride]);
}

OPVET_FLATTEN static void finish_max(const pool_block *block, void *context) {
    opvet_sink *sink = context;
    opvet_tile tile = {0, block->outputs.first, block->outputs.count};
    double y[OPVET_BLOCK];
    int64_t integers[OPVET_BLOCK];
    for (size_t i = 0; i < tile.count; i++) y[i] = -INFINITY;
    pool_walk(block, take_run, y);
    if (opvet_dtype_is_float(block->problem->outputs->dtype)) {
        tile.exact = y;
    } else {
        for (size_t i = 0; i < tile.count; i++) integers[i] = (int32_t)y[i];
        tile.integers = integers;
    }
    sink->emit(sink, &tile);
}

static opvet_status max_ref(const opvet_problem *problem, size_t first, size_t count,
                            opvet_sink *sink) {
    return pool_each_block(problem, (span){first, count}, finish_max, sink);
}

typedef struct rereading {
    const opvet_problem *problem;
    size_t channel; /* its first element */
    double largest; /* of the numbers */
    bool has_number;
} rereading;

static void reread(void *context, span outputs, size_t source) {
    (void)outputs;
    rereading *self = context;
    double x;
    self->problem->host->load(self->problem->inputs, self->channel + source, 1, &x);
    self->has_number |= !isnan(x);
    if (x > self->largest) self->largest = x;
}

/* Libraries differ on whether a NaN wins or is passed over, and on which zero is the larger. A
 * kernel that passes over every element is left with the value that it started from. */
static void max_compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    window slides = window_of(problem);
    for (size_t i = 0; tile->exact && i < tile->count; i++) {
        if (!wrong[i]) continue;
        size_t index = tile->first + i;
        rereading self = {problem, index / slides.output_size * slides.input_size, -INFINITY};
        for (size_t tap = 0; tap < slides.taps; tap++)
            window_walk(&slides, tap, (span){index % slides.output_size, 1}, reread, &self);
        double got;
        problem->host->load(problem->outputs, index, 1, &got);
        wrong[i] = got != self.largest &&
                   (self.has_number || got != -opvet_largest(problem->outputs->dtype));
    }
}

typedef struct totals {
    double sums[OPVET_BLOCK], magnitudes[OPVET_BLOCK];
} totals;

static inline void add_run(void *context, size_t first, size_t spacing, const double *restrict x,
                           size_t count, size_t stride) {
    totals *restrict all = context;
    for (size_t i = 0; i < count; i++) {
        all->sums[first + i * spacing] += x[i * stride];
        all->magnitudes[first + i * spacing] += fabs(x[i * stride]);
    }
}

OPVET_FLATTEN static void finish_average(const pool_block *block, void *sink) {
    const opvet_problem *problem = block->problem;
    opvet_tile tile = {0, block->outputs.first, block->outputs.count};
    totals all;
    double terms[OPVET_BLOCK];
    memset(all.sums, 0, tile.count * sizeof(double));
    memset(all.magnitudes, 0, tile.count * sizeof(double));
    pool_walk(block, add_run, &all);
    pool_count_terms(block, terms);
    double taps = (double)block->plan->taps, underflow = taps * opvet_underflow_loss(problem);
    double share = 3 * problem->compute.roundoff + opvet_sum_share(problem, taps);
    double error[OPVET_BLOCK], own[OPVET_BLOCK];
    for (size_t i = 0; i < tile.count; i++) {
        double mean = all.magnitudes[i] / terms[i];
        all.sums[i] /= terms[i];
        error[i] = share * mean + underflow;
        own[i] = taps * OPVET_ROUNDOFF * mean;
    }
    tile.exact = all.sums;
    tile.error = error;
    emit_with_own_errors(problem, sink, tile, own);
}

static opvet_status average_ref(const opvet_problem *problem, size_t first, size_t count,
                                opvet_sink *sink) {
    return pool_each_block(problem, (span){first, count}, finish_average, sink);
}

static void average_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    (void)input;
    values->largest = fmin(problem->compute.largest, problem->accumulate.largest) / 2 /
                      (double)window_of(problem).taps;
}

static void count_work(const opvet_problem *problem, opvet_counts *counts) {
    counts->flops = (double)opvet_size(problem->outputs) * (double)window_of(problem).taps;
}

static const char *const TIMED[] = {"1x4x32x32, 1x4x1024", "1x16x64x64, 1x16x4096",
                                    "4x64x64x64, 4x64x4096", "16x128x128x128, 16x128x16384", NULL};

#define POOL_ATTRIBUTES                                                                            \
    WINDOW_ATTRIBUTES,                                                                             \
        {"kernel_shape", OPVET_ATTRIBUTE_INTEGERS, "2", "2, 3", "as strides are given"}, {         \
        "ceil_mode", OPVET_ATTRIBUTE_BOOL, "false", "false, true",                                 \
            "keep a last window that overhangs, unless it starts in the padding"                   \
    }

const opvet_operator max_pool_operator = {
    .name = "max_pool",
    .summary = "the maximum of each window of x (N x C x 1 to 3 spatial axes)",
    .bound = "exact; a NaN may win or be passed over, and either zero is the larger",
    .traits = OPVET_EXACT | OPVET_SUMS | OPVET_FORGIVES,
    .dtypes = {OPVET_FLOATS, OPVET_INT8, OPVET_UINT8},
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .attributes = {POOL_ATTRIBUTES},
    .infer = infer,
    .cases = max_cases,
    .gen = opvet_gen_quiet,
    .prepare = prepare,
    .ref = max_ref,
    .compare = max_compare,
    .launch = max_pool_launch,
    .count = count_work,
    .timed_shapes = TIMED,
};

const opvet_operator average_pool_operator = {
    .name = "average_pool",
    .summary = "the mean of each window of x (N x C x 1 to 3 spatial axes)",
    .bound = "(3 u + n v) mean |x|, with n = min(size of the window, 65536, 1 / (16 v)): u each "
             "for the count, its reciprocal and the product, v for each addition",
    .traits = OPVET_SUMS,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"}},
    .outputs = {{.name = "y"}},
    .attributes = {POOL_ATTRIBUTES,
                   {"count_include_pad", OPVET_ATTRIBUTE_BOOL, "false", "false, true",
                    "padding counts in the divisor"}},
    .infer = infer,
    .cases = average_cases,
    .tailor = average_tailor,
    .prepare = prepare,
    .ref = average_ref,
    .launch = average_pool_launch,
    .count = count_work,
    .timed_shapes = TIMED,
};
