/* What the tests of the array functions share: each build in turn, fenced memory, and the float
 * formats as MPFR has them. */
#pragma once

#include "support/check.h"

#include <float.h>
#include <mpfr.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "numeric/array.h"

typedef void array_check(const array_functions *array);

static inline void on_each_build(array_check *check) {
    assert_non_null(array_at(0));
    for (size_t i = 0; array_at(i); i++) check(array_at(i));
}

/* Defines a test whose body runs for each build, which it knows by the second argument. */
#define ARRAY_TEST(name, parameter)                                                                \
    static array_check name##_on;                                                                  \
    TEST(name) { on_each_build(name##_on); }                                                       \
    static void name##_on(const array_functions *(parameter))

/* At most a page of zeros, after which any access faults. */
static inline void *fenced_new(size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(start != MAP_FAILED && bytes <= page);
    assert_int_equal(mprotect(start + page, page, PROT_NONE), 0);
    return start + page - bytes;
}

static inline void fenced_free(void *memory, size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    munmap((char *)memory + bytes - page, 2 * page);
}

static inline uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The same number, sign of zero included, or both NaN. */
static inline bool is_same(double a, double b) {
    return bits_of(a) == bits_of(b) || (isnan(a) && isnan(b));
}

/* IEEE 754's parameters, apart from opvet's table. Normal exponents are from 1 - bias to bias. */
typedef struct ieee_format {
    const char *name;
    opvet_dtype dtype;
    int digits, bias;
} ieee_format;

static const ieee_format ieee_formats[] = {
    {"float16", OPVET_FLOAT16, 11, 15},
    {"bfloat16", OPVET_BFLOAT16, 8, 127},
    {"float32", OPVET_FLOAT32, 24, 127},
    {"float64", OPVET_FLOAT64, 53, 1023},
};

static inline double ieee_round(const ieee_format *format, double value) {
    mpfr_exp_t lowest = mpfr_get_emin();
    mpfr_exp_t highest = mpfr_get_emax();
    mpfr_t number;
    mpfr_init2(number, format->digits);
    int direction = mpfr_set_d(number, value, MPFR_RNDN);
    mpfr_set_emin(3 - format->bias - format->digits);
    mpfr_set_emax(format->bias + 1);
    mpfr_subnormalize(number, mpfr_check_range(number, direction, MPFR_RNDN), MPFR_RNDN);
    double rounded = mpfr_get_d(number, MPFR_RNDN);
    mpfr_set_emin(lowest);
    mpfr_set_emax(highest);
    mpfr_clear(number);
    return rounded;
}

/* The value of element `index`, from the definition of its fields. */
static inline double ieee_decode(const ieee_format *format, const void *elements, size_t index) {
    size_t size = opvet_dtype_size(format->dtype);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)elements + index * size, size);
    uint64_t one = UINT64_C(1) << (format->digits - 1);
    uint64_t fraction = bits & (one - 1);
    int field = (int)(bits >> (format->digits - 1)) & (2 * format->bias + 1);
    double magnitude = fraction ? NAN : INFINITY;
    if (field <= 2 * format->bias) {
        int exponent = (field ? field : 1) - format->bias - (format->digits - 1);
        magnitude = ldexp((double)(field ? one + fraction : fraction), exponent);
    }
    return bits >> (8 * size - 1) ? -magnitude : magnitude;
}
