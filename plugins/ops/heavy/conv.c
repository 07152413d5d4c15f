/* conv: ONNX's Conv. For each image and group it is the product of the weights and a matrix of
 * patches, which has a row for each channel and tap, and a column for each output. */
#include <stdio.h>

#include "conv.h"
#include "factors.h"
#include "product.h"

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_host *host = problem->host;
    const opvet_tensor *x = &problem->inputs[X], *w = &problem->inputs[W];
    const opvet_tensor *bias = &problem->inputs[BIAS];
    const opvet_value *kernel = &problem->attributes[KERNEL_SHAPE];
    long long groups = problem->attributes[GROUP].integer;
    if (w->rank != x->rank || x->rank < 3)
        return host->fail(host, "x must be N x C x spatial axes, and w of the same rank, as in "
                                "1x3x8x8:4x3x3x3");
    window slides;
    if (window_read(problem, w->shape + 2, false, &slides) != OPVET_OK) return OPVET_FAILED;
    for (int32_t i = 0; kernel->kind != OPVET_VALUE_NONE && i < w->rank - 2; i++)
        if ((kernel->list.rank != 1 && kernel->list.rank != w->rank - 2) ||
            kernel->list.dims[i % kernel->list.rank] != w->shape[2 + i])
            return host->fail(host, "kernel_shape is not that of w");
    if (groups < 1 || x->shape[1] % groups || w->shape[0] % groups ||
        x->shape[1] / groups != w->shape[1])
        return host->fail(
            host, "%lld channels and %lld filters of %lld channels do not make %lld groups",
            (long long)x->shape[1], (long long)w->shape[0], (long long)w->shape[1], groups);
    if (!opvet_is_absent(bias) && (bias->rank != 1 || bias->shape[0] != w->shape[0]))
        return host->fail(host, "b must be a vector of %lld", (long long)w->shape[0]);
    outputs[0].shape = window_output(&slides, x, w->shape[0]);
    return OPVET_OK;
}

typedef struct swept {
    const char *x, *w, *strides, *pads, *dilations, *auto_pad;
    int group;
} swept;

/* As many filters as channels, of 3 along each axis that is long enough. */
static void derive(const opvet_problem *problem, int32_t input, opvet_shape *shape) {
    int64_t groups = problem->attributes[GROUP].integer;
    if (shape->rank < 3 || groups < 1) return;
    shape->dims[0] = shape->dims[1];
    shape->dims[1] /= groups;
    for (int32_t i = 2; i < shape->rank; i++) shape->dims[i] = shape->dims[i] < 3 ? 1 : 3;
    if (input == BIAS) shape->rank = 1;
}

static void add_case(opvet_sweep *sweep, swept each, bool has_bias) {
    sweep->add(sweep,
               "%s:%s:%ld attr.strides=%s attr.pads=%s attr.dilations=%s attr.auto_pad=%s "
               "attr.group=%d",
               each.x, each.w, has_bias ? strtol(each.w, NULL, 10) : 0,
               each.strides ? each.strides : "1", each.pads ? each.pads : "0",
               each.dilations ? each.dilations : "1", each.auto_pad ? each.auto_pad : "notset",
               each.group ? each.group : 1);
}

/* Most cases leave most attributes at their defaults, for kernels that can't be told them. */
/* The output's width, channels and filters, in the first form from `first` on that the test takes:
 * with or without a bias, with each usual window, dense or depthwise, at each rank. */
static void add_sizes(opvet_sweep *sweep, const int three[3], size_t first) {
    static const struct {
        int taps, stride, pad;
    } windows[] = {{3, 1, 0}, {3, 1, 1}, {1, 1, 0}, {3, 2, 1}, {3, 2, 0}, {5, 1, 2}, {2, 2, 0}};
    enum { FORMS = 2 * COUNT_OF(windows) };
    for (int turn = 0; sweep->wants(sweep, turn, FORMS * 2 * 3); turn++) {
        size_t form = (first + (size_t)turn) % FORMS;
        int taps = windows[form / 2].taps, stride = windows[form / 2].stride;
        int pad = windows[form / 2].pad, axes = (turn / FORMS / 2 + 1) % 3 + 1;
        bool is_depthwise = turn / FORMS % 2;
        char x[48], w[48], strides[16], pads[16];
        int width = (three[0] - 1) * stride + taps - 2 * pad;
        snprintf(x, sizeof x, "1x%d%.*sx%d", three[1], 2 * (axes - 1), "x4x3", width);
        snprintf(w, sizeof w, "%dx%dx%dx%dx%d", three[is_depthwise ? 1 : 2],
                 is_depthwise ? 1 : three[1], taps, taps, taps);
        w[strlen(w) - 2 * (size_t)(3 - axes)] = '\0';
        snprintf(strides, sizeof strides, "%d", stride);
        snprintf(pads, sizeof pads, "%d", pad);
        add_case(sweep, (swept){x, w, strides, pads, .group = is_depthwise ? three[1] : 1},
                 form % 2);
    }
}

static void cases(opvet_sweep *sweep) {
    static const swept both[] = {{"1x1x1x1", "1x1x1x1"},
                                 {"1x1x3x3", "1x1x3x3"},
                                 {"2x3x5x7", "4x3x3x3"},
                                 {"2x3x5x7", "4x3x2x3"},
                                 {"2x5x3x4", "3x5x1x1"},
                                 {"0x3x5x7", "4x3x3x3"},
                                 {"19x2x3x4", "2x2x3x3"},
                                 {"2x0x5x7", "4x0x3x3"},
                                 {"2x3x5x7", "4x3x3x3", "1", "1"},
                                 {"2x3x6x7", "4x3x3x3", "2"},
                                 {"2x3x6x7", "4x3x3x3", "2", "1"},
                                 {"1x2x7x8", "3x2x3x3", "1", "0", "2"},
                                 {"2x4x5x6", "6x2x3x3", .group = 2},
                                 {"2x5x6x7", "5x1x3x3", "1", "1", .group = 5},
                                 {"2x3x11", "4x3x3"},
                                 {"2x3x11", "4x3x3", "2", "1"},
                                 {"1x2x69", "3x2x3"},
                                 {"1x2x67", "3x2x3", "1", "1"},
                                 {"1x2x135", "3x2x3", "2", "1"},
                                 {"1x19x6", "17x19x4"},
                                 {"1x17x37", "17x1x4", "1", "[3,0]", .group = 17},
                                 {"2x2x4x5x6", "3x2x2x3x2"},
                                 {"1x2x3x3x37", "2x2x2x2x3"},
                                 {"1x2x2x2x35", "2x2x3x3x3", "1", "1"},
                                 {"1x19x2x2x3", "17x19x1x2x2"},
                                 {"1x2x4x5x6", "3x2x3x3x3", "2", "1"},
                                 {"1x16x8x8", "16x16x3x3", "1", "1"},
                                 {"1x130x4x4", "2x130x3x3"}};
    static const swept either[] = {
        {"2x3x5x7", "0x3x3x3"},
        {"1x2x1x1", "3x2x3x3", "1", "1"},
        {"1x2x3x4", "3x2x1x1", "1", "2"},
        {"2x5x7x6", "3x5x1x1", "2"},
        {"1x2x9x10", "3x2x2x2", "3"},
        {"1x2x7x9", "2x2x5x5", "1", "2"},
        {"1x3x15x16", "4x3x7x7", "2", "3"},
        {"1x2x8x9", "3x2x3x3", "2", "2", "2"},
        {"1x3x6x7", "6x1x3x3", "2", "1", .group = 3},
        {"1x17x5x19", "17x1x3x3", .group = 17},
        {"2x3x7x9", "2x3x3x2", "[2,1]"},
        {"2x3x7x9", "2x3x3x2", "1", "[1,0,1,0]"},
        {"2x3x7x9", "2x3x3x2", "1", "[0,1,2,0]"},
        {"2x3x7x9", "2x3x3x2", "1", "0", "[1,3]"},
        {"1x4x7x9", "2x2x2x3", "[1,2]", "[2,0,1,3]", "[3,2]", .group = 2},
        {"1x2x6x7", "3x2x3x2", "2", .auto_pad = "same_upper"},
        {"1x2x6x7", "3x2x3x2", "2", .auto_pad = "same_lower"},
        {"1x2x6x7", "3x2x3x2", "2", .auto_pad = "valid"},
        {"1x4x19", "4x1x4", "1", "[3,0]", .group = 4},
        {"1x2x19", "3x2x3", "2", "2", "3"},
        {"1x2x1031", "2x2x5"},
        {"1x4x4x5x6", "2x2x2x2x3", "[1,2,1]", "[1,0,1,0,1,2]", "[2,1,1]", .group = 2},
        {"1x8x18x18", "8x8x3x3"},
        {"2x32x6x6", "32x32x3x3"},
        {"1x64x8x8", "64x64x1x1"},
        {"1x3x33x35", "5x3x3x3", "1", "1"},
        {"1x1x131x67", "2x1x3x3"},
        {"1x512x3x3", "3x512x3x3", "1", "1"}};
    for (size_t i = 0; i < 2 * COUNT_OF(both); i++) add_case(sweep, both[i / 2], i % 2);
    static const int lengths[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65, 131};
    for (size_t i = 0; i < 3 * COUNT_OF(lengths); i++) {
        int three[] = {3, 2, 2};
        three[i % 3] = lengths[i / 3];
        add_sizes(sweep, three, i % 4);
    }
    for (size_t i = 0; i < COUNT_OF(either); i++) add_case(sweep, either[i], i % 2);
}

/* A kernel may skip the padding or multiply it, and zero times infinity tells the two apart. */
static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    values->largest = input == BIAS ? largest_addend(problem, 1)
                                    : largest_factor(problem, sizes_of(problem).depth, 1);
    values->is_finite = input == W;
}

static opvet_status gen(const opvet_problem *problem, const opvet_fill *fill) {
    const opvet_tensor *w = &problem->inputs[W];
    return gen_factors(problem, fill, opvet_size(w) / opvet_greater((size_t)w->shape[0], 1));
}

/* One row of patches on its way to float64. */
typedef struct patch_row {
    const opvet_host *host;
    const opvet_tensor *x;
    size_t channel; /* its first element */
    int64_t stride;
    double *values;
} patch_row;

static void load_run(void *context, span outputs, size_t source) {
    const patch_row *row = context;
    int64_t count = (int64_t)outputs.count;
    opvet_tensor run = {.data = opvet_element(row->x, row->channel + source),
                        .rank = 1,
                        .dtype = row->x->dtype,
                        .shape = &count,
                        .strides = row->stride == 1 ? NULL : &row->stride};
    row->host->load(&run, 0, outputs.count, row->values + outputs.first);
}

static void load_patches(const factor *self, const opvet_host *host, span rows, span columns,
                         double *values) {
    const window *slides = self->context;
    memset(values, 0, rows.count * columns.count * sizeof *values);
    for (size_t i = 0; i < rows.count; i++) {
        size_t term = rows.first + i;
        patch_row row = {host, self->tensor, self->first + term / slides->taps * slides->input_size,
                         slides->axes[WINDOW_AXES - 1].stride, values + i * columns.count};
        window_walk(slides, term % slides->taps, columns, load_run, &row);
    }
}

static affine affine_at(const opvet_problem *problem, const stack *self, size_t index) {
    const sizes *all = self->context;
    size_t filter = index % all->groups * all->filters;
    return (affine){{&problem->inputs[W], filter * all->depth, all->depth, 1},
                    {&problem->inputs[X], index * all->channels * all->slides.input_size,
                     .load = load_patches, .context = &all->slides},
                    {all->has_bias ? &problem->inputs[BIAS] : NULL, filter, 1, 0},
                    .alpha = 1,
                    .beta = 1,
                    .first = index * self->m * self->n};
}

static stack stack_of(const sizes *all) {
    return (stack){all->count, all->filters, all->slides.output_size, all->depth, affine_at, all};
}

static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    sizes all = sizes_of(problem);
    stack matrices = stack_of(&all);
    return stack_prepare(&matrices, work);
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    sizes all = sizes_of(problem);
    stack matrices = stack_of(&all);
    return stack_ref(problem, &matrices, (span){first, count}, sink);
}

static void count_work(const opvet_problem *problem, opvet_counts *counts) {
    counts->flops = 2 * (double)opvet_size(problem->outputs) * (double)sizes_of(problem).depth;
}

static const char *const TIMED[] = {"1x8x18x18:8x8x3x3, 1x8x256:8x8x3",
                                    "1x32x34x34:32x32x3x3, 1x32x1024:32x32x3",
                                    "4x64x58x58:64x64x3x3, 4x64x4096:64x64x3",
                                    "16x128x58x58:128x128x3x3, 16x128x4096:128x128x3", NULL};

const opvet_operator conv_operator = {
    .name = "conv",
    .summary = "the cross-correlation of x (N x C x 1 to 3 spatial axes) with the filters w "
               "(M x C / group x window), plus the bias b (M)",
    .bound = PRODUCT_BOUND("(sum |x w| + |b|)") "; one more roundoff for b. Winograd and FFT "
                                                "kernels err by the norms, and need a tolerance",
    .traits = OPVET_SUMS,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"}, {.name = "w"}, {.name = "b", .is_optional = true}},
    .outputs = {{.name = "y"}},
    .attributes = {WINDOW_ATTRIBUTES,
                   {"kernel_shape", OPVET_ATTRIBUTE_INTEGERS, "none", NULL,
                    "if given, it must be that of w"},
                   {"group", OPVET_ATTRIBUTE_INTEGER, "1", NULL,
                    "channels and filters are split into so many separate convolutions"}},
    .patterns = {FACTOR_PATTERNS},
    .infer = infer,
    .cases = cases,
    .derive = derive,
    .tailor = tailor,
    .gen = gen,
    .prepare = prepare,
    .ref = ref,
    .launch = conv_launch,
    .count = count_work,
    .timed_shapes = TIMED,
};
