#include <math.h>

#include "judge/judge.h"

/* The least magnitude that rounds to infinity: half an ULP past the largest. */
static double overflow_of(const float_format *format) {
    double largest = format->precision.largest;
    return largest + ldexp(1, ilogb(largest) - format->digits);
}

rule rule_for(const test *asked, const opvet_operator *op, opvet_dtype output,
              const float_format *compute) {
    const float_format *format = dtype_find(output)->format;
    rule made = {.limit = {.ulps = asked->ulp.value,
                           .relative = asked->rtol.value,
                           .absolute = asked->atol.value,
                           .equal_nan = asked->equal_nan}};
    made.is_tolerance = asked->ulp.is_set || asked->rtol.is_set || asked->atol.is_set;
    if (!format) return made;

    array_limit *limit = &made.limit;
    limit->overflow = overflow_of(format);
    if (made.is_tolerance) {
        /* Below the normals the nearest value is far off in relative terms, and still right. */
        if (!asked->ulp.is_set)
            limit->absolute += ldexp(format->precision.smallest, -format->digits);
    } else if (op->traits & OPVET_EXACT) {
        limit->exact = true;
    } else {
        /* float16's normals end so early that four of them would pass garbage. */
        bool is_half = compute == dtype_find(OPVET_FLOAT16)->format;
        made.uses_error = true;
        limit->ulps = 0.5;
        limit->absolute = (is_half ? 1 : 4) * compute->precision.smallest;
    }
    if (!limit->exact && overflow_of(compute) < limit->overflow)
        made.compute_overflow = overflow_of(compute);
    if (asked->flushes) limit->absolute += format->precision.smallest;
    return made;
}
