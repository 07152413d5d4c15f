/* Each limit in docs/limits.md can be reached, and one more is refused with its cause. */
#include "base/file.h"
#include "support/program.h"

#define SELU "selu --dtype float32 --level smoke "

static const char *repeated(const char *piece, int times) {
    text all = {0};
    for (int i = 0; i < times; i++) text_add(&all, piece);
    const char *kept = formatted("%s", text_string(&all));
    text_free(&all);
    return kept;
}

TEST(ranks_and_sizes) {
    assert_status(RUN(SELU "--shape %s3", repeated("1x", 15)), 0);
    assert_refused(RUN(SELU "--shape %s3", repeated("1x", 16)), "the rank is over 16");
    assert_status(RUN(SELU "--shape 0x16777216x16777216"), 0);
    assert_refused(RUN(SELU "--shape 0x16777216x16777217"), "over 2^48 elements");
    assert_refused(RUN(SELU "--shape 4294967296x4294967296"), "over 2^48 elements");
    assert_refused(RUN(SELU "--shape -3x4"), "can't be negative");
    assert_refused(RUN(SELU "--shape 8x"), "bad shape '8x'");
}

TEST(memory_is_checked_before_anything_runs) {
    static const char *const calls[] = {SELU "--shape 1,16777216x16777216",
                                        "equal --shape 10000000x1:1x10000000",
                                        "mean_square --shape 0x100000000000000 --attr axis=0"};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        outcome ran = RUN("%s", calls[i]);
        assert_refused(ran, "of memory");
        assert_string_equal(ran.out, "");
    }
}

TEST(limits_of_the_process) {
    assert_status(shell("ulimit -n 200 && opvet run " SELU "--shape 3"), 0);
    assert_refused(shell("ulimit -n 199 && opvet run " SELU "--shape 3"), "ulimit -n");
    skip_without("ulimit -v 1000000 && opvet --version"); /* a sanitizer can't start so */
    for (const char *kind = "vd"; *kind; kind++) {
        const char *start = formatted("ulimit -%c 1000000 && opvet run --jobs 2 " SELU, *kind);
        assert_status(shell("%s --shape 1000000", start), 0);
        assert_refused(shell("%s --shape 300000000", start), "of memory");
    }
}

TEST(a_blas_that_ulimit_would_hang_is_not_called) {
    skip_without("ulimit -v 200000 && opvet describe matmul");
    assert_refused(shell("ulimit -v 200000 && opvet run matmul --level smoke"), "ulimit -v");
}

TEST(files_and_includes) {
    scratch_write("0.ini", "[test t]\nop = selu\nshape = 3\nlevel = smoke\n");
    for (int i = 1; i <= 33; i++)
        scratch_write(formatted("%d.ini", i), formatted("[run]\ninclude = %d.ini\n", i - 1));
    assert_status(RUN("32.ini"), 0);
    assert_refused(RUN("33.ini"), "more than 32 deep");
    assert_refused(shell("truncate -s 67108865 0.ini && opvet run 0.ini"), "67108864");
}

TEST(expressions) {
    assert_status(RUN(SELU "--shape 3 --requires '1%s+1'", repeated(" ", 4093)), 0);
    assert_refused(RUN(SELU "--shape 3 --requires '1%s+1'", repeated(" ", 4094)), "4096");
    assert_status(RUN(SELU "--shape 3 --requires '%s1%s'", repeated("(", 64), repeated(")", 64)),
                  0);
    assert_refused(RUN(SELU "--shape 3 --requires '%s1%s'", repeated("(", 65), repeated(")", 65)),
                   "64");
}

/* Building is enough to show that the settings were taken. */
static outcome build(int arguments, int buffers, const char *flags) {
    scratch_write("k.c", "void f() {}\n");
    for (int i = 0; i < buffers; i++) flags = formatted("%s --buffer 'b%d=int8[1]'", flags, i);
    return RUN(SELU "--shape 3 --build-only --source k.c --call 'f(x, y%s)' %s",
               repeated(", 1", arguments - 2), flags);
}

TEST(the_keys_of_a_kernel) {
    assert_status(build(64, 8, "--align 4096 --tune N=1..4096"), 0);
    assert_refused(build(65, 0, ""), "64");
    assert_refused(build(2, 9, ""), "at most 8 buffers");
    assert_refused(build(2, 0, "--align 8192"), "4096");
    assert_refused(build(2, 0, "--tune N=1..4097"), "4096");
    assert_refused(build(2, 0, "--jobs 1025"), "1024");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(ranks_and_sizes),
        program_test(memory_is_checked_before_anything_runs),
        program_test(limits_of_the_process),
        program_test(files_and_includes),
        program_test(expressions),
        program_test(the_keys_of_a_kernel),
        program_test(a_blas_that_ulimit_would_hang_is_not_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
