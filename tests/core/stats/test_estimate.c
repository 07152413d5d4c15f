#include "stats/estimate.h"
#include "support/check.h"

/* 1 to `count`, out of order. */
static reals ranks_to(arena *owner, size_t count) {
    reals list = {0};
    for (size_t i = 0; i < count; i++) reals_add(owner, &list, (double)(i * 7919 % count + 1));
    return list;
}

/* The ranks are those of the sign test at 5%, from the binomial distribution. */
TEST(the_interval_lies_between_the_right_ranks) {
    static const struct {
        size_t count;
        double low, high;
    } rows[] = {{1, 1, 1},   {6, 1, 6},     {8, 1, 8},        {9, 2, 8},
                {20, 6, 15}, {100, 40, 61}, {2000, 956, 1045}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        arena owner = {0};
        reals values = ranks_to(&owner, rows[i].count);
        estimate found = estimate_median(&values);
        assert_near(found.median, (double)(rows[i].count + 1) / 2, 0);
        assert_near(found.low, rows[i].low, 0);
        assert_near(found.high, rows[i].high, 0);
        arena_free(&owner);
    }
}

TEST(a_quantile_lies_between_neighbours) {
    reals values = {(double[]){40, 10, 20, 30}, 4};
    assert_near(estimate_quantile(&values, 0), 10, 0);
    assert_near(estimate_quantile(&values, 0.25), 17.5, 0);
    assert_near(estimate_quantile(&values, 1), 40, 0);
}

TEST(a_ratio_is_taken_pair_by_pair_so_a_drift_cancels) {
    reals first = {(double[]){2, 20, 200, 5}, 4}, second = {(double[]){1, 10, 100}, 3};
    estimate ratio = estimate_ratio(&first, &second);
    assert_true(ratio.median == 2 && ratio.low == 2 && ratio.high == 2);
}

TEST(a_difference_must_be_sure_and_over_three_percent) {
    assert_int_equal(estimate_direction((estimate){1.04, 1.01, 1.1}), 1);
    assert_int_equal(estimate_direction((estimate){0.96, 0.9, 0.99}), -1);
    assert_int_equal(estimate_direction((estimate){1.02, 1.01, 1.03}), 0);
    assert_int_equal(estimate_direction((estimate){0.98, 0.97, 0.99}), 0);
    assert_int_equal(estimate_direction((estimate){1.5, 0.99, 2}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_lies_between_the_right_ranks),
        cmocka_unit_test(a_quantile_lies_between_neighbours),
        cmocka_unit_test(a_ratio_is_taken_pair_by_pair_so_a_drift_cancels),
        cmocka_unit_test(a_difference_must_be_sure_and_over_three_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
