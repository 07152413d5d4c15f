/* The commands that run no kernel, and the plainest run. */
#include "support/program.h"

TEST(a_run_writes_a_first_line_its_cases_and_a_last_line) {
    outcome ran = RUN("selu --shape 16 --dtype float32 --level smoke --seed 7");
    assert_status(ran, 0);
    assert_field(json_array_get(ran.lines, 0), "seed", "7");
    assert_int_equal(count_lines(ran, "type=case"), 1);
    assert_field(last_line(ran, "op=selu device=cpu dtype=float32 shapes=[[16]]"), "status",
                 "pass");
    assert_field(last_line(ran, ""), "complete", "true");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(a_run_writes_a_first_line_its_cases_and_a_last_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
