OPVET_FUNCTION reals formula(const reals *x) { return -x[1] * rsqrt(fma(-x[0], x[0], ALL(1.0))); }
