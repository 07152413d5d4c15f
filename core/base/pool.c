#include "base/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/machine.h"
#include "base/memory.h"

/* Each thread starts on its own stretch of indices and then helps the others. So it meets the same
 * memory in each pass, and two threads seldom wait for one huge page to be cleared. */
typedef struct share {
    atomic_size_t next;
    size_t end;
    pool *owner;
    pthread_t thread;
    char own_cache_line[128];
} share;

struct pool {
    size_t capacity, width, started;
    share *shares;
    atomic_bool busy;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t wake, done;
    pool_task *task; /* NULL once the run takes no more helpers */
    void *context;
    size_t sharing;
    atomic_size_t helping, run_number; /* watched without the lock */
    bool closing;
};

/* To wake a thread takes about this long, so one that expects news so soon stays awake. */
static const double PATIENCE_SECONDS = 50e-6;

/* Lets go of the lock until `watched` is no longer `value`, or patience ends. */
static void watch(pool *threads, const atomic_size_t *watched, size_t value) {
    pthread_mutex_unlock(&threads->lock);
    double end = machine_seconds() + PATIENCE_SECONDS;
    while (*watched == value && machine_seconds() < end) continue;
    pthread_mutex_lock(&threads->lock);
}

static void work(pool *threads, size_t self, pool_task *task) {
    for (size_t turn = 0; turn < threads->sharing; turn++) {
        share *from = &threads->shares[(self + turn) % threads->sharing];
        for (size_t index; (index = atomic_fetch_add(&from->next, 1)) < from->end;)
            task(threads->context, index, self);
    }
}

static void *helper_main(void *own_share) {
    pool *threads = ((share *)own_share)->owner;
    size_t self = (size_t)((share *)own_share - threads->shares), last_run = 0;
    fesetenv(FE_DFL_ENV); /* it may have been started from inside a kernel */
    pthread_mutex_lock(&threads->lock);
    while (!threads->closing) {
        pool_task *task = threads->task;
        if (!task || threads->run_number == last_run || self >= threads->sharing) {
            pthread_cond_wait(&threads->wake, &threads->lock);
            continue;
        }
        last_run = threads->run_number;
        threads->helping++;
        pthread_mutex_unlock(&threads->lock);
        work(threads, self, task);
        pthread_mutex_lock(&threads->lock);
        if (--threads->helping == 0) pthread_cond_signal(&threads->done);
        watch(threads, &threads->run_number, last_run);
    }
    pthread_mutex_unlock(&threads->lock);
    return NULL;
}

pool *pool_new(size_t capacity) {
    pool *threads = memory_new(1, sizeof *threads);
    threads->capacity = size_max(capacity, 1);
    threads->width = threads->started = 1;
    threads->shares = memory_new(threads->capacity, sizeof *threads->shares);
    threads->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    pthread_cond_init(&threads->wake, NULL);
    pthread_cond_init(&threads->done, NULL);
    return threads;
}

void pool_free(pool *threads) {
    if (!threads) return;
    pthread_mutex_lock(&threads->lock);
    threads->closing = true;
    pthread_cond_broadcast(&threads->wake);
    pthread_mutex_unlock(&threads->lock);
    for (size_t i = 1; i < threads->started; i++) pthread_join(threads->shares[i].thread, NULL);
    free(threads->shares);
    free(threads);
}

size_t pool_width(const pool *threads) { return threads ? threads->width : 1; }

void pool_set_width(pool *threads, size_t width) {
    threads->width = size_max(size_min(width, threads->capacity), 1);
}

/* A thread that can't start leaves its share to the others. */
static void start_helpers(pool *threads, size_t wanted) {
    for (; threads->started < wanted; threads->started++) {
        share *next = &threads->shares[threads->started];
        next->owner = threads;
        if (pthread_create(&next->thread, NULL, helper_main, next) != 0) return;
    }
}

void pool_run(pool *threads, size_t count, pool_task *task, void *context) {
    if (count < 2 || !threads || threads->width < 2 || atomic_exchange(&threads->busy, true)) {
        for (size_t i = 0; i < count; i++) task(context, i, 0);
        return;
    }
    size_t sharing = size_min(threads->width, count);
    pthread_mutex_lock(&threads->lock);
    for (size_t i = 0; i < sharing; i++) {
        atomic_store(&threads->shares[i].next, count * i / sharing);
        threads->shares[i].end = count * (i + 1) / sharing;
    }
    threads->task = task;
    threads->context = context;
    threads->sharing = sharing;
    threads->run_number++;
    pthread_mutex_unlock(&threads->lock);
    pthread_cond_broadcast(&threads->wake);
    start_helpers(threads, sharing);

    work(threads, 0, task);

    pthread_mutex_lock(&threads->lock);
    threads->task = NULL;
    if (threads->helping) watch(threads, &threads->helping, threads->helping);
    while (threads->helping) pthread_cond_wait(&threads->done, &threads->lock);
    pthread_mutex_unlock(&threads->lock);
    atomic_store(&threads->busy, false);
}
