/* The zoo of the five AKG operators. */
#include "support/zoo.h"

enum { RIGHT_KERNELS = 20 };

static const zoo_fault WRONG[] = {
    {"acos_grad_series", "mismatch"},
    {"acos_grad_estimated_rsqrt", "mismatch"},
    {"acos_grad_no_domain", "mismatch"},
    {"acos_grad_reads_output", "mismatch"},
    {"mov_rounds_down", "unwritten"},
    {"mov_loads_pairs", "out_of_bounds"},
    {"mov_narrow_index", "mismatch"},
    {"mov_adds_zero", "mismatch"},
    {"equal_against_scalar_always_false", "mismatch"},
    {"equal_by_subtraction", "mismatch"},
    {"equal_by_bits", "mismatch"},
    {"equal_within_epsilon", "mismatch"},
    {"equal_int32_through_float", "mismatch"},
    {"equal_writes_only_true", "unwritten"},
    {"equal_stores_mask", "mismatch"},
    {"mean_square_running_sum_very_long", "mismatch"},
    {"mean_square_half_accumulator", "mismatch"},
    {"mean_square_padded_count", "mismatch"},
    {"mean_square_long_rows_lose_tail", "mismatch"},
    {"mean_square_uneven_split", "unwritten"},
    {"mean_square_masks_by_multiply", "mismatch"},
    {"selu_exp_minus_one_held_to_ulps", "mismatch"},
    {"selu_half_truncated", "mismatch"},
    {"selu_aligned_store", "crash"},
    {"selu_whole_vector_load", "out_of_bounds"},
    {"selu_whole_vector_store", "out_of_bounds"},
    {"selu_overlapped_tail_in_place", "mismatch"},
    {"selu_overlapped_tail_unchecked", "out_of_bounds"},
    {"selu_short_cleanup", "unwritten"},
    {"selu_min_max_split", "mismatch"},
    {"selu_blend_by_multiply", "mismatch"},
    {"selu_short_constants", "mismatch"},
    {"selu_scratch_in_input", "input_modified"},
    {"selu_leaves_ftz_on", "fp_state"},
    {"selu_cached_by_address", "mismatch"},
    {"selu_endless_range_reduction", "timeout"},
    {"selu_double_with_float_constant", "mismatch"},
};

static void need_x86(void) {
#ifndef __x86_64__
    print_message("the zoo needs gcc on x86-64\n");
    skip();
#endif
}

TEST(no_right_kernel_is_accused) {
    need_x86();
    assert_zoo_passes("akg", RIGHT_KERNELS);
}

TEST(each_wrong_kernel_fails_with_its_fault_and_so_does_its_replay) {
    need_x86();
    assert_zoo_fails("akg", WRONG, COUNT_OF(WRONG));
}

TEST(a_failure_at_a_large_shape_is_shrunk) {
    need_x86();
    outcome ran = zoo_run("akg", "--test wrong_selu_short_cleanup --shape 100029");
    assert_status(ran, 1);
    assert_contains(ran.out, "(shrunk from 100029)");
    const json_t *least = last_line(ran, "type=case");
    assert_field(least, "fault", "unwritten");
    assert_field(least, "shrunk_from",
                 field(last_line(ran, "status=fail shapes=[[100029]]"), "id"));
    assert_in_range(strtol(field(least, "shapes") + strlen("[["), NULL, 10), 25, 63);
    assert_replays(least);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(no_right_kernel_is_accused),
        program_test(each_wrong_kernel_fails_with_its_fault_and_so_does_its_replay),
        program_test(a_failure_at_a_large_shape_is_shrunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
