/* --shard, and the merging of shards by `opvet report`. */
#include "e2e/flawed.h"

/* Writes 1.jsonl and so on, and prints the shards' exit statuses. */
static const char *run_shards(int count, const char *words) {
    return shell("rm -f ?.jsonl; for i in $(seq %d); do opvet run %s --shard $i/%d --json $i.jsonl "
                 ">&2; "
                 "printf $?; done",
                 count, words, count)
        .out;
}

TEST(each_case_falls_to_one_shard_and_the_shards_are_even) {
    const char *words = formatted("selu --dtype float32 --level smoke --shape %s",
                                  shell("seq -s , 10000 | tr -d '\\n'").out);
    outcome whole = shell("opvet run %s --json whole.jsonl", words);
    assert_string_equal(run_shards(4, words), "0000");
    assert_status(shell("grep '\"type\":\"case\"' whole.jsonl | sort >whole && "
                        "grep -h '\"type\":\"case\"' ?.jsonl | sort | cmp - whole"),
                  0);
    char *counts = (char *)shell("grep -hc '\"type\":\"case\"' ?.jsonl | sort -n | sed 2,3d").out;
    long least = strtol(counts, &counts, 10), most = strtol(counts, NULL, 10);
    assert_in_range(most, 2500, least * 115 / 100);

    outcome merged = shell("opvet report 3.jsonl 1.jsonl 4.jsonl 2.jsonl");
    assert_status(merged, 0);
    assert_string_equal(merged.out, whole.out);
}

TEST(a_failure_in_one_shard_fails_the_whole) {
    write_flawed("[test good]\n" SOUND "[test bad]\n" WRONG_AT_4X8);
    outcome whole = shell("opvet run k.ini");
    const char *statuses = run_shards(3, "k.ini");
    assert_true(strchr(statuses, '1') && strchr(statuses, '1') == strrchr(statuses, '1'));
    outcome merged = shell("opvet report ?.jsonl");
    assert_status(merged, 1);
    assert_string_equal(merged.out, whole.out);
}

TEST(the_merge_applies_the_rules_on_whole_tests) {
    write_flawed("[test once]\nxfail = mismatch\n" WRONG_AT_4X8 "[test one]\nshape = 5\n" SOUND);
    assert_string_equal(run_shards(3, "k.ini"), "000");
    outcome merged = shell("opvet report ?.jsonl");
    assert_status(merged, 0);
    assert_contains(merged.out, "1 passed, 1 failed as expected, 0 failed (10 cases checked)");

    write_flawed("[test mended]\nxfail = mismatch\n" SOUND "[test none]\nrequires = 0\n" SOUND
                 "[test skipped]\nneeds = nothing\nxfail = mismatch\n" SOUND);
    assert_string_equal(run_shards(2, "k.ini"), "00");
    merged = shell("opvet report ?.jsonl 2>&1");
    assert_status(merged, 2);
    assert_contains(merged.out, "could not run: none  selu");
    assert_contains(merged.out, "failed: mended  selu float32 on cpu  (unexpected_pass)");
    assert_contains(merged.out, "0 passed, 1 skipped, 1 could not run, 1 failed");

    assert_string_equal(run_shards(2, "k.ini --test skipped"), "00");
    assert_refused(shell("opvet report 1.jsonl 2.jsonl"), "nothing was checked");
}

static void assert_second_refused(const char *making, const char *words) {
    assert_refused(shell("%s && opvet report 1.jsonl x.jsonl --junit r.xml", making), words);
    assert_int_not_equal(access("r.xml", F_OK), 0);
}

#define SECOND "opvet run k.ini --shard 2/2 --json x.jsonl"

TEST(shards_that_do_not_make_one_whole_run_are_refused) {
    write_flawed("[test good]\n" SOUND);
    assert_string_equal(run_shards(2, "k.ini"), "00");
    assert_refused(shell("opvet report 1.jsonl"), "shard 2/2 is missing");
    assert_refused(shell("opvet report 1.jsonl 2.jsonl 2.jsonl"), "shard 2/2 is repeated");
    assert_second_refused("head -n -1 2.jsonl >x.jsonl", "x.jsonl is cut short");
    assert_second_refused("head -c -9 2.jsonl >x.jsonl", "x.jsonl is cut short");
    assert_second_refused(": >x.jsonl", "x.jsonl is cut short");
    assert_second_refused("sed 2d 2.jsonl >x.jsonl", "lines are lost or repeated");
    assert_second_refused("sed '2s/{/[/' 2.jsonl >x.jsonl", "x.jsonl:2: this is no line");
    assert_second_refused("cat 2.jsonl 2.jsonl >x.jsonl", "after the run's last line");
    assert_second_refused(SECOND " --seed 2", "their seeds differ");
    assert_second_refused(SECOND " --ulp 9", "from another run");
    assert_second_refused("opvet run k.ini --shard 2/3 --json x.jsonl", "numbers of shards");
    assert_second_refused("opvet run k.ini --json x.jsonl", "only one of them is a shard");
    assert_second_refused("sed 's/\"plan\":\"/&f/' 2.jsonl >x.jsonl", "planned different cases");

    assert_status(shell("mkdir copy && cp k.* copy && (cd copy && " SECOND " --jobs 1) && "
                        "opvet report 1.jsonl copy/x.jsonl"),
                  0);
    assert_second_refused("echo >>k.c && " SECOND, "kernels or plugins differ");
}

TEST(a_shard_is_written_as_i_of_n) {
    static const char *const wrong[] = {"0/4", "5/4", "2", "1/0", "a/b", "1/2/3", "-1/2"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_refused(shell("opvet run selu --shard=%s", wrong[i]), "is no shard");
    assert_refused(shell("opvet bench selu --shard 1/2"), "--shard is for opvet run");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(each_case_falls_to_one_shard_and_the_shards_are_even),
        program_test(a_failure_in_one_shard_fails_the_whole),
        program_test(the_merge_applies_the_rules_on_whole_tests),
        program_test(shards_that_do_not_make_one_whole_run_are_refused),
        program_test(a_shard_is_written_as_i_of_n),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
