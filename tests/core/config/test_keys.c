#include "fixture.h"

TEST(every_key_is_a_flag_and_has_help) {
    const key *row, *found;
    const char *spelling;
    for (size_t i = 0; (row = keys_at(i)); i++) {
        assert_true(strlen(row->help) > 0);
        if (!row->name) continue;
        const char *name =
            arena_format(&loaded.memory, "%s%s", row->name, row->traits & KEY_FAMILY ? ".x" : "");
        assert_true(keys_find(&loaded.memory, name, SCOPE_FLAG, &found, &spelling, &why));
        assert_ptr_equal(found, row);
        assert_ptr_equal(keys_of(&(setting){name}), row);
    }
}

TEST(letter_case_counts_after_the_dot_only) {
    const key *found;
    const char *spelling;
    assert_true(keys_find(&loaded.memory, "Define.Tile-M", SCOPE_TEST, &found, &spelling, &why));
    assert_string_equal(spelling, "define.Tile-M");
    assert_true(keys_find(&loaded.memory, "Equal-NaN", SCOPE_TEST, &found, &spelling, &why));
    assert_string_equal(spelling, "equal_nan");
}

TEST(a_test_with_no_keys_checks_everything) {
    test read;
    assert_true(keys_read(&loaded.memory, &(settings){0}, &read, &why));
    assert_int_equal(read.level, LEVEL_FULL);
    assert_true(read.deterministic);
    assert_false(read.rtol.is_set || read.atol.is_set || read.ulp.is_set || read.flushes);
}

TEST(a_kernel_that_would_not_be_called_is_an_error) {
    static const char *const rows[][2] = {
        {"source = k.c\ncall = f(x, y)", NULL},
        {"library = k.so\ncall = f(x, y)", NULL},
        {"cflags =", NULL},
        {"cflags = \"\"", NULL},
        {"call = f(x, y)", "a.ini:2: call: say where"},
        {"source = k.c", "a.ini:2: source: "},
        {"op = selu\nlibrary = k.so", "a.ini:3: library: "},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        scratch_write("a.ini", arena_format(&loaded.memory, "[test t]\n%s", rows[i][0]));
        must_load(WORDS("a.ini"));
        test read = merged(0, (selection){0});
        read.name = "t";
        assert_int_equal(keys_check(&read, &why), !rows[i][1]);
        if (rows[i][1]) assert_contains(why.text, rows[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_key_is_a_flag_and_has_help),
        scratch_test(letter_case_counts_after_the_dot_only),
        scratch_test(a_test_with_no_keys_checks_everything),
        scratch_test(a_kernel_that_would_not_be_called_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
