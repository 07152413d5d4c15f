/* The kit's expm1, against MPFR. */
#include <float.h>
#include <mpfr.h>
#include <stdlib.h>

#include "plugins/support/trial.h"

enum { COUNT = 8000 };

static long double true_expm1(double x) {
    MPFR_DECL_INIT(y, 80);
    mpfr_set_d(y, x, MPFR_RNDN);
    mpfr_expm1(y, y, MPFR_RNDN);
    return mpfr_get_ld(y, MPFR_RNDN);
}

static void check(opvet_dtype dtype, double *x, size_t count) {
    trial t;
    trial_open(&t, TEST_PLUGIN("kit_probe"), "expm1", dtype);
    trial_input(&t, (opvet_shape)SHAPE((int64_t)count), x);
    trial_output(&t, dtype, t.shapes[0]);
    static double y[TRIAL_BUILDS][COUNT];
    for (size_t build = 0; build < t.build_count; build++) {
        trial_launch(&t, build);
        t.problem.host->load(t.problem.outputs, 0, count, y[build]);
    }
    for (size_t i = 0; i < count; i++) {
        long double expected = true_expm1(x[i]);
        double rounded = dtype == OPVET_FLOAT32 ? (float)expected : (double)expected;
        for (size_t build = 0; build < t.build_count; build++) {
            double got = y[build][i];
            if (isfinite(rounded))
                assert_near((double)((got - expected) / ulp_of(dtype, expected)), 0, 2);
            else
                assert_near(got, rounded, 0);
            if (x[i] == 0) assert_true(!signbit(got) == !signbit(x[i]));
        }
    }
    trial_close(&t);
}

TEST(is_within_2_ulp) {
    /* It is worst just past ln 2 / 2, where the two parts of the result cancel. */
    const double ranges[][2] = {{0.34, 0.42}, {-1, 1}, {-1e-6, 1e-6}, {-45, 90}, {-720, 720}};
    for (size_t i = 0; i < 2 * COUNT_OF(ranges); i++) {
        double *x = random_values(COUNT, ranges[i / 2][0], ranges[i / 2][1]);
        check(i % 2 ? OPVET_FLOAT32 : OPVET_FLOAT64, x, COUNT);
        free(x);
    }
}

TEST(is_right_at_the_extremes) {
    for (int single = 0; single < 2; single++) {
        double x[] = {NAN,          INFINITY,      -INFINITY, 0,        -0.0,
                      DBL_TRUE_MIN, -FLT_TRUE_MIN, FLT_MIN,   FLT_MAX,  -FLT_MAX,
                      -DBL_MAX,     88.7228,       88.7229,   709.7827, 709.7828};
        check(single ? OPVET_FLOAT32 : OPVET_FLOAT64, x, COUNT_OF(x));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_within_2_ulp),
        cmocka_unit_test(is_right_at_the_extremes),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_free_cache();
    return failures;
}
