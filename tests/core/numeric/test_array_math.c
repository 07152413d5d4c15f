/* math, against MPFR. */
#include "fixture.h"

#ifndef STEPS
#define STEPS 400
#endif

static const struct {
    const char *name;
    opvet_function function;
    int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
} functions[] = {
    {"exp", OPVET_EXP, mpfr_exp},       {"expm1", OPVET_EXPM1, mpfr_expm1},
    {"log", OPVET_LOG, mpfr_log},       {"sin", OPVET_SIN, mpfr_sin},
    {"cos", OPVET_COS, mpfr_cos},       {"tanh", OPVET_TANH, mpfr_tanh},
    {"erf", OPVET_ERF, mpfr_erf},       {"erfc", OPVET_ERFC, mpfr_erfc},
    {"log1p", OPVET_LOG1P, mpfr_log1p}, {"tan", OPVET_TAN, mpfr_tan},
    {"asin", OPVET_ASIN, mpfr_asin},    {"acos", OPVET_ACOS, mpfr_acos},
    {"atan", OPVET_ATAN, mpfr_atan},    {"sinh", OPVET_SINH, mpfr_sinh},
    {"cosh", OPVET_COSH, mpfr_cosh},    {"asinh", OPVET_ASINH, mpfr_asinh},
    {"acosh", OPVET_ACOSH, mpfr_acosh}, {"atanh", OPVET_ATANH, mpfr_atanh},
};

static const double edges[] = {
    0,      DBL_TRUE_MIN, 1e-310,      DBL_MIN,     1,       M_PI,     M_PI_2,  19.1,
    26.4,   26.6,         27.2,        708.39,      709.5,   709.782,  709.783, 710.3,
    745.13, 746,          FLT_MAX,     1e153,       1e155,   1e300,    1e307,   709,
    710.47, 710.48,       1 - 0x1p-53, 1 + 0x1p-52, DBL_MAX, INFINITY, NAN,
};

enum { COUNT = 2 * (COUNT_OF(edges) + 3 * (size_t)STEPS) };

static void make_arguments(double x[COUNT]) {
    size_t count = COUNT_OF(edges);
    memcpy(x, edges, sizeof edges);
    for (int i = 0; i < STEPS; i++) {
        double share = (i + 0.37) / STEPS;
        x[count++] = 30 * share * share;
        x[count++] = exp2(-1074 + 2098 * share);
        x[count++] = 1 + (i % 2 ? 1 : -1) * exp2(-52 * share * share);
    }
    for (size_t i = 0; i < count; i++) x[count + i] = -x[i];
}

/* Below the normals no relative bound can hold, and a few of the smallest steps are allowed. */
static bool is_within(double got, mpfr_srcptr exact, double bound) {
    double nearest = mpfr_get_d(exact, MPFR_RNDN);
    if (!isfinite(nearest)) return is_same(got, nearest);
    if (fabs(nearest) < 4 * DBL_MIN) return fabs(got - nearest) <= 16 * DBL_TRUE_MIN;
    MPFR_DECL_INIT(error, 80);
    mpfr_d_div(error, got, exact, MPFR_RNDN);
    mpfr_sub_ui(error, error, 1, MPFR_RNDN);
    return fabs(mpfr_get_d(error, MPFR_RNDN)) <= bound;
}

static size_t count_misses(size_t row, const double *x, mpfr_t *exact, opvet_dtype dtype) {
    static double y[COUNT];
    size_t misses = 0;
    for (size_t build = 0; array_at(build); build++) {
        memcpy(y, x, sizeof y);
        double bound = array_at(build)->math(functions[row].function, dtype, y, COUNT, y);
        assert_true(bound > 0 && bound <= 6 * DBL_EPSILON);
        for (size_t i = 0; i < COUNT; i++) {
            if (is_within(y[i], exact[i], bound)) continue;
            print_error("%s %s: %s(%.17g) is %.17g, not %.17g\n", array_at(build)->isa,
                        dtype_name(dtype), functions[row].name, x[i],
                        mpfr_get_d(exact[i], MPFR_RNDN), y[i]);
            misses++;
        }
    }
    return misses;
}

TEST(keeps_within_the_bound_that_it_returns) {
    static double x[COUNT];
    static mpfr_t exact[COUNT];
    make_arguments(x);
    size_t misses = 0;
    for (size_t i = 0; i < COUNT; i++) mpfr_init2(exact[i], 80);
    for (size_t row = 0; row < COUNT_OF(functions); row++) {
        for (size_t i = 0; i < COUNT; i++) {
            mpfr_set_d(exact[i], x[i], MPFR_RNDN);
            functions[row].exact(exact[i], exact[i], MPFR_RNDN);
        }
        misses += count_misses(row, x, exact, OPVET_FLOAT32);
        misses += count_misses(row, x, exact, OPVET_FLOAT64);
    }
    for (size_t i = 0; i < COUNT; i++) mpfr_clear(exact[i]);
    mpfr_free_cache();
    assert_int_equal(misses, 0);
}

ARRAY_TEST(a_result_does_not_depend_on_its_neighbours, array) {
    static double x[COUNT], y[COUNT];
    make_arguments(x);
    for (size_t row = 0; row < COUNT_OF(functions); row++) {
        array->math(functions[row].function, OPVET_FLOAT32, x, COUNT, y);
        for (size_t i = 0; i < COUNT; i++) {
            double alone;
            array->math(functions[row].function, OPVET_FLOAT32, &x[i], 1, &alone);
            assert_true(is_same(alone, y[i]));
        }
    }
}

ARRAY_TEST(an_unknown_function_gives_nan, array) {
    double x = 1;
    assert_true(isnan(array->math((opvet_function)99, OPVET_FLOAT32, &x, 1, &x)));
    assert_true(isnan(x));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_within_the_bound_that_it_returns),
        cmocka_unit_test(a_result_does_not_depend_on_its_neighbours),
        cmocka_unit_test(an_unknown_function_gives_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
