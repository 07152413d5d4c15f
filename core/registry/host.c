#include "registry/host.h"

#include "base/build_cache.h"
#include "base/machine.h"
#include "numeric/array.h"
#include "numeric/cpu.h"
#include "numeric/view.h"

static host *host_of(const opvet_host *services) { return (host *)services; }

typedef struct lent_task {
    host *self;
    opvet_task *task;
    void *context;
} lent_task;

/* The same threads compute references, so they must come back as they were lent. */
static void run_lent_task(void *context, size_t index, size_t thread) {
    const lent_task *lent = context;
    fp_state before = thread ? fp_state_read() : 0;
    lent->task(lent->context, index);
    fp_state after = thread ? fp_state_read() : 0;
    if (after == before) return;
    fp_state_write(before);
    lent->self->state_left = after;
    lent->self->task_changed_state = true;
}

static void parallel_for(const opvet_host *services, size_t count, opvet_task *task,
                         void *context) {
    lent_task lent = {host_of(services), task, context};
    pool_run(lent.self->threads, count, run_lent_task, &lent);
}

static void round_values(opvet_dtype dtype, double *values, size_t count) {
    array_best()->round(dtype_find(dtype)->format, values, count);
}

static opvet_status compile(const opvet_host *services, const opvet_compilation *units,
                            size_t count, const char *const *link_flags, const char **product) {
    host *self = host_of(services);
    text machine = {0};
    cause why;
    cpu_identify(&machine);
    text_truncate(&self->product, 0);
    bool ok =
        build_cache_compile(units, count, link_flags, text_string(&machine), &self->product, &why);
    text_free(&machine);
    *product = text_string(&self->product);
    return ok ? OPVET_OK : hook_fail(services, "%s", why.text);
}

static void keep_no_clock(double allowance) { (void)allowance; }

static bool has_memory(size_t bytes) {
    cause ignored;
    return machine_check_memory(bytes, 0, &ignored);
}

void host_init(host *self, pool *threads) {
    const array_functions *array = array_best();
    *self = (host){.threads = threads};
    self->services = (opvet_host){
        .size = sizeof(opvet_host),
        .fail = hook_fail,
        .parallel_for = parallel_for,
        .cpu_has = cpu_has,
        .random = array->random,
        .gather = view_gather,
        .load = view_load,
        .load_integers = view_load_integers,
        .scatter = view_scatter,
        .store = array->narrow,
        .round = round_values,
        .math = array->math,
        .compile = compile,
        .restart_clock = keep_no_clock,
        .has_memory = has_memory,
    };
}

void host_free(host *self) { text_free(&self->product); }
