#include "blas.h"

#include <dlfcn.h>
#include <limits.h>
#include <opvet/kit/convert.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { ROW_MAJOR = 101, AS_STORED = 111, TRANSPOSED = 112, CHUNK = 32 * OPVET_BLOCK };

/* Written once, by a launch, and launches take turns on one thread. */
static struct {
    void (*sgemm)(int, int, int, int, int, int, float, const void *, int, const void *, int, float,
                  void *, int);
    void (*dgemm)(int, int, int, int, int, int, double, const void *, int, const void *, int,
                  double, void *, int);
    void (*sgemv)(int, int, int, int, float, const void *, int, const void *, int, float, void *,
                  int);
    void (*dgemv)(int, int, int, int, double, const void *, int, const void *, int, double, void *,
                  int);
    int (*get_threads)(void); /* these two are OpenBLAS's */
    void (*set_threads)(int);
} cblas;

static bool find(void *library, const char *name, void *function) {
    void *found = dlsym(library, name);
    memcpy(function, &found, sizeof found);
    return found;
}

/* OpenBLAS maps 128 MiB for each of its threads and each of ours. Where ulimit forbids that, it
 * tries again for ever, which would be taken for a kernel that hangs. */
static bool has_address_space(void) {
    struct rlimit all, data;
    cpu_set_t cores;
    if (getrlimit(RLIMIT_AS, &all) != 0 || getrlimit(RLIMIT_DATA, &data) != 0 ||
        (all.rlim_cur == RLIM_INFINITY && data.rlim_cur == RLIM_INFINITY) ||
        sched_getaffinity(0, sizeof cores, &cores) != 0)
        return true;
    size_t bytes = (size_t)CPU_COUNT(&cores) * (384 << 20);
    void *trial = mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

static bool load_library(void) {
    static const char *const names[] = {"libopenblas.so.0", "libcblas.so.3", "libblas.so.3"};
    for (size_t i = 0; !cblas.dgemm && i < COUNT_OF(names); i++) {
        void *library = dlopen(names[i], RTLD_LAZY | RTLD_LOCAL);
        if (library && find(library, "cblas_sgemm", &cblas.sgemm) &&
            find(library, "cblas_sgemv", &cblas.sgemv) &&
            find(library, "cblas_dgemv", &cblas.dgemv) &&
            find(library, "cblas_dgemm", &cblas.dgemm) &&
            find(library, "openblas_get_num_threads", &cblas.get_threads))
            find(library, "openblas_set_num_threads", &cblas.set_threads);
    }
    return cblas.dgemm;
}

typedef struct conversion {
    const opvet_host *host;
    const opvet_tensor *tensor;
    char *wide;
    bool narrows;
} conversion;

static void convert_chunk(void *context, size_t index) {
    const conversion *job = context;
    opvet_dtype dtype = job->tensor->dtype;
    span part = piece_of(opvet_size(job->tensor), CHUNK, index);
    char *own = opvet_element(job->tensor, part.first);
    if (!opvet_dtype_is_float(dtype)) {
        double *values = (double *)job->wide + part.first;
        if (job->narrows)
            job->host->store(dtype, values, part.count, own);
        else
            job->host->load(job->tensor, part.first, part.count, values);
        return;
    }
    char *wide = job->wide + part.first * sizeof(float);
    if (job->narrows)
        opvet_convert_halves(OPVET_FLOAT32, wide, dtype, own, part.count);
    else
        opvet_convert_halves(dtype, own, OPVET_FLOAT32, wide, part.count);
}

static const opvet_tensor *tensor_at(const opvet_problem *problem, int32_t i) {
    return i < problem->input_count ? &problem->inputs[i] : problem->outputs;
}

static bool is_converted(const opvet_tensor *tensor) {
    return tensor->dtype != OPVET_FLOAT32 && tensor->dtype != OPVET_FLOAT64 &&
           tensor->dtype != OPVET_BOOL;
}

static void convert(const working *self, int32_t i) {
    const opvet_problem *problem = self->problem;
    conversion job = {problem->host, tensor_at(problem, i), self->data[i],
                      i == problem->input_count};
    if (is_converted(job.tensor))
        opvet_run_tasks(job.host, opvet_ceil_div(opvet_size(job.tensor), CHUNK), convert_chunk,
                        &job);
}

opvet_status working_open(working *self, const opvet_problem *problem) {
    const opvet_host *host = problem->host;
    bool is_wide = problem->dtype == OPVET_FLOAT64 || !opvet_dtype_is_float(problem->dtype);
    *self = (working){problem, is_wide ? sizeof(double) : sizeof(float)};
    if (!cblas.dgemm && !has_address_space())
        return host->fail(host, "CBLAS needs a ulimit -v and -d of 384 MiB more for each core");
    if (!load_library())
        return host->fail(host, "this kernel needs CBLAS: install OpenBLAS (libopenblas0)");
    for (int32_t i = 0; i <= problem->input_count; i++)
        for (int32_t back = 0; back < tensor_at(problem, i)->rank; back++)
            if (length_back(tensor_at(problem, i), back) > INT_MAX)
                return host->fail(host, "CBLAS takes no length over %d", INT_MAX);

    /* The host's threads share the work out. A user's kernel may call the same library later. */
    self->threads_before = cblas.set_threads ? cblas.get_threads() : 1;
    if (self->threads_before > 1) cblas.set_threads(1);
    for (int32_t i = 0; i <= problem->input_count; i++) {
        const opvet_tensor *tensor = tensor_at(problem, i);
        self->data[i] = tensor->data;
        if (!is_converted(tensor)) continue;
        self->data[i] = opvet_scratch(problem->host, opvet_size(tensor), self->size);
        if (!self->data[i]) self->lacks_memory = true;
    }
    if (self->lacks_memory) return working_close(self);
    for (int32_t i = 0; i < problem->input_count; i++) convert(self, i);
    self->y = self->data[problem->input_count];
    return OPVET_OK;
}

opvet_status working_close(working *self) {
    const opvet_problem *problem = self->problem;
    if (self->threads_before > 1) cblas.set_threads(self->threads_before);
    if (!self->lacks_memory) convert(self, problem->input_count);
    for (int32_t i = 0; i <= problem->input_count; i++)
        if (is_converted(tensor_at(problem, i))) free(self->data[i]);
    return self->lacks_memory ? opvet_fail_memory(problem->host) : OPVET_OK;
}

/* y += alpha a x, where a is `rows` x `depth`. */
static void add_to_vector(const working *self, const multiplication *job, matrix a, size_t rows,
                          const char *x, size_t x_step, size_t y_step) {
    int order = a.is_transposed ? TRANSPOSED : AS_STORED;
    int m = (int)(a.is_transposed ? job->depth : rows);
    int n = (int)(a.is_transposed ? rows : job->depth);
    if (self->size == sizeof(float))
        cblas.sgemv(ROW_MAJOR, order, m, n, (float)job->alpha, a.data, (int)a.pitch, x, (int)x_step,
                    1, job->y, (int)y_step);
    else
        cblas.dgemv(ROW_MAJOR, order, m, n, job->alpha, a.data, (int)a.pitch, x, (int)x_step, 1,
                    job->y, (int)y_step);
}

void blas_multiply(const working *self, const multiplication *job) {
    matrix a = job->a, b = job->b;
    if (!job->m || !job->n) return;
    if (!job->adds && (job->m == 1 || job->n == 1 || !job->depth))
        for (size_t i = 0; i < job->m; i++)
            memset(job->y + i * job->y_pitch * self->size, 0, job->n * self->size);
    if (!job->depth) return;

    int a_order = a.is_transposed ? TRANSPOSED : AS_STORED, m = (int)job->m;
    int b_order = b.is_transposed ? TRANSPOSED : AS_STORED, n = (int)job->n;
    if (job->n == 1)
        add_to_vector(self, job, a, job->m, b.data, b.is_transposed ? 1 : b.pitch, job->y_pitch);
    else if (job->m == 1)
        add_to_vector(self, job, (matrix){b.data, b.pitch, !b.is_transposed}, job->n, a.data,
                      a.is_transposed ? a.pitch : 1, 1);
    else if (self->size == sizeof(float))
        cblas.sgemm(ROW_MAJOR, a_order, b_order, m, n, (int)job->depth, (float)job->alpha, a.data,
                    (int)a.pitch, b.data, (int)b.pitch, job->adds, job->y, (int)job->y_pitch);
    else
        cblas.dgemm(ROW_MAJOR, a_order, b_order, m, n, (int)job->depth, job->alpha, a.data,
                    (int)a.pitch, b.data, (int)b.pitch, job->adds, job->y, (int)job->y_pitch);
}

void working_scale(const working *self, char *y, const char *x, size_t step, size_t count,
                   double scale) {
    if (self->size == sizeof(float))
        for (size_t i = 0; i < count; i++)
            ((float *)y)[i] = (float)scale * ((const float *)x)[i * step];
    else
        for (size_t i = 0; i < count; i++) ((double *)y)[i] = scale * ((const double *)x)[i * step];
}
