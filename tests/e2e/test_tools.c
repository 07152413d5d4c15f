/* Looking into a failure: dump, gdb, valgrind and the sanitizers. */
#include "e2e/unruly.h"

static void need_plain_build(void) {
    if (!IS_SANITIZED) return;
    print_message("skipped, since opvet has a sanitizer of its own\n");
    skip();
}

TEST(dump_saves_the_shrunk_case_for_numpy) {
    skip_without(PYTHON " -c 'import numpy'");
    outcome ran = RUN(UNRULY "--shape 100 --dump saved", "wrong_from_5");
    assert_status(ran, 1);
    scratch_write("check.py",
                  "import numpy as np\n"
                  "x, right, got = (np.load(n + '.npy') for n in ('x', 'y.expected', 'y.actual'))\n"
                  "assert x.shape == (5,) and x.dtype == got.dtype == np.float32\n"
                  "x = x.astype(float)\n"
                  "y = np.where(x > 0, 1.0507009873554805 * x, 1.7580993408473768 * np.expm1(x))\n"
                  "assert np.allclose(right, y, 1e-8, 0) and np.allclose(got[:4], y[:4])\n"
                  "assert got[4] == 7\n");
    const char *folder = field(last_line(ran, "type=case"), "dump");
    assert_contains(ran.out, folder);
    assert_status(shell("cd '%s' && " PYTHON " ../../check.py", folder), 0);
}

TEST(dump_saves_the_inputs_of_a_crash_and_nothing_of_a_pass) {
    assert_status(RUN(UNRULY "--shape 4 --dump saved", "plain"), 0);
    assert_int_not_equal(access("saved", F_OK), 0);
    assert_status(RUN(UNRULY "--shape 4 --dump saved", "crashes_at_4"), 1);
    assert_string_equal(shell("ls saved/*").out, "x.npy\ny.expected.npy\n");
    outcome ran = RUN(UNRULY "--shape 4 --dump /dev/null/saved", "crashes_at_4");
    assert_refused(ran, "dump: ");
    assert_contains(ran.out, "crash: ");
}

TEST(a_replay_runs_under_gdb) {
    skip_without("gdb -nx -batch -ex run /bin/true | grep 'exited normally'");
    const char *replay =
        field(last_line(RUN(UNRULY "--shape 1", "follows_null"), "fault=crash"), "replay");
    outcome ran = shell("%s --wrapper 'gdb -nx -batch -ex run -ex bt --args'", replay);
    assert_status(ran, 1);
    assert_contains(ran.err, "follows_null (x=");
    assert_contains(ran.err, "unruly/selu.c:");
    assert_contains(ran.out, "the kernel did not finish: the wrapper exited");
    assert_refused(shell("%s --wrapper absent", replay), "can't run absent");
}

/* valgrind lacks AVX-512, which -march=native may have. */
TEST(what_valgrind_finds_does_not_pass) {
    need_plain_build();
    skip_without("valgrind -q /bin/true");
    const char *flags = "--shape 1 --level smoke --wrapper 'valgrind -q --error-exitcode=9' "
#ifdef __x86_64__
                        "--cflags=-march=x86-64"
#endif
        ;
    assert_status(RUN(UNRULY "%s", "plain", flags), 0);
    outcome ran = RUN(UNRULY "%s", "overruns_heap", flags);
    assert_refused(ran, "the wrapper exited with status 9");
    assert_contains(ran.err, "overruns_heap (selu.c:");
}

TEST(a_sanitizers_finding_is_a_failure) {
    need_plain_build();
    static const char *const rows[][2] = {{"overruns_heap", "heap-buffer-overflow"},
                                          {"overflows_int", "signed integer overflow"}};
    const char *flags = "--shape 1 --sanitize address,undefined";
    assert_contains(RUN("selu %s", flags).err, "--sanitize does nothing");
    assert_status(RUN(UNRULY "%s", "plain", flags), 0);
    for (size_t i = 0; i < 2; i++) {
        outcome ran = RUN(UNRULY "%s", rows[i][0], flags);
        assert_status(ran, 1);
        assert_contains(ran.err, rows[i][1]);
        assert_contains(ran.out, "a sanitizer's report");
        assert_replays(last_line(ran, "fault=crash"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        unruly_test(dump_saves_the_shrunk_case_for_numpy),
        unruly_test(dump_saves_the_inputs_of_a_crash_and_nothing_of_a_pass),
        unruly_test(a_replay_runs_under_gdb),
        unruly_test(what_valgrind_finds_does_not_pass),
        unruly_test(a_sanitizers_finding_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
