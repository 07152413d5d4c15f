/* `negate`, with a variant for each fault, and operators whose own hooks are broken. */
#include <fenv.h>
#include <opvet/plugin.h>
#include <stdlib.h>
#include <unistd.h>

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    for (size_t i = first; i < first + count; i++) {
        double exact = -((const float *)problem->inputs->data)[i];
        sink->emit(sink, &(opvet_tile){.first = i, .count = 1, .exact = &exact});
    }
    return OPVET_OK;
}

static void negate_some(const float *x, float *y, size_t count) {
    for (size_t i = 0; i < count; i++) y[i] = -x[i];
}

#define LAUNCH(name, ...)                                                                          \
    static opvet_status launch_##name(const opvet_problem *problem) {                              \
        float *x = problem->inputs->data, *y = problem->outputs->data;                             \
        size_t n = opvet_size(problem->outputs);                                                   \
        __VA_ARGS__;                                                                               \
        return OPVET_OK;                                                                           \
    }
#define VARIANT(name, ...)                                                                         \
    LAUNCH(name, __VA_ARGS__)                                                                      \
    static const opvet_kernel name = {"negate", .variant = #name, .launch = launch_##name}

static unsigned launches;

LAUNCH(right, negate_some(x, y, n))
VARIANT(mismatch, negate_some(x, y, n), y[n - 1] = 7);
VARIANT(unwritten, negate_some(x, y, n - 1));
VARIANT(writes_after, negate_some(x, y, n), y[n] = 7);
VARIANT(writes_before, negate_some(x, y, n), y[-1] = 7);
VARIANT(reads_after, negate_some(x, y, n), (void)((volatile float *)x)[n]);
VARIANT(reads_before, negate_some(x, y, n), (void)((volatile float *)x)[-1]);
VARIANT(input_modified, negate_some(x, y, n), x[0] = 7);
VARIANT(nondeterministic, negate_some(x, y, n), y[0] *= 1 + 0x1p-22F * (launches++ % 3));
VARIANT(fp_state, negate_some(x, y, n), fesetround(FE_UPWARD));
VARIANT(crash, negate_some(x, y, n), abort());
VARIANT(timeout, negate_some(x, y, n), pause());

#ifdef __x86_64__
__asm__(".pushsection .text\n"
        "launch_registers: xor %eax, %eax; not %rbx; ret\n"
        ".popsection");
__attribute__((visibility("hidden"))) opvet_launch launch_registers;
static const opvet_kernel registers = {"negate", .variant = "registers",
                                       .launch = launch_registers};
#endif

static const opvet_kernel future = {"portable", .variant = "future", .features = "no_such_feature",
                                    .launch = launch_crash};

static opvet_status gen_crashing(const opvet_problem *problem, const opvet_fill *fill) {
    (void)problem, (void)fill;
    abort();
}

static opvet_status infer_crashing(const opvet_problem *problem, opvet_result *outputs) {
    (void)problem, (void)outputs;
    abort();
}

static opvet_status ref_crashing(const opvet_problem *problem, size_t first, size_t count,
                                 opvet_sink *sink) {
    (void)problem, (void)first, (void)count, (void)sink;
    abort();
}

static opvet_status ref_short(const opvet_problem *problem, size_t first, size_t count,
                              opvet_sink *sink) {
    return ref(problem, first, count - 1, sink);
}

static opvet_status launch_failing(const opvet_problem *problem) {
    return problem->host->fail(problem->host, "out of scratch");
}

static void compare_objecting(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    (void)problem;
    wrong[0] = tile->first == 2;
}

#define OPERATOR(name, ...)                                                                        \
    (&(const opvet_operator){name, "-x", .dtypes = {OPVET_FLOAT32}, .inputs = {{"x"}},             \
                             .outputs = {{"y"}}, __VA_ARGS__})

static const opvet_operator *const operators[] = {
    OPERATOR("negate", .ref = ref, .launch = launch_right),
    OPERATOR("portable", .ref = ref, .launch = launch_right),
    OPERATOR("gen_crashes", .gen = gen_crashing, .ref = ref, .launch = launch_right),
    OPERATOR("infer_crashes", .infer = infer_crashing, .ref = ref, .launch = launch_right),
    OPERATOR("ref_crashes", .ref = ref_crashing, .launch = launch_right),
    OPERATOR("ref_is_short", .ref = ref_short, .launch = launch_right),
    OPERATOR("launch_fails", .ref = ref, .launch = launch_failing),
    OPERATOR("compare_objects", .ref = ref, .compare = compare_objecting, .launch = launch_right),
    OPERATOR("has_no_kernel", .ref = ref),
    NULL};

static const opvet_kernel *const kernels[] = {
#ifdef __x86_64__
    &registers,
#endif
    &mismatch,    &unwritten,    &writes_after,   &writes_before,
    &reads_after, &reads_before, &input_modified, &nondeterministic,
    &fp_state,    &crash,        &timeout,        &future,
    NULL};

OPVET_PLUGIN(.operators = operators, .kernels = kernels);
