#include "base/text.h"
#include "sample.h"

static call parsed;
static opvet_argument arguments[CALL_MAX_ARGUMENTS];

static void accept(const char *source) {
    if (!parse_and_bind(source, &parsed, arguments)) fail_msg("%s", why.text);
}

static void refuse(const char *source, const char *part) {
    if (parse_and_bind(source, &parsed, arguments)) fail_msg("%s was accepted", source);
    assert_contains(why.text, part);
}

TEST(tensors_pass_their_pointers) {
    accept(" f ( x,(const float *) big, NULL, (ns::half *__restrict) 0, (int) keep ) ;");
    assert_string_equal(parsed.symbol, "f");
    assert_true(parsed.form == CALL_PLAIN && parsed.result == -1 && parsed.argument_count == 5);
    assert_true(parsed.passed == 5 && parsed.variables == 4);
    assert_string_equal(parsed.arguments[1].source, "(const float *) big");
    const opvet_tensor *expected[] = {&tensors[0], &tensors[2], NULL, NULL};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_true(arguments[i].kind == OPVET_ARGUMENT_POINTER &&
                    arguments[i].tensor == expected[i]);
}

TEST(values_have_their_c_types) {
    static const struct {
        const char *source;
        opvet_dtype dtype;
        uint64_t bits;
    } rows[] = {
        {"f(1)", OPVET_INT32, 1},
        {"f(-1)", OPVET_INT32, UINT64_MAX},
        {"f(1u)", OPVET_UINT32, 1},
        {"f(1L)", OPVET_INT64, 1},
        {"f(2147483648)", OPVET_INT64, 0x80000000},
        {"f(0x80000000)", OPVET_UINT32, 0x80000000},
        {"f(0xffffffffffffffff)", OPVET_UINT64, UINT64_MAX},
        {"f('N')", OPVET_INT32, 'N'},
        {"f(',')", OPVET_INT32, ','},
        {"f(-1.0f)", OPVET_FLOAT32, 0xbf800000},
        {"f(1.0)", OPVET_FLOAT64, 0x3ff0000000000000},
        {"f((float) epsilon)", OPVET_FLOAT32, 0x3e800000},
        {"f((float) 1 / x.shape[0])", OPVET_FLOAT32, 0x3f000000},
        {"f((size_t) big.size * 2)", OPVET_UINT64, 10000000000},
        {"f((short) max(x.cols, 1) + 1)", OPVET_INT16, 6},
        {"f((int) (axis * axis))", OPVET_INT32, 1},
        {"f((bool) keep)", OPVET_BOOL, 1},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        accept(rows[i].source);
        assert_int_equal(arguments[0].kind, OPVET_ARGUMENT_VALUE);
        assert_int_equal(arguments[0].dtype, rows[i].dtype);
        assert_int_equal(arguments[0].bits, rows[i].bits);
    }
}

TEST(results_are_returned_whole_or_by_element) {
    accept("y = dot(x, 1)");
    assert_true(parsed.form == CALL_RETURNS && parsed.result == 1 && parsed.passed == 3);
    accept("big[n] = powf(x[n], 2.0f)");
    assert_true(parsed.form == CALL_ELEMENTS && parsed.result == 2);
    assert_true(arguments[0].kind == OPVET_ARGUMENT_ELEMENT && arguments[0].tensor == &tensors[0]);
    assert_int_equal(arguments[0].dtype, OPVET_FLOAT32);
}

TEST(symbols_may_be_those_of_cxx) {
    accept("ns::f()");
    assert_string_equal(parsed.symbol, "ns::f");
    accept("y = ::f<vector<float>, 4> (x)");
    assert_string_equal(parsed.symbol, "::f<vector<float>, 4>");
}

TEST(mistakes_say_how_to_mend_them) {
    refuse("f(x, x.size)", "missing cast");
    assert_contains(why.text, "(size_t) x.size");
    refuse("f(x.rows * 2)", "(size_t) (x.rows * 2)");
    refuse("f((axis * keep))", "as in (int) (axis * keep)");
    refuse("f(epsilon)", "(float)");
    refuse("f(2 * (int) x.size)", "missing cast");
    refuse("f(min((int) x.size, 1))", "missing cast");
    refuse("f((int) x.size * 100000000)", "3000000000 does not fit int");
    refuse("f((int) x.cols * 0.5)", "2.5 does not fit int");
    refuse("f(-1u)", "does not fit unsigned");
    refuse("f(bgi)", "did you mean 'big'?");
    refuse("z = f(x)", "unknown tensor 'z'");
    refuse("x = f(y)", "30 elements");
    refuse("f(x[i])", "only in the form y[i] = f(x[i])");
    refuse("y[i] = f(x[j])", "x[i]");
    refuse("f", "expected '('");
    refuse("f(x", "expected ',' or ')'");
    refuse("f(x,)", "expected a number or a name");
    refuse("f(x) + 1", "nothing after the call");
    refuse("f<int(x)", "no '>'");
}

TEST(arguments_are_limited) {
    text source = {0};
    text_add(&source, "f(x)");
    for (int count = 1; count <= CALL_MAX_ARGUMENTS; count++) {
        accept(source.data);
        text_truncate(&source, source.length - 1);
        text_add(&source, ", x)");
    }
    refuse(source.data, "at most 64 arguments");
    text_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tensors_pass_their_pointers),
        cmocka_unit_test(values_have_their_c_types),
        cmocka_unit_test(results_are_returned_whole_or_by_element),
        cmocka_unit_test(symbols_may_be_those_of_cxx),
        cmocka_unit_test(mistakes_say_how_to_mend_them),
        cmocka_unit_test(arguments_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
