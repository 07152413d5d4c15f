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

#else

/* The bound is absolute below zero, so the cheap exp(x) - 1 would pass; it would also lose every
 * digit of a small result. */
OPVET_FUNCTION reals formula(const reals *x) {
    return x[0] > ALL(0.0) ? SCALE * x[0] : SCALE_ALPHA * expm1(x[0]);
}

#endif
