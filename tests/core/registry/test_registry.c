#include "registry/registry.h"

#include "base/file.h"
#include "base/process.h"
#include "support/scratch_folder.h"

static cause why;
static registry plugins;

static const char PRELUDE[] =
    "#include <opvet/plugin.h>\n"
    "static opvet_status run(const opvet_problem *p) { return OPVET_OK; }\n"
    "static opvet_status ref(const opvet_problem *p, size_t a, size_t b, opvet_sink *s) {\n"
    "    return OPVET_OK; }\n"
    "#define OP(...) &(const opvet_operator){.dtypes = {OPVET_FLOAT32}, .inputs = {{\"x\"}}, \\\n"
    "    .outputs = {{\"y\"}}, .ref = ref, .launch = run, __VA_ARGS__}\n"
    "#define OPS(...) .operators = (const opvet_operator *const[]){__VA_ARGS__, NULL}\n"
    "#define HEAD 1, sizeof(opvet_plugin), sizeof(opvet_operator), sizeof(opvet_kernel)\n"
    "#define EXPORT const opvet_plugin opvet_plugin_descriptor =\n";

/* The loader never forgets a path, so each is absolute, in this test's own folder. */
static bool load(const char *name, const char *source) {
    const char *path = path_resolve(&plugins.memory, NULL, name);
    const char *include = "-I" SOURCE_DIR "/include";
    text log = {0};
    scratch_write("plugin.c", arena_format(&plugins.memory, "%s%s;", PRELUDE, source));
    if (!process_run(WORDS("cc", "-shared", "-fPIC", include, "plugin.c", "-o", path), NULL, &log,
                     &why))
        fail_msg("%s", text_string(&log));
    text_free(&log);
    return registry_load(&plugins, path, &why);
}

TEST(operators_and_kernels_are_found_across_plugins) {
    const opvet_operator *op;
    strings paths = {0};
    assert_true(load("ops.so", "OPVET_OPERATORS(OP(.name = \"selu\"), OP(.name = \"exp\"))"));
    assert_true(registry_load(&plugins, plugins.paths.items[0], &why));
    assert_true(load("mine.so", "OPVET_PLUGIN(.kernels = (const opvet_kernel *const[]){"
                                "&(const opvet_kernel){\"exp\", .launch = run}, NULL})"));
    assert_int_equal(plugins.kernel_count, 3);
    assert_string_equal(plugins.kernels[2].kernel.variant, "mine");
    registry_paths_for(&plugins, "exp", "cpu", &plugins.memory, &paths);
    assert_int_equal(paths.count, 2);
    assert_false(registry_find_operator(&plugins, "sleu", &op, &why));
    assert_contains(why.text, "did you mean 'selu'");

    assert_true(load("again.so", "OPVET_OPERATORS(OP(.name = \"selu\"))"));
    assert_false(registry_find_operator(&plugins, "selu", &op, &why));
    assert_contains(why.text, "/ops.so and in ");
    assert_true(registry_find_operator(&plugins, "exp", &op, &why));
    assert_string_equal(op->name, "exp");
    registry_free(&plugins);
}

TEST(a_bad_plugin_adds_nothing) {
    static const char *const rows[][3] = {
        {"a.so", "int unrelated", "no opvet plugin"},
        {"b.so", "EXPORT {2, 64}", "ABI version 2"},
        {"c.so", "OPVET_OPERATORS(OP(.name = \"good\"), OP(.name = \"b d\"))", "can't name"},
        {"d.so", "int absent(void); int f(void) { return absent(); }", "absent"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_false(load(rows[i][0], rows[i][1]));
        assert_contains(why.text, rows[i][2]);
    }
    scratch_write("junk.so", "junk");
    assert_false(registry_load(&plugins, "./junk.so", &why));
    assert_contains(why.text, "can't be loaded");
    assert_int_equal(plugins.operator_count + plugins.kernel_count + plugins.paths.count, 0);
    registry_free(&plugins);
}

TEST(the_last_build_that_runs_gives_the_operator) {
    assert_true(load("builds.so",
                     "static const opvet_plugin quick = {HEAD, .variant = \"quick\","
                     "    OPS(OP(.name = \"f\", .summary = \"quick\"))},"
                     "  future = {HEAD, .variant = \"future\", .features = \"unheard_of\","
                     "    OPS(OP(.name = \"f\"))};"
                     "EXPORT {HEAD, OPS(OP(.name = \"f\")),"
                     "    .builds = (const opvet_plugin *const[]){&quick, &future, NULL}}"));
    assert_true(plugins.operator_count == 1 && plugins.kernel_count == 3);
    assert_string_equal(plugins.operators[0].op->summary, "quick");
    for (int i = 0; i < 3; i++) {
        assert_int_equal(plugins.kernels[i].kernel.speed, i + 1);
        assert_int_equal(plugins.kernels[i].runnable, i < 2);
    }
    registry_free(&plugins);
}

TEST(fields_newer_than_a_plugin_are_zero) {
    assert_true(load("old.so",
                     "EXPORT {1, sizeof(opvet_plugin), offsetof(opvet_operator, supports),"
                     " OPS(OP(.name = \"f\", .supports = 7))}"));
    assert_int_equal(plugins.operators[0].op->supports, 0);
    registry_free(&plugins);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(operators_and_kernels_are_found_across_plugins),
        scratch_test(a_bad_plugin_adds_nothing),
        scratch_test(the_last_build_that_runs_gives_the_operator),
        scratch_test(fields_newer_than_a_plugin_are_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
