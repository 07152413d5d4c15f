#include <sys/stat.h>

#include "fixture.h"

static const char *names(void) {
    strings all = {0};
    for (size_t i = 0; i < loaded.tests.count; i++)
        strings_add(&loaded.memory, &all, loaded.tests.items[i].section.name);
    return joined(&all);
}

TEST(operands_are_operators_or_files_each_taken_once) {
    scratch_write("a.ini", "[test t]\n");
    must_load(WORDS("selu", "a.ini", "selu", "a.ini", "./a.ini"));
    assert_string_equal(names(), "selu|t");
    assert_false(loaded.names_no_test);
    must_load(WORDS("--op", "exp,tanh"));
    assert_string_equal(names(), "exp|tanh");
    must_load(WORDS("--seed", "1"));
    assert_true(loaded.names_no_test);
}

TEST(includes_are_relative_and_read_once) {
    assert_int_equal(mkdir("sub é", 0700), 0);
    scratch_write("a.ini", "[run]\ninclude = sub é/b.ini, sub é/c.ini\nseed = 5\n"
                           "[defaults]\nlevel = smoke\n[tolerance]\nrtol = 1\n[test a]\n");
    scratch_write("sub é/b.ini", "[run]\ninclude = c.ini, ../a.ini\nseed = 6\njobs = 3\n"
                                 "[tolerance]\nrtol = 2\n[test b]\nsource = k.c\n");
    scratch_write("sub é/c.ini", "[test c]\n");
    must_load(WORDS("a.ini"));
    assert_string_equal(names(), "c|b|a");
    assert_true(loaded.run.seed == 5 && loaded.run.jobs == 3);
    test included = merged(1, (selection){"selu", "cpu", OPVET_FLOAT32});
    assert_string_equal(included.sources.items[0], here("sub é/k.c"));
    assert_int_equal(included.level, LEVEL_FULL);
    assert_near(included.rtol.value, 1, 0);
}

TEST(run_keys_come_from_flags_then_files_then_the_default) {
    scratch_write("default.ini", "[run]\nseed = 3\njobs = 3\ndump = d\nplugin_path = /c\n");
    scratch_write("a.ini", "[run]\nseed = 2\njobs = 2\nplugin_path = /b\n[test t]\n");
    setenv("OPVET_PLUGIN_PATH", ":/usr::/no such folder", 1);
    must_load(WORDS("a.ini", "--seed", "9", "--plugin-path", "/a"));
    unsetenv("OPVET_PLUGIN_PATH");
    assert_true(loaded.run.seed == 9 && loaded.run.jobs == 2);
    assert_string_equal(loaded.run.dump, here("d"));
    assert_string_equal(joined(&loaded.plugin_places), "/a|/b|/c|/usr");
    assert_int_equal(merged(0, (selection){0}).run.seed, 9);
    scratch_write("other.ini", "[run]\nseed = 4\n");
    must_load(WORDS("selu", "--config", "other.ini"));
    assert_true(loaded.run.seed == 4 && !loaded.run.dump);
}

TEST(a_replay_starts_in_its_directory_and_keeps_the_results) {
    assert_int_equal(mkdir("sub", 0700), 0);
    scratch_write("sub/default.ini", "");
    scratch_write("sub/a.ini", "[run]\njson = results.jsonl\n[test t]\n");
    must_load(WORDS("--directory", "sub", "a.ini", "--dump", "d", "--case",
                    "op=a device=cpu dtype=f32 shape=1 pattern=usual variant=call"));
    assert_null(loaded.run.json);
    assert_lacks(loaded.run.dump, "/sub/");
    assert_contains(loaded.tests.items->root, "/sub/a.ini");
}

TEST(mistakes_across_files) {
    static const char *const rows[][3] = {
        {"[test t]\n[test t]", "", "a.ini:2: the name 't' is taken: a.ini:1"},
        {"[run]\ninclude = b.ini\n[test t]", "[test t]", "a.ini:3: the name 't' is taken"},
        {"[run]\ninclude = b.ini", "\n[tets t]", "b.ini:2: unknown section"},
        {"[run]\n\ninclude = c.ini", "", "a.ini:3: include: "},
        {"[device d]\nindex = 0\n[device d]\nindex = 1", "", "a.ini:3: the name 'd' is taken"},
        {"[run]\nseed = 2", "", "a.ini: the file has no [test]"},
        {"[defaults]\nop = selu", "", "a.ini:2: [defaults] reaches only its own file's tests"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        scratch_write("a.ini", rows[i][0]);
        scratch_write("b.ini", rows[i][1]);
        assert_false(load(WORDS("a.ini")));
        assert_contains(why.text, rows[i][2]);
    }
    assert_false(load(WORDS("missing.ini")));
    assert_contains(why.text, "missing.ini: No such file");
    scratch_write("default.ini", "[test t]\n");
    assert_false(load(WORDS("selu")));
    assert_contains(why.text, "default.ini:1: ");
}

static const char *picked(const char *const *words) {
    scratch_write("a.ini", "[test right_a]\n[test right_b]\n[test wrong[1]]\n");
    must_load(words);
    return suite_pick(&loaded, &why) ? names() : why.text;
}

TEST(globs_pick_tests) {
    assert_string_equal(picked(WORDS("a.ini", "--test", "right*", "--exclude", "*_b")), "right_a");
    assert_string_equal(picked(WORDS("a.ini", "--test", "wrong[1]", "--test", "*_b")),
                        "right_b|wrong[1]");
    assert_contains(picked(WORDS("a.ini", "--test", "*", "--test", "rihgt_a")),
                    "did you mean 'right_a'");
    assert_string_equal(picked(WORDS("a.ini", "--exclude", "*")), "no test is left to run");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(operands_are_operators_or_files_each_taken_once),
        scratch_test(includes_are_relative_and_read_once),
        scratch_test(run_keys_come_from_flags_then_files_then_the_default),
        scratch_test(a_replay_starts_in_its_directory_and_keeps_the_results),
        scratch_test(mistakes_across_files),
        scratch_test(globs_pick_tests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
