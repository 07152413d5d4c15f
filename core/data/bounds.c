#include "data/bounds.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "numeric/array.h"
#include "numeric/view.h"

double bounds_spacing(const float_format *format, double value) {
    return ldexp(1, ilogb(fmax(fabs(value), format->precision.smallest)) - format->digits + 1);
}

/* The nearest value on the side of `direction` that the tensor and the kernel can both hold. */
static double round_toward(const bounds *limits, double value, double direction) {
    double spacing = limits->type->format ? bounds_spacing(limits->type->format, value) : 1;
    if (limits->narrow) spacing = fmax(spacing, bounds_spacing(limits->narrow, value));
    return direction * ceil(direction * value / spacing) * spacing;
}

static void intersect(const bounds *limits, double low, double high, double *from, double *to) {
    if (low > *from) *from = round_toward(limits, low, 1);
    if (high < *to) *to = round_toward(limits, high, -1);
}

bool bounds_make(const opvet_values *values, const input_source *source, opvet_dtype dtype,
                 const float_format *compute, bool flushes, bounds *made, cause *why) {
    const dtype_info *type = dtype_find(dtype);
    const float_format *format = type->format;
    *made = (bounds){type, source->distribution.kind ? source->distribution : values->usual,
                     .least = type->lowest, .most = type->highest,
                     .is_finite = source->has_domain || values->is_finite};
    if (format &&
        (compute->digits < format->digits || compute->precision.largest < type->highest)) {
        made->narrow = compute;
        made->most = round_toward(made, fmin(type->highest, compute->precision.largest), -1);
        made->least = -made->most;
    }
    if (format && flushes)
        made->flushed_below = fmax(format->precision.smallest, compute->precision.smallest);
    if (values->largest > 0 && !source->distribution.kind)
        intersect(made, -values->largest, values->largest, &made->least, &made->most);
    if (source->has_domain) intersect(made, source->low, source->high, &made->least, &made->most);
    /* A flushed value is zero, which the domain may exclude. */
    if (made->least > 0) made->least = fmax(made->least, made->flushed_below);
    if (made->most < 0) made->most = fmin(made->most, -made->flushed_below);
    if (made->least > made->most)
        return FAIL(why, "no value of %s that the operator takes lies in this range", type->name);

    double low = made->least, high = made->most;
    if (values->low < values->high) intersect(made, values->low, values->high, &low, &high);
    made->low = low <= high ? low : made->least;
    made->high = low <= high ? high : made->most;
    return true;
}

bool bounds_are_open(const bounds *limits) {
    return !limits->is_finite && !limits->narrow && limits->flushed_below == 0 &&
           limits->least == limits->type->lowest && limits->most == limits->type->highest;
}

bool bounds_hold_usual(const bounds *limits) {
    if (bounds_are_open(limits)) return true;
    static const opvet_distribution standard = {OPVET_NORMAL, 0, 1};
    bool is_standard = !limits->usual.kind && limits->type->format;
    const opvet_distribution *usual = is_standard ? &standard : &limits->usual;
    if (limits->narrow || limits->flushed_below > 0 || !usual->kind) return false;
    double reach = 8 * usual->second; /* the generator never goes as far */
    if (usual->kind == OPVET_NORMAL)
        return usual->first - reach >= limits->least && usual->first + reach <= limits->most;
    return usual->first >= limits->least && usual->second <= limits->most;
}

/* Uniform values from low to high that the tensor and the kernel can both hold. */
static void draw_replacements(const bounds *limits, uint64_t key, const uint16_t *places,
                              size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        double share = (double)(int64_t)(hash_mix(key + places[i]) >> 11) * 0x1p-53;
        values[i] = limits->low * (1 - share) + limits->high * share;
    }
    if (limits->type->format) array_best()->round(limits->type->format, values, count);
    if (limits->narrow) array_best()->round(limits->narrow, values, count);
    for (size_t i = 0; i < count; i++) {
        double raised = values[i] > limits->low ? values[i] : limits->low;
        values[i] = raised < limits->high ? raised : limits->high;
    }
}

void bounds_confine(const bounds *limits, uint64_t key, size_t count, void *elements) {
    const array_functions *array = array_best();
    opvet_dtype dtype = limits->type->dtype;
    double values[OPVET_BLOCK], copy[OPVET_BLOCK];
    array->widen(dtype, elements, count, values);
    double *rounded = limits->narrow ? memcpy(copy, values, count * sizeof *values) : values;
    if (limits->narrow) array->round(limits->narrow, rounded, count);
    array_range range = {limits->least, limits->most, limits->flushed_below, limits->is_finite};
    uint16_t places[OPVET_BLOCK];
    size_t strays = array->find_strays(&range, values, rounded, count, places);
    if (!strays) return;
    double mended[OPVET_BLOCK];
    draw_replacements(limits, key, places, strays, mended);
    for (size_t i = 0; i < strays; i++) {
        double value = rounded[places[i]];
        if (value >= limits->least && value <= limits->most) mended[i] = value;
        if (fabs(mended[i]) < limits->flushed_below) mended[i] = copysign(0, mended[i]);
    }
    uint64_t changed[OPVET_BLOCK];
    array->narrow(dtype, mended, strays, changed);
    view_put(changed, opvet_dtype_size(dtype), opvet_dtype_size(dtype), places, strays, elements);
}

static void add_bits(specials *found, uint64_t bits) { found->bits[found->count++] = bits; }

static void add_value(const bounds *limits, specials *found, double value) {
    if (!(value >= limits->least && value <= limits->most)) return;
    uint64_t bits = 0;
    array_best()->narrow(limits->type->dtype, &value, 1, &bits);
    for (size_t i = 0; i < found->count; i++)
        if (found->bits[i] == bits) return;
    add_bits(found, bits);
}

static void add_float_specials(const bounds *limits, specials *found) {
    const float_format *format = limits->type->format;
    uint64_t sign = (uint64_t)1 << (8 * opvet_dtype_size(limits->type->dtype) - 1);
    uint64_t quiet = (uint64_t)1 << (format->digits - 2), infinity = sign - 2 * quiet;
    /* NaN three ways: the usual one, and those that a careless rounding carries into other values.
     */
    const uint64_t non_finite[] = {infinity, sign | infinity, infinity | quiet, 2 * sign - 1,
                                   infinity | 1};
    for (size_t i = 0; !limits->is_finite && i < 5; i++) add_bits(found, non_finite[i]);
    found->non_finite = found->count;

    double normal = format->precision.smallest, least = bounds_spacing(format, 0);
    const double magnitudes[] = {0, least, normal - least, normal, 1, 0.5};
    for (size_t i = 0; i < sizeof magnitudes / sizeof *magnitudes; i++) {
        add_value(limits, found, magnitudes[i]);
        add_value(limits, found, -magnitudes[i]);
    }
    const double edges[] = {limits->low, limits->high};
    for (size_t i = 0; i < 2; i++) {
        add_value(limits, found, edges[i] - bounds_spacing(format, nextafter(edges[i], -INFINITY)));
        add_value(limits, found, edges[i] + bounds_spacing(format, nextafter(edges[i], INFINITY)));
    }
}

static void add_integer_specials(const bounds *limits, specials *found) {
    /* Where narrower integers and floats end. */
    static const double values[] = {0,    1,     -1,    2,          127,         128,    -129,  256,
                                    2049, 32768, 65536, 0x1p24 + 1, -0x1p24 - 1, 0x1p31, 0x1p32};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) add_value(limits, found, values[i]);
    add_value(limits, found, limits->low + 1);
    add_value(limits, found, limits->high - 1);
    if (opvet_dtype_size(limits->type->dtype) == 8 && bounds_are_open(limits)) {
        add_bits(found, ((uint64_t)1 << 53) + 1);
        add_bits(found, limits->type->dtype == OPVET_INT64 ? INT64_MAX : UINT64_MAX);
    }
}

void bounds_specials(const bounds *limits, specials *found) {
    found->count = found->non_finite = 0;
    (limits->type->format ? add_float_specials : add_integer_specials)(limits, found);
    const double ends[] = {limits->low, limits->high, limits->least, limits->most};
    for (size_t i = 0; i < 4; i++) add_value(limits, found, ends[i]);
    if (found->count % 2 == 0) add_bits(found, found->bits[0]);
}
