/* The heavy operators and those that move elements, as a user meets them. */
#include "support/zoo.h"

static const zoo_fault HEAVY[] = {
    {"matmul_deep_tf32", "mismatch"},
    {"matmul_deep_loses_a_term", "mismatch"},
    {"matmul_skips_zeros", "mismatch"},
    {"matmul_float64_sums_in_float32", "mismatch"},
    {"matmul_bytes_saturate", "mismatch"},
    {"gemm_scales_c_twice", "mismatch"},
    {"attention_forgets_to_rescale", "mismatch"},
    {"attention_no_maximum", "mismatch"},
    {"attention_tf32_scores", "mismatch"},
    {"attention_heads_in_turn", "mismatch"},
    {"attention_hides_the_diagonal", "mismatch"},
    {"attention_loses_a_key", "mismatch"},
    {"attention_tf32_weights", "mismatch"},
    {"attention_nan_after_hidden_keys", "mismatch"},
    {"conv_padding_wraps", "mismatch"},
    {"conv_tf32", "mismatch"},
    {"conv_flips", "mismatch"},
    {"max_pool_starts_from_zero", "mismatch"},
    {"max_pool_pads_with_zeros", "mismatch"},
    {"average_pool_counts_the_padding", "mismatch"},
    {"rotary_embedding_turns_back", "mismatch"},
    {"rotary_embedding_tf32_cache", "mismatch"},
    {"attention_one_head_second_tile", "mismatch"},
    {"attention_no_batch_second_tile", "mismatch"},
    {"conv_one_axis_second_tile", "mismatch"},
    {"max_pool_one_axis_whole_step", "mismatch"},
};

static const zoo_fault MOVEMENT[] = {
    {"transpose_loses_a_sign", "mismatch"},
    {"transpose_repeats_a_tile", "mismatch"},
    {"transpose_inverts", "mismatch"},
    {"concat_ignores_the_axis", "mismatch"},
    {"slice_ignores_the_step", "mismatch"},
    {"pad_leaves_a_row", "unwritten"},
    {"tile_repeats_elements", "mismatch"},
    {"expand_column_for_row", "mismatch"},
    {"gather_short_indices", "mismatch"},
    {"scatter_elements_adds_duplicates", "mismatch"},
    {"scatter_elements_loses_updates", "mismatch"},
};

TEST(right_heavy_kernels_pass) { assert_zoo_passes("heavy", 15); }
TEST(wrong_heavy_kernels_fail) { assert_zoo_fails("heavy", HEAVY, COUNT_OF(HEAVY)); }
TEST(right_moves_pass) { assert_zoo_passes("movement", 10); }
TEST(wrong_moves_fail) { assert_zoo_fails("movement", MOVEMENT, COUNT_OF(MOVEMENT)); }

/* These are cut into many blocks and tasks, and the products take their bound from norms. */
TEST(own_kernels_pass_past_the_sweep) {
    static const char *const large[] = {
        "matmul --shape 301x450:450x283",
        "gemm --shape 450x301:283x450:283 --attr trans_a=true --attr trans_b=true",
        "attention --shape 1x4x301x96:1x2x333x96:1x2x333x96:301x333 --attr is_causal=true",
        "conv --shape 2x40x45x47:26x40x3x3:26 --attr pads=1",
        "max_pool --shape 2x3x9x67x69 --attr strides=2 --attr pads=1 --attr kernel_shape=3",
        "average_pool --shape 2x3x9x67x69 --attr strides=2 --attr pads=1 --attr kernel_shape=3",
        "rotary_embedding --shape 2x5x131x66",
        "transpose --shape 3x301x2x70 --attr perm='[0,3,2,1]'",
        "pad --shape 301x283 --attr mode=reflect",
        "gather --shape 31x2051:3001 --attr axis=1",
        "scatter_elements --shape 301x1100 --attr reduction=add"};
    for (size_t i = 0; i < COUNT_OF(large); i++)
        assert_status(RUN("%s --level smoke --dtype float16,float64", large[i]), 0);
}

TEST(blas_is_loaded_only_by_a_kernel_that_needs_it) {
    const char *run =
        "LD_DEBUG=files opvet run %s --shape 2x2 --level smoke 2>&1 | grep 'file=.*blas'";
    assert_status(shell(run, "transpose"), 1);
    assert_status(shell(run, "matmul"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(right_heavy_kernels_pass),
        program_test(wrong_heavy_kernels_fail),
        program_test(right_moves_pass),
        program_test(wrong_moves_fail),
        program_test(own_kernels_pass_past_the_sweep),
        program_test(blas_is_loaded_only_by_a_kernel_that_needs_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
