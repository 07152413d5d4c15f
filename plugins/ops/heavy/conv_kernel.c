/* conv's kernel: it unfolds a tile of patches, and has CBLAS multiply. */
#include "blas.h"
#include "conv.h"

typedef struct job {
    working tensors;
    sizes all;
    size_t columns, tiles, per_task;
    bool is_pointwise; /* x is its own matrix of patches */
} job;

typedef struct unfolding {
    const char *channel;
    char *row;
    size_t size, stride;
} unfolding;

OPVET_INLINE void copy_spaced(char *to, const char *from, size_t count, size_t stride,
                              size_t size) {
    for (size_t i = 0; i < count; i++) memcpy(to + i * size, from + i * stride * size, size);
}

static void copy_run(void *context, span outputs, size_t source) {
    const unfolding *at = context;
    char *to = at->row + outputs.first * at->size;
    const char *from = at->channel + source * at->size;
    if (at->stride == 1)
        memcpy(to, from, outputs.count * at->size);
    else if (at->size == sizeof(float))
        copy_spaced(to, from, outputs.count, at->stride, sizeof(float));
    else
        copy_spaced(to, from, outputs.count, at->stride, sizeof(double));
}

static void unfold(const job *self, const char *image, span columns, char *patches) {
    const window *slides = &self->all.slides;
    size_t size = self->tensors.size;
    unfolding at = {image, patches, size, (size_t)slides->axes[WINDOW_AXES - 1].stride};
    for (size_t c = 0; c < self->all.channels; c++, at.channel += slides->input_size * size)
        for (size_t tap = 0; tap < slides->taps; tap++, at.row += columns.count * size) {
            memset(at.row, 0, columns.count * size);
            window_walk(slides, tap, columns, copy_run, &at);
        }
}

static void convolve_tile(const job *self, size_t tile, char *patches) {
    const working *tensors = &self->tensors;
    const sizes *all = &self->all;
    size_t size = tensors->size, outputs = all->slides.output_size;
    size_t across = opvet_ceil_div(outputs, self->columns), index = tile / across;
    size_t filter = index % all->groups * all->filters;
    span columns = piece_of(outputs, self->columns, tile % across);
    const char *image = tensors->data[X] + index * all->channels * all->slides.input_size * size;
    char *y = tensors->y + (index * all->filters * outputs + columns.first) * size;
    matrix right = {patches, columns.count};
    if (self->is_pointwise)
        right = (matrix){image + columns.first * size, outputs};
    else
        unfold(self, image, columns, patches);
    for (size_t i = 0; all->has_bias && i < all->filters; i++)
        working_scale(tensors, y + i * outputs * size, tensors->data[BIAS] + (filter + i) * size, 0,
                      columns.count, 1);
    matrix left = {tensors->data[W] + filter * all->depth * size, all->depth};
    blas_multiply(tensors, &(multiplication){all->filters, columns.count, all->depth, 1, left,
                                             right, y, outputs, all->has_bias});
}

static void convolve_tiles(void *context, size_t index) {
    job *self = context;
    span tiles = piece_of(self->tiles, self->per_task, index);
    char *patches =
        opvet_scratch(self->tensors.problem->host,
                      self->is_pointwise ? 0 : self->all.depth * self->columns, self->tensors.size);
    if (!patches) self->tensors.lacks_memory = true;
    for (size_t i = 0; patches && i < tiles.count; i++)
        convolve_tile(self, tiles.first + i, patches);
    free(patches);
}

opvet_status conv_launch(const opvet_problem *problem) {
    enum { PATCH_ELEMENTS = 1 << 17, LEAST_COLUMNS = 256, TASK_TERMS = 1 << 22 };
    if (!opvet_size(problem->outputs)) return OPVET_OK;
    job self = {.all = sizes_of(problem), .is_pointwise = true};
    const sizes *all = &self.all;
    for (size_t i = 0; i < WINDOW_AXES; i++) {
        const window_axis *axis = &all->slides.axes[i];
        self.is_pointwise &= axis->kernel == 1 && axis->stride == 1 && axis->output == axis->input;
    }
    size_t most = opvet_greater(PATCH_ELEMENTS / (all->depth + 1) / 16 * 16, LEAST_COLUMNS);
    self.columns = even_piece(all->slides.output_size, most, 16);
    self.tiles = all->count * opvet_ceil_div(all->slides.output_size, self.columns);
    self.per_task =
        opvet_ceil_div(TASK_TERMS, (all->filters + 16) * (all->depth + 1) * self.columns);
    if (working_open(&self.tensors, problem) != OPVET_OK) return OPVET_FAILED;
    problem->host->parallel_for(problem->host, opvet_ceil_div(self.tiles, self.per_task),
                                convolve_tiles, &self);
    return working_close(&self.tensors);
}
