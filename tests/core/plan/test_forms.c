#include "fixture.h"

TEST(the_sweep_tries_each_axis_and_each_value) {
    static const char *const axes[] = {"0", "1", "2", "-1", "none", "[0,1]", "[-1,0]"};
    walked(TOTAL, (test){0});
    for (size_t i = 0; i < 2 * COUNT_OF(axes); i++)
        assert_contains(listed.data,
                        arena_format(&memory, "shape=3x5x7 attr.axis=%s attr.keepdims=%s",
                                     axes[i / 2], i % 2 ? "true" : "false"));
    assert_contains(listed.data, "shape=257x255 attr.axis=0");
    assert_contains(listed.data, "shape=257x255 attr.axis=1");
    assert_contains(listed.data, "shape=131073 ");
    assert_lacks(listed.data, "shape=65539x2 attr.axis=none");
}

TEST(a_named_shape_keeps_the_defaults_or_the_tests_values) {
    test given = {.shapes = LIST("3x5")};
    assert_contains(walked(TOTAL, given), "attr.axis=none attr.keepdims=false attr.scale=1.0 ");
    assert_int_equal(case_count, 1);
    given.attributes = (members)ONE("axis", .items = LIST("-1", "[0, 1]", "none"));
    assert_contains(walked(TOTAL, given), "attr.axis=[0,1] attr.keepdims=false");
    assert_int_equal(case_count, 3);
}

TEST(a_call_is_swept_over_the_attributes_that_it_names) {
    assert_lacks(walked(TOTAL, (test){.call = "f(x, y)"}), "attr.axis=0");
    assert_lacks(listed.data, "keepdims=true");
    assert_contains(walked(TOTAL, (test){.call = "f(x, y, (int) axis)"}), "3x5x7 attr.axis=2");
    assert_lacks(listed.data, "axis=none");
    assert_lacks(listed.data, "keepdims=true");
    walked(TOTAL, (test){.shapes = LIST("3x5"), .call = "f(x, y, (int) axis, (int) keepdims)"});
    assert_int_equal(case_count, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sweep_tries_each_axis_and_each_value),
        cmocka_unit_test(a_named_shape_keeps_the_defaults_or_the_tests_values),
        cmocka_unit_test(a_call_is_swept_over_the_attributes_that_it_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
