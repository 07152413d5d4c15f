/* opvet conform passes all of opvet's own plugins, and finds each kind of breach. */
#include "base/memory.h"
#include "support/program.h"

#define NONCONFORMING "\"$BUILD_DIR/tests/e2e/nonconforming.so\""

/* The entry that starts with `heading`: that line, and the indented ones after it. */
static const char *entry_of(outcome ran, const char *heading) {
    assert_contains(ran.out, heading);
    const char *start = strstr(ran.out, heading), *end = strchr(start, '\n');
    while (end[1] == ' ') end = strchr(end + 1, '\n');
    return formatted("%.*s", (int)(end - start), start);
}

TEST(every_plugin_of_opvet_conforms) {
    outcome ran = shell("opvet conform --level smoke");
    assert_status(ran, 0);
    assert_contains(ran.out, "PASS  device cpu  its table and its memory");
    size_t operators = 0;
    for (const char *line = shell("opvet list ops").out; *line; line = strchr(line, '\n') + 1) {
        assert_contains(ran.out, formatted("PASS  %.*s  ", (int)strcspn(line, " "), line));
        operators++;
    }
    assert_true(operators > 0);
}

TEST(each_breach_is_found_and_named) {
    static const char *const rows[][2] = {
        {"gen_by_range", "`gen` is not pure"},
        {"gen_partly", "`gen` is not pure"},
        {"ref_by_range", "`ref` is not pure"},
        {"ref_by_call", "`ref` is not pure"},
        {"ref_error_by_range", "its allowed error is"},
        {"ref_writing", "`ref` wrote to an input"},
        {"ref_negative", "a negative error"},
        {"ref_lax", "the allowed error is too large"},
        {"compare_lax", "y passes with garbage in its first element"},
        {"compare_short", "y passes with garbage in its last element"},
        {"compare_harsh", "the reference's own results, rounded, are judged wrong"},
        {"dtype_twice", "`dtypes` has float32 twice"},
        {"gap", "`inputs` goes on after"},
        {"empty_domain", "the `low` of x is above its `high`"},
        {"pattern_taken", "another pattern called 'usual'"},
        {"release_alone", "no `prepare`"},
        {"idle_kernel", "does not take int8"},
        {"variant_twice", "has one of that name already"},
        {"no_such_operator", "unknown operator"},
        {"device no_offsets", "`read` does not give back"},
        {"device unreachable", "needs `write` and `read`"},
    };
    outcome ran = shell("opvet conform " NONCONFORMING);
    assert_status(ran, 2);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_contains(entry_of(ran, formatted("FAIL  %s\n", rows[i][0])), rows[i][1]);
    assert_contains(ran.out, "PASS  sound  1 dtype");
    assert_contains(ran.out, formatted("\n1 passed, %zu failed\n", COUNT_OF(rows)));
}

TEST(a_crash_fails_its_operator_and_the_next_goes_on) {
    outcome ran = shell("opvet conform gen_crashes ref_crashes negate --level smoke "
                        "--plugin_path \"$BUILD_DIR/tests/e2e/plugins/broken.so\"");
    assert_status(ran, 2);
    assert_contains(entry_of(ran, "FAIL  gen_crashes\n"), "`gen`");
    assert_contains(entry_of(ran, "FAIL  ref_crashes\n"), "`ref`");
    assert_contains(ran.out, "PASS  negate");
}

TEST(a_call_that_would_check_nothing_is_refused) {
    assert_refused(shell("opvet conform sleu"), "did you mean 'selu'");
    assert_refused(shell("opvet conform absent.so"), "absent.so");
    assert_refused(shell("echo junk >junk.so && opvet conform junk.so"), "junk.so");
    assert_refused(shell("opvet conform selu --shape 8"), "--shape means nothing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(every_plugin_of_opvet_conforms),
        program_test(each_breach_is_found_and_named),
        program_test(a_crash_fails_its_operator_and_the_next_goes_on),
        program_test(a_call_that_would_check_nothing_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
