/* A run takes no more memory than is free, and no more as it goes on. */
#include "base/text.h"
#include "e2e/unruly.h"

enum { PLENTY = 10000 };

/* Runs opvet on a machine that seems to have so many MiB free, as under a cgroup. */
static outcome with_free_memory(int mebibytes, const char *arguments) {
    scratch_write("meminfo", formatted("MemAvailable: %d kB\n", 1024 * mebibytes));
    return shell_with_mounts(
        formatted("rm -f pids; mount --bind meminfo /proc/meminfo && exec opvet %s", arguments));
}

static long count_workers(int mebibytes, const char *flags) {
    assert_status(with_free_memory(mebibytes, formatted("run " UNRULY "%s", "signs_in", flags)), 0);
    return strtol(shell("sort -u pids | wc -l").out, NULL, 10);
}

/* A sanitizer keeps freed memory, and has much of its own. */
static void skip_if_sanitized(void) {
    if (IS_SANITIZED) skip();
}

TEST(there_are_only_as_many_workers_as_fit) {
    const char *flags = "--jobs 4 --level smoke --shape $(seq -s, 200001 200008)";
    assert_in_range(count_workers(PLENTY, flags), 2, 4);
    assert_int_equal(count_workers(300, flags), 1);
}

TEST(workers_give_back_what_they_hold_before_a_case_that_needs_it) {
    const char *flags = "--jobs 1 --level smoke --shape 1,4000000";
    assert_int_equal(count_workers(PLENTY, flags), 1);
    assert_int_equal(count_workers(200, flags), 2);
}

TEST(what_is_kept_only_for_speed_gives_way) {
    enum { FREE = 64 };
    static const char *const calls[] = {
        "run equal --dtype float64 --shape 400000 --variant baseline",
        "tune selu --dtype float32 --shape 2000000 --level smoke --samples 1 --trials 1 --tune "
        "N=1,2 "
        "--library \"$PWD/k.so\" --call 'y[i] = scalar(x[i])'"};
    skip_if_sanitized();
    assert_status(shell("cc -O2 -shared -fPIC \"$SOURCE_DIR/tests/zoo/unruly/selu.c\" -o k.so -lm"),
                  0);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        outcome ran = with_free_memory(FREE, calls[i]);
        assert_status(ran, 0);
        assert_in_range(ran.peak_kib, 1, 1024 * FREE);
    }
}

TEST(a_dump_that_would_not_fit_is_refused) {
    assert_refused(with_free_memory(100, "run selu --dtype float16 --shape 10000000 --level smoke "
                                         "--build-only --dump made"),
                   "saving the tensors: needs");
}

TEST(so_is_an_operators_working_memory) {
    skip_without("opvet describe softmax");
    assert_refused(
        with_free_memory(100, "run softmax --dtype float16 --shape 8000000 --level smoke"),
        "out of memory");
}

TEST(a_kernel_is_not_blamed_when_the_system_runs_out) {
    scratch_write("vmstat", "oom_kill 7\n");
    const char *start = "mount --bind vmstat /proc/vmstat && opvet run --shape 1";
    assert_status(shell_with_mounts(formatted("%s " UNRULY, start, "is_killed")), 1);
    assert_refused(shell_with_mounts(formatted("%s " UNRULY, start, "seems_out_of_memory")),
                   "ran out of memory");
}

/* Each test has 1,000 shapes, and some tens of cases for each. */
static long peak_for(int tests) {
    text file = {0};
    text_add(&file, "[defaults]\nop = selu\ndtype = float32\nshape = ");
    for (int i = 0; i < 1000; i++)
        text_add_format(&file, "%dx%dx%d, ", 1 + i % 10, 1 + i / 10 % 10, 1 + i / 100);
    for (int i = 0; i < tests; i++) text_add_format(&file, "\n[test t%d]", i);
    scratch_write("a.ini", file.data);
    text_free(&file);
    outcome ran = shell("exec opvet run a.ini --jobs 2 --json /dev/null --html r.html");
    assert_status(ran, 0);
    assert_true(strtol(strrchr(ran.out, '(') + 1, NULL, 10) >= 10000L * tests);
    return ran.peak_kib;
}

TEST(memory_is_flat_over_a_long_run) {
    skip_if_sanitized();
    long brief = peak_for(1);
    assert_in_range(peak_for(10), 1, brief + 2048);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        unruly_test(there_are_only_as_many_workers_as_fit),
        unruly_test(workers_give_back_what_they_hold_before_a_case_that_needs_it),
        unruly_test(what_is_kept_only_for_speed_gives_way),
        unruly_test(a_dump_that_would_not_fit_is_refused),
        unruly_test(so_is_an_operators_working_memory),
        unruly_test(a_kernel_is_not_blamed_when_the_system_runs_out),
        unruly_test(memory_is_flat_over_a_long_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
