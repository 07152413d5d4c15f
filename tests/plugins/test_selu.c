/* selu, against MPFR and NumPy. */
#include <float.h>
#include <mpfr.h>
#include <stdlib.h>

#include "plugins/support/trial.h"

enum { COUNT = 2051, LARGEST_INTEGER = 62352 };

#define SCALE "1.0507009873554805"
#define SCALE_ALPHA "1.7580993408473768"

static truth selu(double x, double u) {
    MPFR_DECL_INIT(y, 128);
    MPFR_DECL_INIT(factor, 128);
    mpfr_set_str(factor, x > 0 ? SCALE : SCALE_ALPHA, 10, MPFR_RNDN);
    mpfr_set_d(y, x, MPFR_RNDN);
    if (x <= 0) mpfr_expm1(y, y, MPFR_RNDN);
    mpfr_mul(y, y, factor, MPFR_RNDN);
    return (truth){mpfr_get_ld(y, MPFR_RNDN), x > 0 ? 4 * u * mpfr_get_d(y, MPFR_RNDN) : 14 * u};
}

/* AKG's steps, at float16's 11 bits. Its subnormals only hold values that vanish beside 1. */
static double selu_in_steps(double x, opvet_dtype dtype) {
    MPFR_DECL_INIT(negative, 11);
    MPFR_DECL_INIT(positive, 11);
    MPFR_DECL_INIT(factor, 11);
    mpfr_set_d(negative, fmin(x, 0), MPFR_RNDN);
    mpfr_exp(negative, negative, MPFR_RNDN);
    mpfr_sub_ui(negative, negative, 1, MPFR_RNDN);
    mpfr_set_str(factor, SCALE_ALPHA, 10, MPFR_RNDN);
    mpfr_mul(negative, negative, factor, MPFR_RNDN);
    if (dtype == OPVET_INT8) mpfr_ceil(negative, negative);
    mpfr_set_d(positive, fmax(x, 0), MPFR_RNDN);
    mpfr_set_str(factor, SCALE, 10, MPFR_RNDN);
    mpfr_mul(positive, positive, factor, MPFR_RNDN);
    mpfr_add(positive, positive, negative, MPFR_RNDN);
    return fmin(trunc(mpfr_get_d(positive, MPFR_RNDN)), dtype == OPVET_INT8 ? 127 : INT32_MAX) +
           0.0;
}

static void open_selu(trial *t, opvet_dtype dtype, double *x, size_t count) {
    trial_open(t, BUILTIN_PLUGIN("selu"), "selu", dtype);
    trial_input(t, (opvet_shape)SHAPE((int64_t)count), x);
    trial_output(t, dtype, t->shapes[0]);
}

TEST(floats_are_right) {
    const double extremes[] = {0,     -0.0,   NAN,     INFINITY, -INFINITY,     6e4,
                               65504, -65504, FLT_MAX, -FLT_MAX, DBL_MAX,       -DBL_MAX,
                               1e-7,  -1e-7,  -1e-40,  -1e-300,  -DBL_TRUE_MIN, -17,
                               -39,   -41,    -104,    -746};
    static truth expected[COUNT];
    for (size_t i = 0; i < 2 * COUNT_OF(FLOATS); i++) {
        double *x = i % 2 ? random_values(COUNT, -1, 1) : random_values(COUNT, -50, 20);
        memcpy(x + (i % 2 ? 0 : COUNT - COUNT_OF(extremes)), extremes, sizeof extremes);
        trial t;
        open_selu(&t, FLOATS[i / 2], x, COUNT);
        for (size_t k = 0; k < COUNT; k++) expected[k] = selu(x[k], t.problem.compute.roundoff);
        trial_check(&t, expected);
        trial_close(&t);
        free(x);
    }
}

static void check_integers(opvet_dtype dtype, int low, int high) {
    static double x[2 * LARGEST_INTEGER + 1];
    static truth expected[COUNT_OF(x)];
    size_t count = 0;
    for (int value = low; value <= high; value++, count++) {
        x[count] = value;
        expected[count] = (truth){selu_in_steps(value, dtype), 0};
    }
    trial t;
    open_selu(&t, dtype, x, count);
    trial_check(&t, expected);
    trial_close(&t);
}

TEST(every_integer_follows_the_float16_steps) {
    check_integers(OPVET_INT8, INT8_MIN, INT8_MAX);
    check_integers(OPVET_INT32, -LARGEST_INTEGER, LARGEST_INTEGER);
}

/* The numbers in the next two tests are from NumPy's float16. */
TEST(the_steps_differ_from_the_exact_answer_as_in_numpy) {
    int different = 0;
    for (int x = -1000; x <= 1000; x++)
        different += selu_in_steps(x, OPVET_INT32) != truncl(selu(x, 0).value);
    assert_int_equal(different, 220);
    assert_near(selu_in_steps(120, OPVET_INT8), 126, 0);
    assert_near(selu_in_steps(122, OPVET_INT32), 128, 0);
}

TEST(int32_saturates_where_float16_overflows) {
    double x[] = {INT32_MIN, -70000, -1, 59, 1000, LARGEST_INTEGER, LARGEST_INTEGER + 1, INT32_MAX};
    const truth expected[] = {{-1}, {-1}, {-1}, {62}, {1051}, {65504}, {INT32_MAX}, {INT32_MAX}};
    trial t;
    open_selu(&t, OPVET_INT32, x, COUNT_OF(x));
    trial_check(&t, expected);
    trial_close(&t);
}

static opvet_values tailored(opvet_dtype dtype, double largest_computed) {
    trial t;
    open_selu(&t, dtype, NULL, 1);
    t.problem.compute.largest = largest_computed;
    opvet_values values = trial_tailor(&t, 0);
    trial_close(&t);
    return values;
}

TEST(inputs_suit_the_dtype) {
    assert_near(tailored(OPVET_FLOAT32, FLT_MAX).usual.first, -1, 0);
    assert_near(tailored(OPVET_FLOAT32, FLT_MAX).largest, 0, 0);
    assert_near(tailored(OPVET_FLOAT32, 65504).largest, 60000, 2000);
    assert_near(tailored(OPVET_INT8, FLT_MAX).usual.first, -128, 0);
    assert_near(tailored(OPVET_INT32, FLT_MAX).usual.second, 1000, 0);
    assert_near(tailored(OPVET_INT32, FLT_MAX).largest, LARGEST_INTEGER, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_are_right),
        cmocka_unit_test(every_integer_follows_the_float16_steps),
        cmocka_unit_test(the_steps_differ_from_the_exact_answer_as_in_numpy),
        cmocka_unit_test(int32_saturates_where_float16_overflows),
        cmocka_unit_test(inputs_suit_the_dtype),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_free_cache();
    return failures;
}
