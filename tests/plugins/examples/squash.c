/* squash: y = x / (1 + |x|). */
#include <opvet/kit.h>

/* One add and one divide round, so 4 unit roundoffs cover any sound evaluation. */
static void reference(opvet_block *block, const double *x, double *y, double *error) {
    for (size_t i = 0; i < block->count; i++) {
        y[i] = x[i] / (1 + fabs(x[i]));
        error[i] = 4 * block->roundoff * fabs(y[i]);
    }
    block->own_relative = 2 * OPVET_ROUNDOFF;
}

static opvet_f32v kernel_f32(opvet_f32v x) { return x / (1 + opvet_abs(x)); }

static opvet_f64v kernel_f64(opvet_f64v x) { return x / (1 + opvet_abs(x)); }

OPVET_UNARY_OP(squash, reference, kernel_f32, kernel_f64, .summary = "x / (1 + |x|)",
               .bound = "4 u |y|", .dtypes = {OPVET_FLOATS}, .inputs = {{.name = "x"}},
               .outputs = {{.name = "y"}});

OPVET_OPERATORS(&squash);
