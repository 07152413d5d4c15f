/* Each way to hand opvet a kernel. What a key allows must fail without the key. */
#include "base/memory.h"
#include "support/program.h"

static const char KERNELS[] =
    "#include <stddef.h>\n#include <string.h>\n"
    "#define EACH(i, n) for (size_t i = 0; i < (n); i++)\n"
    "_Bool same(float a, float b) { return a == b; }\n"
    "float mean(const float *x, size_t n) { double s = 0; EACH(i, n) s += (double)x[i] * x[i]; "
    "return s / n; }\n"
    "void adds(const float *x, float *y, size_t n) { *y += mean(x, n); }\n"
    "void staged(const float *x, float *y, float *copy, size_t n) { EACH(i, n) copy[i] = x[i]; *y "
    "= mean(copy, n); }\n"
    "void columns(const float *x, float *y, size_t rows, size_t cols) { EACH(j, cols) y[j] = "
    "mean(x + j * rows, rows); }\n"
    "void onto_a(const int *b, int *y, size_t n) { EACH(i, n) y[i] = y[i] == b[i]; }\n"
    "void stepping(const float *a, const float *b, _Bool *y, size_t n, size_t step) { EACH(i, n) "
    "y[i] = a[i * step] == b[i]; }\n"
    "void fixed(const float *x, float *y) { *y = mean(x, LENGTH); }\n";

static void write_kernels(void) {
    scratch_write("k.c", formatted("#ifndef LENGTH\n#define LENGTH 1\n#endif\n%s", KERNELS));
}

static outcome run_keys(const char *keys) {
    scratch_write("a.ini", formatted("[defaults]\nop = mean_square\ndtype = float32\nsource = k.c\n"
                                     "shape = 3, 40\n[test t]\n%s\n",
                                     keys));
    return RUN("a.ini");
}

#define EQUAL "op = equal\n"
#define STAGED "call = staged(x, y, copy, (size_t) x.size)\n"

TEST(each_form_of_call_and_each_key_does_its_job) {
    static const struct {
        const char *keys, *mending, *fault;
    } rows[] = {
        {"call = adds(x, y, (size_t) x.size)", "init.y = 0", "mismatch"},
        {"call = fixed(x, y)", "define.LENGTH = x.size", "mismatch"},
        {"call = fixed(x, y)\nshape = 3", "cflags = -DLENGTH=3", "mismatch"},
        {"shape = 3x5\nattr.axis = 0\ncall = columns(x, y, (size_t) x.rows, (size_t) x.cols)",
         "layout.x = column_major", "mismatch"},
        {EQUAL "call = y[i] = same(a[i], 1.0f)", "input.b = uniform(1, 1)", "mismatch"},
        {EQUAL "dtype = int32\ndtype.y = int32\ncall = onto_a(b, y, (size_t) y.size)", "init.y = a",
         "mismatch"},
    };
    write_kernels();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_status(run_keys(formatted("%s\n%s", rows[i].keys, rows[i].mending)), 0);
        assert_replays(last_line(run_keys(rows[i].keys), formatted("fault=%s", rows[i].fault)));
    }
    assert_status(run_keys("call = y = mean(x, (size_t) x.size)"), 0);
    assert_status(
        run_keys(EQUAL "shape = 5x1:7\nsupports = broadcast\ncall = y[i] = same(a[i], b[i])"), 0);
    assert_status(run_keys(STAGED "buffer.copy = float32[x.size]"), 0);
    assert_contains(run_keys(STAGED "buffer.copy = float32[x.size - 1]").out,
                    "out_of_bounds: wrote copy[");

    const char *strided =
        EQUAL "supports = strides\ncall = stepping(a, b, y, (size_t) y.size, (size_t)";
    assert_status(run_keys(formatted("%s a.stride[0])", strided)), 0);
    assert_contains(run_keys(formatted("%s min(a.stride[0], 1))", strided)).out, "strided");
}

TEST(a_call_that_cannot_be_right_says_how_to_mend_it) {
    static const char *const rows[][2] = {
        {"call = y = maen(x, (size_t) x.size)", "nearest exported name is 'mean'"},
        {"call = y = mean(z, (size_t) x.size)", "unknown name 'z'; choose from"},
        {"call = y = mean(x, x.size)", "as in (size_t) x.size"},
        {"call = y = mean(x, (int8_t) (x.size * 4))", "160 does not fit int8_t"},
        {"call = mean(x, (size_t) x.size)", "start with `y = `"},
        {"call = y = mean(x, 1)\nattr.axis = 1\nshape = 2x2",
         "leave such cases out with `requires`"},
        {"source = absent.c\ncall = f(x, y)", "absent.c: No such file"},
        {"source = bad.c\ncall = f(x, y)", "bad.c:1:"},
    };
    write_kernels();
    scratch_write("bad.c", "int f( {\n");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        outcome ran = run_keys(rows[i][0]);
        assert_refused(ran, rows[i][1]);
        assert_contains(ran.err, "a.ini:7: ");
    }
}

TEST(a_kernel_may_be_in_cpp_or_in_a_library) {
    write_kernels();
    scratch_write("k.cpp", "#include <stddef.h>\nextern \"C\" float mean(const float *, size_t);\n"
                           "extern \"C\" float f(const float *x, size_t n) {\n"
                           "  try { throw mean(x, n); } catch (float y) { return y; } }\n");
    assert_status(run_keys("source = k.cpp, k.c\ncall = y = f(x, (size_t) x.size)"), 0);

    assert_status(shell("mkdir lib && cc -shared -fPIC k.c -o lib/libk.so"), 0);
    const char *flags =
        "mean_square --dtype float32 --shape 9 --call 'y = mean(x, (size_t) x.size)'";
    assert_status(RUN("%s --library lib/libk.so", flags), 0);
    assert_status(shell("LD_LIBRARY_PATH=lib opvet run %s --library libk.so", flags), 0);
    assert_refused(RUN("%s --library libk.so", flags), "--library: can't load libk.so");
    assert_status(run_keys("source = k.cpp\nldflags = -Llib -lk\ncall = y = f(x, (size_t) x.size)"),
                  0);
}

TEST(assembly_must_keep_the_saved_registers) {
#ifndef __x86_64__
    skip();
#endif
    scratch_write("k.S",
                  ".globl clobbers, keeps\n.type clobbers, @function\n.type keeps, @function\n"
                  "clobbers: not %r12\nkeeps: cmp %edi, %esi; sete %al; ret\n");
    const char *keys = EQUAL "dtype = int32\nsource = k.S\ncall = y[i] =";
    assert_status(run_keys(formatted("%s keeps(a[i], b[i])", keys)), 0);
    outcome ran = run_keys(formatted("%s clobbers(a[i], b[i])", keys));
    assert_contains(field(last_line(ran, "fault=registers"), "message"), "r12");
}

TEST(an_edit_to_a_header_is_built_again) {
    write_kernels();
    const char *keys = "shape = 3\ncflags = -include length.h\ncall = fixed(x, y)";
    scratch_write("length.h", "#define LENGTH 3\n");
    assert_status(run_keys(keys), 0);
    scratch_write("length.h", "#define LENGTH 2\n");
    assert_status(run_keys(keys), 1);
}

TEST(a_mode_left_in_a_thread_of_openmp_is_a_fault) {
    scratch_write("k.c", formatted("#include <fenv.h>\n%s"
                                   "float sets(const float *x, size_t n, int mode) {\n"
                                   "#pragma omp parallel\nfesetround(mode ? FE_UPWARD : 0);\n"
                                   "fesetround(FE_TONEAREST); return mean(x, n); }\n",
                                   "#define LENGTH 1\n#include \"kernels.c\"\n"));
    scratch_write("kernels.c", KERNELS);
    const char *command = "CC=gcc OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive opvet run mean_square "
                          "--dtype float32 --shape 40 --source k.c --cflags=-fopenmp "
                          "--ldflags=-fopenmp --call 'y = sets(x, (size_t) x.size,";
    assert_status(shell("%s 0)'", command), 0);
    outcome ran = shell("%s 1)'", command);
    assert_status(ran, 1);
    assert_contains(ran.out, "fp_state: in OpenMP's threads, the kernel set rounding upward");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(each_form_of_call_and_each_key_does_its_job),
        program_test(a_call_that_cannot_be_right_says_how_to_mend_it),
        program_test(a_kernel_may_be_in_cpp_or_in_a_library),
        program_test(assembly_must_keep_the_saved_registers),
        program_test(an_edit_to_a_header_is_built_again),
        program_test(a_mode_left_in_a_thread_of_openmp_is_a_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
