#include <float.h>

#include "fixture.h"

enum { F16 = OPVET_FLOAT16, BF16 = OPVET_BFLOAT16, F32 = OPVET_FLOAT32, F64 = OPVET_FLOAT64 };

typedef struct row {
    opvet_dtype dtype;
    char compute[12];
    double exact, error, got;
    bool passes;
} row;

static void check_rows(test asked, uint32_t traits, const row *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        set_up(rows[i].dtype, 1, 1);
        op.traits = traits;
        exact[0] = rows[i].exact, error[0] = rows[i].error;
        if (!opvet_dtype_is_float(output.dtype)) integers[0] = (int64_t)rows[i].exact;
        give(0, rows[i].got);
        hearing matter = hearing_of(asked, rows[i].compute);
        if (heard(&matter, 1).wrong[0].count != !rows[i].passes) fail_msg("row %zu", i);
    }
}

TEST(the_default_is_half_an_ulp_the_error_and_four_normals) {
    static const row rows[] = {
        {F32, "f32", 1 + 0x1p-24, 0, 1, true},
        {F32, "f32", 1 + 0x1.01p-24, 0, 1, false},
        {F32, "f32", 1, 0x3p-24, 1 + 0x1p-22, true},
        {F32, "f32", 1, 0x2p-24, 1 + 0x1p-22, false},
        {F16, "f32", 1 + 0x1p-11, 0, 1, true},
        {F16, "f32", 1, 0, 1 + 0x1p-10, false},
        {BF16, "f32", 1, 0, 1 + 0x1p-7, false},
        {F64, "f64", 1, 0, 1 + 0x1p-52, false},
        {F32, "f32", 4 * FLT_MIN, 0, 0, true},
        {F32, "f32", 4.1 * FLT_MIN, 0, 0, false},
        {F16, "f32", 0x1p-24, 0, 0, false},
        {F16, "f16", 0x1p-14, 0, 0, true},
        {F16, "f16", 0x1.1p-14, 0, 0, false},
        {F32, "f32", 0, 0, -0.0, true},
        {F32, "f32", 1, INFINITY, 2, false},
        {F32, "f32", 1, NAN, 2, false},
        {F32, "f32", 1, NAN, 1, true},
        {OPVET_INT32, "f32", 1 << 30, 9, (1 << 30) + 1, false},
        {OPVET_INT8, "f32", -128, 0, -128, true},
    };
    check_rows(PLAIN, 0, rows, COUNT_OF(rows));
}

TEST(nan_and_infinity_match_in_kind) {
    static const row rows[] = {
        {F32, "f32", NAN, 0, -NAN, true},
        {F32, "f32", NAN, 0, INFINITY, false},
        {F32, "f32", NAN, 1e300, 0, false},
        {F32, "f32", 1, 1e300, NAN, false},
        {F32, "f32", INFINITY, 0, INFINITY, true},
        {F32, "f32", INFINITY, 0, -INFINITY, false},
        {F32, "f32", INFINITY, INFINITY, FLT_MAX, false},
        {F32, "f32", INFINITY, 0, NAN, false},
    };
    check_rows(PLAIN, 0, rows, COUNT_OF(rows));
    check_rows((test){.equal_nan = false}, 0, &(row){F32, "f32", NAN, 0, NAN, false}, 1);
}

TEST(infinity_passes_where_the_output_or_the_arithmetic_overflows) {
    static const row rows[] = {
        {F16, "f32", 65520, 0, INFINITY, true},     {F16, "f32", 65490, 0, INFINITY, false},
        {F16, "f32", 65490, 20, INFINITY, true},    {F16, "f32", 1e6, 0, -INFINITY, false},
        {F16, "f32", 1e6, 0, 65504, false},         {F32, "f32", -1e39, 0, -INFINITY, true},
        {F32, "f32", 3e38, 0, INFINITY, false},     {F64, "f64", 1e308, 0, INFINITY, false},
        {F32, "tf32", 1e39, 0, INFINITY, true},     {F32, "bf16", 1e39, 0, INFINITY, true},
        {F64, "f32", -1e39, 0, -INFINITY, true},    {F64, "f32", 3e38, 0, INFINITY, false},
        {F32, "f16", 65520, 0, INFINITY, true},     {F32, "f16", 65500, 0, INFINITY, false},
        {F32, "f16", 65500, 30, INFINITY, true},    {F32, "f16", 1e6, 0, -INFINITY, false},
        {F32, "f16", 1e6, 0, NAN, false},           {F32, "f16", 1e6, 0, 1e6, true},
        {F32, "f16", 1, INFINITY, INFINITY, false}, {F32, "f16", NAN, 0, INFINITY, false},
    };
    check_rows(PLAIN, 0, rows, COUNT_OF(rows));
}

TEST(exact_operators_compare_bits) {
    static const row rows[] = {
        {F32, "f32", 0, 0, -0.0, false},        {F32, "f32", 0x1p-149, 0, 0, false},
        {F32, "f32", 1, 1, 1 + 0x1p-23, false}, {F16, "f32", NAN, 0, -NAN, true},
        {F16, "f32", -0.0, 0, -0.0, true},      {F32, "f16", 1e6, 0, INFINITY, false},
        {OPVET_BOOL, "f32", 1, 0, 0, false},
    };
    check_rows(PLAIN, OPVET_EXACT, rows, COUNT_OF(rows));
}

/* numpy.isclose(got, exact, rtol=0.25, atol=0.5, equal_nan=True) */
TEST(allclose_replaces_the_default) {
    static const row rows[] = {
        {F32, "f32", 4, 0, 5.5, true},        {F32, "f32", 4, 9, 5.5 + 0x1p-21, false},
        {F32, "f32", 4, 0, 2.5, true},        {F32, "f32", 2.5, 0, 4, false},
        {F32, "f32", NAN, 0, NAN, true},      {F32, "f32", INFINITY, 0, 3e38, false},
        {OPVET_INT32, "f32", 8, 0, 10, true}, {OPVET_INT32, "f32", 8, 0, 11, false},
    };
    test asked = {.rtol = {true, 0.25}, .atol = {true, 0.5}, .equal_nan = true};
    check_rows(asked, 0, rows, COUNT_OF(rows));
    check_rows(asked, OPVET_EXACT, rows, COUNT_OF(rows));
    static const row no_atol[] = {{F32, "f32", FLT_MIN, 0, 0, false},
                                  {F16, "f32", 0x1p-26, 0, 0, true}};
    check_rows((test){.rtol = {true, 0.25}}, 0, no_atol, COUNT_OF(no_atol));
}

TEST(a_limit_in_ulps_is_of_the_output) {
    static const row rows[] = {
        {F32, "f32", 1, 0, 1 + 0x4p-23, true}, {F32, "f32", 1, 1, 1 + 0x5p-23, false},
        {F16, "f32", 2, 0, 2 + 0x4p-9, true},  {F16, "f32", 2, 0, 2 + 0x5p-9, false},
        {F32, "f32", 0, 0, 0x4p-149, true},    {F32, "f32", 0, 0, 0x5p-149, false},
    };
    check_rows((test){.ulp = {true, 4}}, 0, rows, COUNT_OF(rows));
}

TEST(a_kernel_that_flushes_may_lose_subnormals_only) {
    static const row rows[] = {{F16, "f32", 0x1.ffp-15, 0, 0, true},
                               {F16, "f32", 0x1.1p-14, 0, 0, false}};
    check_rows((test){.flushes = true}, 0, rows, COUNT_OF(rows));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_half_an_ulp_the_error_and_four_normals),
        cmocka_unit_test(nan_and_infinity_match_in_kind),
        cmocka_unit_test(infinity_passes_where_the_output_or_the_arithmetic_overflows),
        cmocka_unit_test(exact_operators_compare_bits),
        cmocka_unit_test(allclose_replaces_the_default),
        cmocka_unit_test(a_limit_in_ulps_is_of_the_output),
        cmocka_unit_test(a_kernel_that_flushes_may_lose_subnormals_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
