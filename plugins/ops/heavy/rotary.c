/* rotary_embedding: ONNX's. Pairs of a head's first elements turn by the angle of their position.
 */
#include <stdio.h>

#include "heavy.h"

enum { X, COS, SIN, POSITIONS };
enum { INTERLEAVED, ROTARY_DIM, HEADS };
enum { TASK_ELEMENTS = 16 * OPVET_BLOCK };

typedef struct sizes {
    size_t heads, length, width, pairs;
    size_t step;   /* between pairs */
    size_t cached; /* rows of a cache */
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
    all.cached = length_back(cache, 1) * length_back(cache, 2);
    return all;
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

    int64_t samples = x->shape[0], length = (int64_t)all.length, pairs = (int64_t)all.pairs;
    if (!opvet_has_shape(&problem->inputs[SIN], opvet_shape_from(cache, 0)))
        return host->fail(host, "cos_cache and sin_cache must have one shape");
    if (opvet_is_absent(positions)) {
        if (!opvet_has_shape(cache, (opvet_shape){3, {samples, length, pairs}}) &&
            !opvet_has_shape(cache, (opvet_shape){2, {length, pairs}}))
            return host->fail(host, "the caches must be %zux%zu, or %lld of those", all.length,
                              all.pairs, (long long)samples);
    } else if (!opvet_has_shape(positions, (opvet_shape){2, {samples, length}})) {
        return host->fail(host, "position_ids must be %lldx%zu", (long long)samples, all.length);
    } else if (cache->rank != 2 || cache->shape[1] != pairs || !cache->shape[0]) {
        return host->fail(host, "the caches must have a row of %zu for each position", all.pairs);
    }
    return opvet_infer_same(problem, outputs);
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

/* So many pairs, in the first form from `first` on that the test takes: with one cache for all
 * samples, with positions, or with a cache for each; and with the heads apart, joined, or just one.
 */
static void add_pairs(opvet_sweep *sweep, int pairs, int length, int first) {
    for (int turn = 0; sweep->wants(sweep, turn, 9); turn++) {
        int caches = (first + turn) % 3, heads = turn / 3 == 1 ? 3 : 0;
        char cache[32], positions[32] = "";
        snprintf(cache, sizeof cache, "%s%dx%d", caches == 2 ? "2x" : "", caches == 1 ? 7 : length,
                 pairs);
        if (caches == 1) snprintf(positions, sizeof positions, ":2x%d", length);
        sweep->add(sweep, "2x%s%dx%d:%s:%s%s%s", turn < 3 ? "3x" : "", length,
                   2 * pairs * (heads ? heads : 1), cache, cache, positions,
                   heads ? " attr.num_heads=3" : "");
    }
}

static void cases(opvet_sweep *sweep) {
    for (int pairs = 0; pairs <= 129; pairs += pairs < 18 || (pairs + 1) % 16 < 2 ? 1 : 14) {
        add_pairs(sweep, pairs, 2 + pairs % 4, 0);
        if (pairs % 2 == 0 || pairs < 4) add_pairs(sweep, pairs, 2, 1);
    }
    static const char *const others[] = {
        "0x3x5x8:5x4:5x4",
        "2x0x5x8:5x4:5x4",
        "2x3x0x8:0x4:0x4",
        "1x1x1x2:1x1:1x1",
        "19x2x2x4:2x2:2x2",
        "2x35x2x4:2x2:2x2",
        "1x1x1031x4:1031x2:1031x2",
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

/* Some neighbouring heads' elements, and their angles. */
typedef struct batch {
    size_t first, heads;
    double *x, *cosines, *sines, *y, *error;
} batch;

typedef void batch_visitor(const opvet_problem *problem, const sizes *all, const batch *each,
                           opvet_sink *sink);

/* Rows of the caches that follow each other are loaded at once. */
static bool load_angles(const opvet_problem *problem, const sizes *all, size_t head,
                        const batch *each) {
    int64_t next = position_of(problem, all, head);
    for (size_t done = 0, run; done < each->heads; done += run) {
        int64_t position = next;
        if (position < 0) return false;
        for (run = 1; done + run < each->heads; run++)
            if ((next = position_of(problem, all, head + done + run)) != position + (int64_t)run)
                break;
        size_t first = (size_t)position * all->pairs, count = run * all->pairs;
        problem->host->load(&problem->inputs[COS], first, count, each->cosines + done * all->pairs);
        problem->host->load(&problem->inputs[SIN], first, count, each->sines + done * all->pairs);
    }
    return true;
}

static opvet_status visit_heads(const opvet_problem *problem, span heads, batch_visitor *visit,
                                opvet_sink *sink) {
    const opvet_host *host = problem->host;
    sizes all = sizes_of(problem);
    size_t most = opvet_ceil_div(OPVET_BLOCK / 2, all.width), size = most * all.width;
    double *x = opvet_scratch(problem->host, 5 * size, sizeof *x);
    if (!x) return opvet_fail_memory(host);
    batch each = {0, 0, x, x + size, x + 2 * size, x + 3 * size, x + 4 * size};
    bool is_cached = true;
    for (size_t done = 0; is_cached && done < heads.count; done += most) {
        each.first = (heads.first + done) * all.width;
        each.heads = opvet_lesser(most, heads.count - done);
        host->load(&problem->inputs[X], each.first, each.heads * all.width, x);
        is_cached = load_angles(problem, &all, heads.first + done, &each);
        if (is_cached) visit(problem, &all, &each, sink);
    }
    free(x);
    if (is_cached) return OPVET_OK;
    return host->fail(host, "position_ids must be from 0 to %zu", all.cached - 1);
}

static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    size_t width = opvet_greater(sizes_of(problem).width, 1);
    work->units /= width;
    work->grain = opvet_ceil_div(TASK_ELEMENTS, width);
    return OPVET_OK;
}

/* a c + b s. Fused steps keep what the second product rounds away, so the result is within 2
 * roundoffs however the two cancel (Kahan). */
static inline double mixed(double a, double c, double b, double s) {
    double product = b * s, lost = fma(b, s, -product), sum = fma(a, c, product);
    return fabs(lost) <= DBL_MAX ? sum + lost : sum;
}

OPVET_INLINE void turn_head(const sizes *all, const batch *each, size_t head, double share,
                            size_t apart, size_t step) {
    size_t first = head * all->width, pairs = all->pairs;
    const double *restrict x = each->x + first, *restrict cosines = each->cosines + head * pairs;
    const double *restrict sines = each->sines + head * pairs;
    double *restrict y = each->y + first, *restrict error = each->error + first;
    for (size_t half = 0; half < 2; half++) {
        size_t own = half * apart, other = apart - own;
        double sign = half ? 1 : -1;
        for (size_t i = 0; i < pairs; i++) {
            double a = x[own + i * step], b = sign * x[other + i * step];
            y[own + i * step] = mixed(a, cosines[i], b, sines[i]);
            error[own + i * step] = share * (fabs(a * cosines[i]) + fabs(b * sines[i]));
        }
    }
    for (size_t i = 2 * pairs; i < all->width; i++) y[i] = x[i], error[i] = 0;
}

static void emit_heads(const opvet_problem *problem, const sizes *all, const batch *each,
                       opvet_sink *sink) {
    double share = 3 * problem->compute.roundoff;
    for (size_t head = 0; head < each->heads; head++)
        if (all->step == 1)
            turn_head(all, each, head, share, all->pairs, 1);
        else
            turn_head(all, each, head, share, 1, 2);
    sink->emit(sink, &(opvet_tile){0, each->first, each->heads * all->width, each->y,
                                   .error = each->error, .own_relative = 2 * OPVET_ROUNDOFF,
                                   .own_absolute = 2 * opvet_underflow(problem->outputs->dtype)});
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    return visit_heads(problem, (span){first, count}, emit_heads, sink);
}

OPVET_INLINE void turn_pairs(const sizes *all, const batch *each, size_t head, size_t apart,
                             size_t step) {
    size_t pairs = all->pairs;
    double *x = each->x + head * all->width, *restrict real = x, *restrict imaginary = x + apart;
    const double *restrict cosines = each->cosines + head * pairs;
    const double *restrict sines = each->sines + head * pairs;
    for (size_t i = 0; i < pairs; i++) {
        double a = real[i * step], b = imaginary[i * step];
        real[i * step] = a * cosines[i] - b * sines[i];
        imaginary[i * step] = a * sines[i] + b * cosines[i];
    }
}

static void store_heads(const opvet_problem *problem, const sizes *all, const batch *each,
                        opvet_sink *sink) {
    (void)sink;
    for (size_t head = 0; head < each->heads; head++)
        if (all->step == 1)
            turn_pairs(all, each, head, all->pairs, 1);
        else
            turn_pairs(all, each, head, 1, 2);
    problem->host->store(problem->dtype, each->x, each->heads * all->width,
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
    if (visit_heads(self->problem, heads, store_heads, NULL) != OPVET_OK) self->failed = true;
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
