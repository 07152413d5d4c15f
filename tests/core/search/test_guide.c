#include <math.h>

#include "search/guide.h"
#include "support/check.h"

static space make_space(arena *owner, size_t dimensions, int values) {
    space made = {.points = 1};
    cause why;
    for (size_t i = 0; i < dimensions; i++) {
        strings list = {0};
        for (int value = values; value > 0; value--)
            strings_add(owner, &list, arena_format(owner, "%d", value));
        assert_true(space_add(owner, &made, &list, &why));
    }
    return made;
}

static permission allow_most(void *context, uint64_t point) {
    (void)context;
    return point % 7 == 3 ? POINT_LEFT_OUT : POINT_ALLOWED;
}

TEST(numbers_are_put_in_order_and_the_first_stays_the_default) {
    arena owner = {0};
    space over = make_space(&owner, 2, 10);
    assert_string_equal(space_values(&owner, &over, over.usual).items[1], "10");
    assert_string_equal(space_values(&owner, &over, 8).items[0], "9");
    arena_free(&owner);
}

TEST(each_allowed_point_comes_once_with_several_out_at_a_time) {
    for (int is_random = 0; is_random < 2; is_random++) {
        arena owner = {0};
        space over = make_space(&owner, 3, 5);
        guide next = {&owner, &over, 1, is_random, allow_most};
        int seen[125] = {0};
        uint64_t out[3];
        for (size_t count = 1; count;) {
            for (count = 0; count < 3 && guide_next(&next, &out[count]);) seen[out[count++]]++;
            assert_int_equal(guide_is_done(&next), !count);
            for (size_t i = 0; i < count; i++) guide_tell(&next, out[i], (double)(out[i] % 5));
        }
        for (size_t point = 0; point < 125; point++) assert_int_equal(seen[point], point % 7 != 3);
        guide_free(&next);
        arena_free(&owner);
    }
}

/* Chance would find that one point of 4,096 in so few trials once in 68 times. */
TEST(the_model_finds_the_bottom_of_a_bowl) {
    for (uint64_t seed = 0; seed < 5; seed++) {
        arena owner = {0};
        space over = make_space(&owner, 4, 8);
        guide next = {&owner, &over, seed, false, allow_most};
        double seconds = INFINITY;
        for (int trial = 0; trial < 60 && seconds > 1; trial++) {
            uint64_t point;
            assert_true(guide_next(&next, &point));
            seconds = 1;
            for (size_t i = 0; i < 4; i++)
                seconds += 0.05 * pow((double)space_rank(&over, point, i) - (double)i - 2, 2);
            guide_tell(&next, point, seconds);
        }
        assert_true(seconds == 1);
        guide_free(&next);
        arena_free(&owner);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_put_in_order_and_the_first_stays_the_default),
        cmocka_unit_test(each_allowed_point_comes_once_with_several_out_at_a_time),
        cmocka_unit_test(the_model_finds_the_bottom_of_a_bowl),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
