OPVET_FUNCTION reals formula(const reals *x) { return x[0] == x[1] ? ALL(1.0) : ALL(0.0); }
