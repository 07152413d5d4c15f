/* opvet bench. */
#include "support/program.h"

#define BENCH(...) shell("exec opvet bench --json results.jsonl --budget 10ms " __VA_ARGS__)

static void write_tests(const char *const *symbols) {
    const char *lines = "[defaults]\nop = selu\ndtype = float32\nshape = 4096\nlevel = smoke\n"
                        "source = " SOURCE_DIR "/tests/zoo/timing/shortcuts.c\n";
    for (; *symbols; symbols++)
        lines =
            formatted("%s[test %s]\ncall = %s(x, y, (size_t) y.size)\n", lines, *symbols, *symbols);
    scratch_write("tests.ini", lines);
}

static double number(const json_t *line, const char *key) {
    assert_true(json_is_number(json_object_get(line, key)));
    return json_number_value(json_object_get(line, key));
}

TEST(a_case_line_has_the_time_its_interval_and_its_rates) {
    outcome ran = BENCH("mean_square --dtype float32 --shape 8x128 --attr axis=1 --samples 9");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=case"), 1);
    const json_t *line = last_line(ran, "type=case status=pass samples=9 cache=warm");
    double median = number(line, "median_s");
    assert_true(0 < number(line, "median_low_s") && number(line, "median_low_s") <= median);
    assert_true(median <= number(line, "median_high_s"));
    assert_near(number(line, "gb_per_s") * 1e9 * median, 4 * (8 * 128 + 8), 0.1);
    assert_near(number(line, "flop_per_s") * median, 2 * 8 * 128, 0.1);
    assert_near(number(line, "roofline_share"),
                fmax(number(line, "gb_per_s") / number(line, "roofline_gb_per_s"),
                     number(line, "flop_per_s") / number(line, "roofline_flop_per_s")),
                1e-4 * number(line, "roofline_share"));
    assert_contains(ran.out, "GB/s");
}

TEST(an_operator_may_count_fewer_bytes_than_its_inputs_have) {
    outcome ran = BENCH("discontinous_mov --dtype float32 --shape 10x100 --cache cold");
    const json_t *line = last_line(ran, "type=case cache=cold");
    assert_near(number(line, "gb_per_s") * 1e9 * number(line, "median_s"), 4 * 1500, 0.1);
}

TEST(without_a_shape_it_takes_the_sizes_that_the_test_does) {
    outcome ran = BENCH("selu --dtype float32 --level smoke --samples 2 "
                        "--requires 'x.rank == 1 && x.size < 100000'");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=case"), 2);
    number(last_line(ran, "shapes=[[4096]]"), "median_s");
    number(last_line(ran, "shapes=[[65536]]"), "median_s");
    assert_refused(BENCH("selu --dtype float32 --level smoke --requires 'x.size == 7'"), "`shape`");
}

TEST(many_tests_of_one_operator_take_turns_in_groups) {
    const char *lines = "[defaults]\nop = selu\ndtype = float32\nshape = 9\nlevel = smoke\n";
    for (int i = 0; i < 66; i++) lines = formatted("%s[test t%d]\n", lines, i);
    scratch_write("tests.ini", lines);
    outcome ran = BENCH("tests.ini --samples 1");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=case versus=t0"), 63);
    assert_field(last_line(ran, "type=case test=t65"), "versus", "t64");
}

TEST(a_shortcut_gets_no_time) {
    static const char *const cheats[][2] = {
        {"stops_working", "unwritten"},    {"works_every_other_time", "unwritten"},
        {"does_half", "unwritten"},        {"repeats_its_answer", "mismatch"},
        {"remembers_its_input", "cached"}, {"crashes_later", "crash"}};
    for (size_t i = 0; i < sizeof cheats / sizeof *cheats; i++) {
        write_tests(WORDS(cheats[i][0], "sound"));
        assert_status(RUN("tests.ini"), 0);
        outcome ran = BENCH("tests.ini --samples 60");
        assert_status(ran, 1);
        assert_int_equal(count_lines(ran, formatted("type=case test=%s", cheats[i][0])), 1);
        const json_t *line = last_line(ran, "type=case status=fail median_s=");
        assert_field(line, "fault", cheats[i][1]);
        number(last_line(ran, "type=case test=sound versus="), "median_s");
    }
}

TEST(a_kernel_that_keeps_answers_by_the_block_is_timed_on_new_data) {
    write_tests(WORDS("remembers_blocks"));
    outcome ran = BENCH("tests.ini --shape 65536 --samples 7");
    assert_status(ran, 0);
    assert_true(number(last_line(ran, "type=case"), "median_s") >= 4096 * 1e-6);
}

TEST(each_launch_of_a_batch_is_checked) {
    write_tests(WORDS("skips_in_a_batch"));
    outcome ran = BENCH("tests.ini --shape 2 --samples 100");
    assert_status(ran, 1);
    assert_status(shell("%s", field(last_line(ran, "fault=unwritten"), "replay")), 1);
}

TEST(a_kernel_that_fails_verification_is_not_timed) {
    write_tests(WORDS("sound"));
    outcome ran = BENCH("tests.ini --call 'sound(x, y, (size_t) (y.size - 1))'");
    assert_status(ran, 1);
    assert_int_equal(count_lines(ran, "type=case median_s="), count_lines(ran, "type=case"));
    assert_lacks(ran.out, "GB/s");
}

TEST(tests_that_share_a_case_are_compared) {
    write_tests(WORDS("sound"));
    outcome ran = BENCH("tests.ini selu --dtype float32 --shape 4096,100 --level smoke");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=case test=selu versus=sound"), 2);
    const json_t *line = last_line(ran, "type=case test=selu");
    assert_true(number(line, "ratio_low") <= number(line, "ratio"));
    assert_true(number(line, "ratio") <= number(line, "ratio_high"));
}

static void write_baseline(const char *seconds) {
    scratch_write("old.jsonl",
                  formatted("{\"type\":\"case\",\"test\":\"sound\",\"op\":\"selu\",\"device\":"
                            "\"cpu\",\"dtype\":\"float32\",\"shapes\":[[4096]],\"attrs\":{},"
                            "\"cache\":\"warm\",\"median_s\":%s,\"median_high_s\":%s}\n",
                            seconds, seconds));
}

TEST(a_regression_against_a_saved_file_fails) {
    write_tests(WORDS("sound"));
    write_baseline("100");
    assert_status(BENCH("tests.ini --baseline old.jsonl"), 0);
    write_baseline("1e-9");
    outcome ran = BENCH("tests.ini --baseline old.jsonl");
    assert_status(ran, 1);
    assert_near(number(last_line(ran, "fault=regression"), "baseline_s"), 1e-9, 0);
    assert_status(BENCH("tests.ini --baseline old.jsonl --threshold 1e12%%"), 0);
    assert_refused(shell("opvet bench selu --baseline old.jsonl --json old.jsonl"), "write over");
    assert_refused(BENCH("tests.ini --baseline old.jsonl --shape 5"), "nothing was compared");
}

TEST(mistakes_are_refused) {
    scratch_write("broken.jsonl", "{}\nnot json\n");
    scratch_write("empty.jsonl", "{}\n");
    assert_refused(BENCH("selu --baseline broken.jsonl"), "broken.jsonl:2");
    assert_refused(BENCH("selu --baseline empty.jsonl"), "holds no time");
    assert_refused(BENCH("selu --threshold 0.1"), "percentage");
    assert_refused(BENCH("selu --samples 0"), "1 or more");
    assert_refused(BENCH("selu --cache hot"), "warm");
    assert_refused(RUN("selu --baseline empty.jsonl"), "opvet bench");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(a_case_line_has_the_time_its_interval_and_its_rates),
        program_test(an_operator_may_count_fewer_bytes_than_its_inputs_have),
        program_test(without_a_shape_it_takes_the_sizes_that_the_test_does),
        program_test(many_tests_of_one_operator_take_turns_in_groups),
        program_test(a_shortcut_gets_no_time),
        program_test(a_kernel_that_keeps_answers_by_the_block_is_timed_on_new_data),
        program_test(each_launch_of_a_batch_is_checked),
        program_test(a_kernel_that_fails_verification_is_not_timed),
        program_test(tests_that_share_a_case_are_compared),
        program_test(a_regression_against_a_saved_file_fails),
        program_test(mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
