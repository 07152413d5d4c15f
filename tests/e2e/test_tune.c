/* opvet tune, and --build-only --dump. */
#include "support/program.h"

#define TUNE(...) shell("exec opvet tune --json results.jsonl " __VA_ARGS__)
#define KERNEL SOURCE_DIR "/tests/zoo/timing/tunable.c"
#define PLUGIN "--plugin_path '" BUILD_DIR "/tests/e2e/tunable.so'"

static void write_test(const char *more) {
    scratch_write("mine.ini", formatted("[defaults]\nop = selu\ndtype = float32\nshape = 1024\n"
                                        "source = " KERNEL "\nrequires = x.size <= 1024\n"
                                        "call = tunable(x, y, (size_t) y.size)\n[test mine]\n%s",
                                        more));
}

static const json_t *line_of(outcome ran, const char *flaw) {
    return last_line(ran, formatted("type=case params={\"FLAW\":\"%s\"}", flaw));
}

TEST(a_small_space_is_searched_whole_within_requires) {
    write_test("tune.EFFORT = 64, 1, 2000, 32\ntune.PAD = 0, 1\n"
               "requires = x.size <= 1024 && EFFORT + PAD != 2 && EFFORT + PAD != 33\n");
    outcome ran = TUNE("mine.ini");
    assert_status(ran, 0);
    assert_field(last_line(ran, "type=search points=8 tried=6 failed=0 whole=true"), "winner",
                 "{\"EFFORT\":1,\"PAD\":0}");
    assert_field(last_line(ran, "trial=1 default=true"), "params", "{\"EFFORT\":64,\"PAD\":0}");
    assert_int_equal(count_lines(ran, "type=case status=pass"), 6);
    assert_int_equal(count_lines(ran, "type=case median_s="), 0);
    assert_field(last_line(ran, "type=case"), "best", "true");
    assert_field(last_line(ran, "type=case"), "comparison", "faster");
    assert_int_equal(count_lines(ran, "type=case roofline_share="), 5);
    assert_int_equal(count_lines(ran, "dropped=true params={\"EFFORT\":2000,\"PAD\":1}"), 1);
    assert_contains(ran.out, "best: EFFORT=1 PAD=0");
}

TEST(each_bad_candidate_is_recorded_with_its_cause_and_gets_no_time) {
    static const char *const faults[][2] = {
        {"wrong", "mismatch"},          {"crashes", "crash"},
        {"hangs", "timeout"},           {"overruns", "out_of_bounds"},
        {"stops_working", "unwritten"}, {"whole_blocks", "unwritten"},
        {"drops_nan", "mismatch"}};
    write_test("cflags = -DEFFORT=16\ntimeout = 1s\ntune.FLAW = unbuildable, wrong, crashes, "
               "hangs, overruns, stops_working, whole_blocks, drops_nan, none\n");
    outcome ran = TUNE("mine.ini");
    assert_status(ran, 0);
    assert_field(last_line(ran, "type=search failed=8"), "winner", "{\"FLAW\":\"none\"}");
    assert_int_equal(count_lines(ran, "type=case"), 9);
    assert_int_equal(count_lines(ran, "type=case median_s="), 8);
    assert_contains(field(line_of(ran, "unbuildable"), "message"), "does not build");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_field(line_of(ran, faults[i][0]), "fault", faults[i][1]);
    assert_replays(line_of(ran, "wrong"));
    assert_replays(line_of(ran, "whole_blocks"));
}

TEST(with_no_sound_candidate_it_fails_and_writes_no_file) {
    write_test("tune.FLAW = drops_nan, wrong\nlevel = smoke\nxfail = mismatch: known\n");
    outcome ran = TUNE("mine.ini --output best.ini");
    assert_status(ran, 1);
    assert_int_equal(count_lines(ran, "type=case median_s="), 3);
    assert_int_equal(count_lines(ran, "fault=no_winner params="), 1);
    assert_int_not_equal(access("best.ini", F_OK), 0);
}

TEST(a_candidate_that_caches_its_answer_does_not_win) {
    scratch_write("cheat.c", "#include \"" SOURCE_DIR "/tests/zoo/timing/shortcuts.c\"\n"
                             "void f(const float *x, float *y, size_t n) { WHO(x, y, n); }\n");
    write_test("source = cheat.c\ncall = f(x, y, (size_t) y.size)\n"
               "tune.WHO = remembers_its_input, sound\n");
    outcome ran = TUNE("mine.ini");
    assert_field(last_line(ran, "type=search"), "winner", "{\"WHO\":\"sound\"}");
    assert_field(last_line(ran, "default=true median_s="), "fault", "cached");
}

static void write_kernel(const char *body) {
    scratch_write("k.c", formatted("#include \"%s/tests/zoo/timing/shortcuts.c\"\n"
                                   "void f(const float *x, float *y, size_t n) { %s }\n",
                                   SOURCE_DIR, body));
    write_test("source = k.c\ncall = f(x, y, (size_t) y.size)\nshape = 65536\n"
               "requires = x.size == 65536 || x.size == 7\ntune.M = 0, 1, 2\n");
}

/* The last is slow until the first has been through the finals. */
TEST(a_dropped_candidate_is_timed_again_when_the_leader_fails) {
    write_kernel("FILE *fell = fopen(\"fell\", M == 0 && n == 7 ? \"w\" : \"r\");"
                 "if (fell) fclose(fell);"
                 "if (M == 0 && n == 7) return;"
                 "slowly(x, y, n, n == 7 || M == 0 ? 0 : M == 1 ? 8000 : fell ? 0 : 16000);");
    assert_field(last_line(TUNE("mine.ini --cflags '-include stdio.h'"), "type=search"), "winner",
                 "{\"M\":2}");
}

TEST(a_candidate_that_is_fast_only_on_the_search_s_data_does_not_win) {
    write_kernel("if (M == 0) remembers_blocks(x, y, n);"
                 "else slowly(x, y, n, n != 7 && M == 2 ? 8000 : 0);");
    assert_field(last_line(TUNE("mine.ini"), "type=search"), "winner", "{\"M\":1}");
}

TEST(the_winner_s_file_works_from_anywhere) {
    assert_status(shell("mkdir 'a ;b' 'a ;b/in c' out && cp '" KERNEL "' 'a ;b/in c/real.h'"), 0);
    scratch_write("a ;b/k,1.c", "#include <real.h>\n");
    scratch_write("a ;b/t.ini", "[device host]\ntype = cpu\n[tolerance]\nulp = 9\n"
                                "[defaults]\nsource = \"k,1.c\"\ncflags = -I'in c'\n"
                                "[test mine]\nop = selu\ndtype = float32\ndevice = host\n"
                                "call = tunable(x, y, (size_t) y.size)\ntune.EFFORT = 20, 1\n");
    assert_status(TUNE("'a ;b/t.ini' --shape 100,200 --shape 300x2 --requires 'x.size < 999' "
                       "--trials 2 --output out/best.ini"),
                  0);
    outcome shown = shell("cat out/best.ini");
    assert_contains(shown.out, "\ntune.EFFORT = 1\n");
    assert_contains(shown.out, "\nulp = 9\n");
    assert_lacks(shown.out, "trials");
    assert_status(shell("mv out/best.ini . && cd out && opvet run ../best.ini"), 0);
    outcome timed = shell("opvet bench best.ini --samples 2 --json results.jsonl");
    assert_int_equal(count_lines(timed, "type=case test=mine device=host status=pass"), 3);
}

TEST(a_plugin_s_kernel_brings_its_own_parameters) {
    outcome ran = TUNE("selu " PLUGIN " --dtype float32 --shape 512 --requires 'x.size < 600' "
                       "--output best.ini");
    assert_status(ran, 0);
    assert_field(last_line(ran, "type=search points=4 failed=2"), "winner",
                 "{\"EFFORT\":1,\"STEP\":1}");
    ran = RUN("best.ini");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=case variant=tunable"), count_lines(ran, "type=case"));
    ran = TUNE("selu " PLUGIN " --dtype float32 --shape 512 --tune STEP=3");
    assert_status(ran, 1);
    last_line(ran, "type=search points=2");
}

TEST(a_large_space_ends_with_its_trials_or_its_budget) {
    const char *space = "selu " PLUGIN " --dtype float32 --shape 64 --requires 'x.size < 70' "
                        "--tune EFFORT=1..50 --tune STEP=4..4000";
    outcome ran = TUNE("%s --trials 21", space);
    assert_status(ran, 0);
    last_line(ran, "type=search strategy=model points=199850 tried=21 whole=false");
    ran = TUNE("%s --trials 1000000 --budget 100ms --strategy random", space);
    assert_status(ran, 0);
    last_line(ran, "type=search strategy=random whole=false");
}

static void interrupt_search(void) {
    scratch_write("interrupt", "");
    outcome ran = TUNE("mine.ini --jobs 1");
    assert_status(ran, 130);
    assert_int_equal(count_lines(ran, "type=case"), 0);
}

TEST(an_interrupted_search_resumes_unless_its_code_has_changed) {
    scratch_write("k.c", "#include \"flaw.h\"\n#include \"" KERNEL "\"\n");
    scratch_write("flaw.h", "#define FLAW (N ? interrupts : none)\n");
    write_test("source = k.c\ntune.N = 0, 1\nsamples = 7\n");
    interrupt_search();
    assert_status(shell("printf torn >> \"$(ls cache/builds/*.search)\""), 0);
    outcome ran = TUNE("mine.ini --jobs 1");
    assert_status(ran, 0);
    last_line(ran, "type=search tried=2 resumed=1 whole=true");
    assert_int_equal(count_lines(ran, "type=case resumed=true default=true"), 1);
    interrupt_search();
    scratch_write("flaw.h", "#define FLAW none\n");
    last_line(TUNE("mine.ini --jobs 1"), "type=search tried=2 resumed=0");
}

TEST(launch_sizes_are_tuned_on_an_opencl_device) {
    skip_without("opvet list devices | grep -q opencl");
    scratch_write("cl.ini", "[test cl]\nop = selu\ndtype = float32\ndevice = opencl\nshape = 4096\n"
                            "source = " SOURCE_DIR "/tests/zoo/opencl/selu.cl\n"
                            "call = guarded(x, y, (uint) y.size)\nlocal = GROUP\n"
                            "global = ceil_div(y.size, GROUP) * GROUP\nrequires = x.size == 4096\n"
                            "tune.GROUP = 1048576, 64\n");
    outcome ran = TUNE("cl.ini");
    assert_status(ran, 0);
    assert_field(last_line(ran, "type=search"), "winner", "{\"GROUP\":64}");
    assert_contains(field(last_line(ran, "status=error"), "message"), "too large");
}

TEST(mistakes_are_refused) {
    write_test("");
    outcome ran = TUNE("mine.ini");
    assert_refused(ran, "nothing was checked");
    assert_contains(ran.out, "no parameter");
    write_test("tune.EFFORT = 1, 2\n");
    assert_refused(TUNE("mine.ini --requires 'EFFORT > 2'"), "no candidate has a case");
    assert_refused(TUNE("mine.ini --output missing/best.ini"), "No such file");
    assert_refused(TUNE("mine.ini --tune A=1..4000 --tune B=1..4000 --tune C=1..4000 "
                        "--tune D=1..4000 --tune E=1..4000 --tune F=1..4000"),
                   "combinations");
}

TEST(no_output_replaces_a_file_that_the_run_reads) {
    static const char *const flags[] = {"tune --output", "run --json", "bench --junit",
                                        "run --html"};
    static const char *const files[] = {"mine.ini", "more.cfg", "k.c",   "link",     "in/k.h",
                                        "k.o",      "lib.so",   "x.npy", "plugin.so"};
    assert_status(RUN("selu --dtype float32 --shape 7 --level smoke --build-only --dump out"), 0);
    assert_status(shell("mkdir in && cp \"$(ls out/*/x.npy | head -1)\" . && ln -s k.c link && "
                        "cp '" BUILD_DIR "/tests/e2e/tunable.so' plugin.so && cp plugin.so lib.so"),
                  0);
    scratch_write("k.c", "#include <k.h>\n");
    scratch_write("in/k.h", "#include \"" KERNEL "\"\n");
    scratch_write("k.o", "an object\n");
    scratch_write("more.cfg", "[run]\nplugin_path = plugin.so\n");
    scratch_write("mine.ini",
                  "[run]\ninclude = more.cfg\n[defaults]\nop = selu\ndtype = float32\n"
                  "call = tunable(x, y, (size_t) y.size)\n"
                  "[test built]\nsource = k.c\ncflags = -Iin\nldflags = ./k.o\n"
                  "tune.EFFORT = 1, 2\n[test loaded]\nlibrary = ./lib.so\ninput.x = x.npy\n");
    assert_status(shell("cksum *.* in/* > sums"), 0);
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        for (size_t j = 0; j < sizeof files / sizeof *files; j++)
            assert_refused(shell("opvet %s %s mine.ini", flags[i], files[j]), "the command reads");
    assert_refused(shell("opvet tune mine.ini --json both --output both"), "which --json writes");
    assert_refused(shell("opvet run selu --json mine.ini"), "would write over");
    assert_status(shell("cksum *.* in/* | cmp - sums"), 0);
}

TEST(a_dump_is_enough_to_run_and_check_the_kernel_without_opvet) {
    skip_without(PYTHON " -c 'import numpy'");
    write_test("tune.EFFORT = 2, 1\nshape = 7, 3x5\n");
    assert_status(RUN("mine.ini --build-only --dump out"), 0);
    scratch_write("outside.py",
                  "import ctypes, json, pathlib, numpy as np\n"
                  "for folder in pathlib.Path('out').iterdir():\n"
                  "    case = json.loads((folder / 'case.json').read_text())\n"
                  "    assert case['defines'] == ['EFFORT=2']\n"
                  "    y = np.empty(case['tensors']['y']['shape'], case['tensors']['y']['dtype'])\n"
                  "    data = {'x': np.load(folder / 'x.npy'), 'y': y}\n"
                  "    kernel = ctypes.CDLL(str(folder / case['kernel']))[case['symbol']]\n"
                  "    kernel(*[ctypes.c_void_p(a['value'] if 'value' in a else\n"
                  "             data[a['tensor']].ctypes.data) for a in case['arguments']])\n"
                  "    with np.errstate(all='ignore'):\n"
                  "        right = np.load(folder / 'y.expected.npy').astype(y.dtype)\n"
                  "    np.testing.assert_allclose(y, right, 1e-5, 1e-40)\n"
                  "    print(case['pattern'], y.shape)\n");
    outcome ran = shell(PYTHON " outside.py");
    assert_status(ran, 0);
    assert_contains(ran.out, "usual (7,)");
    assert_contains(ran.out, "dense (3, 5)");
    assert_refused(RUN("mine.ini --build-only --dump mine.ini"), "--dump");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(a_small_space_is_searched_whole_within_requires),
        program_test(each_bad_candidate_is_recorded_with_its_cause_and_gets_no_time),
        program_test(with_no_sound_candidate_it_fails_and_writes_no_file),
        program_test(a_candidate_that_caches_its_answer_does_not_win),
        program_test(a_dropped_candidate_is_timed_again_when_the_leader_fails),
        program_test(a_candidate_that_is_fast_only_on_the_search_s_data_does_not_win),
        program_test(the_winner_s_file_works_from_anywhere),
        program_test(a_plugin_s_kernel_brings_its_own_parameters),
        program_test(a_large_space_ends_with_its_trials_or_its_budget),
        program_test(an_interrupted_search_resumes_unless_its_code_has_changed),
        program_test(launch_sizes_are_tuned_on_an_opencl_device),
        program_test(mistakes_are_refused),
        program_test(no_output_replaces_a_file_that_the_run_reads),
        program_test(a_dump_is_enough_to_run_and_check_the_kernel_without_opvet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
