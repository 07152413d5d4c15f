#include "worker/bulk.h"

#include <stdatomic.h>

#include "base/hash.h"
#include "base/memory.h"
#include "numeric/array.h"
#include "numeric/view.h"

enum { TASK_ELEMENTS = 1 << 17 };

typedef struct job {
    size_t count, size;
    char *memory;
    _Atomic uint64_t bits;
    const opvet_tensor *from, *to;
} job;

static size_t count_in(const job *whole, size_t task) {
    return size_min(whole->count - task * TASK_ELEMENTS, TASK_ELEMENTS);
}

static void fill_part(void *context, size_t task, size_t thread) {
    (void)thread;
    job *whole = context;
    array_best()->fill(whole->bits, whole->size, count_in(whole, task),
                       whole->memory + task * TASK_ELEMENTS * whole->size);
}

void bulk_fill(pool *threads, void *elements, uint64_t bits, size_t size, size_t count) {
    job whole = {count, size, elements, bits};
    pool_run(threads, ceil_div(count, TASK_ELEMENTS), fill_part, &whole);
}

static void copy_part(void *context, size_t task, size_t thread) {
    (void)thread;
    const job *whole = context;
    size_t first = task * TASK_ELEMENTS, end = first + count_in(whole, task);
    if (!whole->to->strides) {
        view_gather(whole->from, first, end - first, (char *)whole->to->data + first * whole->size);
        return;
    }
    if (!whole->from->strides) {
        const char *start = (char *)whole->from->data + whole->from->byte_offset;
        view_scatter(whole->to, first, end - first, start + first * whole->size);
        return;
    }
    for (uint64_t block[OPVET_BLOCK]; first < end; first += OPVET_BLOCK) {
        view_gather(whole->from, first, size_min(end - first, OPVET_BLOCK), block);
        view_scatter(whole->to, first, size_min(end - first, OPVET_BLOCK), block);
    }
}

void bulk_copy(pool *threads, const opvet_tensor *from, const opvet_tensor *to) {
    job whole = {opvet_size(to), opvet_dtype_size(to->dtype), .from = from, .to = to};
    pool_run(threads, ceil_div(whole.count, TASK_ELEMENTS), copy_part, &whole);
}

static void hash_part(void *context, size_t task, size_t thread) {
    (void)thread;
    job *whole = context;
    const char *part = whole->memory + task * TASK_ELEMENTS;
    whole->bits += hash_mix(array_best()->hash(part, count_in(whole, task)) + task);
}

uint64_t bulk_hash(pool *threads, const void *bytes, size_t count) {
    job whole = {count, 1, (char *)bytes};
    pool_run(threads, ceil_div(count, TASK_ELEMENTS), hash_part, &whole);
    return whole.bits;
}
