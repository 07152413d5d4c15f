#include "base/nearest.h"

#include "support/check.h"

static const char *advice(const char *word, int rounds) {
    static const char *const names[] = {"rtol", "atol", "shape"};
    static cause why;
    nearest search = {.word = word};
    for (int i = 0; i < 3 * rounds; i++) nearest_offer(&search, names[i % 3]);
    why.text[0] = '\0';
    nearest_suggest(&search, &why);
    return why.text;
}

TEST(a_near_name_is_suggested_and_else_the_choices) {
    assert_string_equal(advice("taol", 1), "; did you mean 'atol'?");
    assert_string_equal(advice("SHAPES", 1), "; did you mean 'shape'?");
    assert_string_equal(advice("size_of", 1), "; choose from rtol, atol, shape");
    assert_string_equal(advice("shape_of_the_input", 5), "; the nearest is 'shape'");
    assert_string_equal(advice("rtol", 0), "");
    char endless[1000] = {0};
    assert_contains(advice(memset(endless, 'a', 999), 1), "choose from");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_near_name_is_suggested_and_else_the_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
