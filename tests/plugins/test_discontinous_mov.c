/* discontinous_mov, against NumPy's np.stack([x[::2], x[::2]]). */
#include <stdlib.h>

#include "plugins/support/trial.h"

static void open_move(trial *t, opvet_dtype dtype, opvet_shape shape, double *x) {
    trial_open(t, BUILTIN_PLUGIN("discontinous_mov"), "discontinous_mov", dtype);
    trial_input(t, shape, x);
}

TEST(gives_numpys_answer) {
    double x[] = {-0.0, NAN, 2, 3, INFINITY, 0x1p-24, 6, 7, 8, 9};
    const truth expected[] = {{-0.0}, {NAN}, {INFINITY}, {0x1p-24}, {8}, {9},
                              {-0.0}, {NAN}, {INFINITY}, {0x1p-24}, {8}, {9}};
    for (size_t d = 0; d < COUNT_OF(FLOATS); d++) {
        trial t;
        open_move(&t, FLOATS[d], (opvet_shape)SHAPE(5, 2), x);
        assert_true(trial_infer(&t));
        assert_shape(t.problem.outputs, (opvet_shape)SHAPE(2, 3, 2));
        trial_check(&t, expected);
        trial_close(&t);
    }
}

static void check(opvet_dtype dtype, int64_t slices, int64_t width) {
    opvet_shape shape = SHAPE(slices, width);
    shape.rank = width == 1 ? 1 : 2;
    double *x = random_values(elements_in(shape), -9, 9);
    trial t;
    open_move(&t, dtype, shape, x);
    assert_true(trial_infer(&t));
    truth *expected = test_calloc((size_t)((slices + 1) * width + 1), sizeof *expected),
          *next = expected;
    for (int copy = 0; copy < 2; copy++)
        for (int64_t slice = 0; slice < slices; slice += 2)
            for (int64_t i = 0; i < width; i++) next++->value = x[slice * width + i];
    assert_int_equal(opvet_size(t.problem.outputs), next - expected);
    trial_check(&t, expected);
    test_free(expected);
    trial_close(&t);
    free(x);
}

TEST(slices_of_each_width_are_right) {
    const int64_t counts[] = {0, 1, 2, 67, 130},
                  widths[] = {0, 1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65};
    for (size_t d = 0; d < COUNT_OF(FLOATS); d++)
        for (size_t c = 0; c < COUNT_OF(counts); c++)
            for (size_t w = 0; w < COUNT_OF(widths); w++) check(FLOATS[d], counts[c], widths[w]);
}

TEST(copies_of_several_chunks_are_right) {
    check(OPVET_FLOAT16, 140001, 1);
    check(OPVET_FLOAT32, 24001, 3);
    check(OPVET_FLOAT64, 101, 333);
    check(OPVET_FLOAT64, 3, 20001);
}

TEST(out_shape_must_have_the_right_size) {
    const opvet_shape right[] = {SHAPE(2, 94), SHAPE(188), SHAPE(47, 1, 4)};
    const opvet_shape wrong[] = {SHAPE(187), SCALAR, SHAPE(-2, -94),
                                 SHAPE(4, (INT64_C(1) << 62) + 47)};
    for (size_t i = 0; i < COUNT_OF(right) + COUNT_OF(wrong); i++) {
        bool fits = i < COUNT_OF(right);
        trial t;
        open_move(&t, OPVET_FLOAT16, (opvet_shape)SHAPE(187), NULL);
        t.attributes[0] = (opvet_value){.kind = OPVET_VALUE_SHAPE,
                                        .list = fits ? right[i] : wrong[i - COUNT_OF(right)]};
        assert_int_equal(trial_infer(&t), fits);
        if (fits)
            assert_shape(t.problem.outputs, right[i]);
        else
            assert_contains(t.why.text, "out_shape must hold 188 elements");
        trial_close(&t);
    }
}

TEST(ranks_at_either_end_are_refused) {
    const opvet_shape shapes[] = {SCALAR, {OPVET_MAX_RANK, {0}}};
    const char *causes[] = {"x is a scalar", "give out_shape"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        trial t;
        open_move(&t, OPVET_FLOAT32, shapes[i], NULL);
        assert_false(trial_infer(&t));
        assert_contains(t.why.text, causes[i]);
        trial_close(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_numpys_answer),
        cmocka_unit_test(slices_of_each_width_are_right),
        cmocka_unit_test(copies_of_several_chunks_are_right),
        cmocka_unit_test(out_shape_must_have_the_right_size),
        cmocka_unit_test(ranks_at_either_end_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
