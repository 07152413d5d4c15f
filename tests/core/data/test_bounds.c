#include <float.h>

#include "fixture.h"

TEST(ends_round_inward) {
    static const struct {
        terms given;
        double least, most;
    } table[] = {
        {{OPVET_FLOAT32}, -FLT_MAX, FLT_MAX},
        {{OPVET_FLOAT16, DOMAIN_OF(0.1, 0.3)}, 0.10003662109375, 0.2998046875},
        {{OPVET_FLOAT16, DOMAIN_OF(-1e9, 1e9)}, -65504, 65504},
        {{OPVET_INT8, DOMAIN_OF(-2.5, 1000)}, -2, 127},
        {{OPVET_INT32, .values.largest = 62352}, -62352, 62352},
        {{OPVET_FLOAT32, .compute = "f16"}, -65504, 65504},
        {{OPVET_FLOAT16, .compute = "bf16"}, -65280, 65280},
        {{OPVET_FLOAT16, DOMAIN_OF(1e-6, 1), .flushes = true}, 0x1p-14, 1},
        {{OPVET_FLOAT16, DOMAIN_OF(-1, -1e-6), .flushes = true}, -1, -0x1p-14},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        bounds made = bounds_of(table[i].given);
        assert_near(made.least, table[i].least, 0);
        assert_near(made.most, table[i].most, 0);
        assert_int_equal(bounds_are_open(&made), i == 0);
    }
}

TEST(a_domain_with_no_value_is_an_error) {
    static const terms table[] = {{OPVET_INT8, DOMAIN_OF(0.2, 0.8)},
                                  {OPVET_UINT8, DOMAIN_OF(-5, -1)},
                                  {OPVET_FLOAT16, DOMAIN_OF(1e6, 1e7)},
                                  {OPVET_FLOAT16, DOMAIN_OF(1e-7, 1e-6), .flushes = true}};
    bounds made;
    for (size_t i = 0; i < COUNT_OF(table); i++) assert_false(try_bounds(table[i], &made));
}

TEST(confining_keeps_what_is_allowed) {
    float values[] = {0.5F, 1 + 0x1p-20F, 1e9F, INFINITY, NAN, -0x1p-20F};
    bounds limits = bounds_of((terms){OPVET_FLOAT32, .compute = "f16", .flushes = true});
    bounds_confine(&limits, 1, COUNT_OF(values), values);
    assert_true(values[0] == 0.5F && values[1] == 1 && fabsf(values[2]) <= 65504);
    assert_true(isinf(values[3]) && isnan(values[4]) && values[5] == 0 && signbit(values[5]));
}

static bool has(const specials *found, uint64_t bits) {
    for (size_t i = 0; i < found->count; i++)
        if (found->bits[i] == bits) return true;
    return false;
}

TEST(specials_hold_the_edges_of_the_format_and_of_the_domain) {
    static const uint32_t wanted[] = {0x7f800000, 0xff800000, 0x7fc00000, 0,          0x80000000,
                                      1,          0x007fffff, 0x00800000, 0x7f7fffff, 0xff7fffff,
                                      0x3f800000, 0x3f800001, 0x3f7fffff, 0xbf800001, 0xbf7fffff};
    specials found;
    bounds limits = bounds_of((terms){OPVET_FLOAT32, .values = {.low = -1, .high = 1}});
    bounds_specials(&limits, &found);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) assert_true(has(&found, wanted[i]));
    assert_int_equal(found.count % 2, 1);
    limits = bounds_of((terms){OPVET_INT64});
    bounds_specials(&limits, &found);
    assert_true(has(&found, INT64_MAX) && has(&found, (uint64_t)INT64_MIN) && has(&found, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ends_round_inward),
        cmocka_unit_test(a_domain_with_no_value_is_an_error),
        cmocka_unit_test(confining_keeps_what_is_allowed),
        cmocka_unit_test(specials_hold_the_edges_of_the_format_and_of_the_domain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
