#include "copy.h"

enum { TASK_BYTES = 64 * 1024, SQUARE = 64 };

/* The last two axes of the box are cut into tiles. */
typedef struct job {
    box all;
    bool transposes; /* the source runs down a tile's columns */
    size_t rows, columns, tiles, per_task;
    box_axis grid[OPVET_MAX_RANK + 2]; /* the box's axes, counted in tiles */
} job;

box box_between(const opvet_tensor *from, const opvet_tensor *to) {
    box made = {from->data, to->data, opvet_dtype_size(to->dtype), from->rank};
    for (int32_t i = 0; i < from->rank; i++)
        made.axes[i] = (box_axis){from->shape[i], opvet_stride(from, i), opvet_stride(to, i)};
    return made;
}

/* Joins the axes that can be, and leaves at least two. */
static void simplify(const box *whole, box *made) {
    *made = (box){whole->from, whole->to, whole->size, 2, {{1, 0, 0}, {1, 0, 0}}};
    for (const box_axis *axis = whole->axes; axis < whole->axes + whole->rank; axis++) {
        box_axis *last = &made->axes[made->rank - 1];
        if (axis->length == 1) continue;
        if (last->length == 1 ||
            (last->from == axis->from * axis->length && last->to == axis->to * axis->length))
            *last = (box_axis){last->length * axis->length, axis->from, axis->to};
        else
            made->axes[made->rank++] = *axis;
    }
}

OPVET_INLINE void copy_line(char *restrict to, const char *restrict from, box_axis line,
                            int64_t size) {
    for (int64_t i = 0; i < line.length; i++)
        memcpy(to + i * line.to * size, from + i * line.from * size, (size_t)size);
}

/* Strides that are constants let the compiler make vectors of the loop. */
OPVET_INLINE void copy_rows(char *to, const char *from, box_axis rows, box_axis line,
                            int64_t size) {
    if (line.length < 8 && rows.length > line.length) {
        for (int64_t j = 0; j < line.length; j++)
            copy_line(to + j * line.to * size, from + j * line.from * size, rows, size);
        return;
    }
    for (int64_t i = 0; i < rows.length; i++) {
        char *row = to + i * rows.to * size;
        const char *source = from + i * rows.from * size;
        if (line.to == 1 && line.from == 1)
            copy_bytes(row, source, (size_t)(line.length * size));
        else if (line.to == 1 && line.from == 0)
            copy_line(row, source, (box_axis){line.length, 0, 1}, size);
        else if (line.to == 1 && line.from == SQUARE)
            copy_line(row, source, (box_axis){line.length, SQUARE, 1}, size);
        else
            copy_line(row, source, line, size);
    }
}

static void copy_plane(char *to, const char *from, box_axis rows, box_axis line, size_t size) {
    switch (size) {
    case 1: copy_rows(to, from, rows, line, 1); break;
    case 2: copy_rows(to, from, rows, line, 2); break;
    case 4: copy_rows(to, from, rows, line, 4); break;
    default: copy_rows(to, from, rows, line, 8); break;
    }
}

/* `place` is the tile's on each axis of the grid. */
static void copy_tile(const job *self, const int64_t *place, int64_t from, int64_t to) {
    const box *all = &self->all;
    box_axis rows = all->axes[all->rank - 2], line = all->axes[all->rank - 1];
    int64_t size = (int64_t)all->size;
    rows.length = (int64_t)opvet_lesser(self->rows, (size_t)rows.length -
                                                        (size_t)place[all->rank - 2] * self->rows);
    line.length = (int64_t)opvet_lesser(
        self->columns, (size_t)line.length - (size_t)place[all->rank - 1] * self->columns);
    const char *source = all->from + from * size;
    /* Rows that lie a power of two apart would evict each other before they were used up. */
    OPVET_ALIGNED char staged[sizeof(int64_t) * SQUARE * SQUARE];
    if (self->transposes) {
        copy_plane(staged, source, (box_axis){line.length, line.from, SQUARE},
                   (box_axis){rows.length, 1, 1}, all->size);
        source = staged;
        line.from = SQUARE;
    }
    copy_plane(all->to + to * size, source, rows, line, all->size);
}

static void copy_tiles(void *context, size_t index) {
    const job *self = context;
    const box_axis *grid = self->grid;
    size_t first = index * self->per_task,
           count = opvet_lesser(self->per_task, self->tiles - first);
    int64_t place[COUNT_OF(self->grid)] = {0}, rest = (int64_t)first, from = 0, to = 0;
    for (int32_t i = self->all.rank - 1; i >= 0; rest /= grid[i--].length) {
        place[i] = rest % grid[i].length;
        from += place[i] * grid[i].from, to += place[i] * grid[i].to;
    }
    for (copy_tile(self, place, from, to); --count; copy_tile(self, place, from, to)) {
        int32_t i = self->all.rank - 1;
        for (; place[i] + 1 == grid[i].length; i--) {
            from -= place[i] * grid[i].from, to -= place[i] * grid[i].to;
            place[i] = 0;
        }
        place[i]++;
        from += grid[i].from, to += grid[i].to;
    }
}

void box_copy(const opvet_host *host, const box *whole) {
    for (int32_t i = 0; i < whole->rank; i++)
        if (whole->axes[i].length == 0) return;
    job self = {.tiles = 1};
    simplify(whole, &self.all);
    box_axis *rows = &self.all.axes[self.all.rank - 2], *line = rows + 1;
    for (box_axis *axis = self.all.axes; line->from > 1 && axis < line; axis++) {
        if (axis->from != 1) continue;
        box_axis along = *axis;
        *axis = *rows;
        *rows = along;
        self.transposes = rows->length >= 16 && line->length >= 16;
        break;
    }
    size_t elements = TASK_BYTES / whole->size;
    self.columns = opvet_lesser((size_t)line->length, self.transposes ? SQUARE : elements);
    self.rows =
        opvet_lesser((size_t)rows->length,
                     self.transposes ? SQUARE : opvet_lesser(elements / self.columns, 1024));
    for (int32_t i = 0; i < self.all.rank; i++) {
        const box_axis *axis = &self.all.axes[i];
        int64_t side = (int64_t)(axis == line ? self.columns : axis == rows ? self.rows : 1);
        self.grid[i] =
            (box_axis){(axis->length + side - 1) / side, axis->from * side, axis->to * side};
        self.tiles *= (size_t)self.grid[i].length;
    }
    self.per_task = opvet_ceil_div(elements, self.rows * self.columns);
    opvet_run_tasks(host, opvet_ceil_div(self.tiles, self.per_task), copy_tiles, &self);
}
