/* What a run concludes: exit statuses, xfail, skips, tests with no case, and flaky failures. */
#include "e2e/unruly.h"

TEST(an_error_outweighs_a_failure_and_a_failure_a_pass) {
    scratch_write("a.ini", "[defaults]\nop = selu\ndtype = float32\nshape = 4\n"
                           "source = ${SOURCE_DIR}/tests/zoo/unruly/selu.c\n"
                           "[test error]\ncall = absent(x, y)\n"
                           "[test crash]\ncall = crashes_at_4(x, y, (size_t) y.size)\n"
                           "[test pass]\ncall = plain(x, y, (size_t) y.size)\n");
    outcome ran = RUN("a.ini");
    assert_refused(ran, "a.ini:7: call: ");
    last_line(ran, "test=crash verdict=fail");
    last_line(ran, "test=pass verdict=pass");
    assert_field(last_line(ran, "type=end"), "exit_status", "2");
    assert_status(RUN("a.ini --exclude 'e*'"), 1);
    assert_status(RUN("a.ini --test 'p?ss' --test crash --exclude crash"), 0);
    assert_refused(RUN("a.ini --test pas"), "did you mean 'pass'");
    assert_refused(RUN("a.ini --exclude '*'"), "no test is left");

    ran = RUN("a.ini --build-only --exclude error");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=case"), 0);
    assert_refused(RUN("a.ini --build-only"), "exports no function 'absent'");
}

TEST(a_failure_says_what_where_and_how_to_see_it_again) {
    outcome ran = RUN(UNRULY "--shape 1000", "wrong_from_5");
    assert_status(ran, 1);
    assert_contains(ran.out, "FAIL  selu  selu float32 on cpu  shape 5  (shrunk from 1000)\n"
                             "      mismatch: 1 of 5 elements, the last\n      x[4] = ");
    assert_contains(ran.out, "   got 7 ");
    assert_contains(ran.out, field(last_line(ran, "type=case"), "replay"));
    assert_lacks(ran.out, "/. ");
    assert_replays(last_line(ran, "type=case"));
}

TEST(an_expected_fault_lets_the_sweep_go_on_and_hides_no_other) {
    const char *flags = "--level smoke --shape 2,3,4,5 --xfail";
    outcome ran = RUN(UNRULY "%s 'crash: ticket 412'", "crashes_at_4", flags);
    assert_status(ran, 0);
    assert_contains(ran.out, "ticket 412");
    last_line(ran, "shapes=[[4]] status=xfail fault=crash");
    assert_int_equal(count_lines(ran, "status=pass"), 3);

    ran = RUN(UNRULY "%s 'mismatch: ticket 412'", "wrong_at_3_crashes_at_4", flags);
    assert_status(ran, 1);
    last_line(ran, "shapes=[[3]] status=xfail fault=mismatch");
    assert_replays(last_line(ran, "shapes=[[4]] status=fail fault=crash"));
    assert_status(RUN(UNRULY "%s 'mismatch, crash: both'", "wrong_at_3_crashes_at_4", flags), 0);

    ran = RUN(UNRULY "%s 'crash: mended'", "plain", flags);
    assert_status(ran, 1);
    assert_contains(ran.out, "drop the xfail");
    assert_contains(ran.out, "(4 cases checked)");
    last_line(ran, "type=test cases=4");
    assert_status(shell("%s", field(last_line(ran, "status=fail"), "replay")), 1);
    assert_refused(RUN("selu --xfail 'mismach: x'"), "did you mean 'mismatch'");
}

TEST(a_pass_with_many_ulps_says_how_near_it_came_to_failing) {
    outcome ran =
        shell("opvet run " UNRULY "--shape 1 --level smoke --atol 4 --json kept", "off_by_1");
    assert_contains(ran.out, " ULP (25% of the limit there)");
    assert_string_equal(shell("opvet report kept").out, ran.out);
}

TEST(an_unmet_need_is_a_visible_skip_and_skips_alone_are_no_success) {
    scratch_write("a.ini",
                  "[defaults]\nop = selu\ndtype = float32\nshape = 1\n"
                  "[test met]\nneeds = cpu\n"
                  "[test unmet]\nneeds = cpu, abacus\nsource = absent.c\ncall = f(x, y)\n");
    outcome ran = RUN("a.ini");
    assert_status(ran, 0);
    assert_contains(ran.out, "SKIP  unmet  selu float32 on cpu  it needs abacus");
    last_line(ran, "test=unmet status=skip");
    last_line(ran, "test=met status=pass");
    assert_refused(RUN("a.ini --test unmet"), "nothing was checked");
}

TEST(a_misspelt_need_is_an_error_and_that_of_another_machine_is_not) {
    assert_refused(RUN("selu --needs axv2"), "did you mean 'avx2'");
    assert_refused(RUN("selu --needs abacus,opnecl"), "did you mean 'opencl'");
    assert_refused(RUN("selu --needs sve2,sse2,AVX512_FP16,avx512bf16"), "nothing was checked");
}

TEST(requires_leaves_cases_out_and_counts_them_but_must_leave_one) {
    outcome ran =
        RUN(UNRULY "--level smoke --shape 3,4,5,6 --requires 'x.size < 4'", "wrong_from_5");
    assert_status(ran, 0);
    assert_contains(ran.out, "left out by `requires`: 3 cases");
    assert_refused(RUN(UNRULY "--requires 'x.size < 0'", "plain"), "has no case left");
}

TEST(a_named_value_or_shape_that_would_never_run_is_an_error) {
    const char *flags = "mean_square --dtype float32 --level smoke";
    assert_refused(RUN("%s --attr axis=0,9", flags), "--attr.axis: mean_square takes 9 with none");
    assert_refused(RUN("discontinous_mov --attr out_shape=2x94,7x7777"), "takes 7x7777 with none");
    assert_status(RUN("%s --attr axis=0,3 --requires 'axis == 0'", flags), 0);
    assert_refused(RUN("%s --shape '4,()' --library libm.so.6 --call 'f(x, y, (int) axis)'", flags),
                   "--shape: () gives no case");
}

TEST(a_failure_that_a_fresh_worker_cannot_repeat_is_flaky_and_still_fails) {
    outcome ran = RUN(UNRULY "--level smoke --shape 1,2,3,4", "wrong_once_late");
    assert_status(ran, 1);
    assert_contains(ran.out, "flaky: ");
    assert_status(shell("%s", field(last_line(ran, "fault=mismatch flaky=true"), "replay")), 1);
}

static outcome results_but_the_first_line(const char *flags) {
    return shell("opvet run --json - %s | tail -n +2", flags);
}

TEST(results_depend_on_the_seed_and_not_on_the_jobs) {
    const char *flags = formatted(UNRULY, "plain");
    const char *const runs[] = {
        "mean_square --dtype float16 --level smoke",
        "selu mean_square equal --shape 3000x3000 --dtype float32 --level smoke",
        formatted("%s --ulp 1", flags)};
    for (size_t i = 0; i < 3; i++) {
        outcome alone = results_but_the_first_line(formatted("%s --jobs 1", runs[i]));
        assert_contains(alone.out, "\"complete\":true");
        assert_true(strcmp(alone.out,
                           results_but_the_first_line(formatted("%s --jobs 2", runs[i])).out) == 0);
    }
    const char *small = "selu --shape 99 --dtype float32 --level smoke";
    assert_string_not_equal(field(last_line(RUN("%s --seed 1", small), "type=case"), "max_ulp"),
                            field(last_line(RUN("%s --seed 2", small), "type=case"), "max_ulp"));
}

TEST(level_exhaustive_finds_the_one_bad_input_of_a_16_bit_dtype) {
    scratch_write(
        "k.c",
        "#include <math.h>\n#include <string.h>\n"
        "void f(const unsigned short *x, unsigned short *y, size_t n) {\n"
        "  for (size_t i = 0; i < n; i++) {\n"
        "    unsigned bits = (unsigned)x[i] << 16; float v; memcpy(&v, &bits, 4);\n"
        "    v = v > 0 ? 1.05070098736f * v : 1.75809934085f * expm1f(v); memcpy(&bits, &v, 4);\n"
        "    y[i] = v != v ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;\n"
        "    if (x[i] == 0x5b23) y[i] += 3;\n  }\n}\n");
    const char *flags =
        "selu --dtype bfloat16 --shape 8 --source k.c --call 'f(x, y, (size_t) y.size)'";
    assert_status(RUN("%s", flags), 0);
    outcome ran = RUN("%s --level exhaustive", flags);
    assert_status(ran, 1);
    assert_contains(ran.out, "] = 4.588e+16"); /* 163 * 2^48 */
    assert_replays(last_line(ran, "type=case fault=mismatch"));
    ran = RUN("%s --level exhaustive --ulp 4", flags);
    assert_status(ran, 0);
    assert_contains(ran.out, "ULP at x[23331] = 4.588e+16");
}

/* The odd shape puts the outputs and the slices off the lines of the cache. */
TEST(own_kernels_are_right_where_their_stores_bypass_the_caches) {
    outcome ran = RUN("selu discontinous_mov --dtype float32,float64 --shape 2503x2521 "
                      "--level smoke");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=test verdict=pass"), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        unruly_test(an_error_outweighs_a_failure_and_a_failure_a_pass),
        unruly_test(a_failure_says_what_where_and_how_to_see_it_again),
        unruly_test(an_expected_fault_lets_the_sweep_go_on_and_hides_no_other),
        unruly_test(a_pass_with_many_ulps_says_how_near_it_came_to_failing),
        unruly_test(an_unmet_need_is_a_visible_skip_and_skips_alone_are_no_success),
        unruly_test(a_misspelt_need_is_an_error_and_that_of_another_machine_is_not),
        unruly_test(requires_leaves_cases_out_and_counts_them_but_must_leave_one),
        unruly_test(a_named_value_or_shape_that_would_never_run_is_an_error),
        unruly_test(a_failure_that_a_fresh_worker_cannot_repeat_is_flaky_and_still_fails),
        unruly_test(results_depend_on_the_seed_and_not_on_the_jobs),
        unruly_test(level_exhaustive_finds_the_one_bad_input_of_a_16_bit_dtype),
        unruly_test(own_kernels_are_right_where_their_stores_bypass_the_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
