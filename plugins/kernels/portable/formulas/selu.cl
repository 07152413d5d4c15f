#define SCALE ALL(1.0507009873554805)
#define SCALE_ALPHA ALL(1.7580993408473768)

#if RESULT_KIND == KIND_INT8 || RESULT_KIND == KIND_INT32

OPVET_FUNCTION reals rounded(reals x) {
    ushort halves[OPVET_WIDTH(LANES)];
    OPVET_TO_HALVES(LANES, x, halves);
    return OPVET_FROM_HALVES(LANES, halves);
}

/* Every step is rounded to float16. The store truncates, which is also int8's ceiling. */
OPVET_FUNCTION reals formula(const reals *integers) {
    reals x = rounded(integers[0]);
    reals negative = rounded(rounded(exp(fmin(x, ALL(0.0)))) - ALL(1.0)) * rounded(SCALE_ALPHA);
    return rounded(x > ALL(0.0) ? x * rounded(SCALE) : negative);
}

#elif RESULT_KIND == KIND_FLOAT16 || RESULT_KIND == KIND_BFLOAT16

/* With eight elements in a load, expm1 would take longer than the memory. These types have so few
 * digits that exp(x) - 1 keeps them all below -1/32, and three terms of the series do above. */
OPVET_FUNCTION reals formula(const reals *inputs) {
    reals x = inputs[0];
    reals series = x * fma(x, fma(x, ALL(0.16666667), ALL(0.5)), ALL(1.0));
    reals negative = x > -ALL(0.03125) ? series : exp2(x * ALL(1.44269504)) - ALL(1.0);
    return x > ALL(0.0) ? SCALE * x : SCALE_ALPHA * negative;
}

#else

/* The bound is absolute below zero, so the cheap exp(x) - 1 would pass; it would also lose every
 * digit of a small result. */
OPVET_FUNCTION reals formula(const reals *x) {
    return x[0] > ALL(0.0) ? SCALE * x[0] : SCALE_ALPHA * expm1(x[0]);
}

#endif
