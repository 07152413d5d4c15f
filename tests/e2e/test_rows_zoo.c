/* The zoo of reductions, norms, softmax and their gradients. */
#include "support/zoo.h"

enum { RIGHT_KERNELS = 16 };

static const zoo_fault WRONG[] = {
    {"sum_drops_one", "mismatch"},
    {"sum_drops_one_late", "mismatch"},
    {"prod_stops_early", "mismatch"},
    {"lse_unshifted", "mismatch"},
    {"max_forgets", "mismatch"},
    {"arg_max_last_for_first", "mismatch"},
    {"arg_max_short_index", "mismatch"},
    {"top_k_looks_up", "mismatch"},
    {"scan_exclusive_by_subtraction", "mismatch"},
    {"log_of_softmax", "mismatch"},
    {"softmax_grad_unweighted", "mismatch"},
    {"layer_norm_unbiased", "mismatch"},
    {"layer_norm_one_pass", "mismatch"},
    {"group_norm_gamma_by_group", "mismatch"},
    {"grouped_rank_3_ignores_the_groups", "mismatch"},
    {"batch_norm_epsilon_outside", "mismatch"},
    {"layer_norm_grad_no_mean", "mismatch"},
    {"rms_norm_grad_centred", "mismatch"},
};

TEST(no_right_kernel_is_accused) { assert_zoo_passes("rows", RIGHT_KERNELS); }

TEST(each_wrong_kernel_fails_and_so_does_its_replay) {
    assert_zoo_fails("rows", WRONG, COUNT_OF(WRONG));
}

/* With 0, a constant row is 0 / 0. The wrong kernels must still fail on the other rows. */
TEST(norms_are_judged_with_little_or_no_epsilon) {
    outcome ran = zoo_run("rows", "--test '*layer_norm*' --test '*group_norm*' --test '*rms_norm*' "
                                  "--attr 'epsilon=0, 1e-12' --shape 1024x6x1,50x6x3,8x6x600");
    assert_int_equal(count_lines(ran, "type=test verdict=pass"), 4);
    assert_int_equal(count_lines(ran, "type=test verdict=fail"), 5);
    assert_status(
        RUN("zoo/norms.ini --test 'right_*_norm_grad' --attr epsilon=1e-12 --shape 2049x2"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(no_right_kernel_is_accused),
        program_test(each_wrong_kernel_fails_and_so_does_its_replay),
        program_test(norms_are_judged_with_little_or_no_epsilon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
