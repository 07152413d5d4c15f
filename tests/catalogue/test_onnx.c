/* The references pass ONNX's node tests. tests/peers/onnx_nodes.py does the work. */
#include "support/program.h"

/* ./bootstrap test makes it. */
#define ONNX_PYTHON "\"$BUILD_DIR/onnx/bin/python\""

TEST(every_node_test_that_applies_passes) {
    skip_without(ONNX_PYTHON " -c 'import onnx'");
    outcome ran = shell(ONNX_PYTHON " -B \"$SOURCE_DIR/tests/peers/onnx_nodes.py\" opvet");
    assert_status(ran, 0);
    print_message("%s", ran.out);
}

int main(void) {
    const struct CMUnitTest tests[] = {program_test(every_node_test_that_applies_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
