#include "trial.h"

#include <dlfcn.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 3 };

static const opvet_precision SINGLE = {0x1p-24, FLT_MIN, FLT_MAX};
static const opvet_precision DOUBLE = {0x1p-53, DBL_MIN, DBL_MAX};

static bool can_run(const trial *self, const opvet_plugin *build) {
    char features[128], *rest = NULL;
    snprintf(features, sizeof features, "%s", build->features ? build->features : "");
    for (char *word = strtok_r(features, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (!self->lender.services.cpu_has(word)) return false;
    return true;
}

static void add_build(trial *self, const opvet_plugin *build, const char *op) {
    if (!can_run(self, build)) return;
    for (const opvet_operator *const *each = build->operators; *each; each++)
        if (strcmp((*each)->name, op) == 0) self->builds[self->build_count++] = *each;
}

void trial_open(trial *self, const char *path, const char *op, opvet_dtype dtype) {
    memset(self, 0, sizeof *self);
    pool *threads = pool_new(THREADS);
    pool_set_width(threads, THREADS);
    host_init(&self->lender, threads);

    void *library = dlopen(path, RTLD_NOW);
    const opvet_plugin *plugin = library ? dlsym(library, OPVET_PLUGIN_SYMBOL) : NULL;
    if (!plugin) {
        fail_msg("%s", dlerror());
        abort();
    }
    add_build(self, plugin, op);
    for (size_t i = 0; plugin->builds && plugin->builds[i]; i++)
        add_build(self, plugin->builds[i], op);
    assert_true(self->build_count > 0);

    opvet_precision precision = dtype == OPVET_FLOAT64 ? DOUBLE : SINGLE;
    self->problem = (opvet_problem){.host = &self->lender.services,
                                    .dtype = dtype,
                                    .inputs = self->tensors,
                                    .attributes = self->attributes,
                                    .compute = precision,
                                    .accumulate = precision};
}

size_t elements_in(opvet_shape shape) {
    return opvet_size(&(opvet_tensor){.rank = shape.rank, .shape = shape.dims});
}

static size_t bytes_of(const opvet_tensor *tensor) {
    return opvet_size(tensor) * opvet_dtype_size(tensor->dtype);
}

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static size_t whole_pages(size_t bytes) {
    return (bytes + page_size() - 1) / page_size() * page_size();
}

static opvet_tensor *add_tensor(trial *self, opvet_dtype dtype, opvet_shape shape) {
    size_t index = self->tensor_count++;
    opvet_tensor *tensor = &self->tensors[index];
    self->shapes[index] = shape;
    *tensor = (opvet_tensor){NULL, 1, 0, shape.rank, dtype, self->shapes[index].dims, NULL, 0};

    size_t bytes = bytes_of(tensor), room = whole_pages(bytes);
    char *start = mmap(NULL, room + 2 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(start != MAP_FAILED);
    /* qemu refuses a length of 0. */
    if (room) assert_int_equal(mprotect(start + page_size(), room, PROT_READ | PROT_WRITE), 0);
    tensor->data = start + page_size() + room - bytes;
    return tensor;
}

void trial_close(trial *self) {
    for (size_t i = 0; i < self->tensor_count; i++) {
        size_t bytes = bytes_of(&self->tensors[i]), room = whole_pages(bytes);
        munmap((char *)self->tensors[i].data + bytes - room - page_size(), room + 2 * page_size());
    }
    pool *threads = self->lender.threads;
    host_free(&self->lender);
    pool_free(threads);
}

void trial_input(trial *self, opvet_shape shape, double *values) {
    opvet_tensor *tensor = add_tensor(self, self->problem.dtype, shape);
    self->problem.input_count++;
    if (!values) return;
    self->problem.host->store(tensor->dtype, values, opvet_size(tensor), tensor->data);
    self->problem.host->load(tensor, 0, opvet_size(tensor), values);
}

void trial_output(trial *self, opvet_dtype dtype, opvet_shape shape) {
    self->problem.outputs = add_tensor(self, dtype, shape);
    self->problem.output_count = 1;
}

bool trial_infer(trial *self) {
    opvet_result result = {.dtype = self->problem.dtype};
    opvet_status status = self->builds[0]->infer(&self->problem, &result);
    if (!hook_check(self->problem.host, status, &self->why)) return false;
    trial_output(self, result.dtype, result.shape);
    return true;
}

opvet_values trial_tailor(const trial *self, int32_t input) {
    opvet_values values = self->builds[0]->inputs[input].values;
    self->builds[0]->tailor(&self->problem, input, &values);
    return values;
}

void assert_shape(const opvet_tensor *tensor, opvet_shape shape) {
    assert_int_equal(tensor->rank, shape.rank);
    for (int32_t i = 0; i < shape.rank; i++) assert_int_equal(tensor->shape[i], shape.dims[i]);
}

double *random_values(size_t count, double low, double high) {
    double *values = calloc(count + 1, sizeof *values);
    unsigned short seed[3] = {1, (unsigned short)count, (unsigned short)(int)high};
    /* erand48 gives 48 bits, and float64 has more. */
    for (size_t i = 0; values && i < count; i++)
        values[i] = low + (high - low) * (erand48(seed) + 0x1p-48 * erand48(seed));
    return values;
}

double ulp_of(opvet_dtype dtype, long double value) {
    int digits = DBL_MANT_DIG, lowest = DBL_MIN_EXP - 1;
    if (dtype == OPVET_FLOAT16) digits = 11, lowest = -14;
    if (dtype == OPVET_BFLOAT16) digits = 8, lowest = -126;
    if (dtype == OPVET_FLOAT32) digits = 24, lowest = -126;
    int exponent = value == 0 || !isfinite(value) ? lowest : ilogbl(value);
    return ldexp(1, (exponent > lowest ? exponent : lowest) - digits + 1);
}

static void assert_within(const char *what, size_t index, double got, long double expected,
                          double limit) {
    if (isnan(got) && isnan(expected)) return;
    if (got == (double)expected || (isfinite(got) && fabsl(got - expected) <= limit)) return;
    fail_msg("%s, element %zu: %.17g is not within %g of %.20Lg", what, index, got, limit,
             expected);
}

typedef struct checking_sink {
    opvet_sink sink;
    const truth *expected;
    bool exact;
    size_t size;
    unsigned char *seen;
} checking_sink;

static void check_tile(opvet_sink *sink, const opvet_tile *tile) {
    checking_sink *checker = (checking_sink *)sink;
    assert_true(tile->count <= OPVET_BLOCK && tile->first + tile->count <= checker->size);
    /* A reference that declared a large error would pass the rest of this. */
    assert_true(tile->own_relative < 1e-14 && tile->own_absolute <= DBL_TRUE_MIN);
    for (size_t i = 0; i < tile->count; i++) {
        size_t index = tile->first + i;
        const truth *expected = &checker->expected[index];
        double got = tile->exact ? tile->exact[i] : (double)tile->integers[i];
        double own = tile->own_relative * fabs(got) + tile->own_absolute;
        assert_within("reference", index, got, expected->value, own);
        if (checker->exact && got == 0) assert_true(!signbit(got) == !signbit(expected->value));
        double error = tile->error ? tile->error[i] : 0;
        if (isfinite(got) && isfinite(expected->error))
            assert_within("bound", index, error, expected->error, 1e-9 * error + DBL_MIN);
        checker->seen[index]++;
    }
}

static void check_reference(const trial *self, const opvet_operator *op, const truth *expected,
                            size_t step) {
    size_t size = opvet_size(self->problem.outputs);
    checking_sink checker = {
        {check_tile}, expected, op->traits & OPVET_EXACT, size, test_calloc(size + 1, 1)};
    opvet_problem problem = self->problem;
    opvet_work work = {size, OPVET_BLOCK, NULL};
    if (op->prepare) assert_int_equal(op->prepare(&problem, &work), OPVET_OK);
    problem.state = work.state;
    for (size_t first = 0; first < work.units; first += step) {
        size_t count = work.units - first < step ? work.units - first : step;
        assert_int_equal(op->ref(&problem, first, count, &checker.sink), OPVET_OK);
    }
    if (op->release) op->release(work.state);
    size_t once = 0;
    while (checker.seen[once] == 1) once++;
    assert_int_equal(once, size);
    test_free(checker.seen);
}

void trial_launch(trial *self, size_t build) {
    const opvet_tensor *output = self->problem.outputs;
    memset(output->data, 0x5a, bytes_of(output));
    assert_int_equal(self->builds[build]->launch(&self->problem), OPVET_OK);
}

verdict trial_judge(trial *self, size_t build, double tolerance) {
    test asked = {.equal_nan = true};
    asked.rtol = asked.atol = (optional){tolerance > 0, tolerance};
    const opvet_problem *problem = &self->problem;
    const float_format *compute =
        dtype_find(problem->dtype == OPVET_FLOAT64 ? OPVET_FLOAT64 : OPVET_FLOAT32)->format;
    hearing matter = {self->builds[build], problem};
    for (int32_t i = 0; i < problem->output_count; i++)
        matter.rules[i] = rule_for(&asked, matter.op, problem->outputs[i].dtype, compute);
    verdict verdicts[THREADS];
    assert_true(judge(&matter, self->lender.threads, verdicts, &self->why));
    return *verdicts;
}

void trial_put(const trial *self, const opvet_tensor *tensor, size_t at, long double value) {
    size_t size = opvet_dtype_size(tensor->dtype);
    char *to = (char *)tensor->data + at * size;
    if (opvet_dtype_is_float(tensor->dtype))
        self->problem.host->store(tensor->dtype, &(double){(double)value}, 1, to);
    else
        memcpy(to, &(uint64_t){value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value}, size);
}

/* The default rule, written apart from the core's. */
static void check_kernel(trial *self, size_t build, const truth *expected) {
    const opvet_tensor *output = self->problem.outputs;
    bool exact = self->builds[build]->traits & OPVET_EXACT || !opvet_dtype_is_float(output->dtype);
    size_t size = opvet_size(output);
    double *got = test_calloc(size + 1, sizeof *got);
    trial_launch(self, build);
    self->problem.host->load(output, 0, size, got);
    for (size_t i = 0; i < size; i++) {
        long double value = expected[i].value;
        double limit =
            exact ? 0 : ulp_of(output->dtype, value) / 2 + 4 * self->problem.compute.smallest;
        if (isfinite(expected[i].error)) limit += expected[i].error;
        if (isinf(got[i]) && !exact) {
            double farthest = (double)value + copysign(expected[i].error, got[i]);
            self->problem.host->round(output->dtype, &farthest, 1);
            if (farthest == got[i]) continue;
        }
        assert_within("kernel", i, got[i], value, limit);
        if (exact && got[i] == 0) assert_true(!signbit(got[i]) == !signbit(value));
    }
    test_free(got);
}

void trial_check(trial *self, const truth *expected) {
    for (size_t build = 0; build < self->build_count; build++) {
        check_reference(self, self->builds[build], expected, SIZE_MAX / 2);
        check_kernel(self, build, expected);
    }
    check_reference(self, self->builds[self->build_count - 1], expected, 7);
}
