/* acos_grad: dx = -dy / sqrt(1 - x^2), which is NaN outside -1..1. */
#include <opvet/kit.h>

/* A kernel may well form 1 - x * x, which cancels: the square's roundoff is then x^2 / (1 - x^2)
 * times as large in the difference. Twice that, and 8 for the other steps, cover a refined
 * reciprocal square root too. The factors here do not cancel. */
static void reference(opvet_block *block, const double *x, const double *dy, double *dx,
                      double *error) {
    for (size_t i = 0; i < block->count; i++) {
        double slope = 1 / sqrt((1 - x[i]) * (1 + x[i])), tangent = x[i] * slope;
        dx[i] = -dy[i] * slope;
        error[i] = block->roundoff * fabs(dx[i]) * (8 + 2 * tangent * tangent);
    }
    /* The root halves the three roundoffs under it, and three follow. */
    block->own_relative = 5 * OPVET_ROUNDOFF;
}

/* The slope reaches 1 / sqrt(u). Overflow is a fair result only in the output's own rounding, so
 * dy stays small enough where the kernel, or the reference, has no more range than the output. */
static void tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    const opvet_precision *compute = &problem->compute;
    bool cramped =
        problem->dtype == OPVET_FLOAT64 || compute->largest < opvet_largest(problem->dtype);
    if (input == 1 && cramped) values->largest = compute->largest * sqrt(compute->roundoff);
}

static opvet_f32v kernel_f32(opvet_f32v x, opvet_f32v dy) {
    return -dy / opvet_sqrt(opvet_fma(-x, x, opvet_f32(1)));
}

static opvet_f64v kernel_f64(opvet_f64v x, opvet_f64v dy) {
    return -dy / opvet_sqrt(opvet_fma(-x, x, opvet_f64(1)));
}

OPVET_BINARY_OP(acos_grad, reference, kernel_f32, kernel_f64, .summary = "-dy / sqrt(1 - x^2)",
                .flops = 4, .bound = "u |dx| (8 + 2 x^2 / |1 - x^2|)", .traits = OPVET_SAME_SHAPES,
                .dtypes = {OPVET_FLOATS},
                .inputs = {{.name = "x", .values = {{OPVET_NORMAL, 0, 0.1}, .low = -1, .high = 1}},
                           {.name = "dy", .values = {{OPVET_NORMAL, 0, 0.1}}}},
                .outputs = {{.name = "dx"}}, .tailor = tailor);

OPVET_OPERATORS(&acos_grad);
