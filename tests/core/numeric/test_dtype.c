#include "fixture.h"

static opvet_dtype parsed(const char *name) {
    opvet_dtype dtype = 0;
    cause why;
    return dtype_parse(name, &dtype, &why) ? dtype : 0;
}

TEST(finds_each_row_by_dtype_and_by_name) {
    size_t rows = 0;
    for (; dtype_at(rows); rows++) {
        const dtype_info *info = dtype_at(rows);
        assert_ptr_equal(dtype_find(info->dtype), info);
        assert_int_equal(parsed(dtype_name(info->dtype)), info->dtype);
        assert_int_equal(info->format != NULL, opvet_dtype_is_float(info->dtype));
        assert_int_equal(info->npy[1] - '0', opvet_dtype_size(info->dtype));
    }
    assert_int_equal(rows, 13);
    assert_null(dtype_find(0));
}

TEST(takes_whole_aliases_in_any_case) {
    assert_int_equal(parsed("FP16"), OPVET_FLOAT16);
    assert_int_equal(parsed("half"), OPVET_FLOAT16);
    assert_int_equal(parsed("bf16"), OPVET_BFLOAT16);
    assert_int_equal(parsed("Float"), OPVET_FLOAT32);
    assert_int_equal(parsed("int"), OPVET_INT32);
    assert_int_equal(parsed("long"), OPVET_INT64);
    assert_int_equal(parsed("boolean"), OPVET_BOOL);
    assert_int_equal(parsed("torch.bfloat16"), OPVET_BFLOAT16);
    assert_int_equal(parsed("np.uint8"), OPVET_UINT8);
    assert_int_equal(parsed("np.float"), 0);
    assert_int_equal(parsed(""), 0);
    assert_int_equal(parsed("f1"), 0);
    assert_int_equal(parsed("fp16 f16"), 0);
    assert_int_equal(parsed("tf32"), 0);
}

TEST(suggests_the_nearest_name) {
    opvet_dtype dtype = 0;
    const float_format *format = NULL;
    cause why;
    assert_false(dtype_parse("flaot32", &dtype, &why));
    assert_contains(why.text, "'flaot32'");
    assert_contains(why.text, "'float32'");
    assert_false(float_format_parse("tf33", &format, &why));
    assert_contains(why.text, "'tf32'");
    assert_false(float_format_parse("int8", &format, &why));
}

TEST(formats_have_the_limits_of_ieee_754) {
    const float_format *format = NULL;
    cause why;
    for (size_t i = 0; i < COUNT_OF(ieee_formats); i++) {
        const ieee_format *ieee = &ieee_formats[i];
        double largest = ldexp(2 - ldexp(1, 1 - ieee->digits), ieee->bias);
        assert_true(float_format_parse(ieee->name, &format, &why));
        assert_int_equal(format->digits, ieee->digits);
        assert_near(format->precision.roundoff, ldexp(1, -ieee->digits), 0);
        assert_near(format->precision.smallest, ldexp(1, 1 - ieee->bias), 0);
        assert_near(format->precision.largest, largest, 0);
        assert_near(dtype_find(ieee->dtype)->lowest, -largest, 0);
    }
    assert_true(float_format_parse("TF32", &format, &why));
    assert_near(format->precision.roundoff, 0x1p-10, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_each_row_by_dtype_and_by_name),
        cmocka_unit_test(takes_whole_aliases_in_any_case),
        cmocka_unit_test(suggests_the_nearest_name),
        cmocka_unit_test(formats_have_the_limits_of_ieee_754),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
