#include "model/test.h"

#include "support/check.h"

TEST(a_test_travels_with_the_places_of_its_keys) {
    setting items[] = {{"op", "selu", {"a.ini", 4}}, {"rtol", "1"}};
    text message = {0};
    arena memory = {0};
    test got = {0};
    test_put(&message, &(test){"mine", {"a.ini", 3}, {items, 2}});
    wire in = wire_of(&message);
    test_get(&in, &memory, &got.name, &got.at, &got.settings);
    assert_true(!in.broken && !wire_has_more(&in));
    text_free(&message);
    assert_string_equal(got.name, "mine");
    assert_string_equal(got.settings.items[0].value, "selu");
    static const char *const rows[][2] = {
        {"op", "a.ini:4: op: bad"}, {"rtol", "--rtol: bad"}, {"shape", "a.ini:3: bad"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        cause why = {"bad"};
        assert_false(test_blame(&got, rows[i][0], &why));
        assert_string_equal(why.text, rows[i][1]);
    }
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_test_travels_with_the_places_of_its_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
