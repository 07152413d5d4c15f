#include "data/pattern.h"
#include "model/value.h"
#include "support/check.h"

TEST(rows_follow_the_axis) {
    static const struct {
        const char *axis;
        rows expected;
    } table[] = {{NULL, {7, 1, 30}},      {"-1", {7, 1, 30}},      {"0", {2, 105, 105}},
                 {"2", {5, 7, 42}},       {"[2, 1]", {15, 7, 14}}, {"none", {210, 1, 1}},
                 {"[-1, 0]", {210, 1, 1}}};
    opvet_tensor x = {.rank = 4, .shape = (const int64_t[]){2, 3, 5, 7}};
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        opvet_operator op = {.attributes = {{"keepdims", OPVET_ATTRIBUTE_BOOL}}};
        opvet_value values[2] = {0};
        cause why;
        if (table[i].axis) {
            op.attributes[1] = (opvet_attribute){"axis", OPVET_ATTRIBUTE_AXES};
            assert_true(value_parse(table[i].axis, &values[1], &why));
        }
        rows found = rows_of(&op, &(opvet_problem){.inputs = &x, .attributes = values}, 0);
        assert_memory_equal(&found, &table[i].expected, sizeof found);
    }
}

TEST(an_operator_may_say_how_long_a_row_is) {
    opvet_tensor x = {.rank = 4, .shape = (const int64_t[]){2, 3, 5, 7}};
    opvet_operator op = {.inputs = {{"x", .values = {.row_length = 35}}}};
    rows found = rows_of(&op, &(opvet_problem){.inputs = &x}, 0), expected = {35, 1, 6};
    assert_memory_equal(&found, &expected, sizeof found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_follow_the_axis),
        cmocka_unit_test(an_operator_may_say_how_long_a_row_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
