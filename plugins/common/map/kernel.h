/* The kernels' side of the catalogue's elementwise operators. An operator's loops see only whole
 * groups of MAP_GROUP elements, and float32 in place of the 16-bit floats, so they stay small. */
#pragma once

#include <opvet/kit/elementwise.h>

enum { MAP_GROUP = 64, MAP_STAGE = 4 * MAP_GROUP, MAP_VALUES = 3 };

static inline bool map_is_half(opvet_dtype dtype) {
    return dtype == OPVET_FLOAT16 || dtype == OPVET_BFLOAT16;
}

/* What a loop sees of a dtype. */
static inline opvet_dtype map_working(opvet_dtype dtype) {
    return map_is_half(dtype) ? OPVET_FLOAT32 : dtype;
}

/* Runs the loops on `count` elements from `first`, through buffers where they need them. */
static inline void map_stage(const opvet_span *span, size_t first, size_t count,
                             opvet_span_kernel *loops) {
    OPVET_ALIGNED uint64_t padded[MAP_VALUES + 1][MAP_STAGE];
    OPVET_ALIGNED float widened[MAP_VALUES + 1][MAP_STAGE];
    const opvet_problem *problem = span->problem;
    opvet_span part = {problem, .count = opvet_ceil_div(count, MAP_GROUP) * MAP_GROUP};
    bool is_short = count < part.count;
    for (int32_t i = 0; i < problem->input_count; i++) {
        opvet_dtype dtype = problem->inputs[i].dtype;
        size_t size = opvet_dtype_size(dtype);
        part.inputs[i] = (const char *)span->inputs[i] + first * size;
        if (is_short) {
            /* In every dtype these bytes are an ordinary value, which takes no slow path. */
            memset(padded[i], 0x3f, part.count * size);
            part.inputs[i] = memcpy(padded[i], part.inputs[i], count * size);
        }
        if (!map_is_half(dtype)) continue;
        opvet_convert_halves(dtype, part.inputs[i], OPVET_FLOAT32, widened[i], part.count);
        part.inputs[i] = widened[i];
    }
    opvet_dtype dtype = problem->outputs->dtype;
    char *output = (char *)span->output + first * opvet_dtype_size(dtype);
    void *results = is_short ? (void *)padded[MAP_VALUES] : output;
    part.output = map_is_half(dtype) ? widened[MAP_VALUES] : results;
    loops(&part);
    if (map_is_half(dtype))
        opvet_convert_halves(OPVET_FLOAT32, part.output, dtype, results, part.count);
    if (is_short) memcpy(output, results, count * opvet_dtype_size(dtype));
}

static __attribute__((noinline)) void map_run(const opvet_span *span, opvet_span_kernel *loops) {
    const opvet_problem *problem = span->problem;
    opvet_span whole = *span;
    bool has_halves = map_is_half(problem->dtype) || map_is_half(problem->outputs->dtype);
    whole.count = has_halves ? 0 : span->count - span->count % MAP_GROUP;
    if (whole.count) loops(&whole);
    for (size_t first = whole.count; first < span->count; first += MAP_STAGE)
        map_stage(span, first, opvet_lesser(span->count - first, MAP_STAGE), loops);
}

/* A formula on vectors, for float32 and float64: MAP_FORMULA(leaky, (x, alpha), { return ...; }).
 * MAP_CALL(leaky, x, alpha) uses it in another. */
#define MAP_FORMULA(name, values, ...)                                                             \
    static inline opvet_f32v name##_f32(MAP_TYPED(opvet_f32v, MAP_LIST values))                    \
        __VA_ARGS__ static inline opvet_f64v name##_f64(MAP_TYPED(opvet_f64v, MAP_LIST values))    \
            __VA_ARGS__
#define MAP_CALL(name, ...) OPVET_GENERIC(name, MAP_FIRST(__VA_ARGS__, 0))(__VA_ARGS__)

/* A formula, and `name_floats`, the loops that apply it. Its values are `inputs` inputs, and then
 * the operator's first attributes. */
#define MAP_FLOATS(name, inputs, values, ...)                                                      \
    MAP_FORMULA(name, values, __VA_ARGS__)                                                         \
    OPVET_FLATTEN static void name##_floats(const opvet_span *span) {                              \
        if (span->problem->dtype == OPVET_FLOAT64)                                                 \
            MAP_VECTOR_LOOP(span, double, f64, name, inputs, values)                               \
        else                                                                                       \
            MAP_VECTOR_LOOP(span, float, f32, name, inputs, values)                                \
    }

#define MAP_VECTOR_LOOP(span, type, suffix, name, arity, values)                                   \
    {                                                                                              \
        const opvet_span own = *(span);                                                            \
        opvet_##suffix##v x[MAP_VALUES], y;                                                        \
        for (int k = (arity); k < MAP_COUNT values; k++)                                           \
            x[k] = opvet_##suffix((type)own.problem->attributes[k - (arity)].real);                \
        for (size_t at = 0; at < own.count * sizeof(type); at += sizeof y) {                       \
            for (int k = 0; k < (arity); k++)                                                      \
                memcpy(&x[k], (const char *)own.inputs[k] + at, sizeof y);                         \
            y = name##_##suffix(MAP_ELEMENTS(x, MAP_LIST values));                                 \
            if (own.streams)                                                                       \
                opvet_stream_vector((char *)own.output + at, (opvet_u64v)y);                       \
            else                                                                                   \
                memcpy((char *)own.output + at, &y, sizeof y);                                     \
        }                                                                                          \
    }

/* Lists of one to MAP_VALUES names. */
#define MAP_LIST(...) __VA_ARGS__
#define MAP_FIRST(a, ...) a
#define MAP_FOURTH(a, b, c, d, ...) d
#define MAP_COUNT(...) MAP_FOURTH(__VA_ARGS__, 3, 2, 1, 0)
#define MAP_TYPED(type, ...)                                                                       \
    MAP_FOURTH(__VA_ARGS__, MAP_TYPED_3, MAP_TYPED_2, MAP_TYPED_1, 0)(type, __VA_ARGS__)
#define MAP_TYPED_1(type, a) type a
#define MAP_TYPED_2(type, a, b) type a, type b
#define MAP_TYPED_3(type, a, b, c) type a, type b, type c
#define MAP_ELEMENTS(x, ...)                                                                       \
    MAP_FOURTH(__VA_ARGS__, MAP_ELEMENTS_3, MAP_ELEMENTS_2, MAP_ELEMENTS_1, 0)(x)
#define MAP_ELEMENTS_1(x) (x)[0]
#define MAP_ELEMENTS_2(x) (x)[0], (x)[1]
#define MAP_ELEMENTS_3(x) (x)[0], (x)[1], (x)[2]

/* An output is either an input or apart from it, so no step of a loop depends on another. */
#ifdef __clang__
#define MAP_INDEPENDENT
#else
#define MAP_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* A plain loop, for the compiler to vectorise: y[i] = FORMULA(a[i], b[i]), where b is the last
 * input. */
#define MAP_LOOP(span, from, to, FORMULA)                                                          \
    {                                                                                              \
        typedef from source;                                                                       \
        typedef to target;                                                                         \
        const source *a = (span)->inputs[0];                                                       \
        const source *b = (span)->inputs[(span)->problem->input_count - 1];                        \
        target *y = (span)->output;                                                                \
        size_t count = (span)->count & ~(size_t)(MAP_GROUP - 1);                                   \
        (void)b;                                                                                   \
        MAP_INDEPENDENT for (size_t i = 0; i < count; i++) y[i] = (target)(FORMULA(a[i], b[i]));   \
    }

/* Each gives row(dtype, its C type, ...) for some dtypes. */
/* clang-format off */
#define MAP_SIGNED_TYPES(row, ...) \
    row(OPVET_INT8, int8_t, __VA_ARGS__) row(OPVET_INT16, int16_t, __VA_ARGS__) \
    row(OPVET_INT32, int32_t, __VA_ARGS__) row(OPVET_INT64, int64_t, __VA_ARGS__)
#define MAP_UNSIGNED_TYPES(row, ...) \
    row(OPVET_UINT8, uint8_t, __VA_ARGS__) row(OPVET_UINT16, uint16_t, __VA_ARGS__) \
    row(OPVET_UINT32, uint32_t, __VA_ARGS__) row(OPVET_UINT64, uint64_t, __VA_ARGS__)
#define MAP_FLOAT_TYPES(row, ...) \
    row(OPVET_FLOAT32, float, __VA_ARGS__) row(OPVET_FLOAT64, double, __VA_ARGS__)
#define MAP_INTEGER_TYPES(...) MAP_SIGNED_TYPES(__VA_ARGS__) MAP_UNSIGNED_TYPES(__VA_ARGS__)
#define MAP_NUMBER_TYPES(...) MAP_FLOAT_TYPES(__VA_ARGS__) MAP_INTEGER_TYPES(__VA_ARGS__)
/* clang-format on */

#define MAP_SAME_ROW(dtype, type, seen, span, FORMULA)                                             \
    if ((seen) == (dtype)) MAP_LOOP(span, type, type, FORMULA)
#define MAP_BOOL_ROW(dtype, type, seen, span, FORMULA)                                             \
    if ((seen) == (dtype)) MAP_LOOP(span, type, uint8_t, FORMULA)

/* The unsigned dtype that is as wide as a loop's elements. */
static inline opvet_dtype map_bits_of(opvet_dtype dtype) {
    return OPVET_DTYPE(OPVET_CODE_UINT, 8 * (unsigned)opvet_dtype_size(map_working(dtype)));
}

/* These define the loops `name`: for some TYPES; for those, with bool results; and for any
 * integers as unsigned ones, which wrap. */
#define MAP_LOOPS(name, TYPES, FORMULA)                                                            \
    static void name(const opvet_span *span) {                                                     \
        opvet_dtype seen = map_working(span->problem->dtype);                                      \
        TYPES(MAP_SAME_ROW, seen, span, FORMULA)                                                   \
    }
#define MAP_TESTS(name, TYPES, FORMULA)                                                            \
    static void name(const opvet_span *span) {                                                     \
        opvet_dtype seen = map_working(span->problem->dtype);                                      \
        TYPES(MAP_BOOL_ROW, seen, span, FORMULA)                                                   \
    }
#define MAP_BITS(name, FORMULA)                                                                    \
    static void name(const opvet_span *span) {                                                     \
        opvet_dtype seen = map_bits_of(span->problem->dtype);                                      \
        MAP_UNSIGNED_TYPES(MAP_SAME_ROW, seen, span, FORMULA)                                      \
    }
