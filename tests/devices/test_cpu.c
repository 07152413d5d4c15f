#include <dlfcn.h>
#include <opvet/plugin.h>
#include <signal.h>

#include "base/memory.h"
#include "registry/host.h"
#include "support/scratch_folder.h"

static host services;
static const opvet_device *cpu;
static void *device;
static cause why;

static int open_device(void **state) {
    (void)state;
    void *handle = dlopen(CPU_PLUGIN, RTLD_NOW);
    const opvet_plugin *plugin = handle ? dlsym(handle, OPVET_PLUGIN_SYMBOL) : NULL;
    if (!plugin) return -1;
    cpu = plugin->devices[0];
    host_init(&services, NULL);
    return cpu->open(&services.services, &(opvet_device_options){0}, &device);
}

static int close_device(void **state) {
    (void)state;
    cpu->close(device);
    host_free(&services);
    return 0;
}

static void expect_failure(opvet_status status, const char *part) {
    assert_false(hook_check(&services.services, status, &why));
    assert_contains(why.text, part);
}

static void *build(opvet_program program) {
    void *function = NULL;
    if (!hook_check(&services.services, cpu->build(device, &program, &function), &why))
        fail_msg("%s", why.text);
    return function;
}

static void *build_file(const char *source, const char *symbol) {
    return build((opvet_program){.sources = WORDS(source), .symbol = symbol});
}

static void refuse(opvet_program program, const char *part) {
    void *function;
    expect_failure(cpu->build(device, &program, &function), part);
}

static opvet_observation call(void *function, const opvet_tensor *result, size_t count,
                              const opvet_argument *arguments) {
    opvet_observation seen = {0};
    assert_int_equal(cpu->call(device, function, &(opvet_call){arguments, count, result}, &seen),
                     OPVET_OK);
    return seen;
}

static int call_for_integer(void *function) {
    int32_t value = 0;
    assert_null(call(function, &(opvet_tensor){&value, .dtype = OPVET_INT32}, 0, NULL).fault);
    return value;
}

#define VECTOR(array, type)                                                                        \
    (&(opvet_tensor){array, .rank = 1, .dtype = (type), .shape = (int64_t[]){COUNT_OF(array)}})
#define ELEMENT(of)                                                                                \
    { OPVET_ARGUMENT_ELEMENT, .tensor = (of) }

static sigjmp_buf after_fault;

static void on_fault(int number) { siglongjmp(after_fault, number); }

static bool faults(void *address, ptrdiff_t offset, bool writes) {
    struct sigaction before;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, &before);
    volatile bool faulted = true;
    if (!sigsetjmp(after_fault, 1)) {
        volatile char *byte = (char *)address + offset;
        char old = *byte;
        if (writes) *byte = old;
        faulted = false;
    }
    sigaction(SIGSEGV, &before, NULL);
    return faulted;
}

static void check_memory(size_t bytes, bool is_input) {
    opvet_memory memory = {.bytes = bytes, .is_input = is_input};
    assert_int_equal(cpu->allocate(device, &memory), OPVET_OK);
    assert_true(memory.bytes >= bytes && memory.protects == is_input);
    if (bytes > 2 << 20)
        assert_int_equal(((uintptr_t)memory.address | memory.bytes) % (2 << 20), 0);
    ptrdiff_t last = (ptrdiff_t)memory.bytes - 1;
    for (char value = 1; value <= 2; value++) {
        ((char *)memory.host_view)[last] = value;
        assert_int_equal(cpu->seal(device, &memory, true), OPVET_OK);
        assert_int_equal(((char *)memory.address)[last], value);
        assert_int_equal(faults(memory.address, 0, true), is_input);
        assert_int_equal(faults(memory.address, last, true), is_input);
        assert_int_equal(cpu->seal(device, &memory, false), OPVET_OK);
    }
    ptrdiff_t outside[] = {-1, -(1 << 20), last + 1, last + (1 << 20)};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        assert_true(faults(memory.address, outside[i], false));
    cpu->release(device, &memory);
}

TEST(memory_is_guarded_and_inputs_are_read_only) {
    size_t sizes[] = {0, 100, 2 << 20, (2 << 20) + 1};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) check_memory(sizes[i / 2], i % 2);
    expect_failure(cpu->allocate(device, &(opvet_memory){.bytes = SIZE_MAX}), "can't map");
    expect_failure(cpu->allocate(device, &(opvet_memory){.bytes = SIZE_MAX / 4}), "can't map");
}

TEST(other_indices_and_options_are_refused) {
    void *other;
    expect_failure(cpu->open(&services.services, &(opvet_device_options){1}, &other), "index 1");
    opvet_device_options options = {.options = WORDS("cores=2")};
    expect_failure(cpu->open(&services.services, &options, &other), "option.cores");
}

static opvet_status declining_kernel(const opvet_problem *problem) {
    *(int *)problem->state = 7;
    return OPVET_DECLINED;
}

TEST(a_launch_passes_its_problem_and_status) {
    int mark = 0;
    opvet_observation seen = {0};
    assert_int_equal(cpu->launch(device, declining_kernel, &(opvet_problem){.state = &mark}, &seen),
                     OPVET_DECLINED);
    assert_int_equal(mark, 7);
    assert_null(seen.fault);
}

TEST(arguments_arrive_in_registers_and_on_the_stack) {
    scratch_write("k.c", "void f(double *y, void *null, signed char a, short b, int c, long d,\n"
                         "       unsigned e, long g, float h, double i) {\n"
                         "    double all[] = {!null, a, b, c, d, e, g, h, i, EXTRA};\n"
                         "    for (int n = 0; n < 10; n++) y[n] = all[n];\n}\n");
    double y[10], expected[] = {1, -1, -2, -3, -4, 4294967295, 6, 1.5, 2.5, 9};
    opvet_argument arguments[] = {{OPVET_ARGUMENT_POINTER, .tensor = VECTOR(y, OPVET_FLOAT64)},
                                  {OPVET_ARGUMENT_POINTER},
                                  {.dtype = OPVET_INT8, 0xff},
                                  {.dtype = OPVET_INT16, (uint64_t)-2},
                                  {.dtype = OPVET_INT32, (uint64_t)-3},
                                  {.dtype = OPVET_INT64, (uint64_t)-4},
                                  {.dtype = OPVET_UINT32, 0xffffffff},
                                  {.dtype = OPVET_INT64, 6},
                                  {.dtype = OPVET_FLOAT32, 0x3fc00000},
                                  {.dtype = OPVET_FLOAT64, 0x4004000000000000}};
    void *function = build((opvet_program){WORDS("k.c"), .defines = WORDS("EXTRA=4 + FIVE"),
                                           .cflags = WORDS("-DFIVE=5"), .symbol = "f"});
    assert_null(call(function, NULL, COUNT_OF(arguments), arguments).fault);
    assert_memory_equal(y, expected, sizeof y);
}

TEST(direct_loops_follow_strides_and_broadcasts) {
    float x[601], y[2 * COUNT_OF(x)] = {0}, minus = -1;
    for (size_t i = 0; i < COUNT_OF(x); i++) x[i] = (float)(i * i);
    opvet_tensor result = *VECTOR(x, OPVET_FLOAT32), scalar = {&minus, .dtype = OPVET_FLOAT32};
    result.data = y;
    result.strides = (int64_t[]){2};
    void *function = build((opvet_program){.library = "libm.so.6", .symbol = "sqrtf"});
    call(function, &result, 1, (opvet_argument[]){ELEMENT(VECTOR(x, OPVET_FLOAT32))});
    function = build((opvet_program){.library = "libm.so.6", .symbol = "copysignf"});
    call(function, &result, 2, (opvet_argument[]){ELEMENT(&result), ELEMENT(&scalar)});
    for (size_t i = 0; i < COUNT_OF(x); i++) assert_true(y[2 * i] == -(float)i && !y[2 * i + 1]);

    double a[] = {2, 3}, b[] = {10, 2};
    function = build((opvet_program){.library = "libm.so.6", .symbol = "pow"});
    call(function, VECTOR(a, OPVET_FLOAT64), 2,
         (opvet_argument[]){ELEMENT(VECTOR(a, OPVET_FLOAT64)), ELEMENT(VECTOR(b, OPVET_FLOAT64))});
    assert_true(a[0] == 1024 && a[1] == 9);
}

TEST(narrow_elements_are_passed_and_returned_in_their_width) {
    scratch_write("k.c", "_Bool below(signed char x, int limit) { return x < limit; }\n"
                         "float flip(float half) {\n"
                         "    union { float f; unsigned short bits; } u = {half};\n"
                         "    u.bits ^= 0x8000;\n    return u.f;\n}\n");
    int8_t x[] = {-100, 5, 1};
    uint8_t y[] = {9, 9, 9};
    call(build_file("k.c", "below"), VECTOR(y, OPVET_BOOL), 2,
         (opvet_argument[]){ELEMENT(VECTOR(x, OPVET_INT8)), {.dtype = OPVET_INT32, 2}});
    assert_memory_equal(y, "\1\0\1", 3);
    uint16_t halves[] = {0x3c00, 0xc200};
    call(build_file("k.c", "flip"), VECTOR(halves, OPVET_FLOAT16), 1,
         (opvet_argument[]){ELEMENT(VECTOR(halves, OPVET_FLOAT16))});
    assert_true(halves[0] == 0xbc00 && halves[1] == 0x4200);
}

TEST(clobbered_registers_are_named_and_restored) {
#ifndef __x86_64__
    skip();
#endif
    scratch_write("k.S", ".globl all, upper, stack, direction, sound\n"
                         "all: xor %ebx, %ebx; inc %rbp; mov %r13, %r12; mov %rsp, %r13\n"
                         "     xor %r14d, %r14d; dec %r15; ret\n"
                         "upper: mov %r14d, %r14d; ret\n"
                         "stack: ret $8\n"
                         "direction: std; ret\n"
                         "sound: push %rbx; xor %ebx, %ebx; pop %rbx; ret\n");
    const char *rows[][2] = {{"all", "restore rbx, rbp, r12, r13, r14, r15"},
                             {"upper", "restore r14"},
                             {"stack", "restore rsp"},
                             {"direction", "restore the direction flag"},
                             {"sound", ""}};
    float x[4] = {0};
    const opvet_tensor *tensor = VECTOR(x, OPVET_FLOAT32);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        void *function = build_file("k.S", rows[i][0]);
        opvet_observation seen[] = {call(function, NULL, 0, NULL),
                                    call(function, tensor, 1, (opvet_argument[]){ELEMENT(tensor)}),
                                    {0}};
        cpu->launch(device, (opvet_launch *)function, NULL, &seen[2]);
        for (size_t j = 0; j < COUNT_OF(seen); j++) {
            assert_string_equal(seen[j].fault ? seen[j].fault : "", *rows[i][1] ? "registers" : "");
            assert_contains(seen[j].detail, rows[i][1]);
        }
    }
}

TEST(the_users_function_wins_over_the_systems) {
    scratch_write("k.c", "int f(void), rand(void);\nint f(void) { return rand(); }\n"
                         "static float tanhf(float x) { return x; }\nconst int table[] = {1};\n");
    scratch_write("rand.c", "int rand(void) { return 42; }\n");
    opvet_program program = {WORDS("k.c", "rand.c"), .symbol = "f"};
    assert_int_equal(call_for_integer(build(program)), 42);
    program.symbol = "tanhf";
    refuse(program, "library = libm.so.6");
    program.symbol = "table";
    refuse(program, "not a function");
    program.symbol = "rnad";
    refuse(program, "nearest exported name is 'rand'");
    assert_contains(why.text, "static");
}

TEST(a_cxx_function_is_found_if_its_name_is_unique) {
    scratch_write("k.cpp", "int tanh() { int *p = new int(1); return *p; }\n"
                           "namespace mine { int f() { return 2; } }\n"
                           "int twice(int) { return 0; }\nint twice(float) { return 0; }\n");
    scratch_write("k.c", "int class(void) { return 3; }\n");
    opvet_program program = {WORDS("k.cpp", "k.c"), .symbol = "class"};
    assert_int_equal(call_for_integer(build(program)), 3);
    program.symbol = "mine::f";
    assert_int_equal(call_for_integer(build(program)), 2);
    program.symbol = "tanh";
    Dl_info place;
    assert_true(dladdr(build(program), &place));
    assert_string_equal(place.dli_sname, "_Z4tanhv");
    program.symbol = "twice";
    refuse(program, "2 C++ functions");
    program.symbol = "twise";
    refuse(program, "'twice'");
}

TEST(sources_link_against_a_library) {
    scratch_write("inner.c", "int inner(void) { return 20; }\n");
    Dl_info library;
    assert_true(dladdr(build_file("inner.c", "inner"), &library));
    scratch_write("k.c", "int inner(void);\nint outer(void) { return inner() + ONE; }\n");
    setenv("CC", "cc  -DONE=1", 1);
    opvet_program program = {WORDS("k.c"), library.dli_fname, .symbol = "outer"};
    assert_int_equal(call_for_integer(build(program)), 21);
    program.symbol = "inner";
    assert_int_equal(call_for_integer(build(program)), 20);
    program.library = NULL;
    refuse(program, "can't load k.c: undefined symbol: inner");
    assert_int_equal(symlink(library.dli_fname, "libinner.so"), 0);
    program.ldflags = WORDS("-L.", "-linner");
    assert_int_equal(call_for_integer(build(program)), 20);
    unsetenv("CC");
}

TEST(what_cannot_be_built_says_why) {
    refuse((opvet_program){.symbol = "f"}, "`source` or a `library`");
    refuse((opvet_program){WORDS("k.cu"), .symbol = "f"}, "k.cu: a host function is built");
    refuse((opvet_program){.library = "libabsent.so", .symbol = "f"}, "can't load libabsent.so");
    refuse((opvet_program){.library = "libm.so.6", .symbol = "tanhff"}, "name is 'tanhf");
    scratch_write("k.c", "void f(void) { oops; }\n");
    refuse((opvet_program){WORDS("k.c"), .symbol = "f"}, "k.c:1:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(memory_is_guarded_and_inputs_are_read_only),
        scratch_test(other_indices_and_options_are_refused),
        scratch_test(a_launch_passes_its_problem_and_status),
        scratch_test(arguments_arrive_in_registers_and_on_the_stack),
        scratch_test(direct_loops_follow_strides_and_broadcasts),
        scratch_test(narrow_elements_are_passed_and_returned_in_their_width),
        scratch_test(clobbered_registers_are_named_and_restored),
        scratch_test(the_users_function_wins_over_the_systems),
        scratch_test(a_cxx_function_is_found_if_its_name_is_unique),
        scratch_test(sources_link_against_a_library),
        scratch_test(what_cannot_be_built_says_why),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
