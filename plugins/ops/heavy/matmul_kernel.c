/* The kernel of matmul and gemm: CBLAS, on tiles of the output. */
#include "blas.h"
#include "matmul.h"

typedef struct job {
    working tensors;
    sizes all;
    size_t rows, columns;   /* of a tile */
    size_t tiles, per_task; /* in all, and for each task */
} job;

static void multiply_tile(const job *self, size_t tile) {
    const working *tensors = &self->tensors;
    const sizes *all = &self->all;
    size_t across = opvet_ceil_div(all->n, self->columns),
           down = opvet_ceil_div(all->m, self->rows);
    span rows = piece_of(all->m, self->rows, tile / across % down);
    span columns = piece_of(all->n, self->columns, tile % across);
    affine map = affine_of(tensors->problem, all, tile / across / down);
    size_t size = tensors->size, a = map.left.first + rows.first * map.left.row_step;
    size_t b = map.right.first + columns.first * map.right.column_step;
    char *y = tensors->y + (map.first + rows.first * all->n + columns.first) * size;
    for (size_t i = 0; all->c && i < rows.count; i++) {
        size_t c = (rows.first + i) * map.addend.row_step + columns.first * map.addend.column_step;
        working_scale(tensors, y + i * all->n * size, tensors->data[C] + c * size,
                      map.addend.column_step, columns.count, all->beta);
    }
    bool is_a = all->a_is_transposed, is_b = all->b_is_transposed;
    blas_multiply(tensors, &(multiplication){
                               rows.count, columns.count, all->depth, all->alpha,
                               .a = {tensors->data[A] + a * size, is_a ? all->m : all->depth, is_a},
                               .b = {tensors->data[B] + b * size, is_b ? all->depth : all->n, is_b},
                               .y = y, .y_pitch = all->n, .adds = all->c != NULL});
}

static void multiply_tiles(void *context, size_t index) {
    const job *self = context;
    span tiles = piece_of(self->tiles, self->per_task, index);
    for (size_t i = 0; i < tiles.count; i++) multiply_tile(self, tiles.first + i);
}

/* Each tile packs its factors anew, so tiles are halved only until there are enough to share. */
static void choose_tiles(job *self) {
    enum { TASK_TERMS = 1 << 21, LONGEST = 1024, ENOUGH = 4 };
    const sizes *all = &self->all;
    self->rows = all->m, self->columns = all->n;
    for (;;) {
        self->tiles =
            all->count * opvet_ceil_div(all->m, self->rows) * opvet_ceil_div(all->n, self->columns);
        size_t *longer = self->rows >= self->columns ? &self->rows : &self->columns;
        size_t terms = (self->rows + 8) * (self->columns + 8) * (all->depth + 1);
        self->per_task = opvet_ceil_div(TASK_TERMS, terms);
        if (terms < 2 * (size_t)TASK_TERMS || *longer <= 32) return;
        if (self->tiles >= ENOUGH && *longer <= LONGEST) return;
        *longer = opvet_ceil_div(*longer, 32) * 16;
    }
}

opvet_status matmul_launch(const opvet_problem *problem) {
    if (!opvet_size(problem->outputs)) return OPVET_OK;
    job self = {.all = sizes_of(problem)};
    choose_tiles(&self);
    if (working_open(&self.tensors, problem) != OPVET_OK) return OPVET_FAILED;
    problem->host->parallel_for(problem->host, opvet_ceil_div(self.tiles, self.per_task),
                                multiply_tiles, &self);
    return working_close(&self.tensors);
}
