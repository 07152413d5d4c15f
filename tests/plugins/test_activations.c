/* The activations, against their definitions in MPFR, and the gradients against difference
 * quotients of those. */
#include "plugins/support/map_trial.h"

#define PLUGIN BUILTIN_PLUGIN("activations")
#define UNARY(name) static int name(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t r)
#define BINARY(name) static int name(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t r)

static bool is_below(mpfr_srcptr x, double limit) {
    return !mpfr_nan_p(x) && mpfr_cmp_d(x, limit) < 0;
}

static int clamp(mpfr_ptr y, mpfr_srcptr x, double low, double high) {
    if (mpfr_nan_p(x)) return mpfr_set(y, x, NEAR);
    if (is_below(x, low)) return mpfr_set_d(y, low, NEAR);
    return is_below(x, high) ? mpfr_set(y, x, NEAR) : mpfr_set_d(y, high, NEAR);
}

/* y times x, or the limit of that at minus infinity. */
static int gated(mpfr_ptr y, mpfr_srcptr x) {
    return is_below(x, -DBL_MAX) ? mpfr_set_d(y, 0, NEAR) : mpfr_mul(y, y, x, NEAR);
}

UNARY(relu) { return (void)r, clamp(y, x, 0, INFINITY); }
UNARY(clip) { return (void)r, clamp(y, x, -0.3, 0.7); }
UNARY(leaky_relu) { return mpfr_mul_d(y, x, is_below(x, 0) ? 0.3 : 1, r); }
BINARY(prelu) { return is_below(a, 0) ? mpfr_mul(y, a, b, r) : mpfr_set(y, a, r); }

UNARY(hard_sigmoid) {
    mpfr_mul_d(y, x, 0.7, r);
    mpfr_add_d(y, y, 0.4, r);
    return clamp(y, y, 0, 1);
}

UNARY(hard_swish) {
    mpfr_div_ui(y, x, 6, r);
    mpfr_add_d(y, y, 0.5, r);
    clamp(y, y, 0, 1);
    return gated(y, x);
}

static int exponential_linear(mpfr_ptr y, mpfr_srcptr x, double divisor) {
    if (!is_below(x, 0)) return mpfr_set(y, x, NEAR);
    mpfr_div_d(y, x, divisor, NEAR);
    mpfr_expm1(y, y, NEAR);
    return mpfr_mul_d(y, y, 1.7, NEAR);
}

UNARY(elu) { return (void)r, exponential_linear(y, x, 1); }
UNARY(celu) { return (void)r, exponential_linear(y, x, 1.7); }

UNARY(sigmoid) {
    mpfr_neg(y, x, r);
    mpfr_exp(y, y, r);
    mpfr_add_ui(y, y, 1, r);
    return mpfr_ui_div(y, 1, y, r);
}

UNARY(silu) { return sigmoid(y, x, r), gated(y, x); }
BINARY(swiglu) { return silu(y, a, r), mpfr_mul(y, y, b, r); }

/* Even MPFR's exponents end. */
UNARY(softplus) {
    if (!is_below(x, 1e6)) return mpfr_set(y, x, r);
    mpfr_exp(y, x, r);
    return mpfr_log1p(y, y, r);
}

UNARY(mish) { return softplus(y, x, r), mpfr_tanh(y, y, r), gated(y, x); }

UNARY(softsign) {
    if (mpfr_inf_p(x)) return mpfr_set_d(y, mpfr_sgn(x), r);
    mpfr_abs(y, x, r);
    mpfr_add_ui(y, y, 1, r);
    return mpfr_div(y, x, y, r);
}

UNARY(gelu) {
    mpfr_sqrt_ui(y, 2, r);
    mpfr_div(y, x, y, r);
    mpfr_neg(y, y, r);
    mpfr_erfc(y, y, r);
    mpfr_div_ui(y, y, 2, r);
    return gated(y, x);
}

/* (1 + tanh(z)) / 2 is sigmoid(2 z), which does not cancel. */
UNARY(gelu_tanh) {
    MPFR_DECL_INIT(root, DIGITS);
    mpfr_const_pi(root, r);
    mpfr_ui_div(root, 8, root, r);
    mpfr_sqrt(root, root, r);
    mpfr_pow_ui(y, x, 3, r);
    mpfr_mul_ui(y, y, 44715, r);
    mpfr_div_ui(y, y, 1000000, r);
    mpfr_add(y, y, x, r);
    mpfr_mul(y, y, root, r);
    sigmoid(y, y, r);
    return gated(y, x);
}

static int gradient(mpfr_ptr dx, int (*f)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), mpfr_srcptr x,
                    mpfr_srcptr dy) {
    MPFR_DECL_INIT(at, DIGITS);
    MPFR_DECL_INIT(below, DIGITS);
    clamp(at, x, -100, 100);
    mpfr_sub_d(at, at, 0x1p-50, NEAR);
    f(below, at, NEAR);
    mpfr_add_d(at, at, 0x1p-49, NEAR);
    f(dx, at, NEAR);
    mpfr_sub(dx, dx, below, NEAR);
    mpfr_mul_2ui(dx, dx, 49, NEAR);
    return mpfr_mul(dx, dx, dy, NEAR);
}

BINARY(gelu_grad) { return (void)r, gradient(y, gelu, a, b); }
BINARY(gelu_tanh_grad) { return (void)r, gradient(y, gelu_tanh, a, b); }
BINARY(relu_grad) { return is_below(a, DBL_TRUE_MIN) ? mpfr_set_d(y, 0, r) : mpfr_set(y, b, r); }

BINARY(sigmoid_grad) {
    mpfr_sqr(y, a, r);
    mpfr_sub(y, a, y, r);
    return mpfr_mul(y, y, b, r);
}

BINARY(tanh_grad) {
    mpfr_sqr(y, a, r);
    mpfr_ui_sub(y, 1, y, r);
    return mpfr_mul(y, y, b, r);
}

TEST(each_activation_follows_mpfr) {
    static const definition rows[] = {
        {"relu", relu},
        {"clip", clip, NULL, {-0.3, 0.7}},
        {"leaky_relu", leaky_relu, NULL, {0.3}},
        {"prelu", NULL, prelu},
        {"hard_sigmoid", hard_sigmoid, NULL, {0.7, 0.4}},
        {"hard_swish", hard_swish},
        {"elu", elu, NULL, {1.7}},
        {"celu", celu, NULL, {1.7}},
        {"sigmoid", sigmoid},
        {"silu", silu},
        {"swiglu", NULL, swiglu, .own_share = 0x1p-1062},
        {"softplus", softplus},
        {"mish", mish},
        {"softsign", softsign},
        {"gelu", gelu},
        {"gelu", gelu_tanh, NULL, {1}},
    };
    assert_follow(PLUGIN, rows, COUNT_OF(rows));
}

TEST(each_gradient_follows_mpfr) {
    static const definition rows[] = {
        {"relu_grad", NULL, relu_grad},
        {"sigmoid_grad", NULL, sigmoid_grad},
        {"tanh_grad", NULL, tanh_grad},
        {"gelu_grad", NULL, gelu_grad, {0}, 0x1p-50},
        {"gelu_grad", NULL, gelu_tanh_grad, {1}, 0x1p-50},
    };
    assert_follow(PLUGIN, rows, COUNT_OF(rows));
}

TEST(sound_answers_pass) {
    static const example rows[] = {
        {"relu", OPVET_INT8, {-128}, 0},
        {"relu", OPVET_INT64, {INT64_MAX}, INT64_MAX},
        {"relu", OPVET_FLOAT32, {NAN}, 0},
        {"relu", OPVET_FLOAT32, {-0.0}, -0.0},
        {"clip", OPVET_UINT8, {200}, 200, {-1, NO_VALUE}},
        {"clip", OPVET_INT8, {100}, 100, {0, 1000}},
        {"clip", OPVET_INT64, {INT64_MAX}, INT64_MAX, {0, NO_VALUE}},
        {"clip", OPVET_INT32, {0}, 1, {2, 1}},
        {"clip", OPVET_FLOAT16, {NAN}, 0.1, {0.1, 6}},
        {"hard_sigmoid", OPVET_FLOAT32, {NAN}, 1, {0.2, 0.5}},
        {"gelu", OPVET_FLOAT32, {-INFINITY}, NAN},
        {"silu", OPVET_FLOAT32, {-89}, 0},
        {"softsign", OPVET_FLOAT32, {INFINITY}, NAN},
        {"relu_grad", OPVET_FLOAT32, {-1, INFINITY}, NAN},
        {"relu_grad", OPVET_FLOAT32, {NAN, 3}, 0},
    };
    assert_examples(PLUGIN, rows, COUNT_OF(rows), true);
}

TEST(wrong_answers_fail) {
    static const example rows[] = {
        {"relu", OPVET_FLOAT32, {NAN}, 0, {true}},
        {"relu", OPVET_FLOAT32, {-INFINITY}, NAN},
        {"relu", OPVET_INT32, {0x1000001}, 0x1000000},
        {"clip", OPVET_FLOAT32, {NAN}, 0, {0, 6, true}},
        {"clip", OPVET_FLOAT32, {NAN}, 3, {0, 6}},
        {"hard_sigmoid", OPVET_FLOAT32, {NAN}, 0, {0.2, 0.5, true}},
        {"gelu", OPVET_FLOAT32, {INFINITY}, NAN},
        {"silu", OPVET_FLOAT32, {-1e30}, NAN},
        {"silu", OPVET_FLOAT32, {-1e30}, -1e-9},
        {"softplus", OPVET_FLOAT32, {100}, INFINITY},
        {"swiglu", OPVET_FLOAT32, {1, INFINITY}, NAN},
        {"relu_grad", OPVET_FLOAT32, {0, 3}, 3},
        {"relu_grad", OPVET_FLOAT32, {-1, 3}, NAN},
    };
    assert_examples(PLUGIN, rows, COUNT_OF(rows), false);
}

TEST(celu_refuses_an_alpha_that_it_would_divide_by_in_vain) {
    trial t;
    open_map(&t, PLUGIN, "celu", OPVET_FLOAT32, (double[3]){0});
    trial_input(&t, (opvet_shape)SHAPE(3), NULL);
    assert_false(trial_infer(&t));
    assert_contains(t.why.text, "alpha is 0, and must be above zero");
    trial_close(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_activation_follows_mpfr),
        cmocka_unit_test(each_gradient_follows_mpfr),
        cmocka_unit_test(sound_answers_pass),
        cmocka_unit_test(wrong_answers_fail),
        cmocka_unit_test(celu_refuses_an_alpha_that_it_would_divide_by_in_vain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
