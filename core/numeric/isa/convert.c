/* Conversions between dtypes, rounding and filling. */
#include "numeric/isa/formats.h"
#include "numeric/isa/isa.h"

/* A loop of plain C conversions, which compilers vectorise. */
#define CONVERT(from_type, source, count, to_type, target)                                         \
    for (size_t i = 0; i < (count); i++)                                                           \
    ((to_type *)(target))[i] = (to_type)((const from_type *)(source))[i]

INLINE void widen_floats(opvet_dtype dtype, const void *elements, size_t count, double *values) {
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + REAL_LANES <= count; i += REAL_LANES) {
        reals_store(values + i, load_elements(dtype, elements, i));
    }
    if (i == count) return;
    reals last = load_last_elements(dtype, elements, i, count - i);
    reals_store_part(values + i, last, (count - i) * sizeof(double));
}

void isa_widen(opvet_dtype dtype, const void *elements, size_t count, double *values) {
    switch (dtype) {
    case OPVET_FLOAT16: widen_floats(OPVET_FLOAT16, elements, count, values); break;
    case OPVET_BFLOAT16: widen_floats(OPVET_BFLOAT16, elements, count, values); break;
    case OPVET_FLOAT32: widen_floats(OPVET_FLOAT32, elements, count, values); break;
    case OPVET_FLOAT64: widen_floats(OPVET_FLOAT64, elements, count, values); break;
    case OPVET_INT8: CONVERT(int8_t, elements, count, double, values); break;
    case OPVET_INT16: CONVERT(int16_t, elements, count, double, values); break;
    case OPVET_INT32: CONVERT(int32_t, elements, count, double, values); break;
    case OPVET_INT64: CONVERT(int64_t, elements, count, double, values); break;
    case OPVET_UINT16: CONVERT(uint16_t, elements, count, double, values); break;
    case OPVET_UINT32: CONVERT(uint32_t, elements, count, double, values); break;
    case OPVET_UINT64: CONVERT(uint64_t, elements, count, double, values); break;
    default: CONVERT(uint8_t, elements, count, double, values); break;
    }
}

void isa_widen_integers(opvet_dtype dtype, const void *elements, size_t count, int64_t *values) {
    switch (dtype) {
    case OPVET_INT8: CONVERT(int8_t, elements, count, int64_t, values); break;
    case OPVET_INT16: CONVERT(int16_t, elements, count, int64_t, values); break;
    case OPVET_INT32: CONVERT(int32_t, elements, count, int64_t, values); break;
    case OPVET_INT64:
    case OPVET_UINT64: CONVERT(int64_t, elements, count, int64_t, values); break;
    case OPVET_UINT16: CONVERT(uint16_t, elements, count, int64_t, values); break;
    case OPVET_UINT32: CONVERT(uint32_t, elements, count, int64_t, values); break;
    default: CONVERT(uint8_t, elements, count, int64_t, values); break;
    }
}

void isa_narrow_integers(opvet_dtype dtype, const int64_t *values, size_t count, void *elements) {
    if (dtype == OPVET_BOOL) {
        for (size_t i = 0; i < count; i++) ((uint8_t *)elements)[i] = values[i] & 1;
        return;
    }
    switch (opvet_dtype_size(dtype)) {
    case 1: CONVERT(int64_t, values, count, uint8_t, elements); break;
    case 2: CONVERT(int64_t, values, count, uint16_t, elements); break;
    case 4: CONVERT(int64_t, values, count, uint32_t, elements); break;
    default: CONVERT(int64_t, values, count, uint64_t, elements); break;
    }
}

static void round_into(const float_format *format, const double *values, size_t count,
                       double *rounded) {
    rounding to = rounding_to(format);
    size_t i = 0;
    for (; i + REAL_LANES <= count; i += REAL_LANES) {
        reals_store(rounded + i, reals_round(&to, reals_load(values + i)));
    }
    if (i == count) return;
    size_t bytes = (count - i) * sizeof(double);
    reals_store_part(rounded + i, reals_round(&to, reals_load_part(values + i, bytes)), bytes);
}

void isa_round(const float_format *format, double *values, size_t count) {
    if (format->digits < 53) round_into(format, values, count, values);
}

INLINE half_bits halves_from_floats(opvet_dtype dtype, floats x) {
    return dtype == OPVET_FLOAT16 ? float16_from_floats(x) : bfloat16_from_floats(x);
}

INLINE void narrow_to_halves(opvet_dtype dtype, const float *values, size_t count,
                             uint16_t *elements) {
    size_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES) {
        half_bits halves = halves_from_floats(dtype, floats_load(values + i));
        memcpy(elements + i, &halves, sizeof halves);
    }
    if (i == count) return;
    floats last = (floats)reals_load_part(values + i, (count - i) * sizeof(float));
    half_bits halves = halves_from_floats(dtype, last);
    memcpy(elements + i, &halves, (count - i) * sizeof(uint16_t));
}

void isa_narrow_floats(opvet_dtype dtype, const float *values, size_t count, void *elements) {
    switch (dtype) {
    case OPVET_FLOAT16: narrow_to_halves(OPVET_FLOAT16, values, count, elements); break;
    case OPVET_BFLOAT16: narrow_to_halves(OPVET_BFLOAT16, values, count, elements); break;
    default: memcpy(elements, values, count * sizeof(float)); break;
    }
}

/* Once the values are rounded to the dtype, the way through float is exact. */
static void narrow_chunk_to_halves(const dtype_info *info, const double *values, size_t count,
                                   void *elements) {
    _Alignas(VECTOR_BYTES) double rounded[CHUNK];
    _Alignas(VECTOR_BYTES) float singles[CHUNK];
    round_into(info->format, values, count, rounded);
    CONVERT(double, rounded, count, float, singles);
    isa_narrow_floats(info->dtype, singles, count, elements);
}

/* A NaN becomes zero. */
INLINE double clamp(double value, double lowest, double highest) {
    value = isnan(value) ? 0 : value;
    value = value > lowest ? value : lowest;
    return value < highest ? value : highest;
}

static void narrow_chunk_to_integers(const dtype_info *info, const double *values, size_t count,
                                     void *elements) {
    _Alignas(VECTOR_BYTES) int64_t integers[CHUNK];
    double lowest = info->lowest;
    double highest = info->highest;
    if (highest <= INT32_MAX) {
        /* Only AVX-512 converts vectors to 64-bit integers. */
        for (size_t i = 0; i < count; i++) integers[i] = (int32_t)clamp(values[i], lowest, highest);
    } else if (info->dtype == OPVET_UINT64) {
        for (size_t i = 0; i < count; i++) {
            uint64_t inside = (uint64_t)clamp(values[i], lowest, highest);
            integers[i] = (int64_t)(values[i] > highest ? UINT64_MAX : inside);
        }
    } else {
        /* No double is INT64_MAX, so `highest` falls short of it. */
        int64_t top = info->dtype == OPVET_INT64 ? INT64_MAX : (int64_t)highest;
        for (size_t i = 0; i < count; i++) {
            int64_t inside = (int64_t)clamp(values[i], lowest, highest);
            integers[i] = values[i] > highest ? top : inside;
        }
    }
    isa_narrow_integers(info->dtype, integers, count, elements);
}

void isa_narrow(opvet_dtype dtype, const double *values, size_t count, void *elements) {
    if (dtype == OPVET_FLOAT64) {
        widen_floats(OPVET_FLOAT64, values, count, elements);
        return;
    }
    if (dtype == OPVET_FLOAT32) {
        CONVERT(double, values, count, float, elements);
        return;
    }
    const dtype_info *info = dtype_find(dtype);
    for (size_t done = 0; done < count; done += CHUNK) {
        size_t part = size_min(count - done, CHUNK);
        void *target = (char *)elements + done * opvet_dtype_size(dtype);
        if (info->format) {
            narrow_chunk_to_halves(info, values + done, part, target);
        } else {
            narrow_chunk_to_integers(info, values + done, part, target);
        }
    }
}

void isa_fill(uint64_t bits, size_t size, size_t count, void *elements) {
    if (size < 2) bits = (bits & UINT8_MAX) * 0x101;
    if (size < 4) bits = (bits & UINT16_MAX) * 0x10001;
    if (size < 8) bits = (bits & UINT32_MAX) * UINT64_C(0x100000001);
    reals pattern = (reals)((real_bits){0} + bits);

    char *target = elements;
    size_t bytes = size * count;
    if (bytes < VECTOR_BYTES) {
        if (bytes) reals_store_part(target, pattern, bytes);
        return;
    }
    /* The two ends overlap the middle, whose stores then never straddle a cache line. */
    reals_store(target, pattern);
    reals_store(target + bytes - VECTOR_BYTES, pattern);
    size_t at = (-(uintptr_t)target % VECTOR_BYTES) & ~(size - 1);
#pragma GCC unroll 4
    for (; at + VECTOR_BYTES <= bytes; at += VECTOR_BYTES) reals_store(target + at, pattern);
}
