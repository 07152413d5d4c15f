/* The order of elements, for the references and their judges: each has an integer key, and the
 * best has the greatest. The two zeros share one, and NaN's is the greatest of all. */
#pragma once

#include <opvet/kit/fold.h>

typedef struct order {
    bool is_float;
    bool wants_least;
    bool nan_wins; /* as the maximum and the minimum alike; else it counts as large */
} order;

static inline opvet_i64v keys_of(order by, opvet_f64v wide) {
    opvet_i64v keys = (opvet_i64v)wide, flip = (opvet_i64v)opvet_bits_of(-(int64_t)by.wants_least);
    if (!by.is_float) return keys ^ flip;
    opvet_i64v size = keys & INT64_MAX, is_negative = keys < 0;
    opvet_i64v is_nan = size > 0x7ff0000000000000;
    keys = ((size ^ is_negative) - is_negative) ^ flip;
    int64_t nan = by.wants_least && !by.nan_wins ? INT64_MIN : INT64_MAX;
    return (keys & ~is_nan) | (is_nan & nan);
}

static inline bool is_nan_key(order by, int64_t key) {
    return by.is_float && (key == INT64_MAX || key == INT64_MIN);
}

static inline int64_t bits_at(const opvet_host *host, const opvet_tensor *tensor, size_t index) {
    int64_t bits;
    opvet_load_wide(host, tensor, index, 1, &bits);
    return bits;
}

static inline int64_t key_of(order by, int64_t bits) { return keys_of(by, opvet_bits_of(bits))[0]; }
