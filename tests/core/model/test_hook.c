#include "model/hook.h"

#include "support/check.h"

static hook_host lent;
static cause why;

TEST(the_first_cause_is_taken_once) {
    hook_fail(&lent.services, "axis %d", 3);
    assert_false(hook_check(&lent.services, hook_fail(&lent.services, "later"), &why));
    assert_string_equal(why.text, "axis 3");
    assert_true(hook_check(&lent.services, OPVET_OK, &why));
}

TEST(either_sign_of_failure_is_enough) {
    hook_fail(&lent.services, "status dropped");
    assert_false(hook_check(&lent.services, OPVET_OK, &why));
    assert_false(hook_check(&lent.services, OPVET_DECLINED, &why));
    assert_contains(why.text, "no cause");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_cause_is_taken_once),
        cmocka_unit_test(either_sign_of_failure_is_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
