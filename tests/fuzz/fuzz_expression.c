/* An expression, parsed and evaluated. */
#include "harness.h"
#include "operands.h"

static void fuzz(arena *memory, char *input, size_t size, cause *why) {
    (void)size;
    const expr *parsed;
    expr_number result;
    if (accepted(expr_parse(memory, input, &NAMES, &parsed, why), why) &&
        accepted(expr_evaluate(parsed, &VALUES, &result, why), why))
        require(result.is_real || result.real == (double)result.integer);
}
