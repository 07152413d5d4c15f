#include "fixture.h"
#include "model/shape.h"

static ini_file file;

static bool read_source(const char *source) {
    scratch_write("a.ini", source);
    return ini_file_read(&loaded.memory, "a.ini", &file, &why);
}

static test only_test(const char *source) {
    test read;
    if (!read_source(source)) fail_msg("%s\nin: %.200s", why.text, source);
    assert_int_equal(file.section_count, 1);
    assert_true(keys_read(&loaded.memory, &file.sections[0].settings, &read, &why));
    return read;
}

TEST(files_as_people_type_them_mean_the_same) {
    static const char *const sources[] = {
        "[test t]\nop = selu\ndtype = float32, float16\nshape = 8x16, 3x5\n",
        "[test\u00a0t]\n\u00a0op\u00a0= selu\ndtype = float32,\u00a0float16\nshape = 8x16, 3x5\n",
        "\xef\xbb\xbf[test t]\r\nop = selu\r\ndtype = float32, float16\r\nshape = 8x16, 3x5\r\n",
        "[test t]\rop = selu\rdtype = float32, float16\rshape = 8x16, 3x5",
        "  [ test   t ]\n  op = selu\n\t\tdtype=float32,float16\n     shape\t=\t8x16 , 3x5  ",
        "[TEST t]\nOP = selu\nDType = FP32, Half\nShape = 8X16, 3 x 5\n",
        "[test t]\nop: selu\ndtype: f32 f16\nshape: (8, 16), [3,5]\n",
        ("# it's\n[test t] ; \"a\n; op = b\nop = selu # don't\ndtype = f32, f16\t; it's 'x'\n"
         "shape = 8x16, 3x5 #, 7"),
        "[test t];c\nop = selu,\ndtype = f32, f16,\nshape = (8, 16,), 3x5, ; c\n",
        "[test \"t\"]\nop = \"selu\"\ndtype = 'f32, f16'\nshape = \"8x16\", '(3, 5)' ; \"c\"\n",
        "[test t]\nop = ${OP_NAME}\ndtype = f32, f16, f32\nshape = ${ROWS}x16, 3x5 ; ${UNSET}\n",
    };
    setenv("OP_NAME", "selu", 1);
    setenv("ROWS", "8", 1);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        test read = only_test(sources[i]);
        assert_string_equal(file.sections[0].name, "t");
        assert_string_equal(joined(&read.ops), "selu");
        assert_memory_equal(&read.dtypes, &((dtypes){{OPVET_FLOAT32, OPVET_FLOAT16}}),
                            sizeof(dtypes));
        assert_int_equal(read.shapes.count, 2);
        const opvet_shape expected[] = {{2, {8, 16}}, {2, {3, 5}}};
        for (size_t j = 0; j < 2; j++) {
            opvet_shape shape;
            assert_true(shape_parse(read.shapes.items[j], &shape, &why));
            assert_true(shape_equal(&shape, &expected[j]));
        }
    }
}

TEST(a_lone_value_may_end_with_a_comma_too) {
    test read = only_test("[test t]\nlevel = 'smoke', ; c\nrtol = 0.5 ,\nlibrary = \"k,\"\n");
    assert_int_equal(read.level, LEVEL_SMOKE);
    assert_near(read.rtol.value, 0.5, 0);
    assert_string_equal(read.library, "k,");
}

TEST(comment_marks_stay_inside_quotes_and_words) {
    test read = only_test("[test t]\nsource = \"a #1.c\", b;c#.c ; d\ncflags = -DA=\"x ;y\" # z\n");
    assert_string_equal(read.sources.items[0], here("a #1.c"));
    assert_string_equal(read.sources.items[1], here("b;c#.c"));
    assert_string_equal(joined(&read.cflags), "-DA=x ;y");
}

/* inih's buffer holds 200 bytes. */
TEST(no_length_cuts_a_line_a_comment_or_a_name) {
    for (int length = 170; length < 100000; length += length < 215 ? 1 : length) {
        test read = only_test(arena_format(
            &loaded.memory, "[test %0*d]\n;%*s atol=99\nshape = 1,%*s 2\nrtol = 1 ;%*s ulp=9\n",
            length, 7, length, "", length, "", length, ""));
        assert_int_equal(strlen(file.sections[0].name), length);
        assert_string_equal(joined(&read.shapes), "1|2");
        assert_int_equal(read.settings.count, 2);
        assert_int_equal(read.settings.items[1].at.line, 4);
    }
}

TEST(empty_sections_and_files_are_seen) {
    assert_true(read_source("[test a]\n[device d]\n\n[tolerance]\n[run]\n[defaults]"));
    assert_int_equal(file.section_count, 3);
    assert_int_equal(file.sections[2].kind, SECTION_TOLERANCE);
    assert_int_equal(file.sections[2].at.line, 4);
    assert_true(read_source(""));
    assert_int_equal(file.section_count, 0);
}

TEST(mistakes_give_file_line_and_cause) {
    static const char *const rows[][3] = {
        {"[test t]\n\nshpae = 8\n", "a.ini:3: ", "did you mean 'shape'"},
        {"[test t]\r\n\r\natr.axis = 0\r\n", "a.ini:3: ", "did you mean 'attr.axis'"},
        {"[tset t]\n", "a.ini:1: ", "did you mean 'test'"},
        {"[test t]\nop = a\n OP = b\n", "a.ini:3: ", "repeated key 'op': line 2"},
        {"[run]\nseed = 1\n[run]\nseed = 2\n", "a.ini:4: ", "repeated key"},
        {"op = selu\n", "a.ini:1: ", "before any [section]"},
        {"[test t]\nshape = 8,\n  16\nop = a\n", "a.ini:3: ", "'16' is neither"},
        {"[test t]\njunk", "a.ini:2: ", "'junk' is neither"},
        {"[test t\n", "a.ini:1: ", "must end with ]"},
        {"[test t] op = a\n", "a.ini:1: ", "must end with ]"},
        {"[\n", "a.ini:1: ", "must end with ]"},
        {"[]\n", "a.ini:1: ", "unknown section"},
        {"[test]\n", "a.ini:1: ", "needs a name"},
        {"[run fast]\n", "a.ini:1: ", "takes no name"},
        {"[device my gpu]\n", "a.ini:1: ", "can't name a device"},
        {"[test t]\nseed = 1\n", "a.ini:2: ", "put it in [run]"},
        {"[tolerance t]\nshape = 1\n", "a.ini:2: ", "put it in a [test]"},
        {"[run]\nwrapper = gdb\n", "a.ini:2: ", "on the command line"},
        {"[test t]\nattr = 1\n", "a.ini:2: ", "attr.NAME"},
        {"[test t]\n= 1\n", "a.ini:2: ", "unknown key"},
        {"[test t]\nshape = ; none\n", "a.ini:2: shape: ", "no value"},
        {"[test t]\nshape = ${OPVET_UNSET}\n", "a.ini:2: ", "OPVET_UNSET is not set"},
        {"[test t]\nshape = ${A\n", "a.ini:2: ", "not closed"},
        {"[defaults]\nrtol = 0,005\n[test t]\n", "a.ini:2: rtol: ", "decimal point"},
        {"[test t]\nrtol = 1\nulp = 1\n", "a.ini:3: ulp: ", "one rule"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (read_source(rows[i][0])) fail_msg("taken: %s", rows[i][0]);
        assert_contains(why.text, rows[i][1]);
        assert_contains(why.text, rows[i][2]);
    }
}

TEST(what_is_no_text_file_is_refused) {
    scratch_write_bytes("wide.ini", "\xff\xfe[\0r\0", 6);
    assert_false(ini_file_read(&loaded.memory, "wide.ini", &file, &why));
    assert_contains(why.text, "UTF-8");
    assert_false(ini_file_read(&loaded.memory, ".", &file, &why));
    assert_contains(why.text, "directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(files_as_people_type_them_mean_the_same),
        scratch_test(a_lone_value_may_end_with_a_comma_too),
        scratch_test(comment_marks_stay_inside_quotes_and_words),
        scratch_test(no_length_cuts_a_line_a_comment_or_a_name),
        scratch_test(empty_sections_and_files_are_seen),
        scratch_test(mistakes_give_file_line_and_cause),
        scratch_test(what_is_no_text_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
