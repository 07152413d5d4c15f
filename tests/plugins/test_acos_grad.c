/* acos_grad, against MPFR. */
#include <float.h>
#include <mpfr.h>
#include <stdlib.h>

#include "plugins/support/trial.h"

enum { COUNT = 2051 };

static truth acos_grad(double x, double dy, double u) {
    MPFR_DECL_INIT(dx, 200);
    mpfr_set_d(dx, x, MPFR_RNDN);
    mpfr_sqr(dx, dx, MPFR_RNDN);
    mpfr_ui_sub(dx, 1, dx, MPFR_RNDN);
    double gap = mpfr_get_d(dx, MPFR_RNDN);
    mpfr_sqrt(dx, dx, MPFR_RNDN);
    mpfr_d_div(dx, -dy, dx, MPFR_RNDN);
    double size = fabs(mpfr_get_d(dx, MPFR_RNDN));
    return (truth){mpfr_get_ld(dx, MPFR_RNDN), u * size * (8 + 2 * x * x / fabs(gap))};
}

static void check(opvet_dtype dtype, double *x, double *dy, size_t count) {
    static truth expected[COUNT];
    opvet_shape shape = SHAPE((int64_t)count);
    trial t;
    trial_open(&t, BUILTIN_PLUGIN("acos_grad"), "acos_grad", dtype);
    trial_input(&t, shape, x);
    trial_input(&t, shape, dy);
    trial_output(&t, dtype, shape);
    for (size_t i = 0; i < count; i++)
        expected[i] = acos_grad(x[i], dy[i], t.problem.compute.roundoff);
    trial_check(&t, expected);
    trial_close(&t);
}

TEST(is_right_across_the_domain_and_up_to_its_edges) {
    for (size_t d = 0; d < COUNT_OF(FLOATS); d++) {
        double *x = random_values(COUNT, -1, 1), *dy = random_values(COUNT, -30, 30);
        for (int i = 0; i < 54; i++) x[i] = (i % 2 ? 1 : -1) * (1 - ldexp(1, -i));
        check(FLOATS[d], x, dy, COUNT);
        free(x);
        free(dy);
    }
}

TEST(is_right_on_every_pair_of_extremes) {
    const double values[] = {0,      -0.0, 1,     -1,           0.5,      1.5,       -6e4, 1e30,
                             -1e290, 1e-7, 1e-40, DBL_TRUE_MIN, INFINITY, -INFINITY, NAN};
    enum { PAIRS = COUNT_OF(values) * COUNT_OF(values) };
    for (size_t d = 0; d < COUNT_OF(FLOATS); d++) {
        double x[PAIRS], dy[PAIRS];
        for (size_t i = 0; i < PAIRS; i++) {
            x[i] = values[i / COUNT_OF(values)];
            dy[i] = values[i % COUNT_OF(values)];
        }
        check(FLOATS[d], x, dy, PAIRS);
    }
}

TEST(keeps_dy_from_overflowing_the_reference) {
    trial t;
    trial_open(&t, BUILTIN_PLUGIN("acos_grad"), "acos_grad", OPVET_FLOAT64);
    assert_true(trial_tailor(&t, 0).low == -1 && trial_tailor(&t, 0).high == 1);
    double largest = trial_tailor(&t, 1).largest;
    assert_true(largest > 1e300 && fabsl(acos_grad(nextafter(1, 0), largest, 0).value) < DBL_MAX);
    trial_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_right_across_the_domain_and_up_to_its_edges),
        cmocka_unit_test(is_right_on_every_pair_of_extremes),
        cmocka_unit_test(keeps_dy_from_overflowing_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
