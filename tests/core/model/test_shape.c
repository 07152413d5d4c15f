#include "model/shape.h"

#include "base/memory.h"
#include "support/check.h"

static cause why;
static text written;

static const char *rewritten(const char *source) {
    shapes all;
    if (!shapes_parse(source, &all, &why)) return why.text;
    text_truncate(&written, 0);
    shapes_write(&all, &written);
    return written.data;
}

TEST(every_spelling_has_one_text) {
    static const char *const rows[][2] = {
        {"8X16", "8x16"}, {" 8 x 16 ", "8x16"},   {"(8, 16)", "8x16"},     {"[3,5]", "3x5"},
        {"(3,)", "3"},    {"( )", "()"},          {"0x10", "0x10"},        {"4:4", "4"},
        {"[]", "()"},     {"5x7 : ()", "5x7:()"}, {"263169:1", "263169:1"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(rewritten(rows[i][0]), rows[i][1]);
}

TEST(bad_shapes_are_refused) {
    static const char *const unreadable[] = {"",   "8x",  "x8",  "8xx2",  "8.5", "8 16",
                                             "(8", "(8]", "(,)", "(8)x2", "8:",  "1e3"};
    for (size_t i = 0; i < COUNT_OF(unreadable); i++)
        assert_contains(rewritten(unreadable[i]), "write it like");
    assert_contains(rewritten("-3x4"), "negative");
    assert_contains(rewritten("4294967296x4294967296"), "too large");
    assert_contains(rewritten("0x18446744073709551617"), "too large");
    assert_contains(rewritten("1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1"), "rank is over 16");
    assert_contains(rewritten("1:1:1:1:1:1:1:1:1"), "more than 8 inputs");
}

/* numpy.broadcast_shapes */
TEST(broadcasting_is_numpys) {
    static const char *const rows[][2] = {
        {"8x1x6x1:7x1x5", "8x7x6x5"}, {"5x4:1", "5x4"}, {"():3", "3"},
        {"0x1:1x4", "0x4"},           {"3:4", NULL},    {"0:2", NULL},
        {"2x1:8x4x3", NULL}};
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        shapes pair;
        opvet_shape expected;
        const char *const *row = rows[i / 2];
        assert_true(shapes_parse(row[0], &pair, &why));
        assert_int_equal(shape_broadcast(&pair.each[i % 2], &pair.each[!(i % 2)]), row[1] != NULL);
        if (!row[1]) continue;
        assert_true(shape_parse(row[1], &expected, &why));
        assert_true(shape_equal(&pair.each[i % 2], &expected));
    }
}

TEST(an_element_is_named_by_its_indices) {
    text_truncate(&written, 0);
    shape_write_element("x", &(opvet_tensor){.rank = 3, .shape = (int64_t[]){2, 3, 4}}, 21,
                        &written);
    shape_write_element(" y", &(opvet_tensor){0}, 0, &written);
    assert_string_equal(written.data, "x[1, 2, 1] y");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_has_one_text),
        cmocka_unit_test(bad_shapes_are_refused),
        cmocka_unit_test(broadcasting_is_numpys),
        cmocka_unit_test(an_element_is_named_by_its_indices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
