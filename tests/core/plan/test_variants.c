#include "fixture.h"

static const char *chosen(test given) {
    must_bind(UNARY, given);
    const char *all = "";
    for (size_t i = 0; i < bound.variant_count; i++)
        all = arena_format(&memory, "%s%s ", all, bound.variants[i].name);
    return all;
}

TEST(variants_suit_the_device_the_dtype_and_the_cpu) {
    assert_string_equal(chosen((test){.level = LEVEL_FULL}), "slow fast ");
    assert_int_equal(bound.unrunnable.count, 1);
    assert_string_equal(bound.unrunnable.items[0], "future");
    assert_string_equal(chosen((test){.level = LEVEL_FULL, .dtypes = {{OPVET_INT8}}}),
                        "bytes slow fast ");
    assert_string_equal(chosen((test){.level = LEVEL_SMOKE}), "fast ");
    assert_string_equal(chosen((test){.variants = LIST("slow")}), "slow ");
    assert_string_equal(chosen((test){.variants = LIST("future")}), "");
    assert_string_equal(chosen((test){.run.only_case = "any"}), "slow fast ");
    assert_string_equal(chosen((test){.call = "f(x, y)"}), "call ");
}

TEST(what_would_go_unheeded_is_an_error) {
    assert_contains(refused(UNARY, (test){.variants = LIST("fast", "slwo")}),
                    "did you mean 'slow'");
    assert_contains(refused(UNARY, (test){.own_dtypes = ONE("y", .dtype = OPVET_FLOAT16)}),
                    "for a `call`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variants_suit_the_device_the_dtype_and_the_cpu),
        cmocka_unit_test(what_would_go_unheeded_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
