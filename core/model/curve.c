#include "model/curve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

/* JSON has no infinity. */
static const double ENDLESS = 1e300;

/* Bins are narrow around 1, where most data lie, and wide toward the ends of float64. */
static size_t bin_of(double magnitude) {
    return magnitude > 0 ? (size_t)(65 + lround(10 * asinh(log2(magnitude) / 4))) : 0;
}

static bool is_graver(const curve_point *a, const curve_point *b) {
    if (a->is_wrong != b->is_wrong) return a->is_wrong;
    double first = a->error / fmax(a->limit, 1e-6), second = b->error / fmax(b->limit, 1e-6);
    return first != second ? first > second : a->magnitude < b->magnitude;
}

void curve_add(curve *self, curve_point point) {
    if (!isfinite(point.magnitude)) return;
    point.error = fmin(point.error, ENDLESS);
    point.limit = fmin(point.limit, ENDLESS);
    point.is_set = true;
    curve_point *bin = &self->bins[bin_of(point.magnitude)];
    if (!bin->is_set || is_graver(&point, bin)) *bin = point;
}

void curve_write(const curve *self, text *out) {
    bool is_empty = true;
    for (const curve_point *each = self->bins; each < self->bins + CURVE_BINS; each++) {
        if (!each->is_set) continue;
        if (is_empty)
            text_add_format(out,
                            "{\"of\":\"%s\",\"points\":", self->is_of_input ? "input" : "expected");
        /* Three digits would round the largest double up to infinity. */
        text_add_format(out, "%c[%.3g,%.3g,%.3g,%d]", is_empty ? '[' : ',',
                        fmin(each->magnitude, 1.79e308), each->error, each->limit, each->is_wrong);
        is_empty = false;
    }
    if (!is_empty) text_add(out, "]}");
}

void curve_read(curve *self, const char *written) {
    self->is_of_input |= strstr(written, "\"input\"") != NULL;
    for (;;) {
        double values[4];
        for (size_t i = 0; i < 4; i++) {
            char *end;
            written += strcspn(written, "0123456789");
            if (!*written) return;
            values[i] = strtod(written, &end);
            written = end;
        }
        curve_add(self, (curve_point){values[0], values[1], values[2], values[3] > 0});
    }
}

size_t curve_slot(const char *pattern) { return hash_string(pattern, 0) % CURVE_SLOTS; }
