/* The zoo of OpenCL kernels. */
#include "support/zoo.h"

enum { RIGHT_KERNELS = 20 };

static const zoo_fault WRONG[] = {
    {"mean_square_short_scratch", "out_of_bounds"},
    {"mean_square_atomic_target_unzeroed", "mismatch"},
    {"mean_square_local_total_unzeroed", "mismatch"},
    {"mean_square_local_total_zeroed_late", "mismatch"},
    {"mean_square_idle_slots_unzeroed", "mismatch"},
    {"mean_square_no_barrier_after_zeroing", "nondeterministic"},
    {"mean_square_no_barrier_before_tree", "nondeterministic"},
    {"mean_square_no_barrier_in_tree", "mismatch"},
    {"mean_square_no_barrier_before_last", "nondeterministic"},
    {"mean_square_first_group_zeroes", "nondeterministic"},
    {"mean_square_no_barrier_after_tile", "nondeterministic"},
    {"mean_square_local_sum_not_atomic", "nondeterministic"},
    {"mean_square_groups_sum_not_atomic", "nondeterministic"},
    {"mean_square_short_local_array", "out_of_bounds"},
    {"mean_square_local_size_in_elements", "out_of_bounds"},
    {"mean_square_barrier_for_some", "nondeterministic"},
    {"mean_square_private_array_overrun", "out_of_bounds"},
    {"mean_square_atomic_only_in_the_group", "nondeterministic"},
    {"mean_square_counted_sum_not_atomic", "nondeterministic"},
    {"equal_stores_mask", "mismatch"},
    {"mov_rounds_down", "unwritten"},
    {"selu_surplus_work_items", "out_of_bounds"},
    {"selu_short_grid", "unwritten"},
    {"selu_capped_grid", "unwritten"},
    {"selu_half_to_zero", "mismatch"},
    {"selu_guard_off_by_one", "out_of_bounds"},
    {"selu_loads_before_guard", "out_of_bounds"},
    {"selu_vectors_without_tail", "unwritten"},
    {"selu_whole_last_vector", "out_of_bounds"},
    {"selu_surplus_rewrites", "out_of_bounds"},
    {"selu_scratch_in_input", "input_modified"},
    {"selu_min_max_split", "mismatch"},
    {"selu_narrow_index", "unwritten"},
    {"selu_endless_range_reduction", "timeout"},
};

TEST(no_right_kernel_is_accused) { assert_zoo_passes("opencl", RIGHT_KERNELS); }

TEST(each_wrong_kernel_fails_with_its_fault_and_so_does_its_replay) {
    /* With more threads, junk in local memory may reach only some, and the fault's kind varies. */
    assert_int_equal(setenv("POCL_MAX_PTHREAD_COUNT", "1", 1), 0);
    assert_zoo_fails("opencl", WRONG, COUNT_OF(WRONG));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(no_right_kernel_is_accused),
        program_test(each_wrong_kernel_fails_with_its_fault_and_so_does_its_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
