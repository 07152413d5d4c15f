/* opvet new: what it refuses. The test of docs/private-plugins.md builds what it writes. */
#include "base/memory.h"
#include "support/program.h"

TEST(the_name_stands_in_each_file_and_in_the_next_steps) {
    outcome ran = shell("opvet new soft-sign2");
    assert_status(ran, 0);
    assert_contains(ran.out, "OPVET_PLUGIN_PATH=soft-sign2/build opvet run soft-sign2\n");
    assert_string_equal(shell("cd soft-sign2 && LC_ALL=C grep -l soft-sign2 * | LC_ALL=C sort").out,
                        "CMakeLists.txt\nsoft-sign2.c\nsoft-sign2.ini\ntest_soft-sign2.c\n");
    assert_status(shell("grep -r my_operator soft-sign2"), 1);
}

TEST(no_file_is_overwritten_and_a_refusal_leaves_nothing) {
    assert_status(shell("mkdir mine && echo precious >mine/mine.ini"), 0);
    assert_refused(shell("opvet new mine"), "mine/mine.ini: File exists");
    assert_string_equal(shell("ls -A mine && cat mine/mine.ini").out, "mine.ini\nprecious\n");

    assert_refused(shell("mkdir link && ln -s ../elsewhere link/link.c && opvet new link"),
                   "link/link.c: File exists");
    assert_int_not_equal(access("elsewhere", F_OK), 0);
    assert_refused(shell("touch plain && opvet new plain"), "Not a directory");
    assert_status(shell("mkdir empty && opvet new empty"), 0);
}

TEST(a_name_that_would_not_work_is_refused) {
    static const char *const names[] = {"''", "../up", "a.b", "'a b'", "2x", "'a\"b'", "é"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_refused(shell("opvet new %s", names[i]), "can't name an operator");
    assert_refused(shell("opvet new selu"), "there is an operator 'selu' already");
    assert_refused(shell("opvet new"), "usage: opvet new NAME");
    assert_refused(shell("opvet new a b"), "usage: opvet new NAME");
    assert_string_equal(shell("ls").out, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(the_name_stands_in_each_file_and_in_the_next_steps),
        program_test(no_file_is_overwritten_and_a_refusal_leaves_nothing),
        program_test(a_name_that_would_not_work_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
