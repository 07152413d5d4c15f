/* Broken plugins: each verdict can fail, and the blame goes to the kernel or to the plugin. */
#include "base/memory.h"
#include "support/program.h"

#define BROKEN "--plugin_path \"$BUILD_DIR/tests/e2e/plugins\" "

typedef struct expectation {
    const char *variant, *fault, *words;
} expectation;

static void expect_faults(const char *device, const expectation *rows, size_t count) {
    for (const expectation *row = rows; row < rows + count; row++) {
        outcome ran =
            RUN(BROKEN "negate --shape 1 --device %s --variant %s%s", device, row->variant,
                strcmp(row->fault, "timeout") == 0 ? " --timeout 200ms" : "");
        assert_status(ran, 1);
        const json_t *failure =
            last_line(ran, formatted("variant=%s fault=%s", row->variant, row->fault));
        assert_contains(field(failure, "message"), row->words);
        assert_field(failure, "flaky", "");
        assert_replays(failure);
    }
}

TEST(each_fault_is_found_in_a_plugins_kernel) {
    static const expectation rows[] = {
        {"mismatch", "mismatch", "got 7"},
        {"unwritten", "unwritten", "got nan (poison)"},
        {"writes_after", "out_of_bounds", "wrote y[1]"},
        {"writes_before", "out_of_bounds", "wrote y[-1]"},
        {"reads_after", "out_of_bounds", "x[1]"},
        {"reads_before", "out_of_bounds", "x[-1]"},
        {"input_modified", "input_modified", "wrote x[0]"},
        {"fp_state", "fp_state", "round"},
        {"crash", "crash", "signal 6"},
        {"timeout", "timeout", "within 0.2 s"},
#ifdef __x86_64__
        {"registers", "registers", "rbx"},
#endif
    };
    expect_faults("cpu", rows, COUNT_OF(rows));
}

TEST(results_within_the_limit_must_still_repeat_unless_declared) {
    const char *flags =
        BROKEN "negate --shape 9 --variant nondeterministic --input 'x=normal(0, 1)' --ulp 9";
    outcome ran = RUN("%s", flags);
    assert_status(ran, 1);
    assert_replays(last_line(ran, "fault=nondeterministic"));
    assert_status(RUN("%s --deterministic false", flags), 0);
}

TEST(smoke_takes_the_fastest_variant_and_full_takes_each) {
    outcome ran = RUN(BROKEN "negate --shape 9 --level smoke");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=case variant=baseline"), 1);
    ran = RUN(BROKEN "negate --shape 9 --variant baseline,unwritten");
    assert_status(ran, 1);
    assert_status(RUN(BROKEN "negate --shape 9"), 1);
    assert_refused(RUN(BROKEN "negate --variant basline"), "did you mean 'baseline'");

    scratch_write("a.ini", "[test again]\nop = portable\n");
    ran = RUN(BROKEN "portable a.ini --shape 9");
    assert_status(ran, 0);
    assert_contains(ran.out, "\n\nskipped the variant future, which this CPU can't run\n2 passed");
    assert_lacks(strstr(ran.out, "future") + 1, "future");
}

TEST(a_device_without_protection_has_canaries_and_compares_inputs) {
    assert_status(RUN(BROKEN "selu equal --device unfenced --shape 1,33,5x7"), 0);
    static const expectation rows[] = {
        {"mismatch", "mismatch", "got 7"},
        {"unwritten", "unwritten", "(poison)"},
        {"writes_after", "out_of_bounds", "wrote y[1]"},
        {"writes_before", "out_of_bounds", "wrote y[-1]"},
        {"input_modified", "input_modified", "the input x"},
    };
    expect_faults("unfenced", rows, COUNT_OF(rows));
}

TEST(a_device_section_reaches_its_plugin_and_no_device_becomes_the_default) {
    scratch_write("a.ini", "[device second]\ntype = unfenced\nindex = 1\noption.speed = high\n"
                           "[test t]\nop = negate\ndevice = second\n");
    assert_refused(RUN(BROKEN "a.ini"), "device second: number 1 takes no speed=high");
    last_line(RUN(BROKEN "portable --shape 1"), "status=pass device=cpu");
}

TEST(a_broken_hook_is_the_plugins_error_and_other_tests_go_on) {
    static const char *const rows[][2] = {
        {"gen_crashes", "the operator's `gen`, not the kernel, crashed"},
        {"ref_crashes", "the operator's `ref` or `compare`, not the kernel, crashed"},
        {"ref_is_short", "`ref`"},
        {"launch_fails", "broken.so: launching the variant baseline: out of scratch"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        outcome ran =
            RUN(BROKEN "%s portable --shape 9 --xfail 'crash, mismatch: no excuse'", rows[i][0]);
        assert_refused(ran, rows[i][1]);
        last_line(ran, formatted("op=%s status=error", rows[i][0]));
        last_line(ran, "op=portable status=pass");
    }
    assert_refused(RUN(BROKEN "infer_crashes --shape 9"), "infer_crashes: a plugin's hook crashed");
    assert_refused(RUN(BROKEN "has_no_kernel"), "no plugin has a kernel for has_no_kernel");
}

TEST(compare_has_the_last_word) {
    outcome ran = RUN(BROKEN "compare_objects --shape 9 --level smoke");
    assert_status(ran, 1);
    assert_field(last_line(ran, "fault=mismatch"), "shapes", "[[3]]");
}

static void make_plugin(const char *source) {
    scratch_write("bad.c", source);
    assert_status(shell("mkdir -p more && cc -shared -fPIC bad.c -o more/bad.so"), 0);
}

/* It is a warning until the run needs what it might hold. */
static void expect_unusable(const char *words) {
    outcome ran = RUN("selu --shape 1 --level smoke --plugin_path more");
    assert_status(ran, 0);
    assert_contains(ran.err, "warning: ");
    assert_contains(ran.err, "more/bad.so: ");
    assert_contains(ran.err, words);
    assert_refused(shell("OPVET_PLUGIN_PATH=more opvet run mine"), "a plugin that can't be used");
    assert_refused(RUN("selu --shape 1 --plugin_path more/bad.so"), words);
}

TEST(a_plugin_that_cannot_load_is_reported_by_file_and_cause) {
    make_plugin("int unrelated;\n");
    expect_unusable("opvet_plugin_descriptor");
    make_plugin("const unsigned opvet_plugin_descriptor[32] = {99, 128};\n");
    expect_unusable("ABI version 99");
    make_plugin("__attribute__((constructor)) static void f(void) { __builtin_abort(); }\n");
    expect_unusable("loading it crashed with signal 6");
    make_plugin("__attribute__((constructor)) static void f(void) { __builtin_exit(0); }\n");
    expect_unusable("loading it exited with status 0");
    scratch_write("more/bad.so", "junk");
    expect_unusable("too short");
    assert_status(shell("rm more/bad.so && mkfifo more/bad.so"), 0);
    expect_unusable("not a regular file");

    outcome ran = shell("cd more && opvet list ops");
    assert_status(ran, 0);
    assert_string_equal(ran.err, ""); /* the current directory is not searched */
}

TEST(an_operator_that_is_defined_twice_is_an_error_only_for_its_own_tests) {
    assert_status(shell("mkdir more && cp \"$BUILD_DIR\"/lib/opvet/plugins/selu.so more/again.so"),
                  0);
    outcome ran = RUN("equal --shape 1 --level smoke --plugin_path more");
    assert_status(ran, 0);
    assert_contains(ran.err, "more/again.so");
    ran = RUN("selu --shape 1 --plugin_path more");
    assert_refused(ran, "more/again.so");
    assert_contains(ran.err, "plugins/selu.so");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(each_fault_is_found_in_a_plugins_kernel),
        program_test(results_within_the_limit_must_still_repeat_unless_declared),
        program_test(smoke_takes_the_fastest_variant_and_full_takes_each),
        program_test(a_device_without_protection_has_canaries_and_compares_inputs),
        program_test(a_device_section_reaches_its_plugin_and_no_device_becomes_the_default),
        program_test(a_broken_hook_is_the_plugins_error_and_other_tests_go_on),
        program_test(compare_has_the_last_word),
        program_test(a_plugin_that_cannot_load_is_reported_by_file_and_cause),
        program_test(an_operator_that_is_defined_twice_is_an_error_only_for_its_own_tests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
