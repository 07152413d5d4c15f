/* The zoo of the catalogue's operators, and of installed libraries. */
#include "support/zoo.h"

enum { RIGHT_KERNELS = 13, RIGHT_FUNCTIONS = 6 };

static const zoo_fault WRONG_KERNELS[] = {
    {"exp_clamped", "mismatch"},
    {"sigmoid_ratio", "mismatch"},
    {"gelu_tanh_for_erf", "mismatch"},
    {"gelu_tanh_ratio", "mismatch"},
    {"abs_negates_zero", "mismatch"},
    {"bf16_ties_away", "mismatch"},
    {"bf16_rounds_nan", "mismatch"},
    {"matmul_tf32", "mismatch"},
    {"matmul_scales_old_output", "mismatch"},
    {"matmul_returns_early_when_empty", "unwritten"},
    {"matmul_tf32_loses_a_term", "mismatch"},
    {"max_from_flt_min", "mismatch"},
    {"softmax_online_unguarded", "mismatch"},
    {"softmax_unshifted", "mismatch"},
    {"softmax_one_max_for_all", "mismatch"},
    {"softmax_zeros_when_wide", "mismatch"},
    {"layer_norm_one_pass", "mismatch"},
    {"rms_norm_fixed_epsilon", "mismatch"},
};

static const zoo_fault WRONG_FUNCTIONS[] = {
    {"libm_exp2f_for_exp", "mismatch"},
    {"blas_sgemv_when_empty", "unwritten"},
};

TEST(no_right_kernel_is_accused) { assert_zoo_passes("catalogue", RIGHT_KERNELS); }

TEST(each_wrong_kernel_fails_with_its_fault) {
    assert_zoo_fails("catalogue", WRONG_KERNELS, COUNT_OF(WRONG_KERNELS));
}

TEST(no_right_function_of_a_library_is_accused) { assert_zoo_passes("libraries", RIGHT_FUNCTIONS); }

TEST(each_wrong_function_of_a_library_fails_with_its_fault) {
    assert_zoo_fails("libraries", WRONG_FUNCTIONS, COUNT_OF(WRONG_FUNCTIONS));
}

/* The tests above take the seed 1, or ZOO_SEED. */
TEST(another_seed_gives_the_same_verdicts) {
    outcome ran = RUN("\"$SOURCE_DIR\"/tests/zoo/catalogue/*.ini "
                      "\"$SOURCE_DIR\"/tests/zoo/libraries/*.ini --seed 20250917");
    assert_status(ran, 1);
    size_t right = 0, wrong = 0;
    for (size_t i = 0; i < json_array_size(ran.lines); i++) {
        const json_t *line = json_array_get(ran.lines, i);
        if (strcmp(field(line, "type"), "test") != 0) continue;
        bool is_right = strncmp(field(line, "test"), "right_", 6) == 0;
        assert_field(line, "verdict", is_right ? "pass" : "fail");
        ++*(is_right ? &right : &wrong);
    }
    assert_int_equal(right, RIGHT_KERNELS + RIGHT_FUNCTIONS);
    assert_int_equal(wrong, COUNT_OF(WRONG_KERNELS) + COUNT_OF(WRONG_FUNCTIONS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(no_right_kernel_is_accused),
        program_test(each_wrong_kernel_fails_with_its_fault),
        program_test(no_right_function_of_a_library_is_accused),
        program_test(each_wrong_function_of_a_library_fails_with_its_fault),
        program_test(another_seed_gives_the_same_verdicts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
