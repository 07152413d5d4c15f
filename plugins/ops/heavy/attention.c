/* attention: softmax(scale q k' + mask) v, and the reference that judges it.
 *
 * If a kernel's weight p[j] is off by a share e[j], its result is off by
 * sum p e (v - y) / sum p (1 + e), in whatever order it adds and however often it rescales. */
#include "attention.h"

#include <opvet/kit/convert.h>

#include "product.h"

enum {
    BLOCK_QUERIES = 96,
    BLOCK_SCORES = 1 << 18,
    LARGE = 1 << 25, /* multiplications, from which a third product costs too much */
    TASK_TERMS = 1 << 20,
    LANES = OPVET_F64_LANES,
};

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_host *host = problem->host;
    const opvet_tensor *q = &problem->inputs[Q], *k = &problem->inputs[K], *v = &problem->inputs[V];
    if (q->rank < 2 || q->rank > 4 || k->rank != q->rank || v->rank != q->rank)
        return host->fail(host,
                          "q, k and v must all be B x H x length x D, or all lack B, or B and H");
    if (length_back(k, 0) != length_back(q, 0) || !length_back(q, 0))
        return host->fail(host, "q and k must have one last length, and not 0");
    if (memcmp(k->shape, v->shape, (size_t)(k->rank - 1) * sizeof *k->shape) != 0)
        return host->fail(host, "k and v may differ in their last length only");
    if (length_back(k, 3) != length_back(q, 3))
        return host->fail(host, "q and k must have one batch size");
    if (length_back(k, 2) ? length_back(q, 2) % length_back(k, 2) : length_back(q, 2))
        return host->fail(host, "the %zu heads of q do not make groups for the %zu of k",
                          length_back(q, 2), length_back(k, 2));

    opvet_shape *shape = &outputs[0].shape;
    shape->rank = q->rank;
    memcpy(shape->dims, q->shape, (size_t)q->rank * sizeof *q->shape);
    shape->dims[q->rank - 1] = (int64_t)length_back(k, 1);
    for (int32_t i = MASK; i <= BOOL_MASK; i++)
        if (!opvet_is_absent(&problem->inputs[i]) && !broadcasts_to(&problem->inputs[i], shape))
            return host->fail(host, "%s does not broadcast to the scores, which end in %zux%zu",
                              i == MASK ? "mask" : "bool_mask", length_back(q, 1),
                              length_back(k, 1));
    shape->dims[q->rank - 1] = (int64_t)length_back(v, 0);
    return OPVET_OK;
}

static void derive(const opvet_problem *problem, int32_t input, opvet_shape *shape) {
    (void)problem;
    if (input >= MASK && shape->rank > 1)
        shape->dims[shape->rank - 1] = shape->dims[shape->rank - 2];
}

static size_t block_queries(const attention_sizes *all) {
    size_t most = BLOCK_SCORES / opvet_greater(all->keys, 1) / 6 * 6;
    return even_piece(all->queries, opvet_lesser(opvet_greater(most, 24), BLOCK_QUERIES), 6);
}

/* A unit is a block of one head's queries. */
static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    attention_sizes all = attention_sizes_of(problem);
    size_t rows = block_queries(&all);
    work->units = all.width ? all.heads * opvet_ceil_div(all.queries, rows) : 0;
    work->grain = opvet_ceil_div(TASK_TERMS, rows * (all.keys + 16) * (all.depth + all.width));
    return OPVET_OK;
}

/* Adds to each score of a row what the masks say. `spare` has room for a row. */
static void add_masks(const opvet_problem *problem, size_t head, size_t query, size_t count,
                      double *scores, double *spare) {
    for (int32_t which = MASK; which <= BOOL_MASK && count; which++) {
        const opvet_tensor *mask = &problem->inputs[which];
        if (opvet_is_absent(mask)) continue;
        size_t given = opvet_lesser(length_back(mask, 0), count);
        problem->host->load(mask, mask_row(problem, which, head, query), given, spare);
        for (size_t j = given; j < count; j++) spare[j] = spare[0];
        if (which == MASK)
            for (size_t j = 0; j < count; j++) scores[j] += spare[j];
        else
            for (size_t j = 0; j < count; j++) scores[j] = spare[j] != 0 ? scores[j] : -INFINITY;
    }
}

/* What the bound needs of one query's weights. */
typedef struct query_facts {
    double total;  /* of the weights, which are not normalised */
    double slack;  /* the sum of each weight times its share of error */
    double keys;   /* that are not hidden */
    double growth; /* of the error, as the kernel's total may be too small */
} query_facts;

/* One unit's work. The sums of `scores` become the weights, and its magnitudes their slack. */
typedef struct unit_state {
    const opvet_problem *problem;
    attention_sizes all;
    size_t head, keys;
    span queries;
    product_room scores, values;
    double *key_norms, *spare;
    query_facts facts[BLOCK_QUERIES];
} unit_state;

static double sum_of(opvet_f64v x) {
    double sum = 0;
    for (int i = 0; i < LANES; i++) sum += x[i];
    return sum;
}

static double largest_of(const double *x, size_t count) {
    opvet_f64v most = opvet_f64(-INFINITY);
    for (size_t j = 0; j < count; j += LANES) most = opvet_max(opvet_load_f64(x + j), most);
    double largest = -INFINITY;
    for (int i = 0; i < LANES; i++) largest = most[i] > largest ? most[i] : largest;
    return largest;
}

/* The share of error in a weight is the error of its exponent: that of a sum of D terms, which the
 * norms of q and k bound; roundoffs of the score, of the maximum and of their difference, also in
 * base 2; and that of exp itself. */
static void weigh_row(unit_state *self, size_t row) {
    const opvet_problem *problem = self->problem;
    const attention_sizes *all = &self->all;
    size_t query = self->queries.first + row, seen = keys_seen(all, query);
    size_t count = opvet_ceil_div(self->keys, LANES) * LANES;
    double *weights = self->scores.sums + row * self->scores.pitch, *gaps = self->spare;
    double *slack = self->scores.magnitudes + row * self->scores.pitch, scale = all->scale;
    for (size_t j = 0; j < seen; j++) weights[j] *= scale;
    add_masks(problem, self->head, query, seen, weights, gaps);
    for (size_t j = seen; j < count; j++) weights[j] = -INFINITY;
    double top = largest_of(weights, count);
    if (top == -INFINITY) top = 0;
    /* A vector exp is slow where it underflows, and such a weight is within the bound of 0. */
    for (size_t j = 0; j < count; j++) {
        gaps[j] = top - weights[j];
        weights[j] = gaps[j] > 700 ? 0 : -gaps[j];
    }
    problem->host->math(OPVET_EXP, problem->outputs->dtype, weights, count, weights);

    double u = problem->compute.roundoff, fixed = u * (8 + 4 * fabs(top));
    double per_norm = (6 * u + opvet_sum_share(problem, (double)all->depth)) * fabs(scale) *
                      sqrt(self->scores.rows.squares[row]);
    opvet_f64v total = {0}, lost = {0}, slacks = {0}, keys = {0};
    for (size_t j = 0; j < count; j += LANES) {
        opvet_f64v gap = opvet_load_f64(gaps + j), zero = {0};
        opvet_f64v weight = opvet_select(gap > 700, zero, opvet_load_f64(weights + j));
        opvet_f64v off = fixed + per_norm * opvet_load_f64(self->key_norms + j) + 4 * u * gap;
        /* This is at least exp(off) - 1 up to 5, and past that the bound is v's whole range. */
        opvet_f64v share = opvet_select(gap > 700, zero, weight * off * (1 + off) * (1 + off));
        opvet_store_f64(weights + j, weight);
        opvet_store_f64(slack + j, share);
        opvet_f64v term = weight - lost, sum = total + term;
        lost = (sum - total) - term;
        total = sum;
        slacks += share;
        keys += opvet_select(gap < INFINITY, opvet_f64(1), zero);
    }
    query_facts *facts = &self->facts[row];
    *facts = (query_facts){sum_of(total), sum_of(slacks), sum_of(keys), 1};
    if (facts->keys == 0) return;
    /* However far off the weight of a lone key is, it cancels. */
    if (facts->keys == 1 && facts->slack > facts->total) {
        memset(slack, 0, count * sizeof *slack);
        facts->slack = 0;
    }
    facts->growth = 1 / fmax(1 - facts->slack / facts->total, 0x1p-4);

    /* Each of the two sums errs, and each rescaling. Kernels of 16 bits round their weights. */
    opvet_dtype dtype = problem->inputs[V].dtype;
    double stored = opvet_dtype_size(dtype) == 2 ? opvet_roundoff(dtype) : 0;
    double common = 2 * u + 2 * opvet_sum_share(problem, facts->keys) + stored;
    for (size_t j = 0; j < count; j++) slack[j] += common * weights[j];
    facts->slack += common * facts->total;
}

static void load_rows(const factor *self, const opvet_host *host, span rows, span columns,
                      double *values) {
    (void)host;
    for (size_t i = 0; i < rows.count; i++)
        memcpy(values + i * columns.count,
               (const double *)self->context + (rows.first + i) * self->row_step + columns.first,
               columns.count * sizeof *values);
}

/* Where no value of v stands out, the largest may stand for all. */
static void find_spread(unit_state *self, product *block) {
    const attention_sizes *all = &self->all;
    const lines *columns = &self->values.columns;
    bool is_even =
        (double)all->heads * (double)all->queries * (double)all->keys * (double)all->width >= LARGE;
    for (size_t c = 0; c < all->width; c++)
        is_even &= columns->largest[c] * (double)self->keys <= 8 * columns->sum[c];
    if (!is_even) {
        block->left.context = self->scores.magnitudes;
        product_sum_magnitudes(block, &self->values);
        return;
    }
    for (size_t i = 0; i < self->queries.count; i++)
        for (size_t c = 0; c < all->width; c++)
            self->values.magnitudes[i * self->values.pitch + c] =
                self->facts[i].slack * columns->largest[c];
}

/* The reference is a textbook evaluation too, so its own error is the bound in float64. */
static void emit_row(unit_state *self, size_t row, opvet_sink *sink) {
    const opvet_problem *problem = self->problem;
    const query_facts *facts = &self->facts[row];
    size_t width = self->all.width;
    double *y = self->values.sums + row * self->values.pitch, *own = self->spare;
    double *error = self->values.magnitudes + row * self->values.pitch;
    const double *largest = self->values.columns.largest;
    double scale = facts->keys > 0 ? 1 / facts->total : 0;
    double least = fmax(opvet_underflow_loss(problem), 0x1p-1000);
    if (problem->inputs[V].dtype == OPVET_FLOAT16) least = 0x1p-24;
    double underflow = 2 * facts->keys * least,
           own_share = OPVET_ROUNDOFF / problem->compute.roundoff;
    double flushed = facts->keys * opvet_underflow_loss(problem);
    for (size_t c = 0; c < width; c++) {
        y[c] = facts->keys > 0 ? y[c] * scale : 0;
        double bound = (error[c] + fabs(y[c]) * facts->slack) * scale * facts->growth;
        bound = bound < 2 * largest[c] ? bound : 2 * largest[c];
        own[c] = own_share * bound;
        error[c] = bound + underflow * largest[c] + flushed;
    }
    size_t first = (self->head * self->all.queries + self->queries.first + row) * width;
    emit_with_own_errors(problem, sink, (opvet_tile){0, first, width, y, .error = error}, own);
}

static void ref_unit(unit_state *self, opvet_sink *sink) {
    const opvet_problem *problem = self->problem;
    const attention_sizes *all = &self->all;
    size_t first_key = self->head / all->group * all->keys;
    self->keys = keys_seen(all, self->queries.first + self->queries.count - 1);
    product block = {problem,
                     {&problem->inputs[Q], self->head * all->queries * all->depth, all->depth, 1},
                     {&problem->inputs[K], first_key * all->depth, 1, all->depth},
                     self->queries,
                     {0, self->keys},
                     all->depth};
    product_sum(&block, &self->scores);
    for (size_t j = 0; j < self->scores.pitch; j++)
        self->key_norms[j] = sqrt(self->scores.columns.squares[j]);
    for (size_t i = 0; i < self->queries.count; i++) weigh_row(self, i);

    block =
        (product){problem,
                  {.row_step = self->scores.pitch, .load = load_rows, .context = self->scores.sums},
                  {&problem->inputs[V], first_key * all->width, all->width, 1},
                  {0, self->queries.count},
                  {0, all->width},
                  self->keys};
    product_sum(&block, &self->values);
    find_spread(self, &block);
    for (size_t i = 0; i < self->queries.count; i++) emit_row(self, i, sink);
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    unit_state self = {problem, attention_sizes_of(problem)};
    const attention_sizes *all = &self.all;
    size_t rows = block_queries(all), blocks = opvet_ceil_div(all->queries, rows);
    if (product_open(&self.scores, problem->host, rows, all->keys, all->depth) &&
        product_open(&self.values, problem->host, rows, all->width, all->keys))
        self.key_norms =
            opvet_scratch(problem->host, 2 * self.scores.pitch + all->width, sizeof(double));
    for (size_t unit = first; self.key_norms && unit < first + count; unit++) {
        self.spare = self.key_norms + self.scores.pitch;
        self.head = unit / blocks;
        self.queries = piece_of(all->queries, rows, unit % blocks);
        ref_unit(&self, sink);
    }
    opvet_status status = self.key_norms ? OPVET_OK : opvet_fail_memory(problem->host);
    free(self.key_norms);
    product_close(&self.scores);
    product_close(&self.values);
    return status;
}

static bool sees_nothing(const opvet_problem *problem, const attention_sizes *all, size_t row) {
    size_t query = row % all->queries, seen = keys_seen(all, query), hidden = 0;
    double *scores = calloc(2 * seen + 1, sizeof *scores);
    if (!scores) return false;
    add_masks(problem, row / all->queries, query, seen, scores, scores + seen);
    while (hidden < seen && scores[hidden] == -INFINITY) hidden++;
    free(scores);
    return hidden == seen;
}

/* A query that sees no key gives zeros in some libraries, and 0 / 0 in others. */
static void compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    attention_sizes all = attention_sizes_of(problem);
    if (!sees_nothing(problem, &all, tile->first / all.width)) return;
    double got[OPVET_BLOCK];
    problem->host->load(problem->outputs, tile->first, tile->count, got);
    for (size_t i = 0; i < tile->count; i++) wrong[i] &= !isnan(got[i]);
}

static void count_work(const opvet_problem *problem, opvet_counts *counts) {
    attention_sizes all = attention_sizes_of(problem);
    double pairs = 0;
    for (size_t i = 0; i < all.queries; i++) pairs += (double)keys_seen(&all, i);
    counts->flops = 2 * (double)all.heads * pairs * (double)(all.depth + all.width);
}

static const char *const TIMED[] = {"1x2x32x64, 64x64", "1x8x128x64, 256x64", "2x8x512x64, 2048x64",
                                    "2x16x1024x128, 8192x128", NULL};

const opvet_operator attention_operator = {
    .name = "attention",
    .summary =
        "softmax(scale q k' + mask) v, for B x H x length x D; B and H may be left out, k and "
        "v may have fewer heads, masks broadcast, and a false in bool_mask hides a key",
    .bound = "sum p e (|v| + |y|), as each weight p may be off by a share e = (6 u + D v) scale "
             "norm(q) norm(k) + (10 + 4 |max| + 4 (max - score)) u + 2 n v, with n = min(keys "
             "seen, 65536, 1 / (16 v)), and by its rounding to a 16-bit dtype. This holds for an "
             "online softmax too. An error of over 100% in the weight of a lone key cancels. A "
             "query that sees no key may give 0 or NaN",
    .traits = OPVET_SUMS | OPVET_FORGIVES,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "q"},
               {.name = "k"},
               {.name = "v"},
               {.name = "mask", .is_optional = true},
               {.name = "bool_mask", .dtype = OPVET_BOOL, .is_optional = true}},
    .outputs = {{.name = "y"}},
    .attributes = {{"scale", OPVET_ATTRIBUTE_REAL, "none", NULL, "none is 1 / sqrt(D)"},
                   {"is_causal", OPVET_ATTRIBUTE_BOOL, "false", "false, true",
                    "a query sees no key past the diagonal"},
                   {"causal_corner", OPVET_ATTRIBUTE_WORD, "top_left", "top_left, bottom_right",
                    "where that diagonal meets a corner of the scores"}},
    .patterns = {{.name = "lure"}, {.name = "sunken"}},
    .infer = infer,
    .cases = attention_cases,
    .derive = derive,
    .tailor = attention_tailor,
    .gen = attention_gen,
    .prepare = prepare,
    .ref = ref,
    .compare = compare,
    .launch = attention_launch,
    .count = count_work,
    .timed_shapes = TIMED,
};
