/* Outputs and the build cache where the disk is full, read-only, shared or spoilt. */
#include "base/memory.h"
#include "e2e/unruly.h"

#define SMALL "selu --dtype float32 --shape 100000 --level smoke "
#define MINE "--source k.c --call 'f(x, y, (long) y.size)' "

/* An unwritten output, or else a right one. */
static void write_kernel(bool is_right) {
    scratch_write("k.c", formatted("float expm1f(float);\nvoid f(float *x, float *y, long n) {\n"
                                   "    while (%d && n--) y[n] = x[n] > 0 ? 1.05070099f * x[n] : "
                                   "1.75809934f * expm1f(x[n]);\n}\n",
                                   is_right));
}

TEST(output_that_is_lost_is_an_error) {
    assert_refused(shell("opvet run selu --shape 1 --json /dev/full"), "/dev/full: No space left");
    assert_refused(RUN("selu --shape 1 >/dev/full"), "standard output: No space left");
    assert_refused(shell("opvet list ops >/dev/full"), "No space left");
    assert_refused(shell("opvet run selu --json absent/r.jsonl"), "absent/r.jsonl: No such file");
    outcome ran = shell("{ opvet run selu --json -; echo status $? >&2; } | head -n 1");
    assert_contains(ran.err, "Broken pipe\nstatus 2");

    /* A limit on the size of files stands in for a disk that fills during the run. */
    ran = shell("ulimit -f 2000; opvet run selu --json results.jsonl");
    assert_refused(ran, "results.jsonl: File too large");
    assert_int_equal(count_lines(ran, "type=end"), 0);
}

TEST(concurrent_runs_share_one_cold_cache) {
    outcome ran = shell("for i in 1 2 3 4; do { OPVET_CACHE=cold opvet run " UNRULY
                        "--shape 9 >&2; echo $?; } & done; wait",
                        "plain");
    assert_string_equal(ran.out, "0\n0\n0\n0\n");
}

/* Runs it beside disk/old, on a disk with so many bytes free, and prints what the disk then holds.
 */
static outcome on_full_disk(long free_bytes, const char *command) {
    return shell_with_mounts(
        formatted("mkdir -p disk && mount -t tmpfs -o size=1m none disk && echo good >disk/old &&"
                  "{ cat /dev/zero >disk/fill 2>/dev/null; truncate -s -%ld disk/fill; } || exit\n"
                  "%s >&2; status=$?; grep -r '' disk --exclude fill; exit $status",
                  free_bytes, command));
}

TEST(a_full_disk_is_named_and_spoils_no_file) {
    write_kernel(true);
    assert_status(shell("opvet run " SMALL "--build-only --dump made && cp made/*/x.npy ."), 0);
    static const struct {
        long free_bytes;
        const char *command;
    } rows[] = {
        {0, "opvet run " SMALL "--json disk/old"},
        {0, "opvet run " SMALL "--junit disk/old"},
        {0, "opvet tune " SMALL MINE "--tune N=1,2 --output disk/old"},
        {0, "(opvet run " SMALL ">disk/log)"},
        {0, "(cd disk; opvet new mine)"},
        {4096, "opvet run " SMALL "--html disk/old"},
        {65536, "opvet ref selu --input x=x.npy --output y=disk/old"},
        {65536, "opvet run " SMALL "--build-only --dump disk"},
        {0, "opvet run " SMALL "--ulp 0 --dump disk"},
        {0, "OPVET_CACHE=disk opvet run " SMALL MINE},
        {4096, "OPVET_CACHE=disk opvet run " SMALL MINE},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        outcome ran = on_full_disk(rows[i].free_bytes, rows[i].command);
        assert_refused(ran, "No space left");
        assert_string_equal(ran.out, "disk/old:good\n");
    }
}

TEST(results_that_a_full_disk_cut_short_are_not_taken_for_whole) {
    assert_refused(on_full_disk(65536, "opvet run selu --json disk/r; cp disk/r results.jsonl;"
                                       "opvet report disk/r"),
                   "cut short");
}

TEST(a_killed_writer_leaves_the_old_file_and_no_other) {
    assert_status(
        shell("opvet run " SMALL "--build-only --dump made && mkdir out && echo good >out/y"), 0);
    scratch_write(
        "dies.c",
        "long syscall(long, ...); int raise(int);\n#include <sys/syscall.h>\n"
        "long write(int file, const void *bytes, unsigned long count) {\n"
        "    return count > 99999 ? raise(9) : syscall(SYS_write, file, bytes, count);\n}\n");
    skip_without("cc -shared -fPIC dies.c -o dies.so && LD_PRELOAD=./dies.so opvet --version");
    assert_refused(
        shell(
            "LD_PRELOAD=./dies.so opvet ref selu --input x=$(echo made/*/x.npy) --output y=out/y"),
        "signal 9");
    assert_string_equal(shell("grep -r '' out").out, "out/y:good\n");
}

TEST(a_spoilt_cache_changes_no_verdict) {
    write_kernel(true);
    assert_status(RUN(SMALL MINE), 0);
    assert_status(shell("cp cache/builds/*.so right.so && truncate -s 999 cache/builds/*.so"), 0);
    assert_status(RUN(SMALL MINE), 0);
    write_kernel(false);
    assert_status(RUN(SMALL MINE), 1);
    assert_status(shell("for file in cache/builds/*.so; do cp right.so \"$file\"; done"), 0);
    assert_status(RUN(SMALL MINE), 1);
}

TEST(a_read_only_cache_is_passed_over) {
    const char *call = "mount --bind -o ro cache cache && TMPDIR=spare opvet run " SMALL MINE;
    write_kernel(true);
    assert_status(shell("mkdir spare && opvet run " SMALL MINE), 0);
    assert_status(shell_with_mounts(call), 0);
    write_kernel(false);
    assert_status(shell_with_mounts(call), 1);
    assert_string_equal(shell("stat -c %%a spare/*").out, "700\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(output_that_is_lost_is_an_error),
        program_test(concurrent_runs_share_one_cold_cache),
        program_test(a_full_disk_is_named_and_spoils_no_file),
        program_test(results_that_a_full_disk_cut_short_are_not_taken_for_whole),
        program_test(a_killed_writer_leaves_the_old_file_and_no_other),
        program_test(a_spoilt_cache_changes_no_verdict),
        program_test(a_read_only_cache_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
