/* attention's kernel: for a block of queries, two products around a softmax of whole rows. */
#include <opvet/kit/convert.h>
#include <opvet/kit/decay.h>

#include "attention.h"
#include "blas.h"

typedef struct job {
    working tensors;
    attention_sizes all;
    size_t rows, pitch; /* of a block of scores; the pitch is of whole vectors */
    size_t blocks, per_task;
} job;

/* No weight is subnormal, which would slow the product down. */
static inline opvet_f32v weight_f32(opvet_f32v x) { return opvet_decay_f32(x); }

static inline opvet_f64v weight_f64(opvet_f64v x) { return opvet_decay(x, true); }

/* Turns a row of scores into weights, of which `seen` may be other than 0, and gives the reciprocal
 * of their sum. */
#define DEFINE_WEIGH(name, real, vector, splat)                                                    \
    static double name(void *row, size_t seen, size_t count, const void *mask, size_t mask_step,   \
                       const char *keep, size_t keep_step) {                                       \
        typedef real element;                                                                      \
        enum { LANES = sizeof(vector) / sizeof(element) };                                         \
        element *scores = row, top = -INFINITY, sum = 0;                                           \
        for (size_t j = 0; mask && j < seen; j++)                                                  \
            scores[j] += ((const element *)mask)[j * mask_step];                                   \
        for (size_t j = 0; keep && j < seen; j++)                                                  \
            scores[j] = keep[j * keep_step] ? scores[j] : -INFINITY;                               \
        size_t end = opvet_ceil_div(seen, LANES) * LANES;                                          \
        for (size_t j = seen; j < end; j++) scores[j] = -INFINITY;                                 \
        vector x, most = splat(-INFINITY), sums = splat(0);                                        \
        for (size_t j = 0; j < end; j += LANES) {                                                  \
            memcpy(&x, scores + j, sizeof x);                                                      \
            most = opvet_max(x, most);                                                             \
        }                                                                                          \
        for (int i = 0; i < LANES; i++) top = most[i] > top ? most[i] : top;                       \
        if (top == -INFINITY) end = 0;                                                             \
        for (size_t j = 0; j < end; j += LANES) {                                                  \
            memcpy(&x, scores + j, sizeof x);                                                      \
            x = OPVET_GENERIC(weight, x)(x - top);                                                 \
            memcpy(scores + j, &x, sizeof x);                                                      \
            sums += x;                                                                             \
        }                                                                                          \
        for (size_t j = end; j < count; j++) scores[j] = 0;                                        \
        for (int i = 0; i < LANES; i++) sum += sums[i];                                            \
        return end ? 1 / (double)sum : 0;                                                          \
    }

DEFINE_WEIGH(weigh_f32, float, opvet_f32v, opvet_f32)
DEFINE_WEIGH(weigh_f64, double, opvet_f64v, opvet_f64)

enum { MOST_ROWS = 128 };

static const char *mask_at(const working *tensors, int32_t which, size_t head, size_t query) {
    if (opvet_is_absent(&tensors->problem->inputs[which])) return NULL;
    return tensors->data[which] +
           mask_row(tensors->problem, which, head, query) * (which == MASK ? tensors->size : 1);
}

static void attend(const job *self, size_t block, char *scores) {
    const working *tensors = &self->tensors;
    const opvet_tensor *inputs = tensors->problem->inputs;
    const attention_sizes *all = &self->all;
    size_t per_head = opvet_ceil_div(all->queries, self->rows), head = block / per_head;
    span queries = piece_of(all->queries, self->rows, block % per_head);
    size_t size = tensors->size, keys = keys_seen(all, queries.first + queries.count - 1);
    size_t first_query = head * all->queries + queries.first;
    size_t first_key = head / all->group * all->keys;
    matrix q = {tensors->data[Q] + first_query * all->depth * size, all->depth};
    matrix k = {tensors->data[K] + first_key * all->depth * size, all->depth, true};
    matrix v = {tensors->data[V] + first_key * all->width * size, all->width};
    char *y = tensors->y + first_query * all->width * size;

    blas_multiply(tensors, &(multiplication){queries.count, keys, all->depth, all->scale, q, k,
                                             scores, self->pitch});
    double scales[MOST_ROWS];
    for (size_t i = 0; i < queries.count; i++) {
        size_t query = queries.first + i;
        scales[i] = (size == sizeof(float) ? weigh_f32 : weigh_f64)(
            scores + i * self->pitch * size, keys_seen(all, query), keys,
            mask_at(tensors, MASK, head, query), length_back(&inputs[MASK], 0) > 1,
            mask_at(tensors, BOOL_MASK, head, query), length_back(&inputs[BOOL_MASK], 0) > 1);
    }
    blas_multiply(tensors,
                  &(multiplication){
                      queries.count, all->width, keys, 1, {scores, self->pitch}, v, y, all->width});
    for (size_t i = 0; i < queries.count; i++, y += all->width * size)
        working_scale(tensors, y, y, 1, all->width, scales[i]);
}

static void attend_blocks(void *context, size_t index) {
    job *self = context;
    span blocks = piece_of(self->blocks, self->per_task, index);
    char *scores =
        opvet_scratch(self->tensors.problem->host, self->rows * self->pitch, self->tensors.size);
    if (!scores) self->tensors.lacks_memory = true;
    for (size_t i = 0; scores && i < blocks.count; i++) attend(self, blocks.first + i, scores);
    free(scores);
}

opvet_status attention_launch(const opvet_problem *problem) {
    enum { TASK_TERMS = 1 << 21 };
    if (!opvet_size(problem->outputs)) return OPVET_OK;
    job self = {.all = attention_sizes_of(problem)};
    const attention_sizes *all = &self.all;
    self.rows = even_piece(all->queries, MOST_ROWS, 16);
    self.pitch = (all->keys / 16 + 1) * 16;
    self.blocks = all->heads * opvet_ceil_div(all->queries, self.rows);
    self.per_task = opvet_ceil_div(TASK_TERMS, self.rows * self.pitch * (all->depth + all->width));
    if (working_open(&self.tensors, problem) != OPVET_OK) return OPVET_FAILED;
    problem->host->parallel_for(problem->host, opvet_ceil_div(self.blocks, self.per_task),
                                attend_blocks, &self);
    return working_close(&self.tensors);
}
