/* The rows of portable.c's table whose formulas are in formulas/elementwise.cl. */
#pragma once

/* The operator, its number of inputs, its arithmetic, and the rest of its recipe. */
#define FORMULA(ROW, name, inputs, ...)                                                            \
    ROW(name, map, ANY_LAYOUT, FORMULAS_ELEMENTWISE, .arity = inputs, .computes = __VA_ARGS__)

/* The same, with a bool for a result. */
#define PREDICATE(ROW, name, inputs, ...)                                                          \
    ROW(name, map, OPVET_SUPPORTS_STRIDES, FORMULAS_ELEMENTWISE, .arity = inputs,                  \
        .result = OPVET_BOOL, .computes = __VA_ARGS__)

/* clang-format off */
#define ELEMENTWISE_OPERATORS(ROW) \
    FORMULA(ROW, abs, 1, ARITHMETIC_OWN) \
    FORMULA(ROW, sign, 1, ARITHMETIC_OWN) \
    FORMULA(ROW, relu, 1, ARITHMETIC_OWN) \
    FORMULA(ROW, neg, 1, ARITHMETIC_WRAPS) \
    FORMULA(ROW, not, 1, ARITHMETIC_WRAPS) \
    FORMULA(ROW, bitwise_not, 1, ARITHMETIC_WRAPS) \
    FORMULA(ROW, sqrt, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, rsqrt, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, reciprocal, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, exp, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, expm1, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, log, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, log1p, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, sin, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, cos, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, tan, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, asin, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, acos, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, atan, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, sinh, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, cosh, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, tanh, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, asinh, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, acosh, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, atanh, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, erf, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, floor, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, ceil, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, round, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, sigmoid, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, silu, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, hard_swish, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, softplus, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, softsign, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, mish, 1, ARITHMETIC_FLOATS) \
    FORMULA(ROW, leaky_relu, 1, ARITHMETIC_FLOATS, .attributes = 1) \
    FORMULA(ROW, elu, 1, ARITHMETIC_FLOATS, .attributes = 1) \
    FORMULA(ROW, celu, 1, ARITHMETIC_FLOATS, .attributes = 1) \
    FORMULA(ROW, gelu, 1, ARITHMETIC_FLOATS, .attributes = 1) \
    FORMULA(ROW, hard_sigmoid, 1, ARITHMETIC_FLOATS, .attributes = 2) \
    FORMULA(ROW, clip, 1, ARITHMETIC_OWN, .attributes = 2, .has_limits = true) \
    FORMULA(ROW, prelu, 2, ARITHMETIC_FLOATS) \
    FORMULA(ROW, swiglu, 2, ARITHMETIC_FLOATS) \
    FORMULA(ROW, relu_grad, 2, ARITHMETIC_FLOATS) \
    FORMULA(ROW, sigmoid_grad, 2, ARITHMETIC_FLOATS) \
    FORMULA(ROW, tanh_grad, 2, ARITHMETIC_FLOATS) \
    FORMULA(ROW, gelu_grad, 2, ARITHMETIC_FLOATS, .attributes = 1) \
    FORMULA(ROW, add, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, sub, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, mul, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, pow, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, and, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, or, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, xor, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, bitwise_and, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, bitwise_or, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, bitwise_xor, 2, ARITHMETIC_WRAPS) \
    FORMULA(ROW, div, 2, ARITHMETIC_OWN) \
    FORMULA(ROW, min, 2, ARITHMETIC_OWN) \
    FORMULA(ROW, max, 2, ARITHMETIC_OWN) \
    FORMULA(ROW, mod, 2, ARITHMETIC_OWN, .attributes = 1) \
    FORMULA(ROW, bit_shift, 2, ARITHMETIC_OWN, .attributes = 1) \
    PREDICATE(ROW, is_nan, 1, ARITHMETIC_FLOATS) \
    PREDICATE(ROW, is_inf, 1, ARITHMETIC_FLOATS, .attributes = 2) \
    PREDICATE(ROW, less, 2, ARITHMETIC_OWN) \
    PREDICATE(ROW, less_or_equal, 2, ARITHMETIC_OWN) \
    PREDICATE(ROW, greater, 2, ARITHMETIC_OWN) \
    PREDICATE(ROW, greater_or_equal, 2, ARITHMETIC_OWN) \
    ROW(where, map, OPVET_SUPPORTS_STRIDES, FORMULAS_ELEMENTWISE, .arity = 3, \
        .computes = ARITHMETIC_NONE, .has_condition = true)
/* clang-format on */
