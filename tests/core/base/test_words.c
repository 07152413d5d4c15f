#include "base/words.h"

#include "support/check.h"

static arena memory;
static cause why;

static const char *split(bool is_list, const char *source) {
    strings items = {0};
    if (!(is_list ? words_split_list : words_split_command)(&memory, source, &items, &why))
        return "refused";
    const char *all = "";
    for (size_t i = 0; i < items.count; i++)
        all = arena_format(&memory, "%s<%s>", all, items.items[i]);
    return all;
}

TEST(lists_and_commands) {
    static const char *const rows[][3] = {
        {" ", "", ""},
        {"a , b c,", "<a><b c>", "<a><,><b><c,>"},
        {"(1, [2, 3]),4", "<(1, [2, 3])><4>", "<(1,><[2,><3]),4>"},
        {"\"a, (b\", 'c'", "<a, (b><c>", "<a, (b,><c>"},
        {"it's, b", "<it's><b>", "refused"},
        {"a,,b", "refused", "<a,,b>"},
        {"a)(", "refused", "<a)(>"},
        {"-D'a b'c ''", "<-D'a b'c ''>", "<-Da bc><>"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_string_equal(split(true, rows[i][0]), rows[i][1]);
        assert_string_equal(split(false, rows[i][0]), rows[i][2]);
    }
}

TEST(a_number_is_the_whole_word) {
    uint64_t whole;
    double real;
    assert_true(words_to_unsigned("010", &whole, &why) && whole == 10);
    assert_true(words_to_unsigned("0x1F", &whole, &why) && whole == 31);
    assert_true(words_to_real("-2.5E-1", &real, &why) && real == -0.25);
    static const char *const bad[] = {"", "-", "1 2", "1,5", "0x", "1e", "nan", "inf", "1e999"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(words_to_unsigned(bad[i], &whole, &why) || words_to_real(bad[i], &real, &why));
    assert_false(words_to_unsigned("-1", &whole, &why));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_and_commands),
        cmocka_unit_test(a_number_is_the_whole_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
