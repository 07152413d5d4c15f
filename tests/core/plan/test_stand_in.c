#include "fixture.h"

static bool sweeps(const char *entry) { return strings_find(&cases.shapes, entry) >= 0; }

/* Of the entries of that rank, the lengths up to 131 * `step` that one has on the axis. */
static size_t count_lengths(int32_t rank, int32_t axis, int64_t step) {
    bool is_seen[132] = {0};
    size_t count = 0;
    for (size_t i = 0; i < cases.shapes.count; i++) {
        form parsed;
        assert_true(case_parse_form(cases.shapes.items[i], &parsed, &why));
        const opvet_shape *shape = &parsed.inputs.each[0];
        int64_t length = shape->dims[axis];
        if (shape->rank != rank || length % step || length / step > 131) continue;
        count += !is_seen[length / step];
        is_seen[length / step] = true;
    }
    return count;
}

TEST(a_kernel_of_one_rank_meets_every_width_and_long_other_axes) {
    for (int32_t rank = 2; rank <= 5; rank++) {
        must_bind(UNARY, (test){.requirement = arena_format(&memory, "x.rank == %d", rank)});
        assert_int_equal(count_lengths(rank, rank - 1, 1), 132);
        for (int32_t axis = 0; axis < rank; axis++) assert_true(count_lengths(rank, axis, 1) > 20);
        assert_true(sweeps(&"1x1x1x1x1048637"[2 * (size_t)(5 - rank)]));
    }
}

TEST(a_kernel_of_whole_vectors_meets_every_number_of_them) {
    must_bind(UNARY, (test){.requirement = "x.rank == 1 && x.size % 24 == 0"});
    assert_true(count_lengths(1, 0, 24) > 120);
    assert_true(sweeps("1048656"));
}

TEST(a_test_that_takes_all_gets_no_stand_in) {
    must_bind(UNARY, (test){0});
    size_t usual = cases.shapes.count;
    must_bind(UNARY, (test){.call = "f(x, y)", .requirement = "x.size >= 0"});
    assert_int_equal(cases.shapes.count, usual);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_of_one_rank_meets_every_width_and_long_other_axes),
        cmocka_unit_test(a_kernel_of_whole_vectors_meets_every_number_of_them),
        cmocka_unit_test(a_test_that_takes_all_gets_no_stand_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
