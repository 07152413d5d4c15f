/* CMocka, with the assertions that it lacks. Its own assert_float_equal passes a NaN. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* Defines a test that keeps no state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void check_near(double got, double expected, double limit, const char *file,
                              int line) {
    if (got == expected || fabs(got - expected) <= limit || (isnan(got) && isnan(expected))) return;
    print_error("%.17g is not within %g of %.17g\n", got, limit, expected);
    _fail(file, line);
}

static inline void check_contains(const char *whole, const char *part, bool wanted,
                                  const char *file, int line) {
    if ((strstr(whole, part) != NULL) == wanted) return;
    print_error("\"%s\" %s in:\n%s\n", part, wanted ? "is not" : "is", whole);
    _fail(file, line);
}

/* A NaN is near a NaN only. */
#define assert_near(got, expected, limit) check_near(got, expected, limit, __FILE__, __LINE__)
#define assert_contains(whole, part) check_contains(whole, part, true, __FILE__, __LINE__)
#define assert_lacks(whole, part) check_contains(whole, part, false, __FILE__, __LINE__)
