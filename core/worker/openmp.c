#include "worker/openmp.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"

/* gcc's entry for `omp parallel`, which LLVM's and Intel's runtimes have too. */
typedef void parallel_region(void (*body)(void *), void *context, unsigned threads, unsigned flags);

typedef struct visit {
    fp_state expected;
    _Atomic fp_state found;
} visit;

static void visit_thread(void *context) {
    visit *self = context;
    fp_state state = fp_state_read();
    if (state == self->expected) return;
    self->found = state;
    fp_state_write(self->expected);
}

static int count_loads(struct dl_phdr_info *library, size_t size, void *loads) {
    (void)size;
    *(unsigned long long *)loads = library->dlpi_adds;
    return 1;
}

static int find_runtime(struct dl_phdr_info *library, size_t size, void *path) {
    (void)size;
    static const char *const names[] = {"/libgomp", "/libomp.", "/libiomp5"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!strstr(library->dlpi_name, names[i])) continue;
        *(const char **)path = library->dlpi_name;
        return 1;
    }
    return 0;
}

fp_state openmp_restore_state(fp_state expected) {
    static parallel_region *parallel; /* no kernel is ever unloaded */
    static unsigned long long loads;
    unsigned long long searched = loads;
    const char *path = NULL;
    dl_iterate_phdr(count_loads, &loads);
    if (!parallel && loads != searched && dl_iterate_phdr(find_runtime, &path)) {
        void *runtime = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
        if (runtime) parallel = (parallel_region *)dlsym(runtime, "GOMP_parallel");
    }
    visit all = {expected, expected};
    if (parallel) parallel(visit_thread, &all, 0, 0);
    return all.found;
}
