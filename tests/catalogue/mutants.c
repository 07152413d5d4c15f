/* A plugin of wrong kernels for the operator that $MUTATED names: each is the operator's own kernel
 * with one fault, which a tight error bound must show. */
#include <dlfcn.h>
#include <glob.h>
#include <opvet/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char mutated[64];

static size_t bytes_of(const opvet_tensor *tensor) {
    return opvet_size(tensor) * opvet_dtype_size(tensor->dtype);
}

/* Rounds float32 to the 11 digits of float16 and tf32, and float64 to the 24 of float32. The range
 * stays, so that only the error bound can tell. */
static void narrow(const opvet_tensor *tensor) {
    uint32_t *singles = tensor->data;
    uint64_t *doubles = tensor->data;
    size_t size = opvet_size(tensor);
    for (size_t i = 0; tensor->dtype == OPVET_FLOAT32 && i < size; i++) {
        uint32_t exponent = singles[i] >> 23 & 0xff;
        if (exponent && exponent < 0xfe) singles[i] = (singles[i] + (1U << 12)) >> 13 << 13;
    }
    for (size_t i = 0; tensor->dtype == OPVET_FLOAT64 && i < size; i++) {
        uint64_t exponent = doubles[i] >> 52 & 0x7ff;
        if (exponent && exponent < 0x7fe) doubles[i] = (doubles[i] + (1U << 28)) >> 29 << 29;
    }
}

/* Zeroes the last element of each row, unless it is NaN or infinite, whose loss any bound shows. */
static void drop_last(const opvet_tensor *tensor) {
    float *values = tensor->data;
    size_t width = (size_t)tensor->shape[tensor->rank - 1];
    for (size_t end = width; end <= opvet_size(tensor); end += width)
        if (__builtin_isfinite(values[end - 1])) values[end - 1] = 0;
}

static void keep(const opvet_tensor *tensor) { (void)tensor; }

/* Launches the operator's kernel on copies of the first `count` inputs, spoilt. */
static opvet_status launch_spoilt(const opvet_problem *problem, int32_t count,
                                  void (*spoil)(const opvet_tensor *)) {
    const opvet_operator *op = problem->state;
    opvet_tensor inputs[OPVET_MAX_INPUTS];
    opvet_problem own = *problem;
    int64_t defaults[OPVET_MAX_PARAMETERS] = {0};
    for (int i = 0; i < OPVET_MAX_PARAMETERS && op->parameters[i].name; i++)
        defaults[i] = strtoll(op->parameters[i].values, NULL, 10);
    own.inputs = memcpy(inputs, problem->inputs, (size_t)problem->input_count * sizeof *inputs);
    own.parameters = defaults;
    own.state = NULL;
    for (int32_t i = 0; i < count; i++) {
        void *copy = malloc(bytes_of(&inputs[i]) + 1);
        if (!copy) abort();
        if (bytes_of(&inputs[i])) memcpy(copy, inputs[i].data, bytes_of(&inputs[i]));
        inputs[i].data = copy;
        spoil(&inputs[i]);
    }
    opvet_status status = op->launch(&own);
    for (int32_t i = 0; i < count; i++) free(inputs[i].data);
    return status;
}

/* It must pass, or the others might fail for another cause than their fault. */
static opvet_status faithful(const opvet_problem *problem) {
    return launch_spoilt(problem, 1, keep);
}

static opvet_status narrow_inputs(const opvet_problem *problem) {
    return launch_spoilt(problem, problem->input_count, narrow);
}

static opvet_status narrow_output(const opvet_problem *problem) {
    opvet_status status = faithful(problem);
    narrow(problem->outputs);
    return status;
}

static opvet_status dropped_term(const opvet_problem *problem) {
    return launch_spoilt(problem, 1, drop_last);
}

static opvet_status zeros(const opvet_problem *problem) {
    opvet_status status = faithful(problem);
    memset(problem->outputs->data, 0, bytes_of(problem->outputs));
    return status;
}

__attribute__((constructor)) static void read_name(void) {
    const char *name = getenv("MUTATED");
    snprintf(mutated, sizeof mutated, "%s", name ? name : "unset");
}

static opvet_status find_operator(const opvet_problem *problem, void **state) {
    glob_t files = {0};
    *state = NULL;
    glob(PLUGIN_DIR "/*.so", 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        /* The worker has loaded the one that is needed. */
        void *library = dlopen(files.gl_pathv[i], RTLD_NOW | RTLD_NOLOAD);
        const opvet_plugin *found = library ? dlsym(library, OPVET_PLUGIN_SYMBOL) : NULL;
        for (size_t k = 0; found && found->operators && found->operators[k]; k++)
            if (strcmp(found->operators[k]->name, mutated) == 0)
                *state = (void *)found->operators[k];
    }
    globfree(&files);
    return *state ? OPVET_OK : problem->host->fail(problem->host, "no plugin has %s", mutated);
}

#define MUTANT(name)                                                                               \
    &(const opvet_kernel) {                                                                        \
        .op = mutated, .variant = #name, .build = find_operator, .launch = (name)                  \
    }

static const opvet_kernel *const kernels[] = {MUTANT(faithful),      MUTANT(zeros),
                                              MUTANT(narrow_inputs), MUTANT(narrow_output),
                                              MUTANT(dropped_term),  NULL};

OPVET_PLUGIN(.kernels = kernels);
