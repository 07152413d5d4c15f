#include "report/tally.h"

#include "support/check.h"

TEST(the_gravest_status_is_the_verdict) {
    static const status rising[] = {STATUS_SKIP, STATUS_PASS, STATUS_XFAIL, STATUS_FAIL,
                                    STATUS_ERROR};
    tally sum = {0};
    assert_int_equal(tally_status(&sum), STATUS_SKIP);
    for (size_t i = 0; i < COUNT_OF(rising); i++) {
        tally_add(&sum, &(result){rising[i]});
        assert_int_equal(tally_status(&sum), rising[i]);
    }
    assert_int_equal(tally_checked(&sum), 3);
}

TEST(the_worst_error_is_that_of_a_passing_case) {
    tally sum = {0};
    tally_add(&sum, &(result){STATUS_PASS, .max_ulp = 2, .worst = "x = 2"});
    tally_add(&sum, &(result){STATUS_PASS, .max_ulp = 1, .worst = "x = 1"});
    tally_add(&sum, &(result){STATUS_XFAIL, .max_ulp = 9, .worst = "x = 9"});
    assert_near(sum.max_ulp, 2, 0);
    assert_string_equal(sum.worst.data, "x = 2");
    tally_free(&sum);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gravest_status_is_the_verdict),
        cmocka_unit_test(the_worst_error_is_that_of_a_passing_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
