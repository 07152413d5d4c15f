/* cast, quantize_linear and dequantize_linear, by hand. */
#include "plugins/support/map_trial.h"

#define PLUGIN BUILTIN_PLUGIN("conversions")

/* The choices of `to`. */
enum { F16, BF16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64, BOOL };

TEST(sound_answers_pass) {
    static const example rows[] = {
        {"cast", OPVET_FLOAT32, {1 + 0x1p-8}, 1, {BF16}},
        {"cast", OPVET_FLOAT32, {1 + 0x3p-8}, 1 + 0x1p-6, {BF16}},
        {"cast", OPVET_FLOAT32, {65520}, INFINITY, {F16}},
        {"cast", OPVET_FLOAT64, {1 + 0x1p-11 + 0x1p-40}, 1 + 0x1p-10, {F16}},
        {"cast", OPVET_FLOAT64, {-1e300}, -INFINITY, {BF16}},
        {"cast", OPVET_FLOAT16, {0x1p-24}, 0x1p-24, {F64}},
        {"cast", OPVET_INT32, {0x1010001}, 0x1020000, {BF16}},
        {"cast", OPVET_INT64, {-0x1000001000000001}, -0x1000002000000000, {F32}},
        {"cast", OPVET_INT64, {0x1010000000000001}, 0x1020000000000000, {BF16}},
        {"cast", OPVET_UINT64, {UINT64_MAX}, 0x1p64, {F64}},
        {"cast", OPVET_FLOAT32, {-2.9}, -2, {I8}},
        {"cast", OPVET_FLOAT64, {4e9}, 4e9, {U32}},
        {"cast", OPVET_FLOAT32, {0x1.8p63}, 0x1.8p63, {U64}},
        {"cast", OPVET_FLOAT32, {-1}, 255, {U8}},
        {"cast", OPVET_FLOAT32, {NAN}, INT32_MIN, {I32}},
        {"cast", OPVET_FLOAT32, {NAN}, true, {BOOL}},
        {"cast", OPVET_FLOAT16, {-0.0}, false, {BOOL}},
        {"cast", OPVET_INT32, {256}, true, {BOOL}},
        {"cast", OPVET_INT32, {200}, -56, {I8}},
        {"cast", OPVET_INT8, {-1}, UINT16_MAX, {U16}},
        {"cast", OPVET_UINT8, {255}, 255, {I64}},
        {"cast", OPVET_BOOL, {true}, 1, {I16}},
        {"quantize_linear", OPVET_INT8, {5, 2, 1}, 3},
        {"quantize_linear", OPVET_UINT8, {7, 2, 128}, 132},
        {"quantize_linear", OPVET_INT8, {1e30, 0.1, -5}, 127},
        {"quantize_linear", OPVET_UINT16, {-1e30, 0.1, 5}, 0},
        {"quantize_linear", OPVET_INT16, {7.5, 3, 0}, 2},
        {"quantize_linear", OPVET_INT16, {7.5, 3, 0}, 3},
        {"dequantize_linear", OPVET_UINT8, {3, 2, 128}, -250},
        {"dequantize_linear", OPVET_INT8, {127, 0.5, -128}, 127.5},
        {"dequantize_linear", OPVET_INT32, {-70000, 0.25, 0}, -17500},
    };
    assert_examples(PLUGIN, rows, COUNT_OF(rows), true);
}

TEST(wrong_answers_fail) {
    static const example rows[] = {
        {"cast", OPVET_FLOAT32, {1 + 0x1p-8}, 1 + 0x1p-7, {BF16}},
        {"cast", OPVET_FLOAT64, {1 + 0x1p-11 + 0x1p-40}, 1, {F16}},
        {"cast", OPVET_INT64, {0x1000001000000001}, 0x1p60, {F32}},
        {"cast", OPVET_FLOAT32, {-2.9}, -3, {I8}},
        {"cast", OPVET_FLOAT32, {-128.5}, 0, {I8}},
        {"cast", OPVET_FLOAT32, {0.5}, false, {BOOL}},
        {"quantize_linear", OPVET_INT8, {5, 2, 1}, 4},
        {"quantize_linear", OPVET_INT8, {1e30, 0.1, 0}, -128},
        {"quantize_linear", OPVET_INT16, {7.49, 3, 0}, 3},
        {"dequantize_linear", OPVET_INT8, {127, 0.5, -128}, -0.5},
    };
    assert_examples(PLUGIN, rows, COUNT_OF(rows), false);
}

static bool open_scaled(trial *t, opvet_shape scale, opvet_shape zero, double axis, double block) {
    double ones[12], scales[] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (size_t i = 0; i < COUNT_OF(ones); i++) ones[i] = 1;
    open_map(t, PLUGIN, "dequantize_linear", OPVET_INT8, (double[3]){axis, block});
    trial_input(t, (opvet_shape)SHAPE(2, 3, 2), ones);
    t->problem.dtype = OPVET_FLOAT32;
    trial_input(t, scale, scales);
    t->problem.dtype = OPVET_INT8;
    trial_input(t, zero, NULL);
    opvet_result result = {OPVET_FLOAT32};
    opvet_status status = t->builds[0]->infer(&t->problem, &result);
    trial_output(t, result.dtype, result.shape);
    return hook_check(t->problem.host, status, &t->why);
}

TEST(each_element_meets_its_own_scale) {
    const struct {
        opvet_shape scale;
        double axis, block, y[12];
    } rows[] = {
        {SCALAR, 1, 0, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}},
        {SHAPE(2), 0, 0, {1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2}},
        {SHAPE(3), 1, 0, {1, 1, 2, 2, 3, 3, 1, 1, 2, 2, 3, 3}},
        {SHAPE(2), -1, 0, {1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2}},
        {SHAPE(2, 2, 2), 1, 2, {1, 2, 1, 2, 3, 4, 5, 6, 5, 6, 7, 8}},
        {SHAPE(2, 3, 1), 2, 5, {1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        trial t;
        assert_true(
            open_scaled(&t, rows[i].scale, (opvet_shape)SHAPE(0), rows[i].axis, rows[i].block));
        assert_int_equal(count_rejected(&t, rows[i].y), 0);
        assert_kernels_pass(&t);
        trial_close(&t);
    }
}

TEST(shapes_that_do_not_fit_are_refused) {
    const struct {
        opvet_shape scale, zero;
        double axis, block;
        const char *cause;
    } rows[] = {
        {SHAPE(2), SHAPE(2), 1, 0, "one value, or 3 for axis 1"},
        {SHAPE(2), SHAPE(2), 3, 0, "axis 3 is out of range"},
        {SHAPE(3), SHAPE(2), 1, 0, "the zero point must have the scale's shape"},
        {SHAPE(2, 1, 2), SHAPE(0), 1, 2, "axis 1 in blocks of 2"},
        {SCALAR, SCALAR, 1, -1, "below zero"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        trial t;
        assert_false(open_scaled(&t, rows[i].scale, rows[i].zero, rows[i].axis, rows[i].block));
        assert_contains(t.why.text, rows[i].cause);
        trial_close(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_answers_pass),
        cmocka_unit_test(wrong_answers_fail),
        cmocka_unit_test(each_element_meets_its_own_scale),
        cmocka_unit_test(shapes_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
