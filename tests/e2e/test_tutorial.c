/* Follows the tutorial, and the manual's other sessions, as a reader would.
 *
 * A block that opens with ```LANGUAGE file=NAME is saved. In a ```console block each "$ " line is
 * run, and must print the lines after it. There "..." stands for anything, and so do fractions and
 * numbers of cases, which follow the generator and the sweep. */
#include <fnmatch.h>
#include <regex.h>

#include "base/file.h"
#include "support/program.h"

/* Cuts `*rest` at `mark`, and gives what came before; NULL once nothing is left. */
static char *cut_at(char **rest, const char *mark) {
    char *start = *rest, *found = start ? strstr(start, mark) : NULL;
    if (found) *found = '\0';
    *rest = found ? found + strlen(mark) : NULL;
    return start;
}

static void write_glob(const char *shown, text *glob) {
    regex_t loose;
    regmatch_t match;
    assert_int_equal(
        regcomp(&loose, "^([.]{3}\n?|-?[0-9]+[.][0-9]+|[0-9]{3,} cases)", REG_EXTENDED), 0);
    while (*shown) {
        bool is_loose = regexec(&loose, shown, 1, &match, 0) == 0;
        text_add_format(glob, is_loose ? "*" : "\\%c", *shown);
        shown += is_loose ? match.rm_eo : 1;
    }
    regfree(&loose);
}

/* A command may fail only where the page shows that. */
static int run_step(char *step, int last_status) {
    char *end = strchr(step, '\n');
    while (end && end[-1] == '\\') end = strchr(end + 1, '\n');
    const char *shown = end ? formatted("%s\n", end + 1) : "";
    if (end) *end = '\0';
    outcome ran = shell("(exit %d); %s", last_status, step);
    text glob = {0};
    write_glob(shown, &glob);
    bool is_as_shown = fnmatch(text_string(&glob), ran.out, 0) == 0;
    text_free(&glob);
    if (!is_as_shown)
        fail_msg("%s\nprinted:\n%s%s\nbut the page shows:\n%s", step, ran.out, ran.err, shown);
    assert_status(ran, strstr(shown, "FAIL  ") ? 1 : 0);
    return ran.status;
}

static void follow(const char *path) {
    text page = {0};
    cause why;
    assert_true(file_read(formatted(SOURCE_DIR "/%s", path), 1 << 20, &page, &why));
    size_t steps = 0;
    for (char *rest = page.data; cut_at(&rest, "\n```") && rest;) {
        const char *label = cut_at(&rest, "\n"), *file = strstr(label, "file=");
        char *block = cut_at(&rest, "\n```");
        if (file) scratch_write(file + strlen("file="), formatted("%s\n", block));
        if (strcmp(label, "console") != 0) continue;
        block += strlen("$ ");
        for (int status = 0; block; steps++) status = run_step(cut_at(&block, "\n$ "), status);
    }
    text_free(&page);
    assert_true(steps > 0);
}

TEST(the_tutorial_catches_and_fixes_its_bugs) { follow("docs/tutorial.md"); }

TEST(the_readme_shows_a_real_failure) {
#ifndef __x86_64__
    skip(); /* the zoo is written for it */
#endif
    assert_status(shell("ln -s \"$BUILD_DIR\" build && ln -s \"$SOURCE_DIR/tests\" tests"), 0);
    follow("README.md");
}

TEST(the_reference_pages_show_real_runs) {
    follow("docs/configuration.md");
    if (!IS_SANITIZED) follow("docs/debugging.md"); /* it loads a second sanitizer runtime */
    follow("docs/results.md");
    follow("docs/reports.md");
    follow("docs/cluster.md");
}

static void install(void) {
    assert_status(shell("cmake --install \"$BUILD_DIR\" --prefix \"$PWD/installed\""), 0);
    assert_int_equal(setenv("PREFIX", shell("printf %%s \"$PWD/installed\"").out, 1), 0);
}

TEST(a_plugin_builds_against_an_installed_tree) {
    install();
    follow("docs/plugins.md");
}

TEST(a_private_plugin_takes_five_commands_and_the_examples_build) {
    install();
    follow("docs/private-plugins.md");
}

TEST(the_examples_pass) {
    outcome ran = RUN("\"$SOURCE_DIR\"/conf/examples/selu.ini "
                      "\"$SOURCE_DIR\"/conf/examples/mean_square.ini");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=test verdict=pass"), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(the_tutorial_catches_and_fixes_its_bugs),
        program_test(the_readme_shows_a_real_failure),
        program_test(the_reference_pages_show_real_runs),
        program_test(a_plugin_builds_against_an_installed_tree),
        program_test(a_private_plugin_takes_five_commands_and_the_examples_build),
        program_test(the_examples_pass),
    };
    /* A replay command repeats these, and the pages show none. */
    if (unsetenv("CC") || unsetenv("CXX")) return 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
