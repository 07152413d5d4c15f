/* widen, narrow, round and fill. */
#include "fixture.h"

enum { PATTERNS = 65536 };

ARRAY_TEST(widens_and_narrows_every_16_bit_pattern, array) {
    static uint16_t patterns[PATTERNS];
    static uint16_t again[PATTERNS];
    static double values[PATTERNS];
    for (size_t i = 0; i < PATTERNS; i++) patterns[i] = (uint16_t)i;
    for (const ieee_format *format = ieee_formats; format < ieee_formats + 2; format++) {
        array->widen(format->dtype, patterns, PATTERNS, values);
        array->narrow(format->dtype, values, PATTERNS, again);
        for (size_t i = 0; i < PATTERNS; i++) {
            double expected = ieee_decode(format, patterns, i);
            assert_true(is_same(values[i], expected));
            assert_true(is_same(ieee_decode(format, again, i), expected));
        }
    }
}

/* In each binade from far below the subnormals to past the largest: ties to both sides, and their
 * neighbours, which rounding by way of float would take for ties. */
static size_t hard_values(const ieee_format *format, double *values) {
    static const double special[] = {0, INFINITY, NAN, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 1e200};
    size_t count = COUNT_OF(special);
    memcpy(values, special, sizeof special);
    uint64_t full_nan = INT64_MAX;
    memcpy(&values[count++], &full_nan, sizeof full_nan);
    int bias = format->bias < 200 ? format->bias : 200;
    for (int exponent = -bias - format->digits - 2; exponent <= bias + 2; exponent++) {
        double half_ulp = ldexp(1, (exponent > -bias ? exponent : 1 - bias) - format->digits);
        double start = ldexp(1, exponent);
        double ties[] = {start, start + half_ulp, start + 3 * half_ulp, 2 * start - half_ulp};
        for (size_t i = 0; i < COUNT_OF(ties); i++) {
            values[count++] = nextafter(ties[i], 0);
            values[count++] = ties[i];
            values[count++] = nextafter(ties[i], INFINITY);
        }
    }
    for (size_t i = 0; i < count; i++) values[count + i] = -values[i];
    return 2 * count;
}

static void check_rounding(const array_functions *array, const ieee_format *ieee) {
    static double values[12000];
    static double rounded[12000];
    static double elements[12000];
    static double widened[12000];
    const float_format *format = NULL;
    cause why;
    assert_true(float_format_parse(ieee->name, &format, &why));
    size_t count = hard_values(ieee, values);
    memcpy(rounded, values, sizeof values);
    array->round(format, rounded, count);
    if (ieee->dtype) {
        array->narrow(ieee->dtype, values, count, elements);
        array->widen(ieee->dtype, elements, count, widened);
    }
    for (size_t i = 0; i < count; i++) {
        double expected = ieee_round(ieee, values[i]);
        bool right = is_same(rounded[i], expected);
        if (ieee->dtype) {
            right &= is_same(ieee_decode(ieee, elements, i), expected);
            right &= is_same(widened[i], expected);
        }
        if (!right) fail_msg("%s %s: %a is %a", array->isa, ieee->name, values[i], expected);
    }
}

ARRAY_TEST(rounds_once_as_mpfr_does, array) {
    for (size_t i = 0; i < COUNT_OF(ieee_formats); i++) check_rounding(array, &ieee_formats[i]);
    check_rounding(array, &(ieee_format){"tf32", 0, 11, 127});
}

enum { REPEATS = 67 }; /* enough for a vector's body and its tail */

ARRAY_TEST(truncates_and_saturates_integers, array) {
    static const struct {
        opvet_dtype dtype;
        double value;
        int64_t expected;
    } rows[] = {
        {OPVET_INT8, -1.9, -1},
        {OPVET_INT8, 127.9, 127},
        {OPVET_INT8, 128, 127},
        {OPVET_INT8, -INFINITY, -128},
        {OPVET_INT8, NAN, 0},
        {OPVET_UINT8, -3, 0},
        {OPVET_UINT8, 256, 255},
        {OPVET_INT16, -4e4, INT16_MIN},
        {OPVET_UINT16, 7e4, UINT16_MAX},
        {OPVET_INT32, 0x1p31, INT32_MAX},
        {OPVET_INT32, -1e30, INT32_MIN},
        {OPVET_UINT32, 4e9, 4000000000},
        {OPVET_UINT32, 5e9, UINT32_MAX},
        {OPVET_UINT32, -1, 0},
        {OPVET_INT64, 0x1p63, INT64_MAX},
        {OPVET_INT64, 0x1p63 - 1024, INT64_MAX - 1023},
        {OPVET_INT64, -1e19, INT64_MIN},
        {OPVET_INT64, NAN, 0},
        {OPVET_UINT64, 0x1p63, INT64_MIN},
        {OPVET_UINT64, 0x1p64, -1},
        {OPVET_UINT64, 0x1p64 - 2048, -2048},
        {OPVET_UINT64, -5, 0},
        {OPVET_UINT64, NAN, 0},
        {OPVET_BOOL, 7, 1},
        {OPVET_BOOL, 0, 0},
    };
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        double values[REPEATS];
        int64_t elements[REPEATS];
        int64_t integers[REPEATS];
        for (size_t i = 0; i < REPEATS; i++) values[i] = rows[row].value;
        array->narrow(rows[row].dtype, values, REPEATS, elements);
        array->widen_integers(rows[row].dtype, elements, REPEATS, integers);
        for (size_t i = 0; i < REPEATS; i++) assert_int_equal(integers[i], rows[row].expected);
    }
}

ARRAY_TEST(wraps_and_widens_integers, array) {
    static const struct {
        opvet_dtype dtype;
        int64_t value;
        double expected;
    } rows[] = {
        {OPVET_INT8, 200, -56},
        {OPVET_UINT8, -1, 255},
        {OPVET_INT16, 40000, -25536},
        {OPVET_UINT16, -2, 65534},
        {OPVET_INT32, 0x180000000, -0x1p31},
        {OPVET_UINT32, -1, 0x1p32 - 1},
        {OPVET_INT64, INT64_MIN, -0x1p63},
        {OPVET_UINT64, -1, 0x1p64},
        {OPVET_BOOL, 2, 0},
        {OPVET_BOOL, -1, 1},
    };
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        int64_t integers[REPEATS];
        int64_t elements[REPEATS];
        double values[REPEATS];
        for (size_t i = 0; i < REPEATS; i++) integers[i] = rows[row].value;
        array->narrow_integers(rows[row].dtype, integers, REPEATS, elements);
        array->widen(rows[row].dtype, elements, REPEATS, values);
        for (size_t i = 0; i < REPEATS; i++) assert_near(values[i], rows[row].expected, 0);
    }
    int64_t byte = 0;
    array->widen_integers(OPVET_BOOL, "\xff", 1, &byte);
    assert_int_equal(byte, 255);
}

ARRAY_TEST(fills_at_every_alignment, array) {
    const uint64_t bits = 0x0807060504030201;
    for (size_t size = 1; size <= 8; size *= 2) {
        for (size_t start = 0; start < 64; start += size) {
            for (size_t count = 0; count * size < 400; count += 1 + count / 4) {
                _Alignas(64) uint8_t got[512] = {0};
                uint8_t expected[512] = {0};
                for (size_t i = 0; i < count * size; i++) expected[start + i] = 1 + i % size;
                array->fill(bits, size, count, got + start);
                assert_int_equal(memcmp(got, expected, sizeof got), 0);
            }
        }
    }
}

static void check_within_fences(const array_functions *array, const dtype_info *info,
                                size_t count) {
    size_t size = opvet_dtype_size(info->dtype);
    void *elements = fenced_new(count * size);
    double *values = fenced_new(count * 8);
    int64_t *integers = fenced_new(count * 8);
    array->fill(1, size, count, elements);
    array->draw(&(opvet_distribution){0}, 1, 2, 3, count, info->dtype, elements);
    array->random(1, 2, 3, 2 * count, (uint32_t *)values);
    array->widen(info->dtype, elements, count, values);
    if (info->format) {
        array->round(info->format, values, count);
        array->narrow(info->dtype, values, count, elements);
    } else {
        array->narrow(info->dtype, values, count, elements);
        array->widen_integers(info->dtype, elements, count, integers);
        array->narrow_integers(info->dtype, integers, count, elements);
    }
    opvet_tile tile = {.count = count, .exact = values, .error = values, .integers = integers};
    array_limit limit = {.absolute = 100};
    assert_int_equal(array->compare(&limit, info->dtype, elements, &tile, NULL, NULL).wrong, 0);
    array->math(OPVET_EXP, info->dtype, values, count, values);
    fenced_free(elements, count * size);
    fenced_free(values, count * 8);
    fenced_free(integers, count * 8);
}

ARRAY_TEST(touches_nothing_past_the_count, array) {
    for (size_t i = 0; dtype_at(i); i++) {
        for (size_t count = 0; count < 70; count++) check_within_fences(array, dtype_at(i), count);
    }
}

ARRAY_TEST(finds_each_stray_in_each_lane, array) {
    enum { NEVER, IF_FINITE, ALWAYS, COUNT = 19 };
    static const struct {
        double value, rounded;
        int strays;
    } odd[] = {{-2, -2, NEVER},       {3, 3, NEVER},
               {0, 0, NEVER},         {-0.25, -0.25, NEVER},
               {3.5, 3.5, ALWAYS},    {-2.5, -2.5, ALWAYS},
               {0.1, 0.1, ALWAYS},    {1.1, 1, ALWAYS},
               {NAN, NAN, IF_FINITE}, {-INFINITY, -INFINITY, IF_FINITE}};
    for (size_t trial = 0; trial < 2 * COUNT_OF(odd) * COUNT; trial++) {
        size_t at = trial / 2 % COUNT, kind = trial / 2 / COUNT;
        array_range range = {-2, 3, 0.25, trial % 2};
        double values[COUNT], rounded[COUNT];
        for (size_t i = 0; i < COUNT; i++) values[i] = rounded[i] = i < COUNT - 1 ? 1 : 9;
        values[at] = odd[kind].value;
        rounded[at] = odd[kind].rounded;
        size_t is_stray = odd[kind].strays >= (range.is_finite ? IF_FINITE : ALWAYS);
        uint16_t places[COUNT];
        size_t found = array->find_strays(&range, values, rounded, COUNT, places);
        assert_int_equal(found, is_stray + (at < COUNT - 1));
        if (is_stray) assert_int_equal(places[0], at);
        if (found) assert_int_equal(places[found - 1], COUNT - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(widens_and_narrows_every_16_bit_pattern),
        cmocka_unit_test(rounds_once_as_mpfr_does),
        cmocka_unit_test(truncates_and_saturates_integers),
        cmocka_unit_test(wraps_and_widens_integers),
        cmocka_unit_test(fills_at_every_alignment),
        cmocka_unit_test(finds_each_stray_in_each_lane),
        cmocka_unit_test(touches_nothing_past_the_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
