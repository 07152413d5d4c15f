/* The terminal, JUnit XML, the page's data, and the files that hold them. tests/system/ has the
 * browser's test and the schema's. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "e2e/flawed.h"

#define SMALL "selu --dtype float32 --shape 16 --level smoke"

/* `out` is all that a terminal got, which must fit in its buffer. */
static outcome on_terminal(const char *command) {
    int screen = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    assert_true(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
    outcome ran =
        shell("unset NO_COLOR; export TERM=xterm; exec >%s 2>&1; %s", ptsname(screen), command);
    char block[1024];
    for (ssize_t count; (count = read(screen, block, sizeof block)) > 0;)
        ran.out = formatted("%s%.*s", ran.out, (int)count, block);
    close(screen);
    return ran;
}

TEST(colour_is_for_a_terminal_that_wants_it) {
    assert_contains(on_terminal("opvet run " SMALL).out, "\033[32mPASS\033[0m  selu");
    assert_lacks(on_terminal("NO_COLOR=1 opvet run " SMALL).out, "m  selu");
    assert_lacks(on_terminal("TERM=dumb opvet run " SMALL).out, "\033");
    assert_lacks(on_terminal("opvet run " SMALL " 2>&1 | cat").out, "\033");
}

TEST(long_work_has_a_bar_that_leaves_no_trace) {
    scratch_write("slow.c", "#include <unistd.h>\nvoid slow(const float *x, float *y) {\n"
                            "    usleep(1400000);\n    *y = *x * *x;\n}\n");
    outcome ran = on_terminal("opvet run selu mean_square --dtype float32 --shape 1 --level smoke "
                              "--source slow.c --call \"slow(x, y)\" --domain x=0..0");
    assert_status(ran, 0);
    assert_contains(ran.out, "[==========          ] 50%  about ");
    assert_contains(ran.out, " s left  mean_square  mean_square");
    assert_contains(ran.out, "\r\033[K\033[32mPASS");
    assert_lacks(strstr(ran.out, "2 passed"), "[");
}

TEST(a_log_is_stable_and_ends_with_the_failures) {
    write_flawed("[test bad\033[2J]\n" WRONG_AT_4X8 "[test good]\n" SOUND);
    outcome ran = shell("opvet run k.ini");
    assert_string_equal(strstr(ran.out, " checked)"),
                        " checked)\n  failed: bad?[2J  selu float32 on cpu  (mismatch)\n");
    assert_lacks(ran.out, "\033");
    assert_string_equal(ran.err, "");
    assert_string_equal(shell("opvet run k.ini --jobs 1").out, ran.out);
}

static double figure(const json_t *point, size_t i) {
    return json_number_value(json_array_get(point, i));
}

TEST(a_map_shows_where_the_bad_elements_lie) {
    write_flawed("[test small]\n" WRONG_AT_4X8 "[test large]\nshape = 64x128\n" FLAWED(8127, 9));
    outcome ran = RUN("k.ini");
    assert_field(last_line(ran, "test=small shapes=[[4,8]]"), "map",
                 "{\"rows\":4,\"columns\":8,\"cell\":[1,1],"
                 "\"bad\":[\"00000000\",\"00000000\",\"00000000\",\"99999999\"]}");
    /* The last 65: one of a cell's four elements, then two of each of 32 cells'. */
    assert_contains(field(last_line(ran, "test=large shapes=[[64,128]]"), "map"),
                    "0\",\"00000000000000000000000000000003"
                    "55555555555555555555555555555555\"]}");
}

TEST(a_curve_shows_which_magnitudes_are_wrong) {
    write_flawed("[test good]\n" SOUND "[test bad]\nshape = 999\ninput.x = uniform(-8, 0)\n"
                 "ulp = 3\n" FLAWED(0, -2));
    outcome ran = RUN("k.ini");
    const json_t *point, *drawn = json_object_get(last_line(ran, "shapes=[[999]]"), "curve");
    size_t i, counts[2] = {0};
    json_array_foreach(json_object_get(drawn, "points"), i, point) {
        bool is_bad = figure(point, 3) > 0;
        counts[is_bad]++;
        assert_true(is_bad ? figure(point, 0) >= 2 : figure(point, 0) <= 2);
        assert_near(figure(point, 1), is_bad ? 1 << 23 : 0.25, is_bad ? 1e4 : 0.25);
        assert_near(figure(point, 2), 3, 0);
    }
    assert_true(counts[0] > 3 && counts[1] > 3);

    const json_t *passed = last_line(ran, "type=test test=good");
    double worst = 0;
    json_array_foreach(json_object_get(json_object_get(passed, "curve"), "points"), i, point) {
        worst = fmax(worst, figure(point, 1));
    }
    assert_near(worst, json_number_value(json_object_get(passed, "max_ulp")), 1e-3);
}

TEST(a_run_and_its_results_give_the_same_reports) {
    write_flawed("[test <b>&\"</script>]\n" WRONG_AT_4X8 "[test good]\n" SOUND
                 "[test known]\nxfail = mismatch: ]]> \xff\n" WRONG_AT_4X8);
    outcome ran = shell("opvet run k.ini --json r.jsonl --junit a.xml --html a.html");
    outcome again = shell("opvet report r.jsonl --junit b.xml --html b.html");
    assert_status(ran, 1);
    assert_status(again, 1);
    assert_string_equal(strstr(again.out, "\n\n"), strstr(ran.out, "\n\n"));
    assert_status(shell("sed 's/ time=\"[0-9.]*\"//' a.xml | cmp - b.xml && cmp a.html b.html"), 0);
    const char *xml = shell("cat a.xml").out, *page = shell("cat a.html").out;
    assert_contains(xml, "<testsuites name=\"opvet\" tests=\"3\" failures=\"1\" errors=\"0\"");
    assert_contains(xml,
                    "classname=\"&lt;b&gt;&amp;&quot;&lt;/script&gt;\" name=\"selu float32 on");
    assert_contains(xml, "<skipped message=\"expected mismatch: ]]&gt; ?\">");
    assert_contains(xml, "replay: ");
    assert_contains(page, "\\u003cb>&\\\"\\u003c/script>");
    assert_lacks(page, "<b>");
    assert_refused(shell("cp r.jsonl s.jsonl && opvet report r.jsonl s.jsonl"), "is repeated");
}

TEST(a_report_that_can_not_be_written_stops_the_run_before_it_starts) {
    static const char *const refusals[][2] = {
        {"--html no/r.html", "no/r.html: No such file"},
        {"--junit .", "Is a directory"},
        {"--junit /dev/full", "--junit: /dev/full: No space left"},
        {"--json r --html r", "would write over"},
        {"--junit r --html r", "would write over"},
        {"--html r.jsonl", "would write over"},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        outcome ran = shell("opvet run " SMALL " %s", refusals[i][0]);
        assert_refused(ran, refusals[i][1]);
        assert_string_equal(ran.out, "");
    }
    assert_string_equal(shell("ls | grep -v cache").out, "");
}

TEST(a_report_is_replaced_whole_or_not_at_all) {
    assert_status(shell("opvet run " SMALL " --json r.jsonl && echo old >r.html && ln r.html held"),
                  0);
    assert_refused(shell("ulimit -f 8 && opvet report r.jsonl --html r.html"), "File too large");
    assert_string_equal(shell("cat r.html*").out, "old\n");
    assert_status(shell("opvet report r.jsonl --html r.html"), 0);
    assert_string_equal(shell("cat held; tail -n 1 r.html*").out, "old\n</html>\n");
}

/* The stored files are never renewed: every later opvet must read them. */
TEST(format_1_is_still_read_and_still_written) {
    outcome stored = shell("cd \"$SOURCE_DIR/tests/e2e/results\" && opvet report *.jsonl 2>&1");
    assert_status(stored, 2);
    assert_string_equal(stored.out, shell("cat \"$SOURCE_DIR/tests/e2e/results/report.txt\"").out);

    json_t *old = shell("cat \"$SOURCE_DIR\"/tests/e2e/results/shard-* >results.jsonl").lines;
    write_flawed("[test good]\n" SOUND "[test bad]\n" WRONG_AT_4X8);
    outcome now = RUN("k.ini --shard 1/1");
    static const char *const kinds[] = {"type=run", "status=pass", "status=fail", "verdict=pass",
                                        "type=end"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const char *key;
        json_t *value, *before = (json_t *)last_line((outcome){.lines = old}, kinds[i]);
        json_object_foreach(before, key, value) {
            const json_t *today = json_object_get(last_line(now, kinds[i]), key);
            if (!today || (json_is_number(value) ? !json_is_number(today)
                                                 : json_typeof(value) != json_typeof(today)))
                fail_msg("the line with %s has lost its `%s`", kinds[i], key);
        }
    }
    assert_refused(shell("sed 's/\"format\":1/\"format\":2/' \"$SOURCE_DIR\"/tests/e2e/results/"
                         "shard-1.jsonl | opvet report /dev/stdin"),
                   "this is format 2, and this opvet reads format 1");
}

/* Gives opvet's peak memory in KiB, as it makes a page of so many tests and cases. */
static long peak_for(int tests, int cases_each) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (!child) {
        dup2(ends[0], STDIN_FILENO);
        close(ends[1]);
        if (freopen("out", "w", stdout))
            execlp("opvet", "opvet", "report", "/dev/stdin", "--html", "r.html", NULL);
        _exit(127);
    }
    close(ends[0]);
    FILE *lines = fdopen(ends[1], "w");
    fputs("{\"type\":\"run\",\"format\":1}\n", lines);
    for (int i = 0; i < tests; i++) {
        for (int j = 0; j < cases_each; j++)
            fputs("{\"type\":\"case\",\"id\":\"0\",\"status\":\"pass\",\"max_ulp\":0.5}\n", lines);
        fprintf(lines,
                "{\"type\":\"test\",\"test\":\"%0400d\",\"op\":\"a\",\"device\":\"b\","
                "\"verdict\":\"pass\",\"pass\":%d}\n",
                i, cases_each);
    }
    fprintf(lines, "{\"type\":\"end\",\"complete\":true,\"tests\":%d,\"pass\":%d,\"checked\":%d}\n",
            tests, tests * cases_each, tests * cases_each);
    fclose(lines);
    int status;
    struct rusage used;
    assert_int_equal(wait4(child, &status, 0, &used), child);
    assert_int_equal(status, 0);
    return used.ru_maxrss;
}

TEST(a_million_cases_make_a_small_page_in_little_memory) {
    long few = peak_for(10, 100);
    assert_in_range(peak_for(10, 100000), 1, few + 1024);
    peak_for(12500, 80);
    struct stat page;
    assert_int_equal(stat("r.html", &page), 0);
    assert_in_range(page.st_size, 1, 5000000);
    assert_status(shell("grep -q '\"checked\":1000000,' r.html && grep -q '\"folded\":' r.html"),
                  0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(a_million_cases_make_a_small_page_in_little_memory),
        program_test(colour_is_for_a_terminal_that_wants_it),
        program_test(long_work_has_a_bar_that_leaves_no_trace),
        program_test(a_log_is_stable_and_ends_with_the_failures),
        program_test(a_map_shows_where_the_bad_elements_lie),
        program_test(a_curve_shows_which_magnitudes_are_wrong),
        program_test(a_run_and_its_results_give_the_same_reports),
        program_test(a_report_that_can_not_be_written_stops_the_run_before_it_starts),
        program_test(a_report_is_replaced_whole_or_not_at_all),
        program_test(format_1_is_still_read_and_still_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
