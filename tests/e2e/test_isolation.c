/* Whatever a kernel or the user does, no worker is left and no line is cut. */
#include "base/memory.h"
#include "e2e/unruly.h"

/* An orphan may stay a zombie where nothing reaps it. */
static void assert_processes_end(void) {
    assert_status(
        shell("test -s pids && for pid in $(cat pids); do tries=0;"
              "  while grep -qs '^State:.[^Z]' /proc/$pid/status; do"
              "    [ $((tries += 1)) -lt 1000 ] || exit 1; sleep 0.01; done; done; rm pids"),
        0);
}

TEST(a_kernel_that_ends_its_process_fails_with_the_cause) {
    static const char *const rows[][2] = {{"exits", "exited with status 0"},
                                          {"follows_null", "on a null pointer"},
                                          {"overflows_stack", "overflowed its stack"},
                                          {"blocks_signals_and_overruns", "signal 11"},
                                          {"is_killed", "signal 9"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        outcome ran = RUN(UNRULY "--shape 1", rows[i][0]);
        assert_status(ran, 1);
        assert_contains(field(last_line(ran, "fault=crash"), "message"), rows[i][1]);
    }
}

TEST(a_kernel_that_hangs_is_ended) {
    outcome ran = RUN(UNRULY "--shape 4 --timeout 200ms", "hangs_at_4");
    assert_status(ran, 1);
    last_line(ran, "fault=timeout");
    assert_processes_end();
    last_line(RUN(UNRULY "--shape 1 --timeout 200ms", "blocks_signals_and_hangs"), "fault=timeout");
    assert_processes_end();
    last_line(RUN(UNRULY "--shape 1 --timeout 200ms 2>/dev/null", "floods_for_ever"),
              "fault=timeout");
}

/* Continues two of opvet's processes, in turn, when the time limit has long passed. */
static outcome run_suspended(const char *kernel, const char *first, const char *second) {
    return shell("rm -f pids; { until [ -s pids ]; do kill -0 $$ || exit; sleep 0.01; done;"
                 "read worker < pids; sleep 0.7; kill -CONT %s; sleep 0.03; kill -CONT %s; } &"
                 "exec opvet run --json results.jsonl " UNRULY
                 "--shape 1 --level smoke --timeout 500ms",
                 first, second, kernel);
}

TEST(the_time_limit_waits_while_opvet_is_stopped) {
    assert_status(run_suspended("is_suspended", "$worker", "$$"), 0);
    assert_status(run_suspended("is_suspended", "$$", "$worker"), 0);
    last_line(run_suspended("is_suspended_and_hangs", "$worker", "$$"), "fault=timeout");
    last_line(RUN(UNRULY "--shape 1 --timeout 50ms", "stops_itself"), "fault=timeout");
    last_line(RUN(UNRULY "--shape 1 --timeout 1ms", "dawdles"), "fault=timeout");
}

TEST(a_kernel_may_fork_and_its_children_end_with_it) {
    outcome ran = RUN(UNRULY "--shape 1,2,3 --level smoke", "returns_twice");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=case"), 3);
    assert_status(RUN(UNRULY "--shape 1 --level smoke", "leaves_a_child"), 0);
    assert_processes_end();
    assert_status(RUN(UNRULY "--shape 1 --level smoke", "detaches_a_child"), 0);
    assert_processes_end();
}

TEST(a_daemon_ends_with_its_kernel) {
    assert_status(RUN(UNRULY "--shape 1 --level smoke", "starts_a_daemon"), 0);
    assert_processes_end();
    last_line(RUN(UNRULY "--shape 1 --level smoke", "starts_a_daemon_and_crashes"), "fault=crash");
    assert_processes_end();
}

/* `action` is taken from outside, during the launch. */
static outcome run_disturbed(const char *action) {
    outcome ran =
        shell("rm -f hangs; { until [ -s hangs ]; do kill -0 $$ || exit; sleep 0.01; done;"
              "read worker < hangs; echo $worker >> pids; %s; } &"
              "exec opvet run --json results.jsonl " UNRULY "--shape 1 --level smoke --timeout 60s",
              action, "starts_a_daemon_and_hangs");
    assert_processes_end();
    return ran;
}

TEST(a_killed_worker_or_supervisor_leaves_no_process) {
    const json_t *failure =
        last_line(run_disturbed("kill -KILL $worker"), "status=fail fault=crash flaky=true");
    assert_contains(field(failure, "message"), "signal 9");
    assert_status(run_disturbed("kill -KILL $$"), 137);
    assert_status(run_disturbed("kill -TERM $$"), 143);
    /* As `tune` pauses a worker: the fifth field is its process group. */
    assert_status(run_disturbed("kill -STOP -$(cut -d' ' -f5 /proc/$worker/stat); kill -KILL $$"),
                  137);
}

TEST(nor_does_a_closed_pipe_or_a_build_that_is_cut_short) {
    assert_refused(shell("mkfifo pipe; : <pipe & exec >pipe; wait; exec opvet run " UNRULY
                         "--shape 1 --level smoke",
                         "starts_a_daemon"),
                   "Broken pipe");
    assert_processes_end();
    scratch_write("compiler", "mktemp; echo $$ >pids; kill -KILL $SUPERVISOR; exec sleep 60\n");
    assert_status(
        shell("mkdir spare; OPVET_CACHE=cache TMPDIR=spare CC='sh compiler' exec opvet run " UNRULY
              "--shape 1",
              "plain"),
        137);
    assert_processes_end();
    assert_int_equal(rmdir("spare"), 0);
}

TEST(a_kernel_is_not_blamed_for_where_its_output_goes) {
    assert_status(shell("mkfifo pipe; : <pipe & exec 2>pipe; wait; exec opvet run " UNRULY
                        "--shape 1",
                        "prints"),
                  0);
    assert_status(
        shell("ulimit -f 1000; exec opvet run " UNRULY "--shape 1 --level smoke 2>log", "floods"),
        0);
}

TEST(a_kernel_may_close_or_flood_its_streams) {
    assert_status(RUN(UNRULY "--shape 1,5", "closes_streams"), 0);
    last_line(RUN(UNRULY "--shape 1,5", "closes_streams_wrong"), "fault=mismatch");
    assert_refused(RUN(UNRULY "--shape 1,5", "closes_everything"), "closed its socket");
    outcome ran = RUN(UNRULY "--shape 1 --level smoke", "floods");
    assert_status(ran, 0);
    assert_true(strlen(ran.err) >= 2000000 && strlen(ran.out) < 1000);
}

TEST(a_wrong_kernel_that_writes_over_its_worker_does_not_pass) {
    static const char *const kernels[] = {"scribbles_on_stack", "scribbles_on_heap"};
    static const int distances[] = {16, 300, 2000, 20000};
    for (size_t i = 0; i < COUNT_OF(kernels) * COUNT_OF(distances); i++) {
        outcome ran = shell("SCRIBBLE_AT=%d opvet run " UNRULY "--shape 1 --level smoke",
                            distances[i / 2], kernels[i % 2]);
        assert_true(ran.status == 1 || ran.status == 2);
        assert_lacks(ran.out, "PASS");
    }
}

TEST(a_kernel_has_neither_standard_output_nor_standard_input) {
    outcome ran = shell("opvet run " UNRULY "--shape 1 --json - >results.jsonl", "prints");
    assert_status(ran, 0);
    assert_contains(ran.err, "{ not JSON");
    last_line(ran, "complete=true");
    ran = shell("echo kept | { opvet run " UNRULY "--shape 1 >&2; cat; }", "reads_input");
    assert_string_equal(ran.out, "kept\n");
    assert_status(RUN("selu --shape 1 <&- >&- 2>&-"), 0);
}

/* The signal comes from the background, where a shell would have opvet ignore SIGINT. */
TEST(a_signal_leaves_no_worker_and_whole_lines_with_no_last_one) {
    static const int signals[] = {2, 15, 9};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        outcome ran = shell("{ until [ -s pids ] && grep -q '\\[\\[3]]' results.jsonl; do kill -0 "
                            "$$ || exit; sleep 0.01; done; kill -%d $$; } &"
                            "exec opvet run --json results.jsonl " UNRULY
                            "--shape 2,3,4 --level smoke --timeout 60s",
                            signals[i], "hangs_at_4");
        assert_status(ran, 128 + signals[i]);
        assert_int_equal(count_lines(ran, "status=pass"), 2);
        assert_int_equal(count_lines(ran, "type=test") + count_lines(ran, "type=end"), 0);
        assert_lacks(ran.out, "PASS");
        assert_processes_end();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        unruly_test(a_kernel_that_ends_its_process_fails_with_the_cause),
        unruly_test(a_kernel_that_hangs_is_ended),
        unruly_test(the_time_limit_waits_while_opvet_is_stopped),
        unruly_test(a_kernel_may_fork_and_its_children_end_with_it),
        unruly_test(a_daemon_ends_with_its_kernel),
        unruly_test(a_killed_worker_or_supervisor_leaves_no_process),
        unruly_test(nor_does_a_closed_pipe_or_a_build_that_is_cut_short),
        unruly_test(a_kernel_is_not_blamed_for_where_its_output_goes),
        unruly_test(a_kernel_may_close_or_flood_its_streams),
        unruly_test(a_wrong_kernel_that_writes_over_its_worker_does_not_pass),
        unruly_test(a_kernel_has_neither_standard_output_nor_standard_input),
        unruly_test(a_signal_leaves_no_worker_and_whole_lines_with_no_last_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
