/* The elementwise drivers, through the manual's example. */
#include <mpfr.h>
#include <stdlib.h>

#include "base/file.h"
#include "plugins/support/trial.h"

static truth squash(double x, double u) {
    MPFR_DECL_INIT(y, 128);
    mpfr_set_d(y, fabs(x), MPFR_RNDN);
    mpfr_add_ui(y, y, 1, MPFR_RNDN);
    mpfr_d_div(y, x, y, MPFR_RNDN);
    return (truth){mpfr_get_ld(y, MPFR_RNDN), 4 * u * fabs(mpfr_get_d(y, MPFR_RNDN))};
}

static void open_squash(trial *t, const char *path, opvet_dtype dtype, opvet_shape shape) {
    size_t size = elements_in(shape);
    double *x = random_values(size, -9, 9);
    truth *expected = test_calloc(size + 1, sizeof *expected);
    trial_open(t, path, "squash", dtype);
    trial_input(t, shape, x);
    trial_output(t, dtype, shape);
    for (size_t i = 0; i < size; i++) expected[i] = squash(x[i], t->problem.compute.roundoff);
    trial_check(t, expected);
    test_free(expected);
    free(x);
}

static void check_shapes(const char *path) {
    const opvet_shape shapes[] = {SCALAR,    SHAPE(0),  SHAPE(3, 0),
                                  SHAPE(15), SHAPE(16), SHAPE(3, 683)};
    for (size_t i = 0; i < COUNT_OF(shapes) * COUNT_OF(FLOATS); i++) {
        trial t;
        open_squash(&t, path, FLOATS[i % COUNT_OF(FLOATS)], shapes[i / COUNT_OF(FLOATS)]);
        trial_close(&t);
    }
}

TEST(the_example_is_right_as_c) { check_shapes(TEST_PLUGIN("squash_c")); }

TEST(the_example_is_right_as_cpp) {
#ifdef HAS_CPP_EXAMPLE
    check_shapes(TEST_PLUGIN("squash_cpp"));
#else
    skip();
#endif
}

/* Large enough for the pool, and no whole number of chunks or of vectors. */
enum { ROWS = 331, COLUMNS = 307, SIZE = ROWS * COLUMNS };

TEST(layouts_give_the_dense_result) {
    static float dense[SIZE], moved[SIZE];
    trial t;
    open_squash(&t, TEST_PLUGIN("squash_c"), OPVET_FLOAT32, (opvet_shape)SHAPE(ROWS, COLUMNS));
    opvet_launch *launch = t.builds[t.build_count - 1]->launch;
    const float *x = t.tensors[0].data;
    memcpy(dense, t.tensors[1].data, sizeof dense);

    opvet_tensor operand = t.tensors[0];
    operand.data = moved;
    opvet_problem in_place = t.problem;
    in_place.inputs = in_place.outputs = &operand;
    memcpy(moved, x, sizeof moved);
    assert_int_equal(launch(&in_place), OPVET_OK);
    assert_memory_equal(moved, dense, sizeof dense);

    const int64_t column_major[] = {1, ROWS};
    operand.strides = column_major;
    for (size_t i = 0; i < SIZE; i++) moved[i % COLUMNS * ROWS + i / COLUMNS] = x[i];
    assert_int_equal(launch(&in_place), OPVET_OK);
    for (size_t i = 0; i < SIZE; i++)
        assert_near(moved[i % COLUMNS * ROWS + i / COLUMNS], dense[i], 0);
    trial_close(&t);
}

TEST(the_manual_shows_the_example) {
    text manual = {0}, example = {0};
    cause why;
    assert_true(file_read(SOURCE_DIR "/docs/plugins.md", 1 << 20, &manual, &why));
    assert_true(file_read(SOURCE_DIR "/tests/plugins/examples/squash.c", 1 << 20, &example, &why));
    assert_contains(manual.data, example.data);
    text_free(&manual);
    text_free(&example);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_is_right_as_c),
        cmocka_unit_test(the_example_is_right_as_cpp),
        cmocka_unit_test(layouts_give_the_dense_result),
        cmocka_unit_test(the_manual_shows_the_example),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
