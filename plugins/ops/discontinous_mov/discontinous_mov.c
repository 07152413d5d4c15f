/* discontinous_mov (AKG's spelling): every second slice of axis 0, from the first, twice over. It
 * only moves elements, so the result is exact. */
#include <opvet/kit.h>

static int64_t kept_slices(const opvet_tensor *x) { return x->shape[0] - x->shape[0] / 2; }

static size_t slice_size(const opvet_tensor *x) {
    size_t size = 1;
    for (int32_t i = 1; i < x->rank; i++) size *= (size_t)x->shape[i];
    return size;
}

/* The size of one of the two copies. */
static size_t half_size(const opvet_tensor *x) { return (size_t)kept_slices(x) * slice_size(x); }

static bool holds(const opvet_shape *shape, size_t size) {
    size_t product = 1;
    bool overflows = false, empty = false;
    for (int32_t i = 0; i < shape->rank; i++) {
        if (shape->dims[i] < 0) return false;
        empty |= shape->dims[i] == 0;
        overflows |= __builtin_mul_overflow(product, (size_t)shape->dims[i], &product);
    }
    return product == size && (empty || !overflows);
}

static opvet_status infer(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_host *host = problem->host;
    const opvet_tensor *x = problem->inputs;
    const opvet_value *out_shape = problem->attributes;
    opvet_shape *shape = &outputs[0].shape;
    if (x->rank == 0) return host->fail(host, "x is a scalar, and has no axis 0 to take slices of");

    if (out_shape->kind != OPVET_VALUE_NONE) {
        *shape = out_shape->list;
        if (holds(shape, 2 * half_size(x))) return OPVET_OK;
        return host->fail(host, "out_shape must hold %zu elements: twice %lld slices of %zu",
                          2 * half_size(x), (long long)kept_slices(x), slice_size(x));
    }
    if (x->rank == OPVET_MAX_RANK)
        return host->fail(host, "x has rank %d, so y would have one too many: give out_shape",
                          x->rank);
    *shape = (opvet_shape){x->rank + 1, {2, kept_slices(x)}};
    for (int32_t i = 1; i < x->rank; i++) shape->dims[i + 1] = x->shape[i];
    return OPVET_OK;
}

static void cases(opvet_sweep *sweep) {
    sweep->add_standard(sweep);
    sweep->add(sweep, "188 attr.out_shape=2x94");
    sweep->add(sweep, "187 attr.out_shape=188");
    sweep->add(sweep, "5x6 attr.out_shape=4x9");
    sweep->add(sweep, "7x3x5 attr.out_shape=8x3x5");
}

/* A unit is an element of the first copy, and gives that of the second too. */
static opvet_status prepare(const opvet_problem *problem, opvet_work *work) {
    work->units = half_size(problem->inputs);
    return OPVET_OK;
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    const opvet_tensor *x = problem->inputs;
    int64_t slice = (int64_t)slice_size(x);
    int64_t shape[] = {kept_slices(x), slice}, strides[] = {2 * slice, 1};
    opvet_tensor kept = *x;
    kept.rank = slice == 1 ? 1 : 2;
    kept.shape = shape;
    kept.strides = strides;

    OPVET_ALIGNED double y[OPVET_BLOCK];
    opvet_block block = opvet_blocks(problem, first, count);
    block.own_absolute = 0;
    while (opvet_next_block(&block)) {
        problem->host->load(&kept, block.first, block.count, y);
        opvet_block_emit(&block, sink, y, NULL);
        opvet_block again = block;
        again.first += half_size(x);
        opvet_block_emit(&again, sink, y, NULL);
    }
    return OPVET_OK;
}

/* In bytes. A chunk is still in the cache when it is copied again; longer slices go to memcpy. */
enum { CHUNK = 64 * 1024, SHORT_SLICE = 128, PAGE = 4096 };

typedef struct copy_job {
    const char *x;
    char *y;
    size_t slice, half, chunk; /* in bytes */
    bool streams;
} copy_job;

/* Moves `width` bytes for each slice: a constant, and less than two slices. The excess comes from
 * the skipped slice and is overwritten by the next move, so only the last must be exact. */
OPVET_INLINE void move_slices(char *restrict y, const char *restrict x, size_t count, size_t slice,
                              size_t width) {
    size_t last = count - 1;
    if (slice == width) {
        /* With its stride known, the compiler makes shuffles of this. */
        for (size_t i = 0; i < last; i++) memcpy(y + i * width, x + 2 * i * width, width);
    } else {
        for (size_t i = 0; i < last; i++) memcpy(y + i * slice, x + 2 * i * slice, width);
    }
    memcpy(y + last * slice, x + 2 * last * slice, slice);
}

static void copy_short_slices(char *y, const char *x, size_t count, size_t slice) {
    switch (64 - __builtin_clzll(slice - 1)) {
    case 1: move_slices(y, x, count, slice, 2); break;
    case 2: move_slices(y, x, count, slice, 4); break;
    case 3: move_slices(y, x, count, slice, 8); break;
    case 4: move_slices(y, x, count, slice, 16); break;
    case 5: move_slices(y, x, count, slice, 32); break;
    case 6: move_slices(y, x, count, slice, 64); break;
    default: move_slices(y, x, count, slice, SHORT_SLICE); break;
    }
}

/* A page at a time, so that the second copy finds its source in the nearest cache. */
static void stream_twice(char *y, const char *x, size_t bytes, size_t half) {
    for (size_t done = 0, part; done < bytes; done += part) {
        part = opvet_lesser(bytes - done, PAGE - (uintptr_t)(y + done) % OPVET_LINE);
        opvet_stream(y + done, x + done, part);
        opvet_stream(y + half + done, x + done, part);
    }
}

static void copy_long_slices(const copy_job *job, size_t first, size_t end) {
    size_t slice_end = (first / job->slice + 1) * job->slice;
    for (; first < end; first = slice_end, slice_end += job->slice) {
        size_t skipped = slice_end - job->slice;
        size_t bytes = opvet_lesser(slice_end, end) - first;
        if (job->streams)
            stream_twice(job->y + first, job->x + first + skipped, bytes, job->half);
        else
            memcpy(job->y + first, job->x + first + skipped, bytes);
    }
}

static void copy_chunk(void *context, size_t index) {
    const copy_job *job = context;
    size_t first = index * job->chunk, bytes = opvet_lesser(job->chunk, job->half - first);
    if (job->slice <= SHORT_SLICE)
        copy_short_slices(job->y + first, job->x + 2 * first, bytes / job->slice, job->slice);
    else
        copy_long_slices(job, first, first + bytes);
    if (job->streams)
        opvet_stream_end();
    else
        memcpy(job->y + job->half + first, job->y + first, bytes);
}

static opvet_status launch(const opvet_problem *problem) {
    const opvet_tensor *x = problem->inputs;
    size_t size = opvet_dtype_size(x->dtype);
    copy_job job = {x->data, problem->outputs[0].data, slice_size(x) * size, half_size(x) * size,
                    CHUNK};
    if (job.slice == 0) return OPVET_OK;
    job.streams = job.slice >= PAGE / 4 && 2 * job.half >= OPVET_PAST_CACHES;
    if (job.slice <= SHORT_SLICE) job.chunk -= CHUNK % job.slice;
    opvet_run_tasks(problem->host, opvet_ceil_div(job.half, job.chunk), copy_chunk, &job);
    return OPVET_OK;
}

static void count_work(const opvet_problem *problem, opvet_counts *counts) {
    counts->read = (double)(half_size(problem->inputs) * opvet_dtype_size(problem->dtype));
}

static const opvet_operator discontinous_mov = {
    .name = "discontinous_mov",
    .summary = "every second slice of axis 0, from the first, twice over, reshaped to out_shape",
    .bound = "exact",
    .traits = OPVET_EXACT,
    .dtypes = {OPVET_FLOATS},
    .inputs = {{.name = "x", .values = {{OPVET_NORMAL, 1, 0.1}}}},
    .outputs = {{.name = "y"}},
    .attributes = {{.name = "out_shape",
                    .type = OPVET_ATTRIBUTE_SHAPE,
                    .fallback = "none",
                    .summary = "the shape of y; none is 2 x ceil(n / 2) x the other axes of x"}},
    .infer = infer,
    .cases = cases,
    .prepare = prepare,
    .ref = ref,
    .launch = launch,
    .count = count_work,
};

OPVET_OPERATORS(&discontinous_mov);
