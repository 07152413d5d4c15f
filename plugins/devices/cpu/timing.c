/* The clock, cold caches, and the limits of this machine. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "cpu.h"
#include "stream.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    LINE_BYTES = 64,
    TASK_BYTES = 256 << 10,
    LEAST_TASKS = 4,
    LEAST_PASSES = 3,
    MULTIPLY_TASKS = 1024,
    MULTIPLY_ROUNDS = 2000,
};

/* Each way to move the bytes is tried for so long, and a short pass is repeated to last so long. */
static const double TRIAL_SECONDS = 3e-3, PASS_SECONDS = 2e-5;

/* The system may leave a new thread on its parent's core for tens of milliseconds. */
static const double ARITHMETIC_SECONDS = 0.1;

int64_t cpu_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The mean of a burst, since the clock may move in steps as long as a reading. */
static double measure_clock(void) {
    enum { BURSTS = 20, READINGS = 50 };
    double least = INFINITY;
    for (int burst = 0; burst < BURSTS; burst++) {
        int64_t start = cpu_now(), end = start;
        for (int i = 0; i < READINGS; i++) end = cpu_now();
        least = fmin(least, (double)(end - start) / READINGS);
    }
    return least;
}

double cpu_seconds_since(cpu_device *cpu, int64_t start) {
    double taken = (double)(cpu_now() - start);
    if (cpu->clock_cost == 0) cpu->clock_cost = measure_clock();
    return 1e-9 * fmax(taken - cpu->clock_cost, 1);
}

#if defined(__x86_64__)
__attribute__((target("clflushopt"))) static void flush(char *start, size_t bytes, bool is_new) {
    for (size_t i = 0; i < bytes; i += LINE_BYTES)
        is_new ? _mm_clflushopt(start + i) : _mm_clflush(start + i);
    _mm_mfence();
}
#elif defined(__aarch64__)
static void flush(char *start, size_t bytes, bool is_new) {
    (void)is_new;
    for (size_t i = 0; i < bytes; i += LINE_BYTES)
        __asm__ volatile("dc civac, %0" : : "r"(start + i) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
}
#endif

opvet_status cpu_evict(void *device, const opvet_memory *const *memories) {
    const opvet_host *host = ((const cpu_device *)device)->host;
#if defined(__x86_64__) || defined(__aarch64__)
    for (; *memories; memories++)
        flush((*memories)->address, (*memories)->bytes, host->cpu_has("clflushopt"));
    return OPVET_OK;
#else
    (void)memories;
    return host->fail(host, "the cold mode needs an x86-64 or an AArch64 processor");
#endif
}

typedef struct probe {
    cpu_device *cpu;
    const stream_loops *loops;
    opvet_memory from, to;
    size_t read, written; /* in units */
    size_t tasks;
    bool is_cold, is_wide, bypasses;
} probe;

static const stream_loops *best_loops(const opvet_host *host) {
#ifdef __x86_64__
    if (host->cpu_has("avx512vl") && host->cpu_has("avx512bw")) return &stream_avx512;
    if (host->cpu_has("avx2") && host->cpu_has("fma")) return &stream_avx2;
#endif
    (void)host;
    return &stream_baseline;
}

static void move_part(void *context, size_t task) {
    const probe *self = context;
    size_t from = self->read * task / self->tasks, to = self->written * task / self->tasks;
    self->loops->move((char *)self->from.address + from * STREAM_UNIT,
                      (self->read * (task + 1) / self->tasks - from) * STREAM_UNIT,
                      (char *)self->to.address + to * STREAM_UNIT,
                      (self->written * (task + 1) / self->tasks - to) * STREAM_UNIT,
                      self->bypasses);
}

static double time_best_pass(probe *self) {
    const opvet_host *host = self->cpu->host;
    const opvet_memory *const both[] = {&self->from, &self->to, NULL};
    double best = INFINITY;
    int64_t first = cpu_now();
    for (int i = 0; i < LEAST_PASSES || cpu_seconds_since(self->cpu, first) < TRIAL_SECONDS; i++) {
        size_t repeats = self->is_cold ? 1 : 1 + (size_t)(PASS_SECONDS / best);
        if (self->is_cold) cpu_evict(self->cpu, both);
        int64_t start = cpu_now();
        for (size_t j = 0; j < repeats; j++) host->parallel_for(host, self->tasks, move_part, self);
        best = fmin(best, cpu_seconds_since(self->cpu, start) / (double)repeats);
    }
    return best;
}

/* The best of one core and all, with stores through the caches and past them. */
static double measure_bandwidth(probe *self) {
    size_t bytes = (self->read + self->written) * STREAM_UNIT;
    double best = INFINITY;
    memset(self->from.address, 1, self->from.bytes); /* untouched pages are all one page */
    for (int way = 0; way < (self->written ? 4 : 2); way++) {
        self->tasks = way & 1 ? LEAST_TASKS + bytes / TASK_BYTES : 1;
        self->bypasses = way & 2;
        best = fmin(best, time_best_pass(self));
    }
    return (double)bytes / best;
}

static void multiply_part(void *context, size_t task) {
    const probe *self = context;
    (void)task;
    self->loops->multiply_add(self->is_wide, MULTIPLY_ROUNDS);
}

static double measure_arithmetic(probe *self) {
    const opvet_host *host = self->cpu->host;
    double best = INFINITY;
    int64_t first = cpu_now();
    for (int i = 0; i < LEAST_PASSES || cpu_seconds_since(self->cpu, first) < ARITHMETIC_SECONDS;
         i++) {
        int64_t start = cpu_now();
        host->parallel_for(host, MULTIPLY_TASKS, multiply_part, self);
        best = fmin(best, cpu_seconds_since(self->cpu, start));
    }
    return MULTIPLY_TASKS * self->loops->multiply_add(self->is_wide, MULTIPLY_ROUNDS) / best;
}

opvet_status cpu_roofline(void *device, const opvet_counts *work, opvet_dtype dtype, bool is_cold,
                          opvet_roofline *limits) {
    cpu_device *cpu = device;
    probe self = {cpu,
                  best_loops(cpu->host),
                  .read = (size_t)ceil(work->read / STREAM_UNIT),
                  .written = (size_t)(work->written / STREAM_UNIT),
                  .is_cold = is_cold,
                  .is_wide = opvet_dtype_size(dtype) == sizeof(double)};
    self.from.bytes = self.read * STREAM_UNIT;
    self.to.bytes = self.written * STREAM_UNIT;
    opvet_status status = cpu_allocate(cpu, &self.from);
    if (status == OPVET_OK) status = cpu_allocate(cpu, &self.to);
    if (status == OPVET_OK) {
        double *peak = &cpu->flops_per_second[self.is_wide];
        if (!*peak) *peak = measure_arithmetic(&self);
        *limits = (opvet_roofline){measure_bandwidth(&self), *peak};
    }
    cpu_release(cpu, &self.from);
    cpu_release(cpu, &self.to);
    return status;
}
