#include "fixture.h"

enum { ROWS = 24, COLUMNS = 131, COUNT = ROWS * COLUMNS };

static uint64_t elements[1 << 16];
static double values[1 << 16];

static canvas canvas_of(const pattern *paints, terms given, rows geometry) {
    canvas on = {paints, bounds_of(given), .geometry = geometry, .seed = 7};
    pattern_prepare(&on);
    return on;
}

static void paint(const char *name, terms given, size_t count) {
    canvas on = canvas_of(pattern_find(name), given, (rows){COLUMNS, 1, ROWS});
    pattern_fill(&on, 0, count, elements);
    array_best()->widen(given.dtype, elements, count, values);
}

TEST(an_element_does_not_depend_on_the_split) {
    static uint64_t parts[COUNT];
    static const size_t lengths[] = {1, 7, 1025, 64, 130};
    for (size_t d = 0; dtype_at(d / 2); d++)
        for (size_t p = 0; pattern_at(p); p++) {
            terms given = {dtype_at(d / 2)->dtype, .source = {.has_domain = d % 2, .high = 3}};
            size_t size = opvet_dtype_size(given.dtype);
            canvas on = canvas_of(pattern_at(p), given, (rows){COLUMNS, d % 3 ? 1 : 3, ROWS});
            pattern_fill(&on, 0, COUNT, elements);
            for (size_t first = 0, i = 0; first < COUNT; first += lengths[i++ % 5])
                pattern_fill(&on, first, size_min(lengths[i % 5], COUNT - first),
                             (char *)parts + first * size);
            assert_memory_equal(parts, elements, COUNT * size);
        }
}

TEST(seeds_and_inputs_get_their_own_data) {
    static float first[COUNT], other[COUNT];
    for (size_t p = 0; pattern_at(p) != pattern_find(PATTERN_EVERY); p++) {
        canvas on = canvas_of(pattern_at(p), (terms){OPVET_FLOAT32}, (rows){COLUMNS, 1, ROWS});
        pattern_fill(&on, 0, COUNT, first);
        on.seed++;
        pattern_fill(&on, 0, COUNT, other);
        if (pattern_at(p) != pattern_find("cycle"))
            assert_memory_not_equal(first, other, sizeof first);
        on.seed--, on.input++;
        pattern_fill(&on, 0, COUNT, other);
        assert_memory_not_equal(first, other, sizeof first);
    }
}

TEST(every_pattern_stays_in_a_domain) {
    static const double domains[][2] = {{0, 1}, {1e-6, 50}, {1, 1}, {-100, -2}, {-1e30, 1e30}};
    for (size_t d = 0; dtype_at(d); d++)
        for (size_t i = 0; i < COUNT_OF(domains); i++)
            for (size_t p = 0; domains[i][1] >= dtype_at(d)->lowest && pattern_at(p); p++) {
                double low = domains[i][0], high = domains[i][1];
                paint(pattern_at(p)->name,
                      (terms){dtype_at(d)->dtype, DOMAIN_OF(low, high), .flushes = i % 2}, COUNT);
                for (size_t j = 0; j < COUNT; j++)
                    if (!(values[j] >= low && values[j] <= high))
                        fail_msg("%s %s: %g", pattern_at(p)->name, dtype_at(d)->name, values[j]);
            }
}

TEST(every_pattern_suits_the_operator_and_the_arithmetic) {
    for (size_t p = 0; pattern_at(p); p++) {
        paint(pattern_at(p)->name,
              (terms){OPVET_FLOAT32, .compute = "f16", {.largest = 200}, .flushes = true}, COUNT);
        for (size_t j = 0; j < COUNT; j++) {
            if (!isfinite(values[j]) || values[j] == 0) continue;
            assert_true(fabs(values[j]) >= 0x1p-14 && fabs(values[j]) <= 200);
            assert_near(fmod(values[j], ldexp(1, ilogb(values[j]) - 10)), 0, 0);
        }
        paint(pattern_at(p)->name, (terms){OPVET_BOOL}, COUNT);
        for (size_t j = 0; j < COUNT; j++) assert_true(((uint8_t *)elements)[j] <= 1);
    }
}

TEST(every_magnitude_and_every_bit_pattern_is_met) {
    static bool seen[1 << 16];
    paint("magnitudes", (terms){OPVET_FLOAT32}, 1 << 16);
    for (size_t i = 0; i < 1 << 16; i++)
        seen[2 * (ilogb(values[i]) + 149) + (values[i] < 0)] = true;
    assert_null(memchr(seen, false, (size_t)2 * (149 + 128)));
    for (int i = 0; i < 2; i++) {
        memset(seen, 0, sizeof seen);
        paint(i ? "bits" : PATTERN_EVERY, (terms){OPVET_FLOAT16}, 1 << 16);
        for (size_t j = 0; j < 1 << 16; j++) {
            uint16_t bits;
            memcpy(&bits, (char *)elements + 2 * j, 2);
            seen[bits] = true;
        }
        assert_null(memchr(seen, false, sizeof seen));
    }
}

TEST(nan_comes_to_every_lane) {
    uint64_t lanes = 0;
    paint("cycle", (terms){OPVET_FLOAT32}, COUNT);
    for (size_t i = 0; i < COUNT; i++) lanes |= (uint64_t) !!isnan(values[i]) << i % 64;
    assert_true(lanes == UINT64_MAX);
}

/* How many of a row's values lie from `low` to `high`. */
static size_t count_in(size_t row, double low, double high) {
    size_t count = 0;
    for (size_t i = row * COLUMNS; i < (row + 1) * COLUMNS; i++)
        count += values[i] >= low && values[i] <= high;
    return count;
}

TEST(rows_are_what_their_names_say) {
    static const struct {
        const char *name;
        double low, high;
        size_t fewest, most;
    } kinds[] = {{"spike", 100, 200, 1, 1},
                 {"negative", -1e9, -0.25, COLUMNS, COLUMNS},
                 {"masked", -9, 9, 1, COLUMNS},
                 {"lone", -9, 9, COLUMNS - 1, COLUMNS},
                 {"comb", 0, 0, COLUMNS - 6, COLUMNS - 5}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        paint(kinds[i].name, (terms){OPVET_FLOAT32}, COUNT);
        size_t fewest = COLUMNS, most = 0;
        for (size_t row = 0; row < ROWS; row++) {
            fewest = size_min(fewest, count_in(row, kinds[i].low, kinds[i].high));
            most = size_max(most, count_in(row, kinds[i].low, kinds[i].high));
        }
        assert_true(fewest >= kinds[i].fewest && most == kinds[i].most);
        assert_int_equal(fewest < most, kinds[i].fewest < kinds[i].most);
    }
    paint("integers", (terms){OPVET_FLOAT32}, COUNT);
    for (size_t i = 0; i < COUNT; i++) assert_near(values[i], trunc(values[i]), 0);
}

TEST(rows_may_run_along_an_outer_axis) {
    double block[2][5][3];
    canvas on = canvas_of(pattern_find("constant"), (terms){OPVET_FLOAT64}, (rows){5, 3, 6});
    pattern_fill(&on, 0, 30, block);
    for (int i = 0; i < 10; i++)
        assert_memory_equal(block[i / 5][i % 5], block[i / 5][0], sizeof block[0][0]);
    assert_true(block[0][0][0] != block[0][0][1] && block[0][0][0] != block[1][0][0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_element_does_not_depend_on_the_split),
        cmocka_unit_test(seeds_and_inputs_get_their_own_data),
        cmocka_unit_test(every_pattern_stays_in_a_domain),
        cmocka_unit_test(every_pattern_suits_the_operator_and_the_arithmetic),
        cmocka_unit_test(every_magnitude_and_every_bit_pattern_is_met),
        cmocka_unit_test(nan_comes_to_every_lane),
        cmocka_unit_test(rows_are_what_their_names_say),
        cmocka_unit_test(rows_may_run_along_an_outer_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
