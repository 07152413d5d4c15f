#include "fixture.h"
#include "model/result.h"

static test got;

static bool reads(const char *name, const char *value) {
    settings list = {0};
    settings_add(&loaded.memory, &list, (setting){name, value, {"/suite/a.ini", 1}});
    return keys_read(&loaded.memory, &list, &got, &why);
}

static const test *of(const char *name, const char *value) {
    if (!reads(name, value)) fail_msg("%s", why.text);
    return &got;
}

TEST(numbers_and_times) {
    assert_true(of("seed", "18446744073709551615")->run.seed == UINT64_MAX);
    assert_int_equal(of("align", "64")->align, 64);
    assert_near(of("rtol", "5e-3")->rtol.value, 5e-3, 0);
    assert_true(of("atol", "0")->atol.is_set);
    assert_near(of("timeout", "500ms")->timeout.value, 0.5, 0);
    assert_near(of("timeout", "1.5 S")->timeout.value, 1.5, 0);
    assert_near(of("timeout", "2min")->timeout.value, 120, 0);
    assert_near(of("timeout", "3")->timeout.value, 3, 0);
}

TEST(choices) {
    assert_int_equal(of("level", "Smoke")->level, LEVEL_SMOKE);
    assert_int_equal(of("level", "exhaustive")->level, LEVEL_EXHAUSTIVE);
    assert_string_equal(joined(&of("needs", "sse4.1, amx-tile x86_64")->needs),
                        "sse4.1|amx-tile|x86_64");
    assert_false(of("equal_nan", "no")->equal_nan);
    assert_false(of("deterministic", "False")->deterministic);
    assert_true(of("subnormals", "flush")->flushes);
    assert_near(of("compute", "tf32")->compute->precision.roundoff, 0x1p-10, 0);
    assert_int_equal(of("supports", "strides, inplace")->supports,
                     OPVET_SUPPORTS_STRIDES | OPVET_SUPPORTS_INPLACE);
    assert_int_equal(of("supports", "broadcast")->supports, OPVET_SUPPORTS_BROADCAST);
    assert_int_equal(of("xfail", "mismatch, crash: see a: b")->xfail.faults,
                     1 << FAULT_MISMATCH | 1 << FAULT_CRASH);
    assert_string_equal(got.xfail.reason, "see a: b");
    assert_int_equal(of("xfail", "")->xfail.faults, 0);
}

TEST(paths_start_at_the_file) {
    setenv("HOME", "/home/é", 1);
    assert_string_equal(joined(&of("source", "./a b.c, /abs.c, \"x,y.c\", ~/h.c")->sources),
                        "/suite/a b.c|/abs.c|/suite/x,y.c|/home/é/h.c");
    assert_string_equal(of("library", "libm.so.6")->library, "libm.so.6");
    assert_string_equal(of("library", "./libk.so")->library, "/suite/libk.so");
    assert_string_equal(of("json", "-")->run.json, "-");
    assert_string_equal(joined(&of("cflags", "-O3 -Iinc '-I/a b' -L../lib -lm")->cflags),
                        "-O3|-I/suite/inc|-I/a b|-L/suite/../lib|-lm");
}

TEST(members_of_families) {
    const member *one = of("attr.axis", "-1, [0, 1], none")->attributes.items;
    assert_string_equal(one->name, "axis");
    assert_string_equal(joined(&one->items), "-1|[0, 1]|none");
    one = of("input.x", "uniform(-1, 2.5)")->inputs.items;
    assert_true(one->distribution.kind == OPVET_UNIFORM && one->distribution.first == -1 &&
                one->distribution.second == 2.5 && !one->text);
    assert_int_equal(of("input.x", "Normal (0,0.1)")->inputs.items->distribution.kind,
                     OPVET_NORMAL);
    assert_string_equal(of("input.x", "x (1).npy")->inputs.items->text, "/suite/x (1).npy");
    one = of("domain.x", "-10 .. 0.5")->domains.items;
    assert_true(one->low == -10 && one->high == 0.5);
    one = of("buffer.t", "f32[x.shape[0] * 2]")->buffers.items;
    assert_int_equal(one->dtype, OPVET_FLOAT32);
    assert_string_equal(one->text, "x.shape[0] * 2");
    assert_int_equal(of("dtype.y", "bf16")->own_dtypes.items->dtype, OPVET_BFLOAT16);
    assert_true(of("layout.b", "column_major")->layouts.items->column_major);
}

TEST(bad_values_are_refused_with_their_cause) {
    static const char *const rows[][3] = {
        {"seed", "-1", "whole number"},
        {"seed", "18446744073709551616", "too large"},
        {"jobs", "100000", "limit"},
        {"align", "24", "power of two"},
        {"align", "0", "power of two"},
        {"rtol", "-1", "negative"},
        {"rtol", "nan", "finite"},
        {"atol", "inf", "finite"},
        {"atol", "1e999", "finite"},
        {"ulp", "4 ulp", "not a number"},
        {"timeout", "0s", "no time"},
        {"timeout", "1,5s", "decimal point"},
        {"timeout", "1 day", "not a time"},
        {"dtype", "flaot32", "did you mean 'float32'"},
        {"dtype", "\"\"", "no value"},
        {"needs", "avx2; for speed", "'avx2;' can't name"},
        {"level", "smok", "did you mean 'smoke'"},
        {"compute", "int8", "unknown precision"},
        {"equal_nan", "maybe", "neither true nor false"},
        {"shape", "8x16, -3x4", "negative"},
        {"shape", "8,,16", "empty item"},
        {"shape", "1,024", "separators"},
        {"shape", "(8, 1,500)", "write 1500"},
        {"attr.k", "2,000", "write 2000"},
        {"tune.N", "1,024", "separators"},
        {"output.y", "/dev/stdout", "name a file"},
        {"shape", "(8, 16", "pair up"},
        {"xfail", "ticket 412", "unknown fault"},
        {"xfail", ": ticket", "name the fault"},
        {"attr.axis", "[0, a]", "list of integers"},
        {"input.x", "normal(0,5, 1)", "normal(mean, deviation)"},
        {"input.x", "normal(0, -1)", "negative"},
        {"input.x", "uniform(1, 0)", "above"},
        {"input.x", "nromal(0, 1)", "did you mean 'normal'"},
        {"domain.x", "1...5", "not a range"},
        {"domain.x", "0..inf", "finite"},
        {"domain.x", "2..1", "above"},
        {"buffer.t", "float32", "with a length"},
        {"cflags", "-DA='x", "not closed"},
        {"case", "op=selu", "copy it whole"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (reads(rows[i][0], rows[i][1])) fail_msg("taken: %s = %s", rows[i][0], rows[i][1]);
        assert_contains(why.text, rows[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_and_times),
        cmocka_unit_test(choices),
        cmocka_unit_test(paths_start_at_the_file),
        cmocka_unit_test(members_of_families),
        cmocka_unit_test(bad_values_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
