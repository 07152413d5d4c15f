#include "fixture.h"

TEST(a_call_that_cannot_be_right_says_why) {
    const struct {
        test given;
        const char *cause;
    } table[] = {
        {{.call = "f(x)"}, "can't write y"},
        {{.call = "x = f(y)"}, "x is no output"},
        {{.call = "f(z, y)"}, "'z'"},
        {{.call = "f(x, y)", .buffers = ONE("x", "1", .dtype = OPVET_INT8)}, "of that name"},
        {{.call = "f(x, y)", .buffers = ONE("a-b", "1", .dtype = OPVET_INT8)}, "no name in C"},
        {{.call = "f(x, y)", .inits = ONE("x", "0")}, "no output 'x'"},
        {{.call = "f(x, y)", .inits = ONE("y", "1")}, "no input '1'"},
        {{.call = "f(x, y)", .layouts = ONE("z", .column_major = true)}, "no tensor 'z'"},
        {{.call = "f(x, y)", .defines = ONE("N", "x.size")}, "no `source`"},
        {{.requirement = "x.size >"}, "a.ini:1: "},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        assert_contains(refused(UNARY, table[i].given), table[i].cause);
}

TEST(a_kernel_gets_strides_where_it_is_told_them) {
    static const struct {
        const char *call;
        bool a, y;
    } table[] = {{"f(a, b, y, (int) a.stride[0])", true, false},
                 {"f(a, b, y, (int) y.stride[0])", false, true},
                 {"y[i] = f(a[i], b[i])", true, true}};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        must_bind(BINARY, (test){.call = table[i].call, .supports = OPVET_SUPPORTS_STRIDES});
        assert_true(bound.tensors[0].may_stride == table[i].a);
        assert_true(bound.tensors[2].may_stride == table[i].y);
    }
}

TEST(a_macro_brings_an_attribute_to_the_kernel) {
    test given = {.shapes = LIST("3x5"), .call = "f(x, y)", .sources = LIST("k.c")};
    given.defines = (members)ONE("AXIS", "axis");
    assert_contains(walked(TOTAL, given), "attr.axis=1");
    assert_int_equal(case_count, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_cannot_be_right_says_why),
        cmocka_unit_test(a_kernel_gets_strides_where_it_is_told_them),
        cmocka_unit_test(a_macro_brings_an_attribute_to_the_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
