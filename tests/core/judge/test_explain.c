#include "judge/explain.h"

#include "fixture.h"

static text said;

static const char *explained(test asked) {
    hearing matter = hearing_of(asked, "f32");
    finding found = heard(&matter, 1).wrong[0];
    text_truncate(&said, 0);
    explain_finding(&matter, 0, &found, false, &said);
    return said.data;
}

TEST(where_the_bad_elements_lie) {
    static const struct {
        int rows, columns, first, step, count;
        const char *words;
    } rows[] = {
        {1, 25, 24, 1, 1, "1 of 25 elements, the last\n"},
        {1, 25, 0, 1, 3, "3 of 25 elements, the first 3\n"},
        {1, 25, 0, 1, 25, "25 of 25 elements\n"},
        {1, 25, 7, 1, 1, "at index 7\n"},
        {1, 25, 7, 1, 4, "all from index 7 to 10\n"},
        {1, 64, 3, 8, 8, "one in every 8 from index 3\n"},
        {1, 64, 3, 40, 2, "scattered from index 3 to 43\n"},
        {8, 8, 24, 1, 8, "all in row 3\n"},
        {8, 8, 2, 8, 8, "all in column 2\n"},
        {8, 8, 7, 8, 8, "in the last 1 of each row's 8 columns\n"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        set_up(OPVET_FLOAT32, rows[i].rows, rows[i].columns);
        for (int j = 0; j < rows[i].count; j++) exact[rows[i].first + j * rows[i].step] = 1;
        assert_contains(explained(PLAIN), rows[i].words);
    }
}

TEST(the_first_is_shown_with_its_input) {
    set_up(OPVET_FLOAT64, 2, 3);
    inputs[4] = -0.75, exact[4] = 1;
    give(4, 1.5);
    assert_contains(explained((test){.atol = {true, 0.25}}),
                    "\nx[1, 1] = -0.75   expected 1   got 1.5   off by 0.5, limit 0.25");
    give(4, exact[4] = NAN);
    assert_contains(explained((test){0}), "expected nan   got nan (equal_nan is false)");
}

TEST(a_broadcast_input_is_shown_at_its_own_index) {
    set_up(OPVET_FLOAT64, 2, 3);
    input.shape = (const int64_t[]){2, 1};
    inputs[1] = 9, exact[5] = 1;
    assert_contains(explained(PLAIN), "x[1, 0] = 9 ");
}

TEST(values_have_the_digits_that_tell_them_apart) {
    text_truncate(&said, 0);
    explain_value(&(opvet_tensor){&(float){1 + 0x1p-23F}, .dtype = OPVET_FLOAT32}, 0, &said);
    text_add(&said, " ");
    explain_value(&(opvet_tensor){&(uint64_t){UINT64_MAX}, .dtype = OPVET_UINT64}, 0, &said);
    assert_string_equal(said.data, "1.00000012 18446744073709551615");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(where_the_bad_elements_lie),
        cmocka_unit_test(the_first_is_shown_with_its_input),
        cmocka_unit_test(a_broadcast_input_is_shown_at_its_own_index),
        cmocka_unit_test(values_have_the_digits_that_tell_them_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
