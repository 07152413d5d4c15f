/* matmul, as NumPy has it, and gemm, as ONNX has it. */
#include <stdio.h>

#include "factors.h"
#include "matmul.h"

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_host *host = problem->host;
    const opvet_tensor *a = &problem->inputs[A], *b = &problem->inputs[B];
    if (is_gemm(problem) && (a->rank != 2 || b->rank != 2))
        return host->fail(host, "a and b must be matrices; they have ranks %d and %d", a->rank,
                          b->rank);
    if (!a->rank || !b->rank) return host->fail(host, "neither a nor b may be a scalar");
    sizes all = sizes_of(problem);
    size_t b_depth = length_back(b, b->rank > 1 && !all.b_is_transposed);
    if (b_depth != all.depth)
        return host->fail(host,
                          "a has %zu terms for each sum and b has %zu; give a shape for each, "
                          "as in 4x8:8x2",
                          all.depth, b_depth);

    opvet_shape *shape = &outputs[0].shape;
    shape->rank = 0;
    for (int32_t back = all.stack_axes + 1; back >= 2; back--) {
        size_t of_a = length_back(a, back), of_b = length_back(b, back);
        if (of_a != of_b && of_a != 1 && of_b != 1)
            return host->fail(host, "stacks of %zu and %zu matrices do not broadcast", of_a, of_b);
        shape->dims[shape->rank++] = (int64_t)(of_a == 1 ? of_b : of_a);
    }
    if (a->rank > 1) shape->dims[shape->rank++] = (int64_t)all.m;
    if (b->rank > 1) shape->dims[shape->rank++] = (int64_t)all.n;
    if (!opvet_dtype_is_float(problem->dtype)) outputs[0].dtype = OPVET_INT32;
    if (is_gemm(problem) && !opvet_is_absent(&problem->inputs[C]) &&
        !broadcasts_to(&problem->inputs[C], shape))
        return host->fail(host, "c does not broadcast to %zux%zu", all.m, all.n);
    return OPVET_OK;
}

typedef struct triple {
    int m, depth, n;
} triple;

/* Each length in turn runs past the tiles that kernels use, while the others stay small. Whole
 * tiles follow, for kernels that take nothing else, and then long sums. */
static bool swept_triple(int i, triple *found) {
    static const int lengths[] = {0,  1,  2,  3,  4,  5,  6,  7,   8,   9,   10,  11,  12,  13,
                                  14, 15, 16, 17, 18, 19, 23, 24,  25,  31,  32,  33,  47,  48,
                                  49, 63, 64, 65, 95, 96, 97, 127, 128, 129, 255, 256, 257, 513};
    static const triple others[] = {
        {1, 1, 1},       {0, 0, 0},      {2, 2, 2},      {4, 4, 4},      {8, 8, 8},
        {16, 16, 16},    {1, 37, 1},     {1, 33, 67},    {67, 33, 1},    {19, 1, 35},
        {17, 18, 19},    {16, 48, 32},   {32, 32, 32},   {33, 35, 37},   {64, 64, 64},
        {64, 32, 128},   {67, 69, 65},   {3, 1023, 5},   {5, 1025, 3},   {128, 128, 128},
        {131, 259, 133}, {256, 64, 128}, {128, 64, 256}, {2, 4099, 9},   {16, 2048, 16},
        {4, 16384, 4},   {3, 2, 4099},   {4099, 2, 3},   {35, 1031, 37}, {521, 2, 523},
        {70001, 2, 4}};
    int count = 3 * (int)COUNT_OF(lengths);
    if (i >= count + (int)COUNT_OF(others)) return false;
    if (i >= count) {
        *found = others[i - count];
        return true;
    }
    int three[] = {2 + i % 4, 3 + i % 7, 2 + i % 5};
    three[i % 3] = lengths[i / 3];
    *found = (triple){three[0], three[1], three[2]};
    return true;
}

static void matmul_cases(opvet_sweep *sweep) {
    static const char *const others[] = {
        "3x0:0",           "0:0x3",           "0x5:5",         "5:5x0",
        "1x5:5",           "5:5x1",           "3x5x7:3x7x4",   "3x5x7:7x4",
        "5x7:3x7x4",       "1x5x7:3x7x4",     "3x5x7:1x7x4",   "3x5x7:7",
        "7:3x7x4",         "0x5x7:0x7x4",     "3x5x0:3x0x4",   "3x0x7:3x7x4",
        "3x1x7:3x7x1",     "2x3x4x5:2x3x5x6", "2x1x4x5:3x5x6", "2x1x2x3x4:3x1x4x2",
        "2x17x33:2x33x19", "2x64x64:2x64x64", "67x129:129",    "129:129x67",
        "5x4099:4099",     "4099:4099x5",     "1024:1024",     "4099:4099",
        "16384:16384"};
    triple each;
    for (int i = 0; swept_triple(i, &each); i++)
        sweep->add(sweep, "%dx%d:%dx%d", each.m, each.depth, each.depth, each.n);
    for (int depth = 0; depth <= 131; depth += depth < 35 || (depth + 1) % 32 < 2 ? 1 : 30) {
        sweep->add(sweep, "%d:%d", depth, depth);
        if (depth % 2 == 0 && depth > 8) continue;
        sweep->add(sweep, "%dx%d:%d", 2 + depth % 9, depth, depth);
        sweep->add(sweep, "%d:%dx%d", depth, depth, 2 + depth % 9);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) sweep->add(sweep, "%s", others[i]);
    sweep->add(sweep, "2x2x17x33:2x2x33x35");
    sweep->add(sweep, "19x2x3:19x3x2");
    sweep->add(sweep, "9x11x2x3:9x11x3x2");
    sweep->add(sweep, "256x256:256x256");
}

/* `c` picks its shape, and `scales` alpha and beta. */
static void add_gemm(opvet_sweep *sweep, triple each, int transposed, int c, int scales) {
    static const char *const pairs[] = {"1 attr.beta=1", "-0.75 attr.beta=0.3", "2 attr.beta=0",
                                        "0 attr.beta=-2"};
    char shapes[6][32] = {"", "", "0", "", "", "()"};
    snprintf(shapes[0], sizeof *shapes, "%dx%d", each.m, each.n);
    snprintf(shapes[1], sizeof *shapes, "%d", each.n);
    snprintf(shapes[3], sizeof *shapes, "%dx1", each.m);
    snprintf(shapes[4], sizeof *shapes, "1x%d", each.n);
    bool a = transposed & 1, b = transposed & 2;
    sweep->add(sweep, "%dx%d:%dx%d:%s attr.alpha=%s attr.trans_a=%s attr.trans_b=%s",
               a ? each.depth : each.m, a ? each.m : each.depth, b ? each.n : each.depth,
               b ? each.depth : each.n, shapes[c], pairs[scales], a ? "true" : "false",
               b ? "true" : "false");
}

/* A kernel may take only one shape of c, or not be told an attribute. */
static void add_any_gemm(opvet_sweep *sweep, triple each, int transposed, int c, int scales) {
    for (int turn = 0; sweep->wants(sweep, turn, 6 * 4 * 3); turn++)
        add_gemm(sweep, each, transposed ^ turn / 6 % 4, (c + turn) % 6, (scales + turn / 24) % 3);
}

static void gemm_cases(opvet_sweep *sweep) {
    triple each;
    for (int i = 0; swept_triple(i, &each); i++) {
        if (each.m * each.depth * each.n > 1 << 16 && each.m * each.n > 64 * 64 && i % 2) continue;
        add_any_gemm(sweep, each, i / 3 % 2 ? i / 6 % 4 : 0, i % 5 < 3 ? 0 : i % 5 - 2, i / 2 % 2);
    }
    for (int i = 0; i < 48; i++)
        add_gemm(sweep, (triple){5, i % 8 == 7 ? 0 : 9, 7}, i / 6 % 4, i % 6,
                 i < 24 ? 0 : 1 + i % 5 % 3);
    for (int c = 0; c < 3; c++) {
        add_gemm(sweep, (triple){3, 0, 4}, 0, c, 0);
        add_gemm(sweep, (triple){2, 2051, 3}, 0, c, 0);
        add_gemm(sweep, (triple){2, 2051, 3}, 2, c, 0);
        add_gemm(sweep, (triple){7, 9, 5}, 0, 0, 1 + c);
    }
    for (int i = 0; i < 12; i++) add_gemm(sweep, (triple){33, 35, 37}, i % 4, i / 4, 0);
    add_gemm(sweep, (triple){128, 128, 128}, 0, 0, 0);
}

/* BLAS does not read what a zero multiplies, and a plain loop does. */
static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    sizes all = sizes_of(problem);
    values->largest = input == C ? largest_addend(problem, all.beta)
                                 : largest_factor(problem, all.depth, all.alpha);
    values->is_finite = (input == C ? all.beta : all.alpha) == 0;
}

static opvet_status gen(const opvet_problem *problem, const opvet_fill *fill) {
    return gen_factors(problem, fill, sizes_of(problem).depth);
}

static affine affine_at(const opvet_problem *problem, const stack *self, size_t index) {
    return affine_of(problem, self->context, index);
}

static stack stack_of(const sizes *all) {
    return (stack){all->count, all->m, all->n, all->depth, affine_at, all};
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

static const char *const MATMUL_TIMED[] = {
    "64x64:64x64, 4x16x64:4x64x64, 64x64:64, 64:64x64, 4096:4096",
    "256x256:256x256, 4x64x256:4x256x256, 256x256:256, 256:256x256, 65536:65536",
    "1024x1024:1024x1024, 8x256x512:8x512x512, 1024x1024:1024, 1024:1024x1024, 1048576:1048576",
    "2048x2048:2048x2048, 16x512x1024:16x1024x1024, 8192x4096:4096, 4096:4096x8192", NULL};

static const char *const GEMM_TIMED[] = {
    "64x64:64x64:64x64, 64x64:64x64", "256x256:256x256:256x256, 256x256:256x256",
    "1024x1024:1024x1024:1024x1024, 1024x1024:1024x1024",
    "2048x2048:2048x2048:2048x2048, 2048x2048:2048x2048", NULL};

const opvet_operator matmul_operator = {
    .name = "matmul",
    .summary = "the matrix product a b, with NumPy's vectors and broadcast stacks; of 8-bit "
               "integers, as int32",
    .bound = PRODUCT_BOUND("sum |a b|"),
    .traits = OPVET_SUMS,
    .dtypes = {OPVET_FLOATS, OPVET_INT8, OPVET_UINT8},
    .inputs = {{.name = "a"}, {.name = "b"}},
    .outputs = {{.name = "y"}},
    .patterns = {FACTOR_PATTERNS},
    .infer = infer,
    .cases = matmul_cases,
    .tailor = tailor,
    .gen = gen,
    .prepare = prepare,
    .ref = ref,
    .launch = matmul_launch,
    .count = count_work,
    .timed_shapes = MATMUL_TIMED,
};

const opvet_operator gemm_operator = {
    .name = "gemm",
    .summary = "alpha a b + beta c, for matrices that may be stored transposed; c broadcasts",
    .bound = PRODUCT_BOUND("(|alpha| sum |a b| + |beta c|)") "; one more roundoff each for alpha, "
                                                             "beta and c",
    .traits = OPVET_SUMS,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "a"}, {.name = "b"}, {.name = "c", .is_optional = true}},
    .outputs = {{.name = "y"}},
    .attributes = {{"alpha", OPVET_ATTRIBUTE_REAL, "1", "1, -0.75", "the factor of a b"},
                   {"beta", OPVET_ATTRIBUTE_REAL, "1", "1, 0.3, 0",
                    "the factor of c; with 0, c is finite, so a kernel may read it or not"},
                   {"trans_a", OPVET_ATTRIBUTE_BOOL, "false", NULL, "a is stored transposed"},
                   {"trans_b", OPVET_ATTRIBUTE_BOOL, "false", NULL, "b is stored transposed"}},
    .patterns = {FACTOR_PATTERNS},
    .infer = infer,
    .cases = gemm_cases,
    .tailor = tailor,
    .gen = gen,
    .prepare = prepare,
    .ref = ref,
    .launch = matmul_launch,
    .count = count_work,
    .timed_shapes = GEMM_TIMED,
};
