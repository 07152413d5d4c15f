#include "base/process.h"

#include <signal.h>

#include "support/scratch_folder.h"

static cause why;
static text output;

static bool run(const char *const *command) {
    text_truncate(&output, 0);
    return process_run(command, NULL, &output, &why);
}

TEST(words_are_not_read_by_a_shell) {
    assert_true(run(WORDS("printf", "[%s]", "a b", "$HOME;*", "")));
    assert_string_equal(output.data, "[a b][$HOME;*][]");
}

TEST(both_streams_are_kept_and_input_is_empty) {
    assert_false(run(WORDS("sh", "-c", "cat; echo out; echo error >&2; exit 3")));
    assert_string_equal(output.data, "out\nerror\n");
    assert_string_equal(why.text, "sh exited with status 3");
}

TEST(a_missing_program_is_named) {
    assert_false(run(WORDS("./no such program")));
    assert_contains(why.text, "can't run ./no such program");
}

TEST(ignored_signals_are_not_inherited) {
    signal(SIGTERM, SIG_IGN);
    bool ok = run(WORDS("sh", "-c", "kill -TERM $$"));
    signal(SIGTERM, SIG_DFL);
    assert_false(ok);
    assert_contains(why.text, "signal 15");
}

TEST(a_flood_is_cut_and_does_not_block) {
    assert_true(run(WORDS("head", "-c", "3000000", "/dev/zero")));
    assert_int_equal(output.length, 1 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_not_read_by_a_shell),
        cmocka_unit_test(both_streams_are_kept_and_input_is_empty),
        cmocka_unit_test(a_missing_program_is_named),
        cmocka_unit_test(ignored_signals_are_not_inherited),
        cmocka_unit_test(a_flood_is_cut_and_does_not_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
