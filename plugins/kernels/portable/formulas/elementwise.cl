/* The catalogue's elementwise operators. The host defines FORMULA as one of the macros below. A, B
 * and C are the inputs, and P and Q the first two attributes. */
#define A x[0]
#define B x[1]
#define C x[2]
#define P x[ARITY]
#define Q x[ARITY + 1]
#define ZERO ALL(0.0)
#define ONE ALL(1.0)
#define TRUTH(condition) ((condition) ? ONE : ZERO)

/* A NaN in the first argument stays. */
#define AT_LEAST(value, low) ((value) < (low) ? (low) : (value))
#define AT_MOST(value, high) ((value) > (high) ? (high) : (value))

#define FORMULA_add (A + B)
#define FORMULA_sub (A - B)
#define FORMULA_mul (A * B)
#define FORMULA_neg (-A)
#define FORMULA_max (B != B ? B : AT_LEAST(A, B))
#define FORMULA_min (B != B ? B : AT_MOST(A, B))
#define FORMULA_sign (A > ZERO ? ONE : A < ZERO ? -ONE : A)
#define FORMULA_relu AT_LEAST(A, ZERO)
#define FORMULA_clip AT_MOST(AT_LEAST(A, P), Q)
#define FORMULA_less TRUTH(A < B)
#define FORMULA_less_or_equal TRUTH(A <= B)
#define FORMULA_greater TRUTH(A > B)
#define FORMULA_greater_or_equal TRUTH(A >= B)
#define FORMULA_where (A != ZERO ? B : C)
#define FORMULA_mod (P != ZERO ? rest_of(A, B) : with_sign_of(B, rest_of(A, B)))

OPVET_FUNCTION reals with_sign_of(reals divisor, reals rest) {
    return rest != ZERO && (rest < ZERO) != (divisor < ZERO) ? rest + divisor : rest;
}

#ifdef REAL_IS_INTEGER

#define FORMULA_abs (A < ZERO ? -A : A)
#define FORMULA_div (B == ZERO ? ZERO : is_minus_one(B) ? -A : A / safe_divisor(B))
#define FORMULA_pow raised(A, B)
#define FORMULA_not (A ^ ONE)
#define FORMULA_and (A & B)
#define FORMULA_or (A | B)
#define FORMULA_xor (A ^ B)
#define FORMULA_bitwise_not (~A)
#define FORMULA_bitwise_and FORMULA_and
#define FORMULA_bitwise_or FORMULA_or
#define FORMULA_bitwise_xor FORMULA_xor
#define FORMULA_bit_shift shifted(A, B, P)

#define is_minus_one(value) ((value) < ZERO && (value) == ~ZERO)

/* Division traps on zero, and on the least integer over -1. */
OPVET_FUNCTION reals safe_divisor(reals b) { return b == ZERO || is_minus_one(b) ? ONE : b; }

OPVET_FUNCTION reals rest_of(reals a, reals b) { return a % safe_divisor(b); }

/* On unsigned numbers. An exponent below zero leaves nothing, but of 1 and -1. */
OPVET_FUNCTION reals raised(reals a, reals b) {
    reals power = b > ~ZERO >> ONE && a != ONE && a != ~ZERO ? ZERO : ONE;
    for (uint bit = 0; bit < 8 * sizeof(real); bit++) {
        power *= (b & ONE) != ZERO ? a : ONE;
        a *= a;
        b >>= ONE;
    }
    return power;
}

OPVET_FUNCTION reals shifted(reals a, reals b, reals is_right) {
    reals last = (reals)((real)(8 * sizeof(element) - 1));
    reals within = is_right != ZERO ? a >> (b & last) : a << (b & last);
    return (b & ~last) == ZERO ? within : is_right != ZERO ? a >> last >> ONE : ZERO;
}

#else

#define FORMULA_abs fabs(A)
#define FORMULA_div (A / B)
#define FORMULA_pow pow(A, B)
#define FORMULA_sqrt sqrt(A)
#define FORMULA_rsqrt rsqrt(A)
#define FORMULA_reciprocal (ONE / A)
#define FORMULA_exp exp(A)
#define FORMULA_expm1 expm1(A)
#define FORMULA_log log(A)
#define FORMULA_log1p log1p(A)
#define FORMULA_sin sin_by_lanes(A)
#define FORMULA_cos cos_by_lanes(A)
#define FORMULA_tan tan_by_lanes(A)
#define FORMULA_asin asin(A)
#define FORMULA_acos acos(A)
#define FORMULA_atan atan(A)
#define FORMULA_sinh sinh(A)
#define FORMULA_cosh cosh(A)
#define FORMULA_tanh tanh(A)
#define FORMULA_asinh asinh(A)
#define FORMULA_acosh acosh(A)
#define FORMULA_atanh atanh(A)
#define FORMULA_erf erf(A)
#define FORMULA_floor floor(A)
#define FORMULA_ceil ceil(A)
#define FORMULA_round rint(A)
#define FORMULA_is_nan TRUTH(A != A)
#define FORMULA_is_inf (isinf(A) ? (A < ZERO ? P : Q) : ZERO)
#define FORMULA_leaky_relu (A < ZERO ? P * A : A)
#define FORMULA_prelu (A < ZERO ? B * A : A)
#define FORMULA_elu (A < ZERO ? P * expm1(A) : A)
#define FORMULA_celu (A < ZERO ? P * expm1(A / P) : A)
#define FORMULA_sigmoid (ONE / (ONE + exp(-A)))
#define FORMULA_silu (A / (ONE + exp(-A)))
#define FORMULA_swiglu (FORMULA_silu * B)
#define FORMULA_hard_sigmoid ramp(fma(P, A, Q))
#define FORMULA_hard_swish (A * ramp(fma(A, ALL(0.16666666666666667), ALL(0.5))))
#define FORMULA_softplus (AT_LEAST(A, ZERO) + log1p(exp(-fabs(A))))
#define FORMULA_softsign (A / (ONE + fabs(A)))
#define FORMULA_mish (A * tanh(FORMULA_softplus))
#define FORMULA_gelu (A * gelu_gate(A, is_set(P)))
#define FORMULA_relu_grad (A <= ZERO ? ZERO : B)
#define FORMULA_sigmoid_grad (B * (ONE - A) * A)
#define FORMULA_tanh_grad (B * fma(-A, A, ONE))
#define FORMULA_gelu_grad (B * gelu_slope(A, is_set(P)))

#define GELU_LINEAR ALL(1.5957691216057307)
#define GELU_CUBIC ALL(0.071354816272600249)

/* In PoCL 3.1's vector forms of these, one huge argument spoils the other lanes. */
#define BY_LANES(function)                                                                         \
    OPVET_FUNCTION reals function##_by_lanes(reals x) {                                            \
        real_pack lanes;                                                                           \
        lanes.parts[0] = x;                                                                        \
        for (uint i = 0; i < OPVET_WIDTH(LANES); i++) lanes.at[i] = function(lanes.at[i]);         \
        return lanes.parts[0];                                                                     \
    }

BY_LANES(sin)
BY_LANES(cos)
BY_LANES(tan)

OPVET_FUNCTION reals rest_of(reals a, reals b) { return fmod(a, b); }

OPVET_FUNCTION reals ramp(reals x) { return AT_MOST(AT_LEAST(x, ZERO), ONE); }

/* An attribute is the same in every lane, so a branch can spare the other form. */
OPVET_FUNCTION bool is_set(reals attribute) {
    real_pack lanes;
    lanes.parts[0] = attribute;
    return lanes.at[0] != 0;
}

OPVET_FUNCTION reals gelu_gate(reals x, bool is_tanh) {
    if (is_tanh) return ONE / (ONE + exp(-x * fma(GELU_CUBIC, x * x, GELU_LINEAR)));
    return ALL(0.5) * erfc(-ALL(0.70710678118654752) * x);
}

OPVET_FUNCTION reals gelu_slope(reals x, bool is_tanh) {
    reals gate = gelu_gate(x, is_tanh);
    if (!is_tanh) return fma(ALL(0.39894228040143268) * x, exp(-ALL(0.5) * x * x), gate);
    return fma(x * fma(ALL(3.0) * GELU_CUBIC, x * x, GELU_LINEAR), gate * (ONE - gate), gate);
}

#endif

OPVET_FUNCTION reals formula(const reals *x) { return FORMULA; }

#undef A
#undef B
#undef C
#undef P
#undef Q
