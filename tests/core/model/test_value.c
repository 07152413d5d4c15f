#include "model/value.h"

#include "base/memory.h"
#include "support/check.h"

enum {
    INTEGER = OPVET_ATTRIBUTE_INTEGER,
    REAL = OPVET_ATTRIBUTE_REAL,
    BOOL = OPVET_ATTRIBUTE_BOOL,
    WORD = OPVET_ATTRIBUTE_WORD,
    AXES = OPVET_ATTRIBUTE_AXES,
    SHAPE = OPVET_ATTRIBUTE_SHAPE,
};

static cause why;
static text written;
static opvet_value value;

static const char *conformed(int type, const char *source) {
    opvet_attribute attribute = {"a", (opvet_attribute_type)type, .sweep = "none, Tanh"};
    if (!value_parse(source, &value, &why) || !value_conform(&attribute, &value, &why)) return NULL;
    text_truncate(&written, 0);
    value_write(&value, &written);
    return written.data;
}

TEST(values_take_the_attributes_type_and_one_text) {
    static const struct {
        int type;
        const char *source, *expected;
    } rows[] = {
        {INTEGER, "+7", "7"},    {INTEGER, "-9223372036854775808", "-9223372036854775808"},
        {REAL, "2", "2.0"},      {REAL, "1e-5", "1e-05"},
        {REAL, "-0.0", "-0.0"},  {REAL, ".1", "0.1"},
        {BOOL, "True", "true"},  {BOOL, "0", "false"},
        {BOOL, "yes", "true"},   {WORD, "tanh", "Tanh"},
        {WORD, "None", "none"},  {AXES, "None", "none"},
        {AXES, "-1", "-1"},      {AXES, "( 0, -1, )", "[0,-1]"},
        {AXES, "[]", "[]"},      {SHAPE, "2x94", "(2,94)"},
        {SHAPE, "188", "(188)"}, {SHAPE, "[2, 94]", "(2,94)"},
        {INTEGER, "1.0", NULL},  {INTEGER, "9223372036854775808", NULL},
        {INTEGER, "true", NULL}, {REAL, "nan", NULL},
        {REAL, "-inf", NULL},    {REAL, "0,5", NULL},
        {BOOL, "2", NULL},       {WORD, "erf", NULL},
        {AXES, "[0 1]", NULL},   {AXES, "[0", NULL},
        {AXES, "[0]1", NULL},    {SHAPE, "(2, -1)", NULL},
        {SHAPE, "2x", NULL},     {AXES, "[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *got = conformed(rows[i].type, rows[i].source);
        if (!got != !rows[i].expected) fail_msg("%s: %s", rows[i].source, got ? got : why.text);
        if (!got) continue;
        assert_string_equal(got, rows[i].expected);
        assert_string_equal(conformed(rows[i].type, rows[i].expected), rows[i].expected);
    }
}

TEST(hooks_find_a_value_in_each_field_that_the_abi_promises) {
    assert_non_null(conformed(AXES, "-2"));
    assert_true(value.integer == -2 && value.real == -2);
    assert_true(value.list.rank == 1 && value.list.dims[0] == -2);
    assert_non_null(conformed(WORD, "tanh"));
    assert_int_equal(value.integer, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_take_the_attributes_type_and_one_text),
        cmocka_unit_test(hooks_find_a_value_in_each_field_that_the_abi_promises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
