/* The zoo of faults that lie in one corner of the sweep. */
#include "support/zoo.h"

enum { RIGHT_KERNELS = 25 };

static const zoo_fault WRONG[] = {
    {"relu_whole_tiles_slips", "mismatch"},
    {"prelu_rank_4_slips", "mismatch"},
    {"quantize_rank_2_slips", "mismatch"},
    {"quantize_rank_3_slips", "mismatch"},
    {"gemm_scalar_c_slips", "mismatch"},
    {"matmul_batched_slips", "mismatch"},
    {"matmul_batched_slips_in_the_batch", "mismatch"},
    {"conv_depthwise_slips", "mismatch"},
    {"transpose_rank_4_slips", "mismatch"},
    {"transpose_rank_4_slips_in_the_batch", "mismatch"},
    {"attention_adds_1e4", "mismatch"},
    {"attention_adds_1e9", "mismatch"},
    {"attention_puts_1e4", "mismatch"},
    {"attention_puts_1e9", "mismatch"},
    {"attention_bool_mask_slips", "mismatch"},
    {"leaky_relu_by_maximum", "mismatch"},
    {"max_pool_by_fmax_slips", "mismatch"},
    {"mean_loses_a_term", "mismatch"},
    {"mean_square_loses_a_term", "mismatch"},
    {"mean_square_drops_the_remainder", "mismatch"},
    {"l2_loses_a_term", "mismatch"},
    {"l2_loses_a_vector", "mismatch"},
    {"min_drops_the_remainder", "mismatch"},
    {"max_drops_the_remainder", "mismatch"},
    {"rms_norm_skips_after_a_split", "mismatch"},
    {"softmax_skips_after_a_split", "mismatch"},
    {"softmax_guarded", "mismatch"},
    {"log_softmax_guarded", "mismatch"},
    {"sum_in_strips_of_the_first_slab", "mismatch"},
    {"top_k_rank_4_short_tail", "mismatch"},
};

TEST(no_right_kernel_is_accused) { assert_zoo_passes("corners", RIGHT_KERNELS); }

TEST(each_wrong_kernel_fails_and_so_does_its_replay) {
    assert_zoo_fails("corners", WRONG, COUNT_OF(WRONG));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(no_right_kernel_is_accused),
        program_test(each_wrong_kernel_fails_and_so_does_its_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
