#include "base/text.h"

#include "base/memory.h"
#include "base/process.h"
#include "support/check.h"

static text out;

static void assert_written(const char *expected) {
    assert_string_equal(text_string(&out), expected);
    assert_int_equal(out.length, strlen(expected));
    text_free(&out);
}

/* The reals are as Python's repr has them. */
TEST(numbers) {
    text_add_integer(&out, INT64_MIN), assert_written("-9223372036854775808");
    text_add_integer(&out, 0), assert_written("0");
    text_add_unsigned(&out, UINT64_MAX), assert_written("18446744073709551615");
    text_add_real(&out, 0.1), assert_written("0.1");
    text_add_real(&out, 1.0 / 3), assert_written("0.3333333333333333");
    text_add_real(&out, 0.1 + 0.2), assert_written("0.30000000000000004");
    text_add_size(&out, 1023), assert_written("1023 bytes");
    text_add_size(&out, 0x1.8p30), assert_written("1.5 GiB");
}

TEST(it_grows_and_is_cut) {
    for (int i = 0; i < 1000; i++) text_add_format(&out, "%04d", i);
    assert_string_equal(out.data + 3992, "09980999");
    text_truncate(&out, 8);
    text_truncate(&out, 9);
    assert_written("00000001");
}

TEST(a_shell_reads_a_word_back_unchanged) {
    static const char *const words[] = {"",  "a b",  "it's", "$HOME", "*",
                                        "~", "a\nb", "\\\"", "é;#"};
    text command = {0};
    cause why;
    text_add(&command, "printf '[%s]'");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        text_add(&command, " ");
        text_add_shell_word(&command, words[i]);
    }
    assert_true(process_run((const char *[]){"sh", "-c", command.data, NULL}, NULL, &out, &why));
    assert_written("[][a b][it's][$HOME][*][~][a\nb][\\\"][é;#]");
    text_free(&command);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers),
        cmocka_unit_test(it_grows_and_is_cut),
        cmocka_unit_test(a_shell_reads_a_word_back_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
