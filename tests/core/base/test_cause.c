#include "base/cause.h"

#include "support/check.h"

TEST(context_goes_before_and_advice_after) {
    cause why;
    assert_false(FAIL(&why, "%d%%s", 100));
    assert_false(FAIL_IN(&why, "line %d", 3));
    cause_append(&why, "; try %s", "again");
    assert_string_equal(why.text, "line 3: 100%s; try again");
}

TEST(a_long_cause_keeps_its_start) {
    cause why;
    cause_write(&why, "start%*s", (int)sizeof why.text, "");
    cause_append(&why, "lost");
    cause_write_before(&why, "file");
    assert_int_equal(strlen(why.text), sizeof why.text - 1);
    assert_memory_equal(why.text, "file: start ", 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(context_goes_before_and_advice_after),
        cmocka_unit_test(a_long_cause_keeps_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
