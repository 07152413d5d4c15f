/* The five operators' own kernels on the device "opencl". */
#include "support/program.h"

TEST(the_five_operators_pass_at_level_full) {
    outcome ran =
        RUN("acos_grad discontinous_mov mean_square equal selu --device opencl --level full");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=test verdict=pass"), 25);
    assert_int_equal(count_lines(ran, "type=case status=skip"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {program_test(the_five_operators_pass_at_level_full)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
