/* random and draw. */
#include "base/hash.h"
#include "fixture.h"

#include <Random123/philox.h>

enum { SAMPLE = 1 << 18 };

/* Random123's own scalar code, at the place that isa/random.c documents. */
static uint32_t philox_word(uint64_t seed, uint32_t stream, uint64_t index) {
    uint64_t n = index / 32 * 8 + index % 16 / 2;
    philox4x32_ctr_t counter = {{(uint32_t)n, (uint32_t)(n >> 32), stream, 0}};
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    return philox4x32_R(8, counter, key).v[index % 32 / 16 * 2 + index % 2];
}

ARRAY_TEST(gives_the_words_of_random123, array) {
    const uint64_t seed = 0xfedcba98f6543210;
    const uint64_t firsts[] = {0, 5, (UINT64_C(1) << 34) - 300, UINT64_MAX - 1500};
    uint32_t words[1500];
    for (size_t k = 0; k < COUNT_OF(firsts); k++) {
        array->random(seed, 0x89abcdef, firsts[k], COUNT_OF(words), words);
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            assert_int_equal(words[i], philox_word(seed, 0x89abcdef, firsts[k] + i));
        }
    }
}

ARRAY_TEST(draws_the_same_bits_in_any_build_and_split, array) {
    enum { COUNT = 3000 };
    static const opvet_distribution distributions[] = {
        {OPVET_DISTRIBUTION_DEFAULT}, {OPVET_NORMAL, 1, 100},      {OPVET_NORMAL, 0, 1e-5},
        {OPVET_NORMAL, 0, 5e4},       {OPVET_NORMAL, 0, 1e38},     {OPVET_UNIFORM, -1, 1},
        {OPVET_UNIFORM, 0, 1e-40},    {OPVET_UNIFORM, -1e18, 3e9}, {OPVET_UNIFORM, -1e300, 1e300},
    };
    static uint64_t whole[COUNT];
    static uint64_t pieces[COUNT];
    const uint64_t first = (UINT64_C(1) << 34) - 1001;
    for (size_t row = 0; dtype_at(row); row++) {
        opvet_dtype dtype = dtype_at(row)->dtype;
        size_t size = opvet_dtype_size(dtype);
        for (size_t k = 0; k < COUNT_OF(distributions); k++) {
            array_at(0)->draw(&distributions[k], 7, 3, first, COUNT, dtype, whole);
            for (size_t done = 0, part = 1; done < COUNT; done += part, part += part / 2 + 1) {
                array->draw(&distributions[k], 7, 3, first + done, size_min(part, COUNT - done),
                            dtype, (char *)pieces + done * size);
            }
            assert_int_equal(memcmp(whole, pieces, COUNT * size), 0);
        }
    }
}

static const double *sample(opvet_distribution distribution, opvet_dtype dtype) {
    static double elements[SAMPLE];
    static double values[SAMPLE];
    array_best()->draw(&distribution, 11, 0, 0, SAMPLE, dtype, elements);
    array_best()->widen(dtype, elements, SAMPLE, values);
    return values;
}

/* Within five standard deviations of a binomial. */
static void check_share(const double *values, double low, double high, double expected) {
    double inside = 0;
    for (size_t i = 0; i < SAMPLE; i++) inside += values[i] >= low && values[i] <= high;
    assert_near(inside / SAMPLE, expected, 5 * sqrt(expected * (1 - expected) / SAMPLE));
}

TEST(normals_follow_the_normal_distribution) {
    const opvet_dtype dtypes[] = {OPVET_FLOAT16, OPVET_FLOAT32, OPVET_FLOAT64};
    for (size_t k = 0; k < COUNT_OF(dtypes); k++) {
        const double *values = sample((opvet_distribution){OPVET_NORMAL, 1, 2}, dtypes[k]);
        for (int halves = -8; halves <= 8; halves++) {
            check_share(values, -INFINITY, 1 + halves, erfc(-halves / 2.0 / M_SQRT2) / 2);
        }
        check_share(values, -13, 15, 1);
    }
}

TEST(the_two_normals_of_a_pair_are_independent) {
    const double *values = sample((opvet_distribution){0}, OPVET_FLOAT32);
    double product = 0;
    double squares = 0;
    for (size_t i = 0; i < SAMPLE; i++) {
        double pair = values[i] * values[i ^ 16];
        product += pair / SAMPLE;
        squares += pair * pair / SAMPLE;
    }
    assert_near(product, 0, 0.015);
    assert_near(squares, 1, 0.04);
}

TEST(uniforms_are_even_and_stay_within_their_ends) {
    for (size_t k = 0; k < COUNT_OF(ieee_formats); k++) {
        const ieee_format *format = &ieee_formats[k];
        const double *values = sample((opvet_distribution){OPVET_UNIFORM, -1, 3}, format->dtype);
        check_share(values, -1, 3, 1);
        check_share(values, -1, 0, 0.25);
        values = sample((opvet_distribution){OPVET_UNIFORM, 0.1, 0.1000001}, format->dtype);
        check_share(values, ieee_round(format, 0.1), ieee_round(format, 0.1000001), 1);
        double largest = dtype_find(format->dtype)->highest;
        values = sample((opvet_distribution){OPVET_UNIFORM, -largest, largest}, format->dtype);
        check_share(values, -largest, largest, 1);
        check_share(values, 0, largest, 0.5);
    }
}

TEST(the_last_digit_is_random) {
    const opvet_distribution distributions[] = {{OPVET_UNIFORM, -1, 1}, {OPVET_NORMAL, 0, 1}};
    for (size_t k = 0; k < COUNT_OF(ieee_formats); k++) {
        for (size_t d = 0; d < COUNT_OF(distributions); d++) {
            const double *values = sample(distributions[d], ieee_formats[k].dtype);
            double odd = 0;
            for (size_t i = 0; i < SAMPLE; i++) {
                odd += (double)(bits_of(values[i]) >> (53 - ieee_formats[k].digits) & 1);
            }
            assert_near(odd / SAMPLE, 0.5, 0.02);
        }
    }
}

TEST(uniform_integers_reach_both_ends) {
    const double *values = sample((opvet_distribution){OPVET_UNIFORM, -128, 127}, OPVET_INT8);
    check_share(values, -128, -128, 1.0 / 256);
    check_share(values, 0, 0, 1.0 / 256);
    check_share(values, 127, 127, 1.0 / 256);
    values = sample((opvet_distribution){0}, OPVET_INT32);
    check_share(values, -100, 100, 1);
    check_share(values, 100, 100, 1.0 / 201);
    values = sample((opvet_distribution){OPVET_UNIFORM, -0x1p63, 0x1p63}, OPVET_INT64);
    check_share(values, 0x1p62, 0x1p63, 0.25);
    values = sample((opvet_distribution){OPVET_UNIFORM, 0, 0x1.8p63}, OPVET_UINT64);
    check_share(values, 0x1p63, 0x1.8p63, 1.0 / 3);
    values = sample((opvet_distribution){OPVET_NORMAL, 5, 1}, OPVET_BOOL);
    check_share(values, 0, 1, 1);
    check_share(values, 1, 1, 0.5);
}

TEST(normal_integers_are_truncated_and_wrapped) {
    check_share(sample((opvet_distribution){OPVET_NORMAL, 200.5, 0.01}, OPVET_INT8), -56, -56, 1);
    check_share(sample((opvet_distribution){OPVET_NORMAL, -1.5, 0.01}, OPVET_UINT8), 255, 255, 1);
    check_share(sample((opvet_distribution){OPVET_NORMAL, 0x1p32 + 5.5, 0.01}, OPVET_INT32), 5, 5,
                1);
    check_share(sample((opvet_distribution){OPVET_NORMAL, 0, 1}, OPVET_INT16), 0, 0,
                erf(M_SQRT1_2));
}

ARRAY_TEST(hashes_as_hash_bytes_does, array) {
    static uint32_t words[1500];
    array->random(1, 2, 0, COUNT_OF(words), words);
    for (size_t bytes = 0; bytes < sizeof words; bytes += 1 + bytes / 4)
        assert_int_equal(array->hash((char *)words + 1, bytes),
                         hash_bytes((char *)words + 1, bytes, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_words_of_random123),
        cmocka_unit_test(draws_the_same_bits_in_any_build_and_split),
        cmocka_unit_test(normals_follow_the_normal_distribution),
        cmocka_unit_test(the_two_normals_of_a_pair_are_independent),
        cmocka_unit_test(uniforms_are_even_and_stay_within_their_ends),
        cmocka_unit_test(hashes_as_hash_bytes_does),
        cmocka_unit_test(the_last_digit_is_random),
        cmocka_unit_test(uniform_integers_reach_both_ends),
        cmocka_unit_test(normal_integers_are_truncated_and_wrapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
