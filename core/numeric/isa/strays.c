/* Finds the values of an input that its kernel must not be given. */
#include "numeric/isa/isa.h"
#include "numeric/isa/lanes.h"

INLINE real_bits are_strays(const array_range *range, reals value, reals rounded) {
    real_bits kept = (real_bits)(rounded == value) & (real_bits)(value >= range->least) &
                     (real_bits)(value <= range->most) &
                     ((real_bits)(reals_abs(value) >= range->smallest) | (real_bits)(value == 0));
    return range->is_finite ? ~kept : ~kept & reals_are_finite(value);
}

/* With no branch: strays and others may alternate by chance. */
INLINE size_t list_lanes(real_bits strays, size_t at, size_t lanes, uint16_t *places) {
    size_t found = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        places[found] = (uint16_t)(at + lane);
        found += strays[lane] >> 63;
    }
    return found;
}

size_t isa_find_strays(const array_range *range, const double *values, const double *rounded,
                       size_t count, uint16_t *places) {
    size_t at = 0, found = 0, whole = count - count % REAL_LANES;
    while (at < whole &&
           !any_sign(are_strays(range, reals_load(values + at), reals_load(rounded + at))))
        at += REAL_LANES;
    for (; at < whole; at += REAL_LANES)
        found += list_lanes(are_strays(range, reals_load(values + at), reals_load(rounded + at)),
                            at, REAL_LANES, places + found);
    size_t bytes = (count - at) * sizeof *values;
    real_bits last = are_strays(range, reals_load_part(values + at, bytes),
                                reals_load_part(rounded + at, bytes));
    return found + list_lanes(last, at, count - at, places + found);
}
