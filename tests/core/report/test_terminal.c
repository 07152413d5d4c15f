#include "report/terminal.h"

#include "fixture.h"

static text out;

static void assert_written(const char *expected) {
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
}

TEST(a_failure_has_its_case_its_details_and_its_replay) {
    terminal_result(&MINE,
                    &(result){STATUS_FAIL, FAULT_UNWRITTEN, .encoded = CASE_AT("5x5 attr.axis=-1"),
                              .message = "1 of 5 elements\ny[4]", .replay = "opvet run",
                              .shrunk_from = CASE_AT("99x5")},
                    &out);
    assert_written("FAIL  mine  sum float32 on cpu  shape 5x5 axis=-1  (shrunk from 99x5)\n"
                   "      unwritten: 1 of 5 elements\n      y[4]\n      replay: opvet run\n");
}

TEST(a_pass_shows_what_was_not_checked) {
    tally sum = {
        .counts = {[STATUS_PASS] = 4}, .max_ulp = 0.5, .left_out = 1, .passes_zeros = true};
    tally_add(&sum, &(result){STATUS_SKIP, .message = "no memory"});
    terminal_tally(&MINE, &sum, &out);
    assert_written("PASS  mine  sum float32 on cpu  4 cases, worst 0.5 ULP\n"
                   "      left out by `requires`: 1 case\n      skipped 1 case: no memory\n"
                   "      warning: this tolerance would pass an all-zero output\n");
    tally_free(&sum);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_has_its_case_its_details_and_its_replay),
        cmocka_unit_test(a_pass_shows_what_was_not_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
