#include "model/setting.h"

#include "support/check.h"

TEST(blame_names_the_line_or_the_flag) {
    cause why = {"bad"};
    assert_false(setting_blame(&(setting){"rtol", "x", {"a.ini", 12}}, &why));
    assert_string_equal(why.text, "a.ini:12: rtol: bad");
    why = (cause){"bad"};
    assert_false(setting_blame(&(setting){"rtol", "x"}, &why));
    assert_string_equal(why.text, "--rtol: bad");
}

TEST(a_key_is_found_by_its_whole_name) {
    setting items[] = {{"dtype.y"}, {"dtype"}};
    assert_ptr_equal(settings_find(&(settings){items, 2}, "dtype"), &items[1]);
    assert_null(settings_find(&(settings){items, 2}, "dtype.x"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blame_names_the_line_or_the_flag),
        cmocka_unit_test(a_key_is_found_by_its_whole_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
