#include "data/pattern.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "numeric/array.h"
#include "numeric/view.h"

/* One element. A pattern returns its value, or sets its bits. */
typedef struct spot {
    uint64_t index, row, column;
    uint64_t random, row_random;
    double usual;
    bool has_bits;
    uint64_t bits;
} spot;

/* These use the high half of `random`; the low bits serve for choices. */
static uint64_t below(uint64_t random, uint64_t count) { return (random >> 32) * count >> 32; }
static double fraction(uint64_t random) { return (double)(int64_t)(random >> 11) * 0x1p-53; }
static double signed_by(uint64_t random, double value) { return value * (1 - (int)(random & 2)); }

/* A choice by chance, made with no branch: one would be mispredicted at every other element. */
static uint64_t either(bool first, uint64_t a, uint64_t b) {
    return b ^ ((a ^ b) & -(uint64_t)first);
}

static double with_exponent(int exponent, uint64_t significand) {
    int biased = exponent + 1023;
    uint64_t bits = biased > 0 ? (uint64_t)biased << 52 | significand >> 12
                               : (significand >> 12 | (uint64_t)1 << 52) >> (1 - biased);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A random sign, unless the domain has only one. */
static double aimed(const canvas *on, uint64_t random, double magnitude) {
    if (on->limits.low >= 0) return magnitude;
    return on->limits.high <= 0 ? -magnitude : signed_by(random, magnitude);
}

/* Half the time from the whole range, else from the binades near 1, where most branches are. */
static int any_exponent(const canvas *on, uint64_t random) {
    int low = on->lowest_exponent, high = on->highest_exponent;
    bool is_near = random & (low < -20 && high >= -1);
    int near = -20 + (int)below(random, (uint64_t)(high < 12 ? high : 12) + 21);
    return (int)either(is_near, near, low + (int)below(random, (uint64_t)(high - low) + 1));
}

static double set_bits(spot *at, uint64_t bits) {
    at->has_bits = true;
    at->bits = bits;
    return 0;
}

/* Half the time one of the first few: the values that are not finite, and the zeros. */
static double any_special(const canvas *on, spot *at, uint64_t random) {
    size_t count = on->odd_ones.count;
    count = either(random & 16, size_min(count, on->odd_ones.non_finite + 2), count);
    return set_bits(at, on->odd_ones.bits[below(random, count)]);
}

static double dense(const canvas *on, spot *at) {
    static const double reaches[] = {128, 8, 32, 8};
    double reach = reaches[at->random & 3];
    double low = on->limits.low > -reach ? on->limits.low : -reach;
    double high = on->limits.high < reach ? on->limits.high : reach;
    bool is_narrow = on->limits.high < 0x1p17 && on->limits.low > -0x1p17;
    if (low >= high || (is_narrow && (at->random & 28) == 0))
        low = on->limits.low, high = on->limits.high;
    double share = fraction(at->random);
    return low * (1 - share) + high * share;
}

static double magnitudes(const canvas *on, spot *at) {
    uint64_t choices = hash_mix(at->random);
    return aimed(on, choices, with_exponent(any_exponent(on, choices), at->random));
}

/* An odd multiple of the index, so 65,536 elements of 16 bits hold every pattern. */
static double any_bits(const canvas *on, spot *at) {
    bool is_small = opvet_dtype_size(on->limits.type->dtype) <= 2;
    return set_bits(at, is_small ? at->index * (40503 + 2 * on->input) + on->seed : at->random);
}

static double every(const canvas *on, spot *at) {
    (void)on;
    return set_bits(at, at->index);
}

static double special(const canvas *on, spot *at) {
    any_special(on, at, at->random);
    at->has_bits = at->random & 1;
    return at->usual;
}

/* With no chance in it: the lengths of the sweep bring each special value to each lane of a tail,
 * and two inputs meet in every pair, equal ones first. */
static double cycle(const canvas *on, spot *at) {
    size_t count = on->odd_ones.count;
    return set_bits(at, on->odd_ones.bits[(at->index + at->index / count * on->input) % count]);
}

/* Whole vectors of one sign and size, or of one special value, for branches on all lanes at once.
 */
static double runs(const canvas *on, spot *at) {
    uint64_t run = hash_mix(hash_mix(on->seed + on->input) + at->index / 128);
    if ((run & 12) == 0) return any_special(on, at, run);
    return aimed(on, run, with_exponent(any_exponent(on, run), run & 96 ? at->random : run));
}

static double integers(const canvas *on, spot *at) {
    uint64_t count = at->row_random & 1 ? 2 : either(at->random & 4, 5, 131);
    return aimed(on, at->random, (double)below(at->random, count));
}

/* Halfway between two values of fewer digits, and sometimes one step off that. */
static double ties(const canvas *on, spot *at) {
    static const int kept[] = {1, 2, 3, 4, 6, 8, 11, 24};
    uint64_t choices = hash_mix(at->random), half = (uint64_t)1 << (64 - kept[choices >> 4 & 7]);
    uint64_t step = (uint64_t)1 << (65 - on->limits.type->format->digits);
    uint64_t significand = (at->random & -half) | half;
    significand += either(choices & 384, 0, either(choices & 512, step, -step));
    return aimed(on, choices, with_exponent(any_exponent(on, choices), significand));
}

/* Ever closer to the domain's ends, to 1, and to where exp overflows and underflows. */
static double edges(const canvas *on, spot *at) {
    static const double usual_edges[] = {1,     0.5,    M_PI_2, 11.09, 44.36,  87.34,
                                         88.72, 103.97, 354.9,  708.4, 709.78, 745.13};
    uint64_t choices = hash_mix(at->random);
    double edge = signed_by(choices, usual_edges[(choices >> 8 & 0xffff) % COUNT_OF(usual_edges)]);
    bool takes_end = ((choices & 12) == 0) | (edge < on->limits.low) | (edge > on->limits.high);
    const double options[] = {edge, on->limits.high, on->limits.low};
    edge = options[either(takes_end, 1 + (choices & 1), 0)];
    int closeness = 2 + (int)below(choices, (uint64_t)on->limits.type->format->digits);
    double moved = edge * (1 + signed_by(choices >> 4, with_exponent(-closeness, at->random)));
    return fabs(moved) <= on->limits.type->highest ? moved : edge;
}

/* One place in a row: its start, its end, near its end, or anywhere. */
static bool is_marked(const canvas *on, const spot *at) {
    size_t length = on->geometry.length;
    switch ((at->row + on->seed) % 4) {
    case 0: return at->column == 0;
    case 1: return at->column == length - 1;
    case 2: return at->column == length - 1 - below(at->row_random, size_min(length, 64));
    default: return at->column == below(at->row_random, size_min(length, UINT32_MAX));
    }
}

/* One NaN or infinity in some rows, which must reach that row's result and no other. */
static double lone(const canvas *on, spot *at) {
    size_t count = on->odd_ones.non_finite;
    bool has_one = at->row_random & 1 || on->geometry.count == 1;
    if (!count || !has_one || !is_marked(on, at)) return at->usual;
    return set_bits(at, on->odd_ones.bits[below(at->random, count)]);
}

static double constant(const canvas *on, spot *at) {
    uint64_t random = at->row_random;
    int exponent = (int)(random >> 4 & 15) - 8;
    return (random & 0x700) == 0 ? 0 : aimed(on, random, with_exponent(exponent, random));
}

static double offset(const canvas *on, spot *at) {
    return at->usual +
           aimed(on, at->row_random, with_exponent(3 + (int)(at->row_random >> 4 & 7), 0));
}

static double tiny(const canvas *on, spot *at) {
    int depth = on->lowest_exponent < 0 ? -on->lowest_exponent : 1;
    uint64_t random = at->row_random;
    return at->usual * with_exponent(-1 - (int)below(random, random & 1 ? 16 : depth), 0);
}

static double negative(const canvas *on, spot *at) {
    (void)on;
    return -(fabs(at->usual) + 0.25) * (at->row_random & 1 ? 1 : 100);
}

/* Minus infinity over a row's start, its end or all over, as an attention mask puts it. */
static double masked(const canvas *on, spot *at) {
    size_t open = below(at->row_random, size_min(on->geometry.length, UINT32_MAX));
    uint64_t kind = (at->row + on->seed) % 4;
    bool is_masked = kind == 0   ? at->column < open
                     : kind == 1 ? at->column > open
                                 : kind == 2 && at->column != open && at->random & 1;
    if (!is_masked) return at->usual;
    return on->limits.is_finite ? on->limits.low : -INFINITY;
}

/* Not larger: a running sum that starts far above its terms drops them all, and is still sound. */
static double spike(const canvas *on, spot *at) {
    return is_marked(on, at) ? 100 + 100 * fraction(at->random) : at->usual;
}

/* At the ends of a row and of its blocks, or where the first of a few threads would stop. */
static bool is_at_seam(size_t length, uint64_t column) {
    size_t block = (size_t)1 << (63 - __builtin_clzll(length / 8 | 2)), after = column + 1;
    return (after & (block - 1)) < 2 || column + 2 >= length || after - length / 2 < 3 ||
           after - length / 3 < 3 || after - length / 4 < 3 || after - length / 8 < 3 ||
           after - length / 16 < 3;
}

/* Zero but at the seams, so that one lost term is a large error. In every other row the terms are
 * positive, and the maximum and the minimum come last. */
static double sparse(const canvas *on, spot *at) {
    size_t length = on->geometry.length;
    if (!is_at_seam(length, at->column)) return 0;
    double size = PATTERN_SPARSE_PEAK - (at->column + 1 < length) * (1 - fraction(at->random) / 2);
    return aimed(on, at->row % 2 ? at->random : at->column + 2 == length ? 2 : 0, size);
}

/* The rows share out the columns, so a term lost anywhere is one of few in some row. */
static double comb(const canvas *on, spot *at) {
    size_t teeth = size_min(on->geometry.count, on->geometry.length);
    bool is_tooth = teeth < 2 || at->column % teeth == at->row % teeth;
    return is_tooth ? aimed(on, at->random, 1 + fraction(at->random) / 8) : 0;
}

static void move_to(const canvas *on, spot *at, uint64_t index) {
    const rows *geometry = &on->geometry;
    uint64_t outer = index / geometry->stride;
    at->index = index;
    at->column = outer % geometry->length;
    at->row = outer / geometry->length * geometry->stride + index % geometry->stride;
}

/* Like move_to, for the next index; `lane` is its remainder by the stride. */
static void advance(const rows *geometry, spot *at, size_t *lane) {
    at->index++;
    at->row++;
    if (++*lane < geometry->stride) return;
    *lane = 0;
    if (++at->column < geometry->length)
        at->row -= geometry->stride;
    else
        at->column = 0;
}

/* A block of elements on its way from random words to values. */
struct stroke {
    uint64_t first, row_key;
    size_t count;
    uint32_t words[2 * OPVET_BLOCK];
    double values[OPVET_BLOCK]; /* at first the usual ones, for a pattern that starts from them */
    size_t with_bits;           /* elements, whose bits and places follow */
    uint64_t bits[OPVET_BLOCK];
    uint16_t places[OPVET_BLOCK];
};

static inline void paint_with(double value(const canvas *, spot *), const canvas *restrict on,
                              stroke *restrict block) {
    size_t with_bits = 0, lane = block->first % on->geometry.stride;
    spot at = {0};
    move_to(on, &at, block->first);
    for (size_t i = 0; i < block->count; i++, advance(&on->geometry, &at, &lane)) {
        memcpy(&at.random, &block->words[2 * i], sizeof at.random);
        at.row_random = hash_mix(block->row_key + at.row);
        at.usual = block->values[i];
        at.has_bits = false;
        block->values[i] = value(on, &at);
        block->bits[with_bits] = at.bits;
        block->places[with_bits] = (uint16_t)i;
        with_bits += at.has_bits;
    }
    block->with_bits = with_bits;
}

/* With a loop of its own, a pattern pays only for the fields of a spot that it reads. */
#define PAINTER(value)                                                                             \
    __attribute__((flatten)) static void paint_##value(const canvas *on, stroke *block) {          \
        paint_with(value, on, block);                                                              \
    }

PAINTER(dense)
PAINTER(magnitudes)
PAINTER(any_bits)
PAINTER(every)
PAINTER(special)
PAINTER(cycle)
PAINTER(runs)
PAINTER(integers)
PAINTER(ties)
PAINTER(edges)
PAINTER(lone)
PAINTER(constant)
PAINTER(offset)
PAINTER(tiny)
PAINTER(negative)
PAINTER(masked)
PAINTER(spike)
PAINTER(sparse)
PAINTER(comb)

enum {
    ELEMENTS = PATTERN_FOR_ELEMENTS,
    ROWS = PATTERN_FOR_ROWS,
    BOTH = ELEMENTS | ROWS,
    FLOATS = PATTERN_FLOATS_ONLY,
    DIRTY = PATTERN_NON_FINITE | PATTERN_ON_USUAL,
    SMALL = 1 << 15,
    MEDIUM = 1 << 18,
};

static const pattern PATTERNS[] = {
    {"usual", BOTH | PATTERN_ALL_LAYOUTS, SIZE_MAX, NULL},
    {"dense", BOTH, SMALL, paint_dense},
    {"magnitudes", BOTH | PATTERN_ALL_LAYOUTS, MEDIUM, paint_magnitudes},
    {"special", BOTH | DIRTY | PATTERN_ALL_LAYOUTS, SIZE_MAX, paint_special},
    {"cycle", ELEMENTS, SMALL, paint_cycle},
    {"lone", BOTH | DIRTY | FLOATS, MEDIUM, paint_lone},
    {"bits", ELEMENTS, MEDIUM, paint_any_bits},
    {"runs", ELEMENTS, SMALL, paint_runs},
    {"integers", BOTH, SMALL, paint_integers},
    {"ties", ELEMENTS | FLOATS, SMALL, paint_ties},
    {"edges", ELEMENTS | FLOATS, SMALL, paint_edges},
    {"constant", ROWS, MEDIUM, paint_constant},
    {"offset", ROWS | PATTERN_ON_USUAL, SMALL, paint_offset},
    {"tiny", ROWS | FLOATS | PATTERN_ON_USUAL, SMALL, paint_tiny},
    {"negative", ROWS | PATTERN_ON_USUAL, SMALL, paint_negative},
    {"masked", ROWS | FLOATS | PATTERN_ON_USUAL, SMALL, paint_masked},
    {"spike", ROWS | PATTERN_ON_USUAL, MEDIUM, paint_spike},
    {"sparse", ROWS | PATTERN_FEW_TERMS, MEDIUM, paint_sparse},
    {"comb", ROWS, SIZE_MAX, paint_comb},
    {PATTERN_EVERY, 0, 0, paint_every},
};

const pattern *pattern_at(size_t i) { return i < COUNT_OF(PATTERNS) ? &PATTERNS[i] : NULL; }

const pattern *pattern_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++)
        if (strcmp(PATTERNS[i].name, name) == 0) return &PATTERNS[i];
    return NULL;
}

void pattern_prepare(canvas *on) {
    const float_format *format = on->limits.type->format;
    if (on->limits.type->dtype == OPVET_BOOL || (!format && on->paints->traits & FLOATS))
        on->paints = &PATTERNS[0];
    if (!on->paints->paint) return;
    bounds_specials(&on->limits, &on->odd_ones);
    double largest = fmax(fabs(on->limits.low), fabs(on->limits.high));
    on->lowest_exponent = format ? ilogb(bounds_spacing(format, 0)) : 0;
    on->highest_exponent = ilogb(fmax(nextafter(largest, 0), ldexp(1, on->lowest_exponent)));
}

static void paint_block(const canvas *on, uint64_t first, size_t count, void *elements) {
    const array_functions *array = array_best();
    opvet_dtype dtype = on->limits.type->dtype;
    uint32_t stream = (uint32_t)hash_string(on->paints->name, on->input);
    stroke block;
    block.first = first;
    block.count = count;
    block.row_key = hash_mix(on->seed ^ stream);
    if (on->paints->traits & PATTERN_ON_USUAL) {
        array->draw(&on->limits.usual, on->seed, on->input, first, count, dtype, elements);
        array->widen(dtype, elements, count, block.values);
    } else {
        memset(block.values, 0, count * sizeof *block.values);
    }
    array->random(on->seed, stream, 2 * first, 2 * count, block.words);
    on->paints->paint(on, &block);

    /* Bits go in last and unconverted: a conversion would make every NaN the same. */
    array->narrow(dtype, block.values, count, elements);
    view_put(block.bits, sizeof *block.bits, opvet_dtype_size(dtype), block.places, block.with_bits,
             elements);
}

void pattern_fill(const canvas *on, uint64_t first, size_t count, void *elements) {
    const bounds *limits = &on->limits;
    opvet_dtype dtype = limits->type->dtype;
    bool is_usual = !on->paints->paint;
    if (is_usual)
        array_best()->draw(&limits->usual, on->seed, on->input, first, count, dtype, elements);
    bool is_inside = is_usual ? bounds_hold_usual(limits) : bounds_are_open(limits);
    for (size_t done = 0; done < count && !(is_usual && is_inside); done += OPVET_BLOCK) {
        size_t part = size_min(count - done, OPVET_BLOCK);
        void *block = (char *)elements + done * opvet_dtype_size(dtype);
        if (!is_usual) paint_block(on, first + done, part, block);
        if (!is_inside)
            bounds_confine(limits, hash_mix(on->seed + on->input) + first + done, part, block);
    }
}
