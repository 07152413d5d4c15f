OPVET_FUNCTION reals term(reals x) { return x * x; }

OPVET_FUNCTION reals finish(reals total, real reciprocal) { return total * reciprocal; }
