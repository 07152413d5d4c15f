/* mean_square, and with it the kit's reductions, against MPFR and NumPy. */
#include <float.h>
#include <mpfr.h>
#include <stdlib.h>

#include "plugins/support/trial.h"

static opvet_value axes_of(opvet_shape list) {
    return (opvet_value){.kind = OPVET_VALUE_LIST, .list = list};
}

static void open_mean(trial *t, opvet_dtype dtype, opvet_shape shape, opvet_value axes, double *x) {
    trial_open(t, BUILTIN_PLUGIN("mean_square"), "mean_square", dtype);
    trial_input(t, shape, x);
    t->attributes[0] = axes;
    t->attributes[1] = (opvet_value){.kind = OPVET_VALUE_BOOL};
}

/* The offset of the index-th position along the axes that have a bit in `mask`. */
static size_t offset_along(const opvet_shape *shape, unsigned mask, size_t index) {
    size_t offset = 0, stride = 1;
    for (int32_t i = shape->rank - 1; i >= 0; stride *= (size_t)shape->dims[i--]) {
        if (!(mask >> i & 1)) continue;
        offset += index % (size_t)shape->dims[i] * stride;
        index /= (size_t)shape->dims[i];
    }
    return offset;
}

static truth mean_square(const double *x, const opvet_shape *shape, unsigned mask, size_t length,
                         double u) {
    MPFR_DECL_INIT(sum, 127);
    MPFR_DECL_INIT(square, 127);
    mpfr_set_ui(sum, 0, MPFR_RNDN);
    for (size_t i = 0; i < length; i++) {
        mpfr_set_d(square, x[offset_along(shape, mask, i)], MPFR_RNDN);
        mpfr_sqr(square, square, MPFR_RNDN);
        mpfr_add(sum, sum, square, MPFR_RNDN);
    }
    mpfr_div_ui(sum, sum, length, MPFR_RNDN);
    return (truth){mpfr_get_ld(sum, MPFR_RNDN),
                   (4 + fmin((double)length, 65536)) * u * mpfr_get_d(sum, MPFR_RNDN)};
}

/* `mask` has a bit for each reduced axis. */
static void check(opvet_dtype dtype, opvet_shape shape, unsigned mask, double *x) {
    opvet_shape list = {0};
    size_t length = 1;
    for (int32_t i = 0; i < shape.rank; i++) {
        if (!(mask >> i & 1)) continue;
        list.dims[list.rank++] = i % 2 ? i - shape.rank : i;
        length *= (size_t)shape.dims[i];
    }
    trial t;
    open_mean(&t, dtype, shape, axes_of(list), x);
    assert_true(trial_infer(&t));
    size_t size = opvet_size(t.problem.outputs);
    truth *expected = test_calloc(size + 1, sizeof *expected);
    for (size_t i = 0; i < size; i++)
        expected[i] = mean_square(x + offset_along(&shape, ~mask, i), &shape, mask, length,
                                  t.problem.compute.roundoff);
    trial_check(&t, expected);
    test_free(expected);
    trial_close(&t);
}

static void check_random(opvet_dtype dtype, opvet_shape shape, unsigned mask) {
    double *x = random_values(elements_in(shape), -2, 3);
    check(dtype, shape, mask, x);
    free(x);
}

TEST(every_set_of_axes_is_right) {
    const opvet_shape shapes[] = {SCALAR,
                                  SHAPE(0),
                                  SHAPE(1),
                                  SHAPE(33),
                                  SHAPE(1031),
                                  SHAPE(3, 0, 2),
                                  SHAPE(1100, 3),
                                  SHAPE(3, 1100),
                                  SHAPE(70, 67),
                                  SHAPE(130, 24),
                                  SHAPE(9, 5, 49),
                                  SHAPE(3, 40, 37),
                                  SHAPE(2, 300, 6),
                                  SHAPE(3, 1, 4, 1, 5),
                                  SHAPE(3, 2, 4, 3, 5)};
    for (const opvet_shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++)
        for (unsigned mask = 0; mask < 1u << shape->rank; mask++)
            for (size_t d = 0; d < COUNT_OF(FLOATS); d++) check_random(FLOATS[d], *shape, mask);
}

static const struct {
    opvet_shape shape;
    unsigned mask;
} LONG_SUMS[] = {{SHAPE(300007), 1},    {SHAPE(2, 140003), 2},   {SHAPE(70001, 3), 1},
                 {SHAPE(200, 1030), 1}, {SHAPE(3, 2, 50021), 5}, {SHAPE(9001, 5, 5), 5},
                 {SHAPE(70, 3001), 2}};

TEST(long_sums_are_right) {
    for (size_t i = 0; i < COUNT_OF(LONG_SUMS); i++) {
        check_random(OPVET_FLOAT64, LONG_SUMS[i].shape, LONG_SUMS[i].mask);
        check_random(FLOATS[i % 3], LONG_SUMS[i].shape, LONG_SUMS[i].mask);
    }
}

TEST(threads_do_not_change_the_result) {
    enum { SIZE = 500009 };
    double *x = random_values(SIZE, -2, 3);
    trial t;
    open_mean(&t, OPVET_FLOAT64, (opvet_shape)SHAPE(SIZE), (opvet_value){0}, x);
    assert_true(trial_infer(&t));
    const double *y = t.problem.outputs->data;
    trial_launch(&t, t.build_count - 1);
    double threaded = *y;
    pool_set_width(t.lender.threads, 1);
    trial_launch(&t, t.build_count - 1);
    assert_near(*y, threaded, 0);
    trial_close(&t);
    free(x);
}

/* The first element of a row lies in the same vector as the end of the row before. */
TEST(special_values_stay_in_their_rows) {
    const int64_t widths[] = {3, 21, 37, 131};
    for (size_t i = 0; i < COUNT_OF(widths) * COUNT_OF(FLOATS); i++) {
        int64_t width = widths[i / COUNT_OF(FLOATS)];
        for (unsigned mask = 1; mask < 4; mask++) {
            double *x = random_values(7 * (size_t)width, -2, 3);
            x[width] = NAN;
            x[4 * width - 1] = -INFINITY;
            for (int64_t k = 0; k < width; k++) x[5 * width + k] = k % 2 ? 1e-160 : -1e-22;
            check(FLOATS[i % COUNT_OF(FLOATS)], (opvet_shape)SHAPE(7, width), mask, x);
            free(x);
        }
    }
}

TEST(shapes_are_numpys) {
    const opvet_value none = {0}, last = {OPVET_VALUE_INTEGER, -1, -1, SHAPE(-1)};
    const struct {
        opvet_value axes;
        bool keep;
        opvet_shape shape;
    } cases[] = {{none, false, SCALAR},
                 {none, true, SHAPE(1, 1, 1)},
                 {last, false, SHAPE(2, 3)},
                 {last, true, SHAPE(2, 3, 1)},
                 {axes_of((opvet_shape)SHAPE(2, 0)), false, SHAPE(3)},
                 {axes_of((opvet_shape){0}), false, SHAPE(2, 3, 4)}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        trial t;
        open_mean(&t, OPVET_FLOAT32, (opvet_shape)SHAPE(2, 3, 4), cases[i].axes, NULL);
        t.attributes[1].integer = cases[i].keep;
        assert_true(trial_infer(&t));
        assert_shape(t.problem.outputs, cases[i].shape);
        trial_close(&t);
    }
}

TEST(bad_axes_are_refused) {
    const struct {
        opvet_shape shape, axes;
        const char *cause;
    } cases[] = {{SHAPE(2, 3), SHAPE(2), "axis 2 is out of range for a tensor of rank 2"},
                 {SHAPE(2, 3), SHAPE(0, -3), "axis -3 is out of range"},
                 {SHAPE(2, 3), SHAPE(INT64_MIN), "out of range"},
                 {SHAPE(2, 3), SHAPE(1, -1), "axis 1 is given twice"},
                 {SCALAR, SHAPE(0), "rank 0"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        trial t;
        open_mean(&t, OPVET_FLOAT32, cases[i].shape, axes_of(cases[i].axes), NULL);
        assert_false(trial_infer(&t));
        assert_contains(t.why.text, cases[i].cause);
        trial_close(&t);
    }
}

TEST(the_largest_input_overflows_neither_square_nor_sum) {
    trial t;
    open_mean(&t, OPVET_FLOAT32, (opvet_shape)SHAPE(5, 1000), axes_of((opvet_shape)SHAPE(1)), NULL);
    assert_near(1000 * pow(trial_tailor(&t, 0).largest, 2) / FLT_MAX, 0.5, 0.25);
    t.problem.compute.largest = 65504;
    assert_near(pow(trial_tailor(&t, 0).largest, 2) / 65504, 0.5, 0.25);
    trial_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_set_of_axes_is_right),
        cmocka_unit_test(long_sums_are_right),
        cmocka_unit_test(threads_do_not_change_the_result),
        cmocka_unit_test(special_values_stay_in_their_rows),
        cmocka_unit_test(shapes_are_numpys),
        cmocka_unit_test(bad_axes_are_refused),
        cmocka_unit_test(the_largest_input_overflows_neither_square_nor_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
