/* The harness's own threads. They sleep when idle, and start when first needed. */
#pragma once

#include <stddef.h>

typedef struct pool pool;

/* `thread` is below the pool's width, and no two running tasks of one pool_run share it. */
typedef void pool_task(void *context, size_t index, size_t thread);

/* `capacity` counts the caller. The width starts at 1. */
pool *pool_new(size_t capacity);
void pool_free(pool *threads);

/* How many threads the next runs may use. */
void pool_set_width(pool *threads, size_t width);
size_t pool_width(const pool *threads);

/* Calls task for each index below `count`. With a NULL pool, or inside a task, it runs them all on
 * the calling thread. */
void pool_run(pool *threads, size_t count, pool_task *task, void *context);
