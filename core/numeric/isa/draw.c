/* Turns random words into the values of a distribution. Element i takes word i of its stream.
 * Normals take half as many: one word makes two of them, half a group apart. */
#include <float.h>

#include "numeric/isa/isa.h"
#include "numeric/isa/lanes.h"

/* A distribution, made ready for one dtype. */
typedef struct recipe {
    random_source source;
    opvet_dtype dtype;
    bool is_normal;
    double center, scale; /* the value is center + scale * (a standard normal, or -1 to 1) */
    double low, high;     /* of a uniform, as the dtype has them */
} recipe;

/* `count` elements that start `skip` past `first`, the start of a group. They fit a chunk. */
typedef struct window {
    uint64_t first;
    size_t skip, count;
} window;

typedef void window_drawer(const recipe *how, window range, void *elements);

static void take_words(const recipe *how, uint32_t plane, window range, uint32_t words[CHUNK]) {
    random_source source = how->source;
    source.plane = plane;
    isa_philox(source, range.first, range.skip + range.count, words);
}

INLINE floats floats_from_signed(float_bits words) {
    return __builtin_convertvector((signed_words)words, floats);
}

/* sqrt(-2 ln u) for u = odd / 2^31, so at most 6.56. With u = 2^e m and m within a factor sqrt(2)
 * of 1, ln m = 2 atanh(s) for s = (m - 1) / (m + 1), and three terms leave an error of 4e-6. */
INLINE floats normal_radius(float_bits words) {
    const uint32_t root_half = 0x3f3504f3;
    float_bits offset = (float_bits)floats_from_signed(words >> 1 | 1) - root_half;
    floats halvings = floats_from_signed(31 - (offset >> 23));
    floats m = (floats)((offset & 0x7fffff) + root_half);
    floats s = (m - 1) / (m + 1);
    floats square = s * s;
    floats twice_log = s * (4 + square * (4.0F / 3 + square * (4.0F / 5)));
    return floats_sqrt(halvings * (float)(2 * M_LN2) - twice_log);
}

/* Box-Muller. The angle is within pi/4 of zero, where short Taylor series are good to 4e-6 and a
 * small sine keeps all its digits. The word's two lowest bits then choose the quadrant. */
INLINE void normal_pair(floats radius, float_bits words, floats *first, floats *second) {
    floats angle = floats_from_signed(words) * (float)(M_PI / 4 * 0x1p-31);
    floats square = angle * angle;
    floats sine =
        angle * (1 + square * (-1.0F / 6 + square * (1.0F / 120 - square * (1.0F / 5040))));
    floats cosine = 1 + square * (-1.0F / 2 + square * (1.0F / 24 - square * (1.0F / 720)));
    cosine = (floats)((float_bits)cosine ^ words << 31);
    float_bits swap = (float_bits)((signed_words)(words << 30) >> 31);
    *first = radius * floats_select(swap, sine, cosine);
    *second = radius * floats_select(swap, cosine, sine);
}

/* Fills whole groups. Two short loops overlap their iterations better than one long one.
 *
 * The angle is the radius's word times 2^32 / the golden ratio. The 2^32 pairs are then an even
 * lattice, and each of the two keeps all 32 bits, so the tails are as long as with two words. */
static void make_normals(const recipe *how, window range, float center, float scale,
                         float *values) {
    _Alignas(VECTOR_BYTES) uint32_t taken[CHUNK];
    size_t count = ceil_div(range.skip + range.count, GROUP) * GROUP,
           skip = range.first / 2 % GROUP;
    take_words(how, 0, (window){range.first / 2 - skip, skip, count / 2}, taken);
    const uint32_t *words = taken + skip;
    _Alignas(VECTOR_BYTES) float radii[CHUNK / 2];
    for (size_t i = 0; i < count / 2; i += FLOAT_LANES)
        floats_store(radii + i, scale * normal_radius((float_bits)floats_load(words + i)));
    for (size_t group = 0; group < count / 2; group += GROUP / 2) {
        for (size_t i = group; i < group + GROUP / 2; i += FLOAT_LANES) {
            floats first;
            floats second;
            float_bits angles = (float_bits)floats_load(words + i) * 0x9e3779b9;
            normal_pair(floats_load(radii + i), angles, &first, &second);
            floats_store(values + group + i, center + first);
            floats_store(values + group + i + GROUP / 2, center + second);
        }
    }
}

/* A signed word has digits to spare, so values near the center have full significands too. */
static void make_uniforms(const recipe *how, window range, float *values) {
    _Alignas(VECTOR_BYTES) uint32_t words[CHUNK];
    take_words(how, 0, range, words);
    float center = (float)how->center;
    float step = (float)(how->scale * 0x1p-31);
    floats low = floats_of((float)how->low);
    floats high = floats_of((float)how->high);
    for (size_t i = 0; i < range.skip + range.count; i += FLOAT_LANES) {
        floats value = center + step * floats_from_signed((float_bits)floats_load(words + i));
        floats_store(values + i, floats_min(floats_max(value, low), high));
    }
}

/* The quick way, in float32. */
static void draw_floats(const recipe *how, window range, void *elements) {
    _Alignas(VECTOR_BYTES) float spare[CHUNK];
    bool is_direct = how->dtype == OPVET_FLOAT32 && range.count == CHUNK;
    float *values = is_direct ? elements : spare;
    if (how->is_normal) {
        make_normals(how, range, (float)how->center, (float)how->scale, values);
    } else {
        make_uniforms(how, range, values);
    }
    if (!is_direct) isa_narrow_floats(how->dtype, values + range.skip, range.count, elements);
}

/* The second plane gives the digits that one word lacks. */
static void make_reals(const recipe *how, window range, double *values) {
    _Alignas(VECTOR_BYTES) uint32_t words[CHUNK];
    _Alignas(VECTOR_BYTES) uint32_t more[CHUNK];
    _Alignas(VECTOR_BYTES) float normals[CHUNK];
    const recipe own = *how;
    take_words(how, 1, range, more);
    if (own.is_normal) {
        make_normals(how, range, 0, 1, normals);
        for (size_t i = 0; i < range.count; i++) {
            double normal = normals[range.skip + i];
            normal += normal * ((int32_t)more[range.skip + i] * 0x1p-54);
            values[i] = own.center + own.scale * normal;
        }
        return;
    }
    take_words(how, 0, range, words);
    for (size_t i = 0; i < range.count; i++) {
        double steps = (int32_t)words[range.skip + i] + (int32_t)more[range.skip + i] * 0x1p-32;
        double value = own.center + own.scale * ((steps + 0.5) * 0x1p-31);
        value = value > own.low ? value : own.low;
        values[i] = value < own.high ? value : own.high;
    }
}

static void draw_reals(const recipe *how, window range, void *elements) {
    _Alignas(VECTOR_BYTES) double values[CHUNK];
    make_reals(how, range, values);
    isa_narrow(how->dtype, values, range.count, elements);
}

/* Truncated, modulo 2^64; zero if it is not finite. */
static uint64_t wrap(double value) {
    if (fabs(value) < 0x1p63) return (uint64_t)(int64_t)value;
    if (!isfinite(value)) return 0;
    uint64_t magnitude = (uint64_t)fmod(fabs(value), 0x1p64);
    return value < 0 ? -magnitude : magnitude;
}

static void draw_normal_integers(const recipe *how, window range, void *elements) {
    _Alignas(VECTOR_BYTES) int64_t integers[CHUNK];
    if (fabs(how->center) + 7 * fabs(how->scale) < 0x1p20) {
        _Alignas(VECTOR_BYTES) float values[CHUNK] = {0};
        recipe in_floats = *how;
        in_floats.dtype = OPVET_FLOAT32;
        draw_floats(&in_floats, range, values);
        for (size_t i = 0; i < range.count; i++) integers[i] = (int32_t)values[i];
    } else {
        _Alignas(VECTOR_BYTES) double values[CHUNK];
        make_reals(how, range, values);
        for (size_t i = 0; i < range.count; i++) integers[i] = (int64_t)wrap(values[i]);
    }
    isa_narrow_integers(how->dtype, integers, range.count, elements);
}

/* Wide integers on the way would cost more than the random words. */
static void put_bytes(const uint32_t *words, size_t count, uint32_t low, uint32_t choices,
                      uint8_t *bytes) {
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(low + (uint32_t)((uint64_t)words[i] * choices >> 32));
}

/* Each integer from `low` to `high` is as likely as any other: truncating a real uniform would
 * never give an end, and zero twice as often. */
static void draw_uniform_integers(const recipe *how, window range, void *elements) {
    _Alignas(VECTOR_BYTES) uint32_t words[CHUNK];
    _Alignas(VECTOR_BYTES) int64_t integers[CHUNK];
    uint64_t low = wrap(how->low);
    uint64_t span = how->high - how->low < 0x1p64 ? wrap(how->high) - low : UINT64_MAX;
    take_words(how, 0, range, words);
    if (span < 1 << 20) {
        uint32_t choices = (uint32_t)span + 1;
        if (opvet_dtype_size(how->dtype) == 1) {
            put_bytes(words + range.skip, range.count, (uint32_t)low, choices, elements);
            return;
        }
        for (size_t i = 0; i < range.count; i++) {
            integers[i] = (int64_t)(low + ((uint64_t)words[range.skip + i] * choices >> 32));
        }
    } else {
        _Alignas(VECTOR_BYTES) uint32_t more[CHUNK];
        take_words(how, 1, range, more);
        for (size_t i = 0; i < range.count; i++) {
            __uint128_t bits = (uint64_t)words[range.skip + i] << 32 | more[range.skip + i];
            integers[i] = (int64_t)(low + (uint64_t)((bits * span + bits) >> 64));
        }
    }
    isa_narrow_integers(how->dtype, integers, range.count, elements);
}

static recipe recipe_of(opvet_distribution from, opvet_dtype dtype) {
    const float_format *format = dtype_find(dtype)->format;
    if (dtype == OPVET_BOOL) {
        from = (opvet_distribution){OPVET_UNIFORM, 0, 1};
    } else if (from.kind == OPVET_DISTRIBUTION_DEFAULT) {
        from = format ? (opvet_distribution){OPVET_NORMAL, 0, 1}
                      : (opvet_distribution){OPVET_UNIFORM, -100, 100};
    }
    if (from.kind == OPVET_NORMAL) {
        return (recipe){
            .dtype = dtype, .is_normal = true, .center = from.first, .scale = from.second};
    }
    bool ascends = from.first <= from.second;
    double ends[2] = {ascends ? from.first : from.second, ascends ? from.second : from.first};
    /* Halving first keeps the widest range from overflowing. */
    recipe how = {
        .dtype = dtype, .center = ends[0] / 2 + ends[1] / 2, .scale = ends[1] / 2 - ends[0] / 2};
    if (format) isa_round(format, ends, 2);
    how.low = ends[0];
    how.high = ends[1];
    return how;
}

static window_drawer *drawer_for(const recipe *how) {
    if (!opvet_dtype_is_float(how->dtype)) {
        return how->is_normal ? draw_normal_integers : draw_uniform_integers;
    }
    double scale = fabs(how->scale);
    bool fits_float = scale > 0x1p-64 && fabs(how->center) + 7 * scale < FLT_MAX / 2;
    return how->dtype != OPVET_FLOAT64 && fits_float ? draw_floats : draw_reals;
}

void isa_draw(const opvet_distribution *distribution, uint64_t seed, uint32_t stream,
              uint64_t first, size_t count, opvet_dtype dtype, void *elements) {
    recipe how = recipe_of(*distribution, dtype);
    how.source = (random_source){seed, stream, 0};
    window_drawer *draw = drawer_for(&how);
    for (size_t done = 0; done < count;) {
        size_t skip = (first + done) % GROUP;
        window range = {first + done - skip, skip, size_min(count - done, CHUNK - skip)};
        draw(&how, range, (char *)elements + done * opvet_dtype_size(dtype));
        done += range.count;
    }
}
