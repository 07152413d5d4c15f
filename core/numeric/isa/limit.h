/* The formula of array_limit, which verdicts and messages share. */
#pragma once

#include "numeric/array.h"
#include "numeric/isa/lanes.h"

typedef struct limit_terms {
    reals per_binade, relative, absolute;
} limit_terms;

INLINE double ulps_in_binade(const float_format *format) {
    return (double)(INT64_C(1) << (format->digits - 1));
}

INLINE limit_terms limit_terms_of(const array_limit *limit, const float_format *format) {
    return (limit_terms){reals_of(limit->ulps / ulps_in_binade(format)), reals_of(limit->relative),
                         reals_of(limit->absolute)};
}

INLINE reals finite_or_zero(reals x) { return (reals)((real_bits)x & reals_are_finite(x)); }

INLINE reals limit_of_reals(const limit_terms *terms, reals exact, reals binade, reals error) {
    return (terms->per_binade * binade + terms->relative * reals_abs(exact)) +
           (terms->absolute + error);
}

INLINE double limit_of_integer(const array_limit *limit, double magnitude) {
    return limit->ulps + limit->relative * magnitude + limit->absolute;
}
