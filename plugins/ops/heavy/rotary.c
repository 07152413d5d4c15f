/* rotary_embedding: ONNX's. Pairs of a head's first elements turn by the angle of their position.
 */
#include "product.h"

enum { X, COS, SIN, POSITIONS };
enum { INTERLEAVED, ROTARY_DIM, HEADS };
enum { TASK_ELEMENTS = 16 * OPVET_BLOCK };

typedef struct sizes {
    size_t heads, length, width, pairs;
    size_t step, apart; /* between pairs, and inside one */
    size_t cached;      /* rows of a cache */
} sizes;

static sizes sizes_of(const opvet_problem *problem) {
    const opvet_tensor *x = &problem->inputs[X], *cache = &problem->inputs[COS];
    const opvet_value *attributes = problem->attributes;
    size_t heads = opvet_greater((size_t)attributes[HEADS].integer, 1);
    sizes all = {x->rank == 4 ? length_back(x, 2) : heads, length_back(x, 1),
                 length_back(x, 0) / (x->rank == 4 ? 1 : heads)};
    size_t turned = (size_t)attributes[ROTARY_DIM].integer;
    all.pairs = (turned ? turned : all.width) / 2;
    all.step = attributes[INTERLEAVED].integer ? 2 : 1;
    all.apart = attributes[INTERLEAVED].integer ? 1 : all.pairs;
    all.cached = length_back(cache, 1) * length_back(cache, 2);
    return all;
}

static bool has_shape(const opvet_tensor *tensor, int32_t rank, const int64_t *shape) {
    return tensor->rank == rank && !memcmp(tensor->shape, shape, (size_t)rank * sizeof *shape);
}

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_host *host = problem->host;
    const opvet_tensor *x = &problem->inputs[X], *cache = &problem->inputs[COS];
    const opvet_tensor *positions = &problem->inputs[POSITIONS];
    long long heads = problem->attributes[HEADS].integer;
    long long turned = problem->attributes[ROTARY_DIM].integer;
    if (x->rank != 3 && x->rank != 4)
        return host->fail(host, "x must be B x H x S x D, or B x S x H D; it has rank %d", x->rank);
    if (x->rank == 3 && (heads < 0 || (heads && x->shape[2] % heads)))
        return host->fail(host, "the last axis of x does not split into %lld heads", heads);
    sizes all = sizes_of(problem);
    if (turned < 0 || (size_t)turned > all.width || (turned ? (size_t)turned : all.width) % 2)
        return host->fail(host, "an even number of a head's %zu elements must turn", all.width);

    const int64_t whole[] = {x->shape[0], (int64_t)all.length, (int64_t)all.pairs};
    if (!has_shape(&problem->inputs[SIN], cache->rank, cache->shape))
        return host->fail(host, "cos_cache and sin_cache must have one shape");
    if (opvet_is_absent(positions)) {
        if (!has_shape(cache, 3, whole) && !has_shape(cache, 2, whole + 1))
            return host->fail(host, "the caches must be %zux%zu, or %lld of those", all.length,
                              all.pairs, (long long)whole[0]);
    } else if (!has_shape(positions, 2, whole)) {
        return host->fail(host, "position_ids must be %lldx%zu", (long long)whole[0], all.length);
    } else if (cache->rank != 2 || cache->shape[1] != whole[2] || !cache->shape[0]) {
        return host->fail(host, "the caches must have a row of %zu for each position", all.pairs);
    }
    outputs[0].shape.rank = x->rank;
    memcpy(outputs[0].shape.dims, x->shape, (size_t)x->rank * sizeof *x->shape);
    return OPVET_OK;
}

static void derive(const opvet_problem *problem, int32_t input, opvet_shape *shape) {
    if (shape->rank < 3) return;
    int64_t length = shape->dims[shape->rank - 2], width = shape->dims[shape->rank - 1];
    int64_t heads = problem->attributes[HEADS].integer,
            turned = problem->attributes[ROTARY_DIM].integer;
    if (shape->rank == 3 && heads > 0) width /= heads;
    *shape = input == POSITIONS
                 ? (opvet_shape){2, {shape->dims[0], length}}
                 : (opvet_shape){2, {length, (turned > 0 && turned < width ? turned : width) / 2}};
}

static void cases(opvet_sweep *sweep) {
    for (int pairs = 0; pairs <= 129; pairs += pairs < 18 || (pairs + 1) % 16 < 2 ? 1 : 14) {
        int width = 2 * pairs, length = 2 + pairs % 4;
        sweep->add(sweep, "2x3x%dx%d:%dx%d:%dx%d", length, width, length, pairs, length, pairs);
        if (pairs % 2 && pairs > 4) continue;
        sweep->add(sweep, "2x2x3x%d:7x%d:7x%d:2x3", width, pairs, pairs);
    }
    static const char *const others[] = {
        "0x3x5x8:5x4:5x4",
        "2x0x5x8:5x4:5x4",
        "2x3x0x8:0x4:0x4",
        "1x1x1x2:1x1:1x1",
        "2x3x5x8:2x5x4:2x5x4",
        "2x3x5x38:2x5x19:2x5x19",
        "2x5x8:5x4:5x4",
        "2x3x5x8:5x2:5x2 attr.rotary_embedding_dim=4",
        "2x3x5x41:2x5x9:2x5x9 attr.rotary_embedding_dim=18",
        "2x3x5x64:9x16:9x16:2x5 attr.rotary_embedding_dim=32",
        "2x5x24:5x4:5x4 attr.num_heads=3",
        "2x5x24:2x5x4:2x5x4 attr.num_heads=3",
        "2x5x24:9x4:9x4:2x5 attr.num_heads=3",
        "2x5x24:9x3:9x3:2x5 attr.num_heads=3 attr.rotary_embedding_dim=6",
        "2x3x70:3x35:3x35",
        "2x3x140:3x35:3x35 attr.num_heads=2",
        "2x3x140:2x3x35:2x3x35 attr.num_heads=2",
        "2x3x140:9x35:9x35:2x3 attr.num_heads=2",
        "1x2x67x64:67x32:67x32",
        "1x2x33x128:300x64:300x64:1x33"};
    for (size_t i = 0; i < COUNT_OF(others); i++) sweep->add(sweep, "%s", others[i]);
}

static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    if (input == X) values->largest = problem->compute.largest / 4;
}

static opvet_status gen(const opvet_problem *problem, const opvet_fill *fill) {
    if (fill->input != POSITIONS) return OPVET_DECLINED;
    uint32_t words[OPVET_BLOCK];
    double positions[OPVET_BLOCK];
    size_t cached = sizes_of(problem).cached;
    problem->host->random(fill->seed, POSITIONS, fill->first, fill->count, words);
    for (size_t i = 0; i < fill->count; i++) positions[i] = (double)(words[i] % cached);
    problem->host->store(problem->inputs[POSITIONS].dtype, positions, fill->count, fill->elements);
    return OPVET_OK;
}

/* The row of the caches for one head's elements, or a negative number. */
static int64_t position_of(const opvet_problem *problem, const sizes *all, size_t head) {
    const opvet_tensor *positions = &problem->inputs[POSITIONS];
    size_t token = problem->inputs[X].rank == 3
                       ? head / all->heads
                       : head / (all->heads * all->length) * all->length + head % all->length;
    if (opvet_is_absent(positions)) return (int64_t)(token % all->cached);
    int64_t position;
    problem->host->load_integers(positions, token, 1, &position);
    return position < (int64_t)all->cached ? position : -1;
}

/* One head's elements, and its angles. */
typedef struct head {
    size_t first;
    double *x, *cosines, *sines, *y, *error, *own;
} head;

typedef void head_visitor(const opvet_problem *problem, const sizes *all, const head *each,
                          opvet_sink *sink);

static opvet_status visit_heads(const opvet_problem *problem, span heads, head_visitor *visit,
                                opvet_sink *sink) {
    const opvet_host *host = problem->host;
    sizes all = sizes_of(problem);
    size_t width = all.width;
    double *x = opvet_scratch(6 * width, sizeof *x);
    if (!x) return fail_memory(host);
    head each = {0, x, x + width, x + 2 * width, x + 3 * width, x + 4 * width, x + 5 * width};
    int64_t position = 0;
    for (size_t i = heads.first; i < heads.first + heads.count; i++) {
        position = position_of(problem, &all, i);
        if (position < 0) break;
        each.first = i * width;
        host->load(&problem->inputs[X], each.first, width, x);
        host->load(&problem->inputs[COS], (size_t)position * all.pairs, all.pairs, each.cosines);
        host->load(&problem->inputs[SIN], (size_t)position * all.pairs, all.pairs, each.sines);
        visit(problem, &all, &each, sink);
    }
    free(x);
    if (position >= 0) return OPVET_OK;
    return host->fail(host, "position_ids must be from 0 to %zu", all.cached - 1);
}

static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    size_t width = opvet_greater(sizes_of(problem).width, 1);
    work->units /= width;
    work->grain = opvet_ceil_div(TASK_ELEMENTS, width);
    return OPVET_OK;
}

/* One element of each pair is its own value by the cosine, and `sign` times the other's by the
 * sine. */
OPVET_INLINE void turn_half(const head *each, size_t pairs, size_t own, size_t other, double sign,
                            double roundoff, size_t step) {
    const double *restrict x = each->x, *restrict cosines = each->cosines;
    const double *restrict sines = each->sines;
    double *restrict y = each->y, *restrict error = each->error;
    for (size_t i = 0; i < pairs; i++) {
        double along = x[own + i * step] * cosines[i], across = x[other + i * step] * sines[i];
        y[own + i * step] = along + sign * across;
        error[own + i * step] = 3 * roundoff * (fabs(along) + fabs(across));
    }
}

static void emit_head(const opvet_problem *problem, const sizes *all, const head *each,
                      opvet_sink *sink) {
    double roundoff = problem->compute.roundoff;
    for (size_t half = 0; half < 2; half++) {
        size_t own = half * all->apart, other = all->apart - own;
        if (all->step == 1)
            turn_half(each, all->pairs, own, other, half ? 1 : -1, roundoff, 1);
        else
            turn_half(each, all->pairs, own, other, half ? 1 : -1, roundoff, 2);
    }
    for (size_t i = 2 * all->pairs; i < all->width; i++) {
        each->y[i] = each->x[i];
        each->error[i] = 0;
    }
    double share = 2 * OPVET_ROUNDOFF / (3 * roundoff);
    for (size_t i = 0; i < all->width; i++) each->own[i] = share * each->error[i];
    opvet_tile tile = {0, each->first, all->width, each->y, .error = each->error};
    emit_with_own_errors(problem, sink, tile, each->own);
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    return visit_heads(problem, (span){first, count}, emit_head, sink);
}

OPVET_INLINE void turn_pairs(const head *each, size_t pairs, size_t apart, size_t step) {
    double *restrict real = each->x, *restrict imaginary = each->x + apart;
    const double *restrict cosines = each->cosines, *restrict sines = each->sines;
    for (size_t i = 0; i < pairs; i++) {
        double a = real[i * step], b = imaginary[i * step];
        real[i * step] = a * cosines[i] - b * sines[i];
        imaginary[i * step] = a * sines[i] + b * cosines[i];
    }
}

static void store_head(const opvet_problem *problem, const sizes *all, const head *each,
                       opvet_sink *sink) {
    (void)sink;
    if (all->step == 1)
        turn_pairs(each, all->pairs, all->pairs, 1);
    else
        turn_pairs(each, all->pairs, 1, 2);
    problem->host->store(problem->dtype, each->x, all->width,
                         opvet_element(problem->outputs, each->first));
}

typedef struct job {
    const opvet_problem *problem;
    opvet_work work;
    _Atomic bool failed;
} job;

static void turn_heads(void *context, size_t index) {
    job *self = context;
    span heads = piece_of(self->work.units, self->work.grain, index);
    if (visit_heads(self->problem, heads, store_head, NULL) != OPVET_OK) self->failed = true;
}

static opvet_status launch(const opvet_problem *problem) {
    job self = {problem, {opvet_size(problem->outputs)}};
    prepare(problem, &self.work);
    opvet_run_tasks(problem->host, opvet_ceil_div(self.work.units, self.work.grain), turn_heads,
                    &self);
    return self.failed ? OPVET_FAILED : OPVET_OK;
}

static const char *const TIMED[] = {
    "1x4x16x64:16x32:16x32, 1x4x16x64:16x32:16x32:1x16",
    "1x8x128x64:128x32:128x32, 1x8x128x64:128x32:128x32:1x128",
    "1x16x512x128:512x64:512x64, 1x16x512x128:512x64:512x64:1x512",
    "4x32x2048x128:2048x64:2048x64, 4x32x2048x128:2048x64:2048x64:4x2048", NULL};

#define CACHE_VALUES                                                                               \
    { .usual = {OPVET_UNIFORM, -1, 1}, .largest = 1, .is_finite = true }

const opvet_operator rotary_embedding_operator = {
    .name = "rotary_embedding",
    .summary =
        "(a, b) -> (a cos - b sin, a sin + b cos) for pairs in each head of x (B x H x S x D "
        "or B x S x H D); the caches are S x pairs or B x S x pairs, or position_ids "
        "(B x S) picks their rows",
    .bound = "3 u (|a cos| + |b sin|), and the like for the other: the products and their sum",
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x"},
               {.name = "cos_cache", .values = CACHE_VALUES},
               {.name = "sin_cache", .values = CACHE_VALUES},
               {.name = "position_ids", .dtype = OPVET_INT64, .is_optional = true}},
    .outputs = {{.name = "y"}},
    .attributes = {{"interleaved", OPVET_ATTRIBUTE_BOOL, "false", "false, true",
                    "pairs are neighbours, and not one from each half"},
                   {"rotary_embedding_dim", OPVET_ATTRIBUTE_INTEGER, "0", NULL,
                    "how many of a head's elements turn; 0 is all"},
                   {"num_heads", OPVET_ATTRIBUTE_INTEGER, "0", NULL,
                    "H, for x of rank 3; 0 is one head"}},
    .infer = infer,
    .cases = cases,
    .derive = derive,
    .tailor = tailor,
    .gen = gen,
    .prepare = prepare,
    .ref = ref,
    .launch = launch,
    .supports = OPVET_SUPPORTS_INPLACE,
    .flops = 3,
    .timed_shapes = TIMED,
};
