/* The exit status, and the mark of a complete file. */
#include "report/report.h"

#include "base/file.h"
#include "fixture.h"

static cause why;

/* Reports one title for each of two statuses. */
static int exit_status_for(status first, status second, bool is_complete) {
    report out;
    assert_true(report_open(&out, &(run_options){.json = "r.jsonl"}, 1, &why));
    assert_true(line_file_open(&out.words, "words", &why) &&
                line_file_open(&out.errors, "errors", &why));
    for (int i = 0; i < 2; i++) {
        report_begin(&out, MINE);
        report_result(&out, &(result){i ? second : first, .encoded = CASE_AT("4")});
        report_end(&out);
    }
    int exit_status = report_close(&out, is_complete, &why);
    text written = {0};
    assert_true(file_read("r.jsonl", 1 << 20, &written, &why));
    assert_int_equal(strstr(written.data, "\"complete\":true") != NULL, is_complete);
    text_free(&written);
    return exit_status;
}

TEST(only_a_whole_run_that_checked_something_succeeds) {
    assert_int_equal(exit_status_for(STATUS_PASS, STATUS_SKIP, true), 0);
    assert_int_equal(exit_status_for(STATUS_XFAIL, STATUS_SKIP, true), 0);
    assert_int_equal(exit_status_for(STATUS_FAIL, STATUS_PASS, true), 1);
    assert_int_equal(exit_status_for(STATUS_FAIL, STATUS_ERROR, true), 2);
    assert_int_equal(exit_status_for(STATUS_PASS, STATUS_PASS, false), 2);
    assert_int_equal(exit_status_for(STATUS_SKIP, STATUS_SKIP, true), 2);
    assert_contains(why.text, "nothing was checked");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(only_a_whole_run_that_checked_something_succeeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
