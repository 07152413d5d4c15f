/* The zoo of elementwise kernels. */
#include "support/zoo.h"

enum { RIGHT_KERNELS = 23 };

static const zoo_fault WRONG[] = {
    {"exp_in_float", "mismatch"},
    {"expm1_by_exp", "mismatch"},
    {"log1p_by_log", "mismatch"},
    {"sin_by_float_pi", "mismatch"},
    {"round_by_floor", "mismatch"},
    {"relu_by_fmax", "mismatch"},
    {"relu_by_mask", "mismatch"},
    {"celu_undivided", "mismatch"},
    {"silu_narrow", "mismatch"},
    {"softplus_unguarded", "mismatch"},
    {"relu_grad_open_at_zero", "mismatch"},
    {"gelu_grad_gate_only", "mismatch"},
    {"max_by_mean", "mismatch"},
    {"mod_by_floor", "mismatch"},
    {"pow_by_log", "mismatch"},
    {"div_in_float", "mismatch"},
    {"at_most_by_negation", "mismatch"},
    {"less_signed", "mismatch"},
    {"where_by_blend", "mismatch"},
    {"cast_rounded", "mismatch"},
    {"cast_twice", "mismatch"},
    {"quantize_ties_away", "mismatch"},
    {"dequantize_in_bytes", "mismatch"},
    {"dequantize_doubles_in_float", "mismatch"},
    {"gelu_forms_swapped", "mismatch"},
};

/* These kernels treat each element alike, so a few shapes show all that they do. */
TEST(no_right_kernel_is_accused) {
    outcome ran = zoo_run("maps", "--test 'right_*' --shape 1,67,20011");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=test verdict=pass"), RIGHT_KERNELS);
}

TEST(each_wrong_kernel_fails_and_so_does_its_replay) {
    assert_zoo_fails("maps", WRONG, COUNT_OF(WRONG));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(no_right_kernel_is_accused),
        program_test(each_wrong_kernel_fails_and_so_does_its_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
