/* The values that one input may take. */
#pragma once

#include "data/npy.h"
#include "numeric/dtype.h"

/* What a test says of one input. */
typedef struct input_source {
    const char *file;
    npy_header header;
    opvet_distribution distribution;
    bool has_domain;
    double low, high;
} input_source;

static inline bool source_is_given(const input_source *source) {
    return source->file || source->distribution.kind;
}

typedef struct bounds {
    const dtype_info *type;
    opvet_distribution usual;
    double low, high;           /* where patterns aim: the operator's domain, within the next two */
    double least, most;         /* no finite value lies outside */
    bool is_finite;             /* no NaN and no infinity */
    double flushed_below;       /* no magnitude but zero is smaller */
    const float_format *narrow; /* a kernel that computes in it gets values that it can hold */
} bounds;

/* Fails if no value is left. */
bool bounds_make(const opvet_values *values, const input_source *source, opvet_dtype dtype,
                 const float_format *compute, bool flushes, bounds *made, cause *why);

/* Whether any value of the dtype is allowed. */
bool bounds_are_open(const bounds *limits);

/* Whether the usual distribution needs no confining. */
bool bounds_hold_usual(const bounds *limits);

/* Replaces the elements that are not allowed, each by a value that depends on `key` plus its place.
 * At most OPVET_BLOCK of them. */
void bounds_confine(const bounds *limits, uint64_t key, size_t count, void *elements);

/* Values that code mishandles, as bit patterns. */
typedef struct specials {
    uint64_t bits[40];
    size_t count;      /* odd, so that a cycle through them meets every lane */
    size_t non_finite; /* these come first, then the zeros */
} specials;

void bounds_specials(const bounds *limits, specials *found);

/* The spacing of a format's values around `value`. */
double bounds_spacing(const float_format *format, double value);
