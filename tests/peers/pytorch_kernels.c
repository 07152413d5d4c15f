/* A plugin whose kernels are PyTorch's, through a Python in the worker: see pytorch_kernels.py,
 * which builds it. That defines OPERATORS, and LIBPYTHON, the interpreter's shared library. */
#include <dlfcn.h>
#include <opvet/plugin.h>
#include <stdio.h>

#ifndef OPERATORS
#define OPERATORS ROW(selu)
#define LIBPYTHON "libpython3.so"
#endif

/* Gives NULL, or what went wrong. */
static const char *(*python_launch)(const char *op, const opvet_problem *problem);

/* PyTorch takes seconds to load, so that must not count as a launch. */
static opvet_status build(const opvet_problem *problem, void **state) {
    const opvet_host *host = problem->host;
    *state = NULL;
    if (python_launch) return OPVET_OK;
    void *python = dlopen(LIBPYTHON, RTLD_NOW | RTLD_GLOBAL);
    if (!python) return host->fail(host, "%s", dlerror());
    void (*initialize)(int) = (void (*)(int))dlsym(python, "Py_InitializeEx");
    int (*run)(const char *) = (int (*)(const char *))dlsym(python, "PyRun_SimpleString");
    char script[96];
    snprintf(script, sizeof script, "import pytorch_kernels; pytorch_kernels.serve(%p)",
             (void *)&python_launch);
    initialize(0);
    return run(script) == 0 ? OPVET_OK : host->fail(host, "Python can't serve the kernels");
}

static opvet_status launch(const char *op, const opvet_problem *problem) {
    const char *fault = python_launch(op, problem);
    return fault ? problem->host->fail(problem->host, "%s", fault) : OPVET_OK;
}

#define ROW(name)                                                                                  \
    static opvet_status launch_##name(const opvet_problem *problem) {                              \
        return launch(#name, problem);                                                             \
    }
OPERATORS
#undef ROW

#define ROW(name)                                                                                  \
    &(const opvet_kernel){                                                                         \
        .op = #name, .variant = "pytorch", .build = build, .launch = launch_##name},
static const opvet_kernel *const kernels[] = {OPERATORS NULL};

OPVET_PLUGIN(.kernels = kernels);
