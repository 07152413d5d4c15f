/* compare: each clause of the rule, passing and failing, in every lane of body and tail. */
#include "fixture.h"

enum { COUNT = 37 };

#define F16 OPVET_FLOAT16
#define BF16 OPVET_BFLOAT16
#define F32 OPVET_FLOAT32
#define F64 OPVET_FLOAT64
#define INF INFINITY
#define RIGHT false
#define WRONG true

typedef struct float_case {
    opvet_dtype dtype;
    bool wrong;
    double got, exact, error, ulps;
    array_limit limit;
} float_case;

static const float_case float_cases[] = {
    /* ULPs are those of the binade of `exact`. */
    {F16, RIGHT, 1, 1 + 0x1p-11, 0, 0.5, {.ulps = 0.5}},
    {F16, WRONG, 1, 1 + 0x1.01p-11, 0, 0x1.01p-1, {.ulps = 0.5}},
    {F16, WRONG, 2, 2 - 0x1p-10, 0, 1, {.ulps = 0.5}},
    {F16, RIGHT, 2 - 0x1p-10, 2, 0, 0.5, {.ulps = 0.5}},
    {BF16, RIGHT, -1 - 0x1p-6, -1, 0, 2, {.ulps = 2}},
    {BF16, WRONG, -1 - 0x3p-7, -1, 0, 3, {.ulps = 2}},
    {F32, RIGHT, 4 + 0x1p-21, 4, 0, 1, {.ulps = 1}},
    {F32, WRONG, 4 + 0x1p-20, 4, 0, 2, {.ulps = 1}},
    {F64, RIGHT, 1 + 0x1p-52, 1, 0, 1, {.ulps = 1}},
    {F64, WRONG, 1 + 0x1p-51, 1, 0, 2, {.ulps = 1}},
    /* Subnormals, zeros and the ends of float64. */
    {F16, RIGHT, 0x1p-24, 0, 0, 1, {.ulps = 1}},
    {F16, WRONG, 0x1p-23, 0, 0, 2, {.ulps = 1}},
    {F32, WRONG, 0, 0x1p-148, 0, 2, {.ulps = 1}},
    {F32, RIGHT, -0.0, 0, 0, 0, {0}},
    {F64, RIGHT, DBL_TRUE_MIN, 0, 0, 1, {.ulps = 1}},
    {F64, WRONG, 2 * DBL_TRUE_MIN, 0, 0, 2, {.ulps = 1}},
    {F64, RIGHT, DBL_MAX - 0x1p971, DBL_MAX, 0, 1, {.ulps = 1}},
    {F64, WRONG, 1e300, 0, 0, DBL_MAX, {.ulps = 1}},
    {F64, WRONG, -DBL_MAX, DBL_MAX, 0, DBL_MAX, {.relative = 1.5}},
    /* The other terms, and their sum. */
    {F16, RIGHT, -5, -4, 0, 256, {.relative = 0.25}},
    {F16, WRONG, -3, -4, 0, 256, {.relative = 0.24}},
    {F16, WRONG, 5, 4, 0, 256, {.relative = 0.21}},
    {F16, RIGHT, 5, 4, 0, 256, {.absolute = 1}},
    {F16, WRONG, 5, 4, 0, 256, {.absolute = 0.99}},
    {F16, RIGHT, 5, 4, 1, 256, {0}},
    {F16, WRONG, 5, 4, 0.99, 256, {0}},
    {F16, RIGHT, 5, 4, 0.25, 256, {64, 0.0625, 0.25}},
    {F16, WRONG, 5, 4, 0.24, 256, {64, 0.0625, 0.25}},
    /* An error that is not finite counts as zero. */
    {F16, WRONG, 5, 4, INF, 256, {0}},
    {F16, WRONG, 5, 4, NAN, 256, {0}},
    {F16, RIGHT, 5, 4, NAN, 256, {.absolute = 1}},
    {F16, RIGHT, 5, 4, -INF, 256, {.absolute = 1}},
    {F32, WRONG, INF, 4, INF, 0, {.overflow = 0x1.ffffffp127}},
    {F32, WRONG, NAN, 4, INF, 0, {.equal_nan = true}},
    /* A limit that overflows passes only what is finite. */
    {F16, RIGHT, 5, 4, DBL_MAX, 256, {.absolute = DBL_MAX}},
    {F16, WRONG, INF, 4, DBL_MAX, 0, {.absolute = DBL_MAX, .overflow = 65520}},
    {F64, WRONG, NAN, 4, 0, 0, {.absolute = INF, .equal_nan = true}},
    {F64, WRONG, 4, INF, 0, 0, {.relative = 1}},
    /* NaN and infinity match in kind. */
    {F32, RIGHT, NAN, NAN, NAN, 0, {.equal_nan = true}},
    {F32, WRONG, NAN, NAN, 0, 0, {.absolute = 1}},
    {BF16, WRONG, 1, NAN, 0, 0, {.absolute = 1, .equal_nan = true}},
    {BF16, WRONG, INF, NAN, 0, 0, {.absolute = 1, .equal_nan = true}},
    {F16, WRONG, NAN, INF, 0, 0, {.absolute = 1, .equal_nan = true}},
    {F16, RIGHT, -INF, -INF, INF, 0, {0}},
    {F64, RIGHT, INF, INF, 0, 0, {.ulps = 1}},
    {F16, WRONG, INF, -INF, 0, 0, {.relative = 2, .overflow = 65520}},
    {F16, WRONG, 65504, INF, 0, 0, {.ulps = 9, .overflow = 65520}},
    /* Overflow. */
    {F16, RIGHT, INF, 65504, 0, 0, {.ulps = 0.5, .overflow = 65520}},
    {F16, WRONG, INF, 65503, 0, 0, {.ulps = 0.5, .overflow = 65520}},
    {F16, RIGHT, -INF, -65000, 520, 0, {.overflow = 65520}},
    {F16, WRONG, INF, -1e9, 0, 0, {.ulps = 0.5, .overflow = 65520}},
    {F16, WRONG, NAN, 1e9, 0, 0, {.ulps = 0.5, .overflow = 65520, .equal_nan = true}},
    {F16, WRONG, INF, 1e9, 0, 0, {.ulps = 0.5, .overflow = INF}},
    {F16, WRONG, INF, 1, 0, 0, {.ulps = 0.5}},
    {F64, RIGHT, INF, DBL_MAX, 0, 0, {.ulps = 1, .overflow = INF}},
    {F64, WRONG, INF, DBL_MAX / 2, 0, 0, {.ulps = 1, .overflow = INF}},
    /* Exact. */
    {F16, RIGHT, 1, 1 + 0x1p-11, 0, 0.5, {.exact = true}},
    {F16, WRONG, 1 + 0x1p-10, 1 + 0x1p-11, 0, 0.5, {.exact = true}},
    {F32, WRONG, 1 + 0x1p-21, 1, 1, 4, {.absolute = 1, .exact = true}},
    {F32, WRONG, 0.0, -0.0, 0, 0, {.exact = true}},
    {F64, WRONG, -0.0, 0.0, 0, 0, {.exact = true}},
    {F16, RIGHT, -0.0, -0x1p-26, 0, 0.25, {.exact = true}},
    {F16, RIGHT, INF, 65520, 0, 0, {.exact = true}},
    {F16, WRONG, INF, 65519, 0, 0, {.exact = true}},
    {F64, RIGHT, NAN, NAN, 0, 0, {.exact = true}},
    {BF16, RIGHT, NAN, -NAN, 0, 0, {.exact = true}},
    {BF16, WRONG, NAN, 1, 0, 0, {.exact = true}},
    {F64, WRONG, INF, NAN, 0, 0, {.exact = true}},
};

/* What a tile should give when all but the element at `place` are equal. */
typedef struct outcome {
    size_t row, place;
    bool wrong, saw_nan;
    double ulps;
} outcome;

static void check_tile(const array_functions *array, const array_limit *limit, opvet_dtype dtype,
                       const void *got, const opvet_tile *tile, outcome expected) {
    bool wrong[COUNT];
    double ulps[COUNT];
    memset(wrong, 1, sizeof wrong);
    memset(ulps, 1, sizeof ulps);
    for (int asks = 0; asks < 3; asks++) {
        array_verdict verdict = array->compare(limit, dtype, got, tile, asks == 1 ? wrong : NULL,
                                               asks == 2 ? ulps : NULL);
        if (verdict.wrong == expected.wrong && verdict.max_ulp == expected.ulps &&
            verdict.saw_nan == expected.saw_nan) {
            continue;
        }
        fail_msg("%s, row %zu at %zu: %zu wrong, %g ULP", array->isa, expected.row, expected.place,
                 verdict.wrong, verdict.max_ulp);
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(wrong[i], i == expected.place && expected.wrong);
        assert_near(ulps[i], i == expected.place ? expected.ulps : 0, 0);
    }
}

static void check_float_case(const array_functions *array, size_t row, size_t place) {
    const float_case *one = &float_cases[row];
    double values[COUNT];
    double exact[COUNT];
    double error[COUNT] = {0};
    double got[COUNT];
    for (size_t i = 0; i < COUNT; i++) values[i] = exact[i] = (double)i - 7;
    values[place] = one->got;
    exact[place] = one->exact;
    error[place] = one->error;
    array->narrow(one->dtype, values, COUNT, got);

    opvet_tile tile = {.count = COUNT, .exact = exact, .error = error};
    outcome expected = {row, place, one->wrong, isnan(one->got), one->ulps};
    check_tile(array, &one->limit, one->dtype, got, &tile, expected);
    tile.error = NULL;
    if (one->error == 0) check_tile(array, &one->limit, one->dtype, got, &tile, expected);
}

ARRAY_TEST(judges_floats, array) {
    for (size_t row = 0; row < COUNT_OF(float_cases); row++) {
        for (size_t place = 0; place < COUNT; place++) check_float_case(array, row, place);
    }
}

static const struct {
    opvet_dtype dtype;
    bool wrong;
    int64_t got, exact;
    double ulps;
    array_limit limit;
} integer_cases[] = {
    {OPVET_INT8, RIGHT, -128, -128, 0, {0}},
    {OPVET_INT8, WRONG, -128, 128, 256, {.ulps = 0.5}},
    {OPVET_INT16, WRONG, 4, 5, 1, {.ulps = 0.5}},
    {OPVET_INT16, RIGHT, 4, 5, 1, {.ulps = 1}},
    {OPVET_UINT16, WRONG, 4, 5, 1, {.ulps = 1, .exact = true}},
    {OPVET_INT32, RIGHT, -130, -100, 30, {.relative = 0.25, .absolute = 5}},
    {OPVET_INT32, WRONG, -131, -100, 31, {.relative = 0.25, .absolute = 5}},
    {OPVET_INT32, WRONG, 1, 2, 1, {.absolute = NAN}},
    {OPVET_INT64, WRONG, INT64_MAX - 1, INT64_MAX, 1, {0}},
    {OPVET_INT64, WRONG, INT64_MIN, INT64_MAX, 0x1p64, {.absolute = 1}},
    {OPVET_INT64, RIGHT, INT64_MIN, INT64_MAX, 0x1p64, {.absolute = 1e30}},
    {OPVET_INT64, WRONG, (INT64_C(1) << 60) + 1, 0, 0x1p60, {.absolute = 0x1p60}},
    {OPVET_UINT64, RIGHT, INT64_MIN, INT64_MAX, 1, {.absolute = 1}},
    {OPVET_UINT64, WRONG, -1, 0, 0x1p64, {.absolute = 1}},
    {OPVET_BOOL, WRONG, 0, 1, 1, {.exact = true}},
    {OPVET_BOOL, WRONG, 0xff, 1, 254, {.exact = true}},
    {OPVET_BOOL, WRONG, 2, 1, 1, {.absolute = 1}},
};

ARRAY_TEST(judges_integers, array) {
    for (size_t row = 0; row < COUNT_OF(integer_cases); row++) {
        opvet_dtype dtype = integer_cases[row].dtype;
        size_t size = opvet_dtype_size(dtype);
        for (size_t place = 0; place < COUNT; place++) {
            int64_t got[COUNT] = {0};
            int64_t exact[COUNT] = {0};
            memcpy((char *)got + place * size, &integer_cases[row].got, size);
            exact[place] = integer_cases[row].exact;
            opvet_tile tile = {.count = COUNT, .integers = exact};
            outcome expected = {row, place, integer_cases[row].wrong, false,
                                integer_cases[row].ulps};
            check_tile(array, &integer_cases[row].limit, dtype, got, &tile, expected);
        }
    }
}

ARRAY_TEST(counts_every_wrong_element_of_a_long_tile, array) {
    enum { LONG = 3001 };
    static float floats[LONG];
    static int32_t integers[LONG];
    static const double exact[LONG];
    static const int64_t exact_integers[LONG];
    for (size_t i = 0; i < LONG; i += 30) floats[i] = (float)(integers[i] = 1);
    opvet_tile tile = {.count = LONG, .exact = exact, .integers = exact_integers};
    array_limit limit = {.ulps = 0.5};
    assert_int_equal(array->compare(&limit, F32, floats, &tile, NULL, NULL).wrong, 101);
    assert_int_equal(array->compare(&limit, OPVET_INT32, integers, &tile, NULL, NULL).wrong, 101);
}

TEST(gives_the_limit_for_messages) {
    array_limit limit = {.ulps = 64, .relative = 0.0625, .absolute = 0.25};
    assert_near(array_limit_of(&limit, F16, -4, 0.25), 1, 0);
    assert_near(array_limit_of(&limit, F16, -4, INF), 0.75, 0);
    assert_near(array_limit_of(&(array_limit){.ulps = 2}, F16, 0, 0), 0x1p-23, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(judges_floats),
        cmocka_unit_test(judges_integers),
        cmocka_unit_test(counts_every_wrong_element_of_a_long_tile),
        cmocka_unit_test(gives_the_limit_for_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
