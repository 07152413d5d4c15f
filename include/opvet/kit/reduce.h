/* The walk over a reduction's dense input. It has no arithmetic: a reference and a kernel each
 * bring their own.
 *
 * Once neighbouring axes of a kind are joined, the input is made of slabs: contiguous matrices
 * whose rows are reduced and whose columns are kept. The slabs that give the same results are a
 * group. A tile is some groups, or some columns of one, and gives consecutive results.
 *
 * To fill its vectors whatever the shape, the walk keeps several rows of a slab apart in the
 * running totals, and folds them at the end; or it stacks small slabs side by side. When tiles are
 * few and long, each is cut into segments. All of this follows from the shape, so results do not
 * depend on the threads. */
#ifndef OPVET_KIT_REDUCE_H
#define OPVET_KIT_REDUCE_H

#include <stdlib.h>

#include "axes.h"
#include "block.h"
#include "convert.h"

enum {
    OPVET_REDUCE_LANES = 16,     /* in the widest vector */
    OPVET_REDUCE_TASK = 1 << 16, /* elements worth a task */
    OPVET_REDUCE_TASKS = 256,    /* enough for any machine's cores */
    OPVET_STACK = 64,            /* elements of a slab, up to which stacking usually pays */
    OPVET_PATCH_ROOM = 4 * OPVET_BLOCK + OPVET_REDUCE_LANES, /* for opvet_load_patch */
};

/* Running totals, padded so that the last can be read and written as a whole vector. */
typedef struct opvet_totals {
    double value[(size_t)OPVET_BLOCK + OPVET_REDUCE_LANES];
    double residue[(size_t)OPVET_BLOCK + OPVET_REDUCE_LANES]; /* for the arithmetic's own use */
    double extra[(size_t)OPVET_BLOCK + OPVET_REDUCE_LANES];   /* likewise */
} opvet_totals;

/* Element first + row * stride + column of the input belongs to total `total` + column. */
typedef struct opvet_patch {
    size_t first, rows, stride, columns;
    size_t total;
    bool is_stack; /* instead, whole slabs follow `first`, and each has `stride` of the columns */
} opvet_patch;

static inline void opvet_load_stack(const opvet_problem *problem, const opvet_patch *patch,
                                    double *wide) {
    size_t rows = patch->rows, columns = patch->columns, width = patch->stride;
    double *slabs = wide + 2 * (size_t)OPVET_BLOCK;
    opvet_load_wide(problem->host, problem->inputs, patch->first, rows * columns, slabs);
    opvet_prefetch(problem->inputs, patch->first + rows * columns, rows * columns);
    for (size_t place = 0; place < width; place++)
        for (size_t row = 0; row < rows; row++) {
            const double *from = slabs + row * width + place;
#pragma GCC unroll 4
            for (size_t column = place; column < columns; column += width, from += rows * width)
                memcpy(wide + row * columns + column, from, sizeof *from);
        }
}

/* Loads some of a patch's rows from `row` on, as dense wide elements with a vector of zeros after
 * them, and says how many. */
static inline size_t opvet_load_patch(const opvet_problem *problem, const opvet_patch *patch,
                                      size_t row, double wide[OPVET_PATCH_ROOM]) {
    size_t columns = patch->columns, stride = patch->stride, rows = patch->rows - row;
    if (patch->is_stack) {
        opvet_load_stack(problem, patch, wide);
    } else {
        bool is_dense = stride == columns;
        rows = opvet_lesser(rows, is_dense ? opvet_greater(OPVET_BLOCK / columns, 4) : 4);
        size_t runs = is_dense ? 1 : rows, length = is_dense ? rows * columns : columns;
        for (size_t i = 0, first = patch->first + row * stride; i < runs; i++, first += stride) {
            opvet_load_wide(problem->host, problem->inputs, first, length, wide + i * length);
            opvet_prefetch(problem->inputs, first + rows * stride, length);
        }
    }
    opvet_store_f64(wide + rows * columns, opvet_f64(0));
    return rows;
}

/* Total from + i * from_step + row * stride belongs to total to + i * to_step, for each i below
 * `count` and each row. */
typedef struct opvet_pairing {
    size_t to, to_step, from, from_step, count;
    size_t rows, stride;
} opvet_pairing;

typedef struct opvet_arithmetic {
    void (*clear)(opvet_totals *totals, size_t count);
    void (*add)(const opvet_problem *problem, const opvet_patch *patch, opvet_totals *totals);
    void (*merge)(opvet_totals *to, const opvet_totals *from, const opvet_pairing *pairing);
    size_t stack; /* the largest slab that `add` takes in a stack: 0, or at most 128 */
} opvet_arithmetic;

/* Joined axes, innermost first. */
typedef struct opvet_nest {
    int32_t rank;
    size_t count; /* of their positions */
    size_t sizes[OPVET_MAX_RANK], strides[OPVET_MAX_RANK];
} opvet_nest;

typedef struct opvet_reduction {
    const opvet_problem *problem;
    const opvet_arithmetic *arithmetic;
    size_t length;     /* elements in one result */
    size_t columns;    /* of a slab */
    opvet_nest groups; /* the other kept axes */
    opvet_nest lines;  /* the reduced axes that the walk steps along */
    bool whole_slabs;  /* all of a slab's rows are kept apart, and are no part of `lines` */
    size_t stacked;    /* or else its rows, if slabs go in stacks; those are no part either */
    size_t apart;      /* rows kept apart; unless all, a power of two */
    size_t tile_groups, tile_columns;
    size_t tiles, segments;
    opvet_totals *partial; /* for each segment of each tile, if tiles are cut */
} opvet_reduction;

/* Where a tile lies. Its results are `count` elements of the output, from `first`. */
typedef struct opvet_extent {
    size_t group, groups, column, columns;
    size_t first, count;
} opvet_extent;

static inline size_t opvet_nest_offset(const opvet_nest *nest, size_t index) {
    size_t offset = 0;
    for (int32_t i = 0; i + 1 < nest->rank; i++) {
        offset += index % nest->sizes[i] * nest->strides[i];
        index /= nest->sizes[i];
    }
    return nest->rank ? offset + index * nest->strides[nest->rank - 1] : 0;
}

/* How many of the positions from `index` to `end` lie along the innermost axis. */
static inline size_t opvet_nest_run(const opvet_nest *nest, size_t index, size_t end) {
    if (nest->rank < 2) return end - index;
    return opvet_lesser(end - index, nest->sizes[0] - index % nest->sizes[0]);
}

/* Adds an axis outside the others, or joins it to the last. */
static inline void opvet_nest_add(opvet_nest *nest, size_t size, size_t stride) {
    int32_t last = nest->rank - 1;
    nest->count *= size;
    if (last >= 0 && nest->sizes[last] * nest->strides[last] == stride) {
        nest->sizes[last] *= size;
        return;
    }
    nest->sizes[nest->rank] = size;
    nest->strides[nest->rank++] = stride;
}

static inline void opvet_reduction_join_axes(opvet_reduction *walk) {
    const opvet_tensor *x = walk->problem->inputs;
    uint32_t reduced = opvet_reduced_axes(walk->problem);
    walk->groups.rank = walk->lines.rank = 0;
    walk->columns = walk->groups.count = walk->lines.count = 1;
    size_t stride = 1;
    for (int32_t i = x->rank - 1; i >= 0; i--) {
        size_t size = (size_t)x->shape[i];
        if (size == 1) continue;
        if (reduced >> i & 1)
            opvet_nest_add(&walk->lines, size, stride);
        else if (walk->lines.rank)
            opvet_nest_add(&walk->groups, size, stride);
        else
            walk->columns *= size;
        stride *= size;
    }
    walk->length = walk->lines.count;
}

/* Small slabs are kept whole, so that a vector can span several. So are larger ones when a group
 * has enough of them to pay for the fold. Else just enough rows are kept apart to fill vectors. */
static inline void opvet_reduction_choose_lanes(opvet_reduction *walk) {
    opvet_nest *lines = &walk->lines;
    walk->whole_slabs = false;
    walk->stacked = 0;
    walk->apart = 1;
    if (lines->rank == 0 || walk->length == 0) return;

    size_t rows = lines->sizes[0], slabs = walk->length / rows, columns = walk->columns;
    size_t slab = rows * columns;
    bool stacks = slab <= walk->arithmetic->stack && columns < 8 && slabs < 8 &&
                  walk->groups.rank && walk->groups.sizes[0] >= 8;
    if (stacks || slab <= 2 * (size_t)OPVET_REDUCE_LANES || (slab <= OPVET_BLOCK && slabs >= 8)) {
        walk->whole_slabs = !stacks;
        *(stacks ? &walk->stacked : &walk->apart) = rows;
        lines->count = slabs;
        lines->rank--;
        memmove(lines->sizes, lines->sizes + 1, (size_t)lines->rank * sizeof(size_t));
        memmove(lines->strides, lines->strides + 1, (size_t)lines->rank * sizeof(size_t));
        return;
    }
    for (size_t width = columns; width % OPVET_REDUCE_LANES && 2 * width <= OPVET_BLOCK;
         width *= 2) {
        if (2 * width > OPVET_REDUCE_LANES && rows < 16 * walk->apart) break;
        walk->apart *= 2;
    }
}

static inline size_t opvet_reduction_tile_size(const opvet_reduction *walk) {
    return walk->tile_groups * walk->tile_columns * opvet_greater(walk->length, 1);
}

static inline void opvet_reduction_choose_tiles(opvet_reduction *walk) {
    walk->tile_columns = opvet_greater(opvet_lesser(walk->columns, OPVET_BLOCK), 1);
    size_t groups =
        opvet_lesser(walk->groups.count, OPVET_BLOCK / (walk->apart * walk->tile_columns));
    if (!walk->whole_slabs && walk->length)
        groups = opvet_lesser(groups, OPVET_REDUCE_TASK / (walk->length * walk->tile_columns));
    walk->tile_groups = opvet_greater(groups, 1);
    walk->tiles = opvet_ceil_div(walk->groups.count, walk->tile_groups) *
                  opvet_ceil_div(walk->columns, walk->tile_columns);

    size_t worth = opvet_reduction_tile_size(walk) / OPVET_REDUCE_TASK;
    size_t wanted = OPVET_REDUCE_TASKS / opvet_greater(walk->tiles, 1);
    walk->segments = walk->tiles ? opvet_greater(opvet_lesser(worth, wanted), 1) : 1;
}

static inline void opvet_reduction_plan(opvet_reduction *walk, const opvet_problem *problem,
                                        const opvet_arithmetic *arithmetic) {
    walk->problem = problem;
    walk->arithmetic = arithmetic;
    walk->partial = NULL;
    opvet_reduction_join_axes(walk);
    opvet_reduction_choose_lanes(walk);
    opvet_reduction_choose_tiles(walk);
}

/* The number of tiles that are worth a task. */
static inline size_t opvet_reduction_grain(const opvet_reduction *walk) {
    return opvet_ceil_div(OPVET_REDUCE_TASK, opvet_reduction_tile_size(walk));
}

static inline opvet_extent opvet_reduction_extent(const opvet_reduction *walk, size_t tile) {
    size_t across = opvet_greater(opvet_ceil_div(walk->columns, walk->tile_columns), 1);
    opvet_extent extent;
    extent.group = tile / across * walk->tile_groups;
    extent.groups = opvet_lesser(walk->tile_groups, walk->groups.count - extent.group);
    extent.column = tile % across * walk->tile_columns;
    extent.columns = opvet_lesser(walk->tile_columns, walk->columns - extent.column);
    extent.first = extent.group * walk->columns + extent.column;
    extent.count = extent.groups * extent.columns;
    return extent;
}

/* Adds `count` lines along the innermost axis of `lines`, for each group of a tile. */
static inline void opvet_reduction_add(const opvet_reduction *walk, const opvet_extent *extent,
                                       size_t line, size_t count, opvet_totals *totals) {
    size_t offset = opvet_nest_offset(&walk->lines, line) + extent->column;
    size_t width = walk->apart * extent->columns, end = extent->group + extent->groups;
    size_t steps = count / walk->apart, rest = count % walk->apart;
    for (size_t group = extent->group, run = 1; group < end; group += run) {
        opvet_patch patch = {offset + opvet_nest_offset(&walk->groups, group),
                             steps,
                             walk->apart * walk->columns,
                             width,
                             (group - extent->group) * width,
                             false};
        if (walk->stacked) {
            run = opvet_lesser(opvet_nest_run(&walk->groups, group, end),
                               OPVET_BLOCK / (walk->stacked * width) / 8 * 8);
            patch.rows = walk->stacked;
            patch.columns = run * width;
            patch.is_stack = true;
            for (size_t i = 0; i < count; i++) {
                walk->arithmetic->add(walk->problem, &patch, totals);
                if (walk->lines.rank) patch.first += walk->lines.strides[0];
            }
            continue;
        }
        if (walk->whole_slabs) {
            run = opvet_nest_run(&walk->groups, group, end);
            patch.rows = count;
            patch.stride = walk->lines.rank ? walk->lines.strides[0] : 0;
            patch.columns = run * width;
        }
        if (patch.rows) walk->arithmetic->add(walk->problem, &patch, totals);
        if (walk->whole_slabs || rest == 0) continue;
        patch.first += steps * patch.stride;
        patch.rows = 1;
        patch.columns = rest * extent->columns;
        walk->arithmetic->add(walk->problem, &patch, totals);
    }
}

/* Merges the rows that were kept apart, along groups or along columns, whichever are more. */
static inline void opvet_reduction_fold(const opvet_reduction *walk, const opvet_extent *extent,
                                        const opvet_totals *apart, opvet_totals *totals) {
    size_t columns = extent->columns, width = walk->apart * columns;
    bool along_groups = columns < 8 && extent->groups > columns;
    for (size_t i = 0; i < (along_groups ? columns : extent->groups); i++) {
        opvet_pairing by_group = {i, columns, i, width, extent->groups, walk->apart, columns};
        opvet_pairing by_column = {i * columns, 1, i * width, 1, columns, walk->apart, columns};
        walk->arithmetic->merge(totals, apart, along_groups ? &by_group : &by_column);
    }
}

static inline void opvet_reduction_segment(const opvet_reduction *walk, const opvet_extent *extent,
                                           size_t segment, opvet_totals *totals) {
    OPVET_ALIGNED opvet_totals apart;
    opvet_totals *running = walk->apart > 1 ? &apart : totals;
    walk->arithmetic->clear(running, walk->apart * extent->count);

    size_t share = opvet_ceil_div(walk->lines.count, walk->segments);
    size_t end = opvet_lesser((segment + 1) * share, walk->lines.count);
    for (size_t line = segment * share, run; line < end; line += run) {
        run = opvet_nest_run(&walk->lines, line, end);
        opvet_reduction_add(walk, extent, line, run, running);
    }
    if (running == totals) return;
    walk->arithmetic->clear(totals, extent->count);
    opvet_reduction_fold(walk, extent, &apart, totals);
}

static inline void opvet_reduction_segment_task(void *context, size_t index) {
    const opvet_reduction *walk = (const opvet_reduction *)context;
    /* Neighbouring tasks take the same segment of neighbouring tiles, which is close in memory. */
    size_t tiles = opvet_greater(walk->tiles, 1);
    opvet_extent extent = opvet_reduction_extent(walk, index % tiles);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): `tiles` is at least 1. */
    opvet_reduction_segment(walk, &extent, index / tiles, &walk->partial[index]);
}

/* If tiles are cut, reduces every segment, on all cores. The caller frees walk->partial. */
static inline opvet_status opvet_reduction_start(opvet_reduction *walk) {
    if (walk->segments == 1) return OPVET_OK;
    const opvet_host *host = walk->problem->host;
    size_t count = walk->tiles * walk->segments;
    walk->partial = (opvet_totals *)aligned_alloc(64, count * sizeof(opvet_totals));
    if (!walk->partial) return host->fail(host, "out of memory for %zu partial results", count);
    opvet_run_tasks(host, count, opvet_reduction_segment_task, walk);
    return OPVET_OK;
}

/* Gives a tile's totals, and says where they belong. */
static inline opvet_extent opvet_reduction_tile(const opvet_reduction *walk, size_t tile,
                                                opvet_totals *totals) {
    opvet_extent extent = opvet_reduction_extent(walk, tile);
    if (walk->segments == 1) {
        opvet_reduction_segment(walk, &extent, 0, totals);
        return extent;
    }
    opvet_pairing pairing = {0, 1, 0, 1, extent.count, 1, 0};
    walk->arithmetic->clear(totals, extent.count);
    for (size_t segment = 0; segment < walk->segments; segment++)
        walk->arithmetic->merge(totals, &walk->partial[segment * walk->tiles + tile], &pairing);
    return extent;
}

/* The `prepare` hook of a reduction, whose `release` is `free`. A unit of work is a tile. */
static inline opvet_status opvet_prepare_reduction(const opvet_problem *problem, opvet_work *work,
                                                   const opvet_arithmetic *arithmetic) {
    opvet_reduction walk;
    opvet_reduction_plan(&walk, problem, arithmetic);
    opvet_status status = opvet_reduction_start(&walk);
    work->units = walk.tiles;
    work->grain = opvet_reduction_grain(&walk);
    work->state = walk.partial;
    return status;
}

/* Turns a kernel's `count` totals into results, as wide elements in totals->value. */
typedef void opvet_finish(const opvet_reduction *walk, opvet_totals *totals, size_t count);

typedef struct opvet_reduction_job {
    opvet_reduction walk;
    opvet_finish *finish;
} opvet_reduction_job;

static inline void opvet_reduction_task(void *context, size_t index) {
    const opvet_reduction_job *job = (const opvet_reduction_job *)context;
    const opvet_reduction *walk = &job->walk;
    size_t grain = opvet_reduction_grain(walk),
           end = opvet_lesser((index + 1) * grain, walk->tiles);
    OPVET_ALIGNED opvet_totals totals;
    for (size_t tile = index * grain; tile < end; tile++) {
        opvet_extent extent = opvet_reduction_tile(walk, tile, &totals);
        if (job->finish) job->finish(walk, &totals, extent.count);
        opvet_store_wide(walk->problem->host, walk->problem->outputs, extent.first, extent.count,
                         totals.value);
    }
}

/* The `launch` hook of a reduction. `finish` may be NULL. */
static inline opvet_status opvet_launch_reduction(const opvet_problem *problem,
                                                  const opvet_arithmetic *arithmetic,
                                                  opvet_finish *finish) {
    opvet_reduction_job job;
    job.finish = finish;
    opvet_reduction_plan(&job.walk, problem, arithmetic);
    opvet_status status = opvet_reduction_start(&job.walk);
    if (status != OPVET_OK) return status;
    size_t tasks = opvet_ceil_div(job.walk.tiles, opvet_reduction_grain(&job.walk));
    opvet_run_tasks(problem->host, tasks, opvet_reduction_task, &job);
    free(job.walk.partial);
    return OPVET_OK;
}

#endif
