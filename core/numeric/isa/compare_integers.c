/* Holds integers and bools against their exact values, without rounding either. */
#include "numeric/isa/isa.h"
#include "numeric/isa/limit.h"

static uint64_t distance_between(opvet_dtype dtype, int64_t a, int64_t b) {
    bool is_less = dtype == OPVET_UINT64 ? (uint64_t)a < (uint64_t)b : a < b;
    return is_less ? (uint64_t)b - (uint64_t)a : (uint64_t)a - (uint64_t)b;
}

static bool is_right(const array_limit *limit, opvet_dtype dtype, int64_t got, int64_t exact) {
    if (got == exact) return true;
    if (limit->exact || (dtype == OPVET_BOOL && got > 1)) return false;
    double allowed = limit_of_integer(limit, (double)distance_between(dtype, exact, 0));
    if (allowed >= 0x1p64) return true;
    return allowed >= 1 && distance_between(dtype, got, exact) <= (uint64_t)allowed;
}

/* The usual case for bool, which needs no widened copy. */
static bool are_same_bytes(const uint8_t *got, const int64_t *exact, size_t count) {
    int64_t difference = 0;
    for (size_t i = 0; i < count; i++) difference |= exact[i] ^ got[i];
    return difference == 0;
}

array_verdict isa_compare_integers(const array_limit *limit, opvet_dtype dtype, const void *got,
                                   const opvet_tile *tile, bool *wrong, double *ulps) {
    _Alignas(VECTOR_BYTES) int64_t values[CHUNK];
    array_verdict verdict = {0};
    if (dtype == OPVET_BOOL && !wrong && !ulps && are_same_bytes(got, tile->integers, tile->count))
        return verdict;
    for (size_t done = 0; done < tile->count; done += CHUNK) {
        size_t count = size_min(tile->count - done, CHUNK);
        const int64_t *exact = tile->integers + done;
        isa_widen_integers(dtype, (const char *)got + done * opvet_dtype_size(dtype), count,
                           values);
        if (!wrong && !ulps && memcmp(values, exact, count * sizeof *values) == 0) continue;

        for (size_t i = 0; i < count; i++) {
            bool is_wrong = !is_right(limit, dtype, values[i], exact[i]);
            double distance = (double)distance_between(dtype, values[i], exact[i]);
            verdict.wrong += is_wrong;
            if (distance > verdict.max_ulp) verdict.max_ulp = distance;
            if (wrong) wrong[done + i] = is_wrong;
            if (ulps) ulps[done + i] = distance;
        }
    }
    return verdict;
}
