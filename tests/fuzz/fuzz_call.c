/* The key `call`, parsed and bound to a case. */
#include "expr/call.h"
#include "harness.h"
#include "operands.h"

static void fuzz(arena *memory, char *input, size_t size, cause *why) {
    (void)size;
    call parsed;
    opvet_argument arguments[CALL_MAX_ARGUMENTS];
    if (accepted(call_parse(memory, input, &NAMES, &parsed, why), why))
        accepted(call_bind(&parsed, &VALUES, arguments, why), why);
}
