/* The kit's loads and stores, against the definitions of the formats. */
#include <stdlib.h>

#include "plugins/support/trial.h"

typedef struct format {
    opvet_dtype dtype;
    int fraction_bits, bias;
    uint16_t infinity;
} format;

static const format FORMATS[] = {{OPVET_FLOAT16, 10, 15, 0x7c00}, {OPVET_BFLOAT16, 7, 127, 0x7f80}};

/* Takes infinity for the next power of two, which is where rounding places it. */
static double magnitude_of(const format *half, unsigned bits) {
    int exponent = (int)(bits >> half->fraction_bits);
    unsigned one = 1u << half->fraction_bits, fraction = bits % one;
    return ldexp(exponent ? one + fraction : 2 * fraction,
                 exponent - half->bias - half->fraction_bits);
}

static void open_conversion(trial *t, opvet_dtype from, opvet_dtype to, size_t count,
                            double *values) {
    trial_open(t, TEST_PLUGIN("kit_probe"), "convert", from);
    trial_input(t, (opvet_shape)SHAPE((int64_t)count), values);
    trial_output(t, to, t->shapes[0]);
}

TEST(loads_every_16_bit_value) {
    for (const format *half = FORMATS; half < FORMATS + COUNT_OF(FORMATS); half++) {
        trial t;
        open_conversion(&t, half->dtype, OPVET_FLOAT32, 65536, NULL);
        uint16_t *x = t.tensors[0].data;
        const float *y = t.tensors[1].data;
        for (unsigned i = 0; i < 65536; i++) x[i] = (uint16_t)i;
        for (size_t build = 0; build < t.build_count; build++) {
            trial_launch(&t, build);
            for (unsigned i = 0; i < 65536; i++) {
                unsigned bits = i & 0x7fff;
                double special = bits == half->infinity ? INFINITY : NAN;
                assert_near(fabsf(y[i]), bits < half->infinity ? magnitude_of(half, bits) : special,
                            0);
                assert_int_equal(signbit(y[i]) != 0, i >> 15);
            }
        }
        trial_close(&t);
    }
}

TEST(stores_round_to_nearest_even_around_every_tie) {
    for (const format *half = FORMATS; half < FORMATS + COUNT_OF(FORMATS); half++) {
        trial t;
        open_conversion(&t, OPVET_FLOAT32, half->dtype, 4 * (size_t)half->infinity, NULL);
        float(*x)[4] = t.tensors[0].data;
        uint16_t(*y)[4] = t.tensors[1].data;
        for (unsigned i = 0; i < half->infinity; i++) {
            float tie = (float)((magnitude_of(half, i) + magnitude_of(half, i + 1)) / 2);
            x[i][0] = -(float)magnitude_of(half, i);
            x[i][1] = nextafterf(tie, 0);
            x[i][2] = tie;
            x[i][3] = nextafterf(tie, INFINITY);
        }
        for (size_t build = 0; build < t.build_count; build++) {
            trial_launch(&t, build);
            for (uint16_t i = 0; i < half->infinity; i++) {
                const uint16_t expected[] = {i | 0x8000, i, i + i % 2, i + 1};
                assert_memory_equal(y[i], expected, sizeof expected);
            }
        }
        trial_close(&t);
    }
}

TEST(stores_keep_nan_and_infinity) {
    /* Rounding would carry the first into the sign, and truncation make the second infinite. */
    const uint32_t bits[] = {0x7fffffff, 0x7f800001, 0xffc00000, 0x7f800000, 0xff7fffff};
    for (const format *half = FORMATS; half < FORMATS + COUNT_OF(FORMATS); half++) {
        trial t;
        open_conversion(&t, OPVET_FLOAT32, half->dtype, COUNT_OF(bits), NULL);
        memcpy(t.tensors[0].data, bits, sizeof bits);
        const uint16_t *y = t.tensors[1].data;
        for (size_t build = 0; build < t.build_count; build++) {
            trial_launch(&t, build);
            for (int i = 0; i < 3; i++) assert_true((y[i] & 0x7fff) > half->infinity);
            assert_int_equal(y[3], half->infinity);
            assert_int_equal(y[4], half->infinity | 0x8000);
        }
        trial_close(&t);
    }
}

TEST(integer_stores_truncate_and_saturate) {
    double x[] = {-INFINITY, -3e9, -129,         -1.75,  -0.5,    1.75,
                  127.5,     128,  0x1p31 - 128, 0x1p31, INFINITY};
    const int8_t bytes[] = {-128, -128, -128, -1, 0, 1, 127, 127, 127, 127, 127};
    const int32_t words[] = {INT32_MIN, INT32_MIN,       -129,      -1,       0, 1, 127,
                             128,       INT32_MAX - 127, INT32_MAX, INT32_MAX};
    for (int wide = 0; wide < 2; wide++) {
        trial t;
        open_conversion(&t, OPVET_FLOAT32, wide ? OPVET_INT32 : OPVET_INT8, COUNT_OF(x), x);
        for (size_t build = 0; build < t.build_count; build++) {
            trial_launch(&t, build);
            if (wide)
                assert_memory_equal(t.tensors[1].data, words, sizeof words);
            else
                assert_memory_equal(t.tensors[1].data, bytes, sizeof bytes);
        }
        trial_close(&t);
    }
}

TEST(partial_vectors_stop_at_their_count) {
    const opvet_dtype tried[] = {OPVET_FLOAT16, OPVET_BFLOAT16, OPVET_FLOAT32, OPVET_INT8,
                                 OPVET_INT32};
    for (size_t d = 0; d < COUNT_OF(tried); d++) {
        for (size_t count = 0; count <= 33; count++) {
            double *x = random_values(count, -100, 100);
            trial t;
            open_conversion(&t, tried[d], tried[d], count, x);
            for (size_t build = 0; build < t.build_count; build++) {
                trial_launch(&t, build);
                assert_memory_equal(t.tensors[1].data, t.tensors[0].data,
                                    count * opvet_dtype_size(tried[d]));
            }
            trial_close(&t);
            free(x);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_every_16_bit_value),
        cmocka_unit_test(stores_round_to_nearest_even_around_every_tie),
        cmocka_unit_test(stores_keep_nan_and_infinity),
        cmocka_unit_test(integer_stores_truncate_and_saturate),
        cmocka_unit_test(partial_vectors_stop_at_their_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
