#include "base/text.h"
#include "sample.h"

static void expect(const char *source, bool is_real, int64_t integer, double real) {
    expr_number result = {0};
    if (!evaluate(source, &result)) fail_msg("%s", why.text);
    if (result.is_real != is_real || result.real != real || (!is_real && result.integer != integer))
        fail_msg("%s gave %.17g, not %.17g", source, result.real, real);
}

#define INTEGER(source, value) expect(source, false, value, (double)(value))
#define REAL(source, value) expect(source, true, 0, value)

/* The compiler of this file gives the expected value. */
#define AS_IN_C(...)                                                                               \
    expect(#__VA_ARGS__,                                                                           \
           _Generic((__VA_ARGS__), float                                                           \
                    : true, double                                                                 \
                    : true, default                                                                \
                    : false),                                                                      \
           (int64_t)(__VA_ARGS__), (double)(__VA_ARGS__))

static void refuse(const char *source, const char *part) {
    expr_number result;
    if (evaluate(source, &result)) fail_msg("%s was accepted", source);
    assert_contains(why.text, part);
}

TEST(operators_literals_and_casts_are_those_of_c) {
    AS_IN_C(1 + 2 * 3 - 8 / 3 % 2);
    INTEGER("-7 / 2 + -7 % 2 * 10", -13);
    AS_IN_C(0x1e + 010 + 7u + 8L + 9ULL + 'N' + '\n');
    AS_IN_C(9007199254740993 - 1);
    REAL("1 / 2 + 1 / 2.0", 0.5);
    AS_IN_C(1e-3 + .5 + 0x1p-2);
    AS_IN_C(0.1f);
    AS_IN_C((float)16777217);
    AS_IN_C((double)1 / 3);
    AS_IN_C((int)-2.9 + (bool)0.5 + (unsigned short int)65535 + (const long long)true);
    AS_IN_C((1 ? 1 : 2.0) / 2);
    AS_IN_C(0 ? 1 : 0 ? 2 : 3);
    INTEGER("ceil_div(7, 2) * 100 + ceil_div(-7, 2) * 10 + ceil_div(-7, -2)", 374);
    INTEGER("min(3, 1, 2) + max(3, 7, 5)", 8);
    REAL("max(1, epsilon)", 1);
}

TEST(a_list_gives_its_entries_and_a_number_stands_for_any) {
    const opvet_value list = {OPVET_VALUE_LIST, .list = {3, {4, 5, 6}}};
    const expr *parsed;
    expr_number result;
    assert_true(expr_parse(&memory, "axis[0] * 10 + axis[-1]", &names, &parsed, &why));
    assert_int_equal(expr_variables(parsed), UINT64_C(1) << EXPR_MAX_VARIABLES);
    assert_true(expr_evaluate(parsed, &(expr_values){tensors, &list}, &result, &why));
    assert_int_equal(result.integer, 46);
    assert_true(expr_parse(&memory, "axis[3]", &names, &parsed, &why));
    assert_false(expr_evaluate(parsed, &(expr_values){tensors, &list}, &result, &why));
    assert_contains(why.text, "has 3 entries");
    INTEGER("axis[7]", -1);
    refuse("unset[0]", "no list");
}

TEST(a_word_and_its_choices_are_numbers) {
    const expr_names worded = {.variables = {(const char *[]){"mode", "side", NULL}, 2},
                               .choices = {{(const char *[]){"wrap", "edge", "same", NULL}, 3},
                                           {(const char *[]){"same", "max", NULL}, 2}}};
    const opvet_value given[] = {{OPVET_VALUE_WORD, 1}, {OPVET_VALUE_WORD, 0}};
    const expr *parsed;
    expr_number result;
    assert_true(
        expr_parse(&memory, "(mode == edge) * 10 + (side == max) + mode", &worded, &parsed, &why));
    assert_true(expr_evaluate(parsed, &(expr_values){tensors, given}, &result, &why));
    assert_int_equal(result.integer, 11);
    assert_false(expr_parse(&memory, "mode == egde", &worded, &parsed, &why));
    assert_contains(why.text, "did you mean 'edge'");
    assert_false(expr_parse(&memory, "mode == same", &worded, &parsed, &why));
    assert_contains(why.text, "two attributes");
}

TEST(tensors_and_variables_have_their_values) {
    INTEGER("x.size", 30);
    INTEGER("x.bytes", 120);
    INTEGER("x.rows * 10 + x.cols", 65);
    INTEGER("x.shape[axis] * 10 + x.shape[x.rank - 2]", 53);
    INTEGER("x.stride[0] + x.stride[-1] + big.stride[1]", 100016);
    INTEGER("y.size + y.rows + y.cols + y.rank + y.bytes", 5);
    INTEGER("big.size", 5000000000);
    INTEGER("(axis) - keep", -2);
    const expr *parsed;
    assert_true(expr_parse(&memory, "0 && big.shape[axis] + keep", &names, &parsed, &why));
    assert_int_equal(expr_variables(parsed), 5);
}

TEST(logic_stops_early) {
    INTEGER("y.rank > 0 && y.shape[0]", 0);
    INTEGER("2 || 1 / 0", 1);
    INTEGER("keep ? 4 : unset", 4);
}

TEST(values_that_c_leaves_undefined_are_errors) {
    refuse("1 + x.size / y.rank", "'x.size / y.rank' divides by zero");
    refuse("1.0 / 0", "divides by zero");
    refuse("big.size * big.size", "overflows");
    refuse("(-9223372036854775807 - 1) / -1", "overflows");
    refuse("-(-9223372036854775807 - 1)", "overflows");
    refuse("0xffffffffffffffff", "overflows");
    refuse("1e308 * 10", "overflows");
    refuse("1 << 63", "overflows");
    refuse("1 >> 64", "shifts by 64");
    refuse("epsilon % 2", "takes integers");
    refuse("x.shape[3]", "no axis 3 at rank 3");
    refuse("x.stride[-4]", "no axis -4");
    refuse("unset", "'unset' is none");
    refuse("(int) big.size", "5000000000 does not fit int");
    refuse("(size_t) axis", "-1 does not fit size_t");
    refuse("(int8_t) 128", "(-128 to 127)");
    refuse("(float) 1e39", "does not fit float");
    refuse("(long) 1e19", "does not fit long");
}

TEST(mistakes_say_how_to_mend_them) {
    refuse("axsi + 1", "in 'axsi + 1': unknown name 'axsi'; did you mean 'axis'?");
    refuse("bgi.size", "did you mean 'big'?");
    refuse("x.szie", "did you mean 'size'?");
    refuse("ceildiv(1, 2)", "did you mean 'ceil_div'?");
    refuse("(sizet) 1", "did you mean 'size_t'?");
    refuse("(long double) 1", "unknown type 'long double'");
    refuse("x + 1", "did you mean x.size");
    refuse("x.rank = 1", "'=='");
    refuse("", "at the end");
    refuse("(1", "expected ')'");
    refuse("min(1)", "expected ','");
    refuse("ceil_div(1, 2, 3)", "expected ')'");
    refuse("8x16", "'8x16' is not a number");
    refuse("09", "not a number");
    refuse("99999999999999999999", "too large");
    refuse("'ab'", "one character");
}

static const char *repeated(const char *before, const char *after, int count) {
    static text source;
    text_truncate(&source, 0);
    for (int i = 0; i < count; i++) text_add(&source, before);
    text_add(&source, "1");
    for (int i = 0; i < count; i++) text_add(&source, after);
    return source.data;
}

TEST(nesting_and_length_are_limited) {
    const char *shapes[][2] = {{"(", ")"},   {"+", ""},       {"", "*1"},  {"(int)", ""},
                               {"0?0:", ""}, {"max(0,", ")"}, {"1?", ":0"}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        INTEGER(repeated(shapes[i][0], shapes[i][1], 64), 1);
        refuse(repeated(shapes[i][0], shapes[i][1], 65), "the limit is 64");
        refuse(repeated(shapes[i][0], shapes[i][1], 500), "the limit is 64");
    }
    INTEGER(repeated(" ", "", 4095), 1);
    refuse(repeated(" ", "", 4096), "the limit is 4096");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_literals_and_casts_are_those_of_c),
        cmocka_unit_test(a_list_gives_its_entries_and_a_number_stands_for_any),
        cmocka_unit_test(a_word_and_its_choices_are_numbers),
        cmocka_unit_test(tensors_and_variables_have_their_values),
        cmocka_unit_test(logic_stops_early),
        cmocka_unit_test(values_that_c_leaves_undefined_are_errors),
        cmocka_unit_test(mistakes_say_how_to_mend_them),
        cmocka_unit_test(nesting_and_length_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
