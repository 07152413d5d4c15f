/* INI files and flags: mistakes in them, and which of them wins. */
#include <sys/stat.h>

#include "base/memory.h"
#include "e2e/unruly.h"

TEST(a_mistake_is_shown_with_its_line_before_anything_runs) {
    static const char *const rows[][2] = {
        {"shpe = 4", "did you mean 'shape'"},
        {"op = selu", "op"},
        {"dtype = flaot32", "did you mean 'float32'"},
        {"dtype = int8", "does not take int8"},
        {"device = cpuu", "did you mean 'cpu'"},
        {"level = smok", "did you mean 'smoke'"},
        {"attr.axsi = 0", "did you mean 'axis'"},
        {"domain.z = 0..1", "no input 'z'"},
        {"shape = 4y4", "bad shape '4y4'"},
        {"shape = 1,500", "thousands separator; write 1500, or"},
        {"shape = 8, 4x16,384", "thousands separator; write 4x16384, or"},
        {"shape = 4:4", "2 shapes are given"},
        {"shape = 4x4\nattr.axis = 2", "axis 2 is out of range"},
        {"shape = 100000x100000x1000", "of memory"},
        {"requires = x.siz", "size"},
        {"rtol = -1", "rtol"},
        {"timeout = soon", "timeout"},
        {"seed = 2", "put it in [run]"},
        {"input.x = absent.npy", "absent.npy"},
        {"shape = ${NEVER_SET}", "NEVER_SET"},
        {"[tset next]", "did you mean 'test'"},
        {"[test good]", "is taken"},
        {"just words", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        scratch_write(
            "a.ini",
            formatted("[test good]\nop = selu\n[test bad]\nop = mean_square\n%s\n", rows[i][0]));
        outcome ran = RUN("a.ini");
        assert_refused(ran, rows[i][1]);
        assert_contains(ran.err, "a.ini:5: ");
        assert_string_equal(ran.out, "");
        assert_int_not_equal(access("results.jsonl", F_OK), 0);
    }
    assert_refused(RUN("sleu"), "unknown operator 'sleu'; did you mean 'selu'");
    assert_refused(RUN("selu --levl smoke"), "did you mean '--level'");
    assert_refused(RUN("absent.ini"), "absent.ini: No such file");
    assert_refused(shell("opvet run selu --json a.ini"), "would write over");
}

/* Each layer in turn is the only one to be loose; those above it are silent, those below strict. */
TEST(the_first_layer_to_set_a_key_wins) {
    enum { FLAG, OWN, LAST_TOLERANCE, TOLERANCE, DEFAULTS, INSTALLED, LAYERS };
    for (int loose = 0; loose <= LAYERS; loose++) {
        const char *line[LAYERS];
        for (int i = 0; i < LAYERS; i++) line[i] = i < loose ? "" : i == loose ? "ulp=9" : "ulp=0";
        if (loose == LAYERS) line[INSTALLED] = "ulp=0";
        scratch_write("site.ini", formatted("[defaults]\nlevel = smoke\n%s\n", line[INSTALLED]));
        scratch_write("a.ini", formatted("[defaults]\n%s\n[tolerance early]\ndtype = %s\nulp = %d\n"
                                         "[tolerance late]\ndtype = %s\nulp = %d\n[test t]\nop = "
                                         "selu\ndtype = float32\nshape = 99\n%s\n",
                                         line[DEFAULTS], *line[TOLERANCE] ? "float32" : "float16",
                                         loose == TOLERANCE ? 9 : 0,
                                         *line[LAST_TOLERANCE] ? "float32" : "float16",
                                         loose == LAST_TOLERANCE ? 9 : 0, line[OWN]));
        assert_status(
            shell("OPVET_CONFIG=site.ini opvet run a.ini %s", loose == FLAG ? "--ulp=9" : ""),
            loose == LAYERS);
    }
}

TEST(a_limit_for_many_tests_leaves_truth_values_exact) {
    scratch_write("k.c", "char never(float a, float b) { return 0; }\n");
    const char *test = "[test t]\nop = equal\ndtype = float32\nshape = 99\nsource = k.c\n"
                       "call = y[i] = never(a[i], b[i])\n";
    scratch_write("a.ini", formatted("[defaults]\nulp = 4\n[tolerance all]\natol = 1\n%s", test));
    scratch_write("site.ini", "[defaults]\nrtol = 1\n");
    assert_status(RUN("a.ini --config site.ini"), 1);
    assert_status(RUN("a.ini --atol 1"), 1);
    scratch_write("a.ini", formatted("[tolerance named]\nop = equal\natol = 1\n%s", test));
    outcome ran = RUN("a.ini");
    assert_status(ran, 0);
    assert_contains(ran.out, "would pass an all-zero output");
}

static outcome run_among_calls(const char *shared, const char *own, const char *flags) {
    scratch_write("a.ini", formatted("[defaults]\nop = selu\ndtype = float32\nshape = 9\n%s\n"
                                     "[test t]\n%s\n",
                                     shared, own));
    return RUN("a.ini %s", flags);
}

TEST(a_plugins_kernel_never_passes_in_place_of_a_forgotten_call) {
    assert_status(run_among_calls("cflags = -O3\nsupports = strides", "", "--ldflags=-lm"), 0);
    assert_refused(run_among_calls("source = k.c", "", ""), "add one at a.ini:6");
    assert_refused(run_among_calls("library = libk.so", "", ""), "`call = none`");
    assert_refused(run_among_calls("", "", "--source k.c"), "has no `call`");
    assert_refused(run_among_calls("", "cflags = -O3", ""), "a.ini:7: cflags");
    assert_refused(run_among_calls("", "source = k.c\ncall = none", ""), "a.ini:7: source");
    assert_refused(RUN("selu --cflags=-O3"), "has no `call`");
    outcome ran = run_among_calls("source = k.c\ncall = f(x, y)", "call = none", "");
    assert_status(ran, 0);
    last_line(ran, "variant=baseline status=pass");
}

TEST(commas_that_plainly_part_shapes_need_no_space) {
    static const char *const rows[] = {"1, 500", "1000,500", "1,50", "4x4,128x2",
                                       "(1,500),(1,500,2)"};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(
            count_lines(run_among_calls("level = smoke", formatted("shape = %s", rows[i]), ""),
                        "type=case"),
            2);
    assert_int_equal(
        count_lines(run_among_calls("level = smoke", "shape = 1,64,128", ""), "type=case"), 3);
    assert_int_equal(
        count_lines(run_among_calls("level = smoke", "", "--shape 64,128"), "type=case"), 2);
}

TEST(defaults_that_would_reach_no_test_are_refused) {
    scratch_write("strict.ini", "[defaults]\nulp = 0\n");
    scratch_write("a.ini", "[run]\ninclude = strict.ini\n[test t]\nop = selu\n");
    assert_refused(RUN("selu strict.ini"), "strict.ini:2: [defaults] reaches only");
    assert_refused(RUN("a.ini"), "strict.ini:2: [defaults] reaches only");
    assert_status(RUN("selu --config strict.ini"), 1);
}

TEST(tests_of_one_name_in_several_files_stay_apart) {
    assert_status(
        shell("mkdir more; echo '[test selu]\nop = selu\nulp = 0' | tee a.ini more/a.ini"), 0);
    const char *call = "a.ini selu more/a.ini --dtype float32 --shape 1 --level smoke";
    outcome ran = RUN("%s --test selu --dump dumps", call);
    assert_int_equal(count_lines(ran, "type=case"), 3);
    static const char *const rows[] = {"selu status=pass", "selu@a.ini status=fail",
                                       "selu@a.ini-2 status=fail"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const json_t *line = last_line(ran, formatted("type=case test=%s", rows[i]));
        assert_int_equal(count_lines(ran, formatted("id=%s", field(line, "id"))), 1);
        if (i) assert_status(shell("%s", field(line, "replay")), 1);
    }
    assert_string_equal(shell("ls dumps | wc -l").out, "2\n");
    assert_status(RUN("%s --exclude '*@*'", call), 0);
}

TEST(paths_are_relative_to_the_file_that_holds_them) {
    assert_status(shell("mkdir -p 'a b/deeper'"), 0);
    scratch_write("a b/top.ini",
                  "[run]\ninclude = deeper/more.ini\njson = ../results.jsonl\nseed = 5\n");
    scratch_write("a b/deeper/k.c", "float f(float x) { return x; }\n");
    scratch_write("a b/deeper/more.ini", "[test it's *odd* $HOME]\n"
                                         "op = selu\ndtype = float32\n"
                                         "source = k.c\ncall = y[i] = f(x[i])\n");
    outcome ran = shell("opvet run 'a b/top.ini'");
    assert_status(ran, 1);
    assert_field(last_line(ran, "type=run"), "seed", "5");
    assert_replays(last_line(ran, "fault=mismatch"));
}

TEST(a_file_as_people_type_it_gives_the_ids_of_the_clean_one) {
    scratch_write("clean.ini", "[defaults]\nlevel = smoke\n[test t]\nop = mean_square\n"
                               "dtype = float32, bfloat16\nshape = 8x16, 3x5\n"
                               "attr.axis = -1, [0, 1]\nattr.keepdims = true\n"
                               "input.x = uniform(-0.5, 1.5)\n");
    scratch_write("mes tests à moi.ini",
                  "\xef\xbb\xbf[Defaults] # all\r\n\tLevel = \"smoke\"\r\n\r\n[TEST t]\r\n"
                  "  OP='mean_square' ; ours\r\n  DType = FP32, bf16,\r\n  Shape = 8X16, [3,5],\r\n"
                  "  Attr.axis = -1, (0,1)\r\n  ATTR.keepdims = True\r\n"
                  "  input.x = Uniform( -.5,1.50 )");
    outcome clean = RUN("clean.ini");
    outcome typed =
        shell("LC_ALL=de_DE.UTF-8 opvet run 'mes tests à moi.ini' --json results.jsonl");
    assert_status(typed, 0);
    assert_int_equal(count_lines(typed, "type=case"), 8);
    assert_string_equal(typed.out, clean.out);
    for (size_t i = 0; i < json_array_size(clean.lines); i++)
        last_line(typed, formatted("id=%s", field(json_array_get(clean.lines, i), "id")));
}

TEST(a_locale_that_a_kernel_sets_changes_nothing) {
    scratch_write("letters", "<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n");
    scratch_write(
        "numbers",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    const char *locale = "env LOCPATH=\"$PWD\" LC_ALL=comma";
    skip_without(formatted(
        "localedef -c -f ./letters -i ./numbers ./comma; %s printf %%f 1 | grep ,", locale));
    const char *call = formatted("opvet run " UNRULY "--shape 9 --ulp 0", "takes_the_locale");
    outcome plain = shell("LC_ALL=C %s", call), other = shell("%s %s", locale, call);
    assert_status(other, 1);
    assert_string_equal(other.out, plain.out);
}

TEST(names_and_values_are_never_read_by_a_shell) {
    const char *name = "$(touch ran) `touch ran`;'a' <b>&\\ é|*";
    assert_int_equal(mkdir(name, 0700) || setenv("NAME", name, 1), 0);
    scratch_write(formatted("%s/k.c", name), "float f(float x) { return x * sizeof TEXT; }\n");
    scratch_write(formatted("%s/a.ini", name),
                  formatted("[test %s]\nop = selu\ndtype = float32\nshape = 9\nsource = k.c\n"
                            "call = y[i] = f(x[i])\n",
                            name));
    outcome ran = RUN("\"$NAME/a.ini\" --dump \"$NAME\" --cflags \"-DTEXT='\\\"\\$(touch ran) "
                      "\\`touch ran\\`\\\"'\"");
    assert_status(ran, 1);
    assert_field(last_line(ran, "fault=mismatch"), "test", name);
    assert_replays(last_line(ran, "fault=mismatch"));
    assert_string_equal(shell("find . -name ran").out, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(a_mistake_is_shown_with_its_line_before_anything_runs),
        program_test(the_first_layer_to_set_a_key_wins),
        program_test(a_limit_for_many_tests_leaves_truth_values_exact),
        program_test(a_plugins_kernel_never_passes_in_place_of_a_forgotten_call),
        program_test(a_file_as_people_type_it_gives_the_ids_of_the_clean_one),
        program_test(commas_that_plainly_part_shapes_need_no_space),
        program_test(defaults_that_would_reach_no_test_are_refused),
        program_test(tests_of_one_name_in_several_files_stay_apart),
        program_test(paths_are_relative_to_the_file_that_holds_them),
        program_test(a_locale_that_a_kernel_sets_changes_nothing),
        program_test(names_and_values_are_never_read_by_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
