/* The zoo of reductions, norms, softmax and their gradients. */
#include "support/zoo.h"

enum { RIGHT_KERNELS = 16 };

static const zoo_fault WRONG[] = {
    {"sum_drops_one", "mismatch"},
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
    {"batch_norm_epsilon_outside", "mismatch"},
    {"layer_norm_grad_no_mean", "mismatch"},
    {"rms_norm_grad_centred", "mismatch"},
};

TEST(no_right_kernel_is_accused) { assert_zoo_passes("rows", RIGHT_KERNELS); }

TEST(each_wrong_kernel_fails_and_so_does_its_replay) {
    assert_zoo_fails("rows", WRONG, COUNT_OF(WRONG));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(no_right_kernel_is_accused),
        program_test(each_wrong_kernel_fails_and_so_does_its_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
