/* The functions of one number, against MPFR. */
#include "plugins/support/map_trial.h"

#define PLUGIN BUILTIN_PLUGIN("maths")

static int sign(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_nan_p(x) ? mpfr_set(y, x, rounding) : mpfr_set_d(y, mpfr_sgn(x), rounding);
}

static int reciprocal(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_ui_div(y, 1, x, rounding);
}

/* mpfr_rec_sqrt gives +inf for -0, where every library gives -inf. */
static int rsqrt(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    mpfr_sqrt(y, x, rounding);
    return reciprocal(y, y, rounding);
}

TEST(each_function_follows_mpfr) {
    static const definition rows[] = {
        {"abs", mpfr_abs},          {"neg", mpfr_neg},        {"sign", sign},
        {"floor", mpfr_rint_floor}, {"ceil", mpfr_rint_ceil}, {"round", mpfr_rint},
        {"sqrt", mpfr_sqrt},        {"rsqrt", rsqrt},         {"reciprocal", reciprocal},
        {"exp", mpfr_exp},          {"expm1", mpfr_expm1},    {"log", mpfr_log},
        {"log1p", mpfr_log1p},      {"sin", mpfr_sin},        {"cos", mpfr_cos},
        {"tan", mpfr_tan},          {"asin", mpfr_asin},      {"acos", mpfr_acos},
        {"atan", mpfr_atan},        {"sinh", mpfr_sinh},      {"cosh", mpfr_cosh},
        {"tanh", mpfr_tanh},        {"asinh", mpfr_asinh},    {"acosh", mpfr_acosh},
        {"atanh", mpfr_atanh},      {"erf", mpfr_erf},
    };
    assert_follow(PLUGIN, rows, COUNT_OF(rows));
}

TEST(sound_answers_pass) {
    static const example rows[] = {
        {"abs", OPVET_INT8, {-128}, -128},
        {"abs", OPVET_INT16, {-300}, 300},
        {"abs", OPVET_INT64, {-INT64_MAX}, INT64_MAX},
        {"neg", OPVET_INT32, {INT32_MIN}, INT32_MIN},
        {"neg", OPVET_INT64, {INT64_MAX}, -INT64_MAX},
        {"sign", OPVET_INT8, {-7}, -1},
        {"sign", OPVET_INT64, {0x1p32}, 1},
        {"sign", OPVET_FLOAT32, {NAN}, 0},
        {"sign", OPVET_FLOAT32, {-0.0}, -0.0},
        {"sinh", OPVET_FLOAT32, {-89}, -INFINITY},
    };
    assert_examples(PLUGIN, rows, COUNT_OF(rows), true);
}

TEST(wrong_answers_fail) {
    static const example rows[] = {
        {"abs", OPVET_FLOAT32, {-0.0}, -0.0},    {"abs", OPVET_INT8, {-128}, 127},
        {"neg", OPVET_FLOAT16, {0}, 0},          {"sign", OPVET_FLOAT32, {NAN}, 1},
        {"sign", OPVET_FLOAT32, {1e-45}, 0},     {"round", OPVET_FLOAT32, {2.5}, 3},
        {"ceil", OPVET_FLOAT64, {-0.5}, 0},      {"sinh", OPVET_FLOAT32, {-89}, INFINITY},
        {"cosh", OPVET_FLOAT32, {80}, INFINITY}, {"expm1", OPVET_FLOAT32, {1e-9}, 0},
    };
    assert_examples(PLUGIN, rows, COUNT_OF(rows), false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_follows_mpfr),
        cmocka_unit_test(sound_answers_pass),
        cmocka_unit_test(wrong_answers_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
