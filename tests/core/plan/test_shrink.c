#include "plan/shrink.h"

#include "fixture.h"

static size_t elements_of(const test_case *item) {
    size_t elements = 0;
    for (int32_t i = 0; i < item->form.inputs.count; i++)
        elements += shape_size(&item->form.inputs.each[i]);
    return elements;
}

/* Also checks that they come smallest first, and that none is the case itself. */
static const char *candidates(const char *fields, uint64_t first_wrong) {
    const char *encoded = arena_format(
        &memory, "op=a device=cpu dtype=float32 shape=%s pattern=usual seed=1 variant=v", fields);
    test_case failed, smaller;
    strings found = {0};
    assert_true(case_parse(encoded, &failed, &why));
    shrink_candidates(&memory, &failed, first_wrong, &found);
    assert_true(strings_find(&found, encoded) < 0);
    text_truncate(&listed, 0);
    for (size_t i = 0, last = 0; i < found.count; i++) {
        assert_true(case_parse(found.items[i], &smaller, &why));
        assert_true(last <= elements_of(&smaller) && elements_of(&smaller) <= elements_of(&failed));
        last = elements_of(&smaller);
        text_add_format(&listed, "%s\n", found.items[i]);
    }
    return text_string(&listed);
}

TEST(remainders_thresholds_and_the_bad_value_are_kept) {
    candidates("100029", 70000);
    static const char *const kept[] = {"shape=1 ",       "shape=61 ",     "shape=189 ",
                                       "shape=65537 ",   "shape=65725 ",  "shape=70001 ",
                                       "origin=70000\n", "origin=69952\n"};
    for (size_t i = 0; i < COUNT_OF(kept); i++) assert_contains(listed.data, kept[i]);
}

TEST(inputs_still_fit_each_other) {
    assert_contains(candidates("5x300:300", 0), "shape=5x7:7 ");
    assert_contains(listed.data, "shape=2x300:300 ");
    assert_contains(candidates("4x300:300x9", 0), "shape=4x2:2x9 ");
    assert_contains(candidates("1x6", 0), "shape=6 ");
    assert_contains(candidates("188 attr.out_shape=(2,94)", 0), "shape=3 attr.out_shape=none ");
}

TEST(shrinking_ends) {
    static const char *const least[] = {"()", "0", "1", "1:1"};
    for (size_t i = 0; i < COUNT_OF(least); i++) assert_string_equal(candidates(least[i], 0), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remainders_thresholds_and_the_bad_value_are_kept),
        cmocka_unit_test(inputs_still_fit_each_other),
        cmocka_unit_test(shrinking_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
