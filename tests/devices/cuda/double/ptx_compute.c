/* PTX's arithmetic. Real values are computed as doubles and then narrowed, which for one operation
 * on narrower operands rounds as the operation itself would; fma is the exception. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "ptx.h"

static uint64_t low_bits(unsigned count) { return count < 64 ? ((uint64_t)1 << count) - 1 : ~0ULL; }

uint64_t ptx_widen(ptx_type type, uint64_t bits) {
    unsigned spare = 64U - (type.bits << type.is_pair);
    return type.kind == 's' ? (uint64_t)((int64_t)(bits << spare) >> spare)
                            : bits << spare >> spare;
}

static bool is_real(ptx_type type) { return type.kind == 'f' || type.kind == 'B'; }

static double flush(const instruction *step, double value) {
    return has(step, MOD_ftz) && fabs(value) < FLT_MIN ? copysign(0, value) : value;
}

static double decode_half(uint64_t bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? fraction * 0x1p-24
                                  : (1024 + fraction) * 0x1p-25 * (1U << exponent);
    return bits & 0x8000 ? -size : size;
}

static inline double decode(const instruction *step, ptx_type type, uint64_t bits) {
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    if (type.bits == 64) return wide;
    if (type.bits == 16 && type.kind == 'f') return decode_half(bits);
    uint32_t word = (uint32_t)(type.kind == 'B' ? bits << 16 : bits);
    float single;
    memcpy(&single, &word, sizeof single);
    return flush(step, single);
}

/* A 16-bit float, rounded in the current mode. */
static uint64_t encode_short(double value, int fraction_bits, int bias) {
    if (isnan(value)) return 0x7fff;
    uint64_t sign = signbit(value) ? 0x8000 : 0, infinity = (uint64_t)(2 * bias + 1)
                                                            << fraction_bits;
    if (isinf(value)) return sign | infinity;
    int exponent = value == 0 ? 1 - bias : ilogb(value);
    if (exponent < 1 - bias) exponent = 1 - bias;
    uint64_t steps = (uint64_t)fabs(nearbyint(ldexp(value, fraction_bits - exponent)));
    uint64_t bits = ((uint64_t)(exponent + bias - 1) << fraction_bits) + steps;
    if (bits < infinity) return sign | bits;
    int mode = fegetround();
    bool overflows = mode == FE_TONEAREST || mode == (sign ? FE_DOWNWARD : FE_UPWARD);
    return sign | (overflows ? infinity : infinity - 1);
}

static inline uint64_t encode(const instruction *step, ptx_type type, double value) {
    if (has(step, MOD_sat)) value = value > 0 ? fmin(value, 1) : 0;
    if (type.kind == 'B') return encode_short(value, 7, 127);
    if (type.bits == 16) return encode_short(value, 10, 15);
    uint64_t wide;
    memcpy(&wide, &value, sizeof wide);
    if (type.bits == 64) return wide;
    float single = (float)flush(step, value);
    uint32_t word;
    memcpy(&word, &single, sizeof word);
    return isnan(value) ? 0x7fffffff : word;
}

static double extreme(const instruction *step, double a, double b) {
    if (isnan(a) || isnan(b)) return has(step, MOD_NaN) ? NAN : isnan(a) ? b : a;
    bool a_is_less = a < b || (a == b && signbit(a));
    return a_is_less == (step->code == OP_min) ? a : b;
}

static inline double real_result(const instruction *step, double a, double b, double c) {
    switch (step->code) {
    case OP_add: return a + b;
    case OP_sub: return a - b;
    case OP_mul: return a * b;
    case OP_mad:
    case OP_fma: return step->type.bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case OP_div: return a / b;
    case OP_abs: return fabs(a);
    case OP_neg: return -a;
    case OP_rcp: return 1 / a;
    case OP_sqrt: return sqrt(a);
    case OP_rsqrt: return 1 / sqrt(a);
    case OP_ex2: return exp2(a);
    case OP_lg2: return log2(a);
    case OP_tanh: return tanh(a);
    case OP_copysign: return copysign(b, a);
    default: return extreme(step, a, b);
    }
}

static uint64_t multiply(const instruction *step, uint64_t a, uint64_t b) {
    if (!has(step, MOD_hi)) return a * b;
    if (step->type.kind == 's')
        return (uint64_t)((__int128)(int64_t)a * (int64_t)b >> step->type.bits);
    return (uint64_t)((unsigned __int128)a * b >> step->type.bits);
}

static uint64_t divide(const instruction *step, uint64_t a, uint64_t b) {
    bool is_signed = step->type.kind == 's';
    if (b == 0) return ~0ULL;
    uint64_t quotient = !is_signed ? a / b : b == ~0ULL ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    return step->code == OP_div ? quotient : a - quotient * b;
}

static uint64_t shift_right(ptx_type type, uint64_t a, uint32_t count) {
    if (type.kind == 's') return (uint64_t)((int64_t)a >> (count < 63 ? count : 63));
    return count < 64 ? a >> count : 0;
}

static uint64_t funnel(const instruction *step, uint64_t both, uint32_t count) {
    count = !has(step, MOD_clamp) ? count & 31 : count < 32 ? count : 32;
    return has(step, MOD_l) ? both << count >> 32 : both >> count;
}

static uint64_t permute(uint64_t bytes, uint64_t selectors) {
    uint64_t result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        uint64_t byte = bytes >> 8 * (selectors & 7) & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t extract(ptx_type type, uint64_t a, uint8_t first, uint8_t count) {
    if (!count) return 0;
    return ptx_widen((ptx_type){type.kind, count < 64 ? count : 64}, shift_right(type, a, first));
}

static uint64_t insert(uint64_t field, uint64_t into, uint8_t first, uint8_t count) {
    if (first >= 64) return into;
    uint64_t mask = low_bits(count) << first;
    return (into & ~mask) | (field << first & mask);
}

static bool is_less(ptx_type type, uint64_t a, uint64_t b) {
    return type.kind == 's' ? (int64_t)a < (int64_t)b : a < b;
}

static inline uint64_t integer_result(const instruction *step, uint64_t a, uint64_t b, uint64_t c,
                                      uint64_t d) {
    switch (step->code) {
    case OP_add: return a + b;
    case OP_sub: return a - b;
    case OP_mul: return multiply(step, a, b);
    case OP_mad: return multiply(step, a, b) + c;
    case OP_div:
    case OP_rem: return divide(step, a, b);
    case OP_abs: return (int64_t)a < 0 ? -a : a;
    case OP_neg: return -a;
    case OP_min: return is_less(step->type, a, b) ? a : b;
    case OP_max: return is_less(step->type, a, b) ? b : a;
    case OP_and: return a & b;
    case OP_or: return a | b;
    case OP_xor: return a ^ b;
    case OP_not: return ~a;
    case OP_shl: return (uint32_t)b < 64 ? a << (uint32_t)b : 0;
    case OP_shr: return shift_right(step->type, a, (uint32_t)b);
    case OP_shf: return funnel(step, b << 32 | a, (uint32_t)c);
    case OP_bfe: return extract(step->type, a, (uint8_t)b, (uint8_t)c);
    case OP_bfi: return insert(a, b, (uint8_t)c, (uint8_t)d);
    case OP_prmt: return permute(b << 32 | a, c);
    case OP_popc: return (uint64_t)__builtin_popcountll(a);
    case OP_clz: return step->type.bits - (a ? 64U - (unsigned)__builtin_clzll(a) : 0);
    case OP_selp: return c & 1 ? a : b;
    case OP_exch: return b;
    case OP_cas: return a == b ? c : a;
    case OP_inc: return a >= b ? 0 : a + 1;
    default: return a;
    }
}

/* The outcomes that satisfy the instruction's comparison, a bit each: <, ==, >, unordered. */
static unsigned accepted_outcomes(const instruction *step) {
    static const uint8_t outcomes[] = {
        [MOD_eq] = 2,   [MOD_ne] = 5,   [MOD_lt] = 1,   [MOD_le] = 3,  [MOD_gt] = 4,
        [MOD_ge] = 6,   [MOD_equ] = 10, [MOD_neu] = 13, [MOD_ltu] = 9, [MOD_leu] = 11,
        [MOD_gtu] = 12, [MOD_geu] = 14, [MOD_num] = 7,  [MOD_nan] = 8};
    return outcomes[__builtin_ctzll(step->modifiers)];
}

static inline bool compare(const instruction *step, ptx_type type, uint64_t a, uint64_t b) {
    unsigned outcome;
    if (is_real(type)) {
        double x = decode(step, type, a), y = decode(step, type, b);
        outcome = x < y ? 1 : x == y ? 2 : x > y ? 4 : 8;
    } else {
        a = ptx_widen(type, a), b = ptx_widen(type, b);
        outcome = a == b ? 2 : is_less(type, a, b) ? 1 : 4;
    }
    return accepted_outcomes(step) & outcome;
}

static uint64_t saturate(ptx_type type, long double value) {
    long double most = low_bits(type.bits - (type.kind == 's'));
    long double least = type.kind == 's' ? -most - 1 : 0;
    value = isnan(value) ? 0 : value < least ? least : value > most ? most : value;
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t convert(const instruction *step, uint64_t bits) {
    ptx_type to = step->type, from = step->source_type;
    if (is_real(from)) {
        double value = decode(step, from, bits);
        if (has(step, MOD_rni) || has(step, MOD_rzi) || has(step, MOD_rmi) || has(step, MOD_rpi))
            value = nearbyint(value);
        return is_real(to) ? encode(step, to, value) : saturate(to, value);
    }
    bits = ptx_widen(from, bits);
    if (!is_real(to) && !has(step, MOD_sat)) return ptx_widen(to, bits);
    long double value = from.kind == 's' ? (long double)(int64_t)bits : (long double)bits;
    if (!is_real(to)) return saturate(to, value);
    return encode(step, to, to.bits == 32 ? (float)value : (double)value);
}

static inline uint64_t real_lane(const instruction *step, uint64_t a, uint64_t b, uint64_t c) {
    ptx_type type = step->type;
    return encode(
        step, type,
        real_result(step, decode(step, type, a), decode(step, type, b), decode(step, type, c)));
}

static int rounding_of(const instruction *step) {
    if (has(step, MOD_rz) || has(step, MOD_rzi)) return FE_TOWARDZERO;
    if (has(step, MOD_rm) || has(step, MOD_rmi)) return FE_DOWNWARD;
    return has(step, MOD_rp) || has(step, MOD_rpi) ? FE_UPWARD : FE_TONEAREST;
}

#define FOR_LANES(value)                                                                           \
    for (int i = 0; i < WARP; i++)                                                                 \
        if (mask >> i & 1) result[i] = (value)

void ptx_compute(const instruction *given, uint32_t mask, uint64_t *result,
                 const uint64_t *const sources[4]) {
    const instruction copy = *given, *step = &copy; /* which no store to `result` can change */
    const uint64_t *a = sources[0], *b = sources[1], *c = sources[2], *d = sources[3];
    ptx_type type = step->type;
    int mode = rounding_of(step);
    if (mode != FE_TONEAREST) fesetround(mode);
    if (step->code == OP_mov) {
        FOR_LANES(a[i]);
    } else if (step->code == OP_setp) {
        FOR_LANES(compare(step, type, a[i], b[i]));
    } else if (step->code == OP_set) {
        uint64_t truth = is_real(type) ? encode(step, type, 1) : 0xffffffff;
        FOR_LANES(compare(step, step->source_type, a[i], b[i]) ? truth : 0);
    } else if (step->code == OP_cvt) {
        FOR_LANES(type.is_pair ? convert(step, a[i]) << 16 | convert(step, b[i])
                               : convert(step, a[i]));
    } else if (!is_real(type) || step->code == OP_selp) {
        FOR_LANES(integer_result(step, ptx_widen(type, a[i]), ptx_widen(type, b[i]), c[i], d[i]));
    } else if (type.is_pair) {
        FOR_LANES(real_lane(step, a[i] >> 16, b[i] >> 16, c[i] >> 16) << 16 |
                  real_lane(step, a[i], b[i], c[i]));
    } else {
        FOR_LANES(real_lane(step, a[i], b[i], c[i]));
    }
    if (mode != FE_TONEAREST) fesetround(FE_TONEAREST);
}
