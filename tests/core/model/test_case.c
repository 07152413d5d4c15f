#include "model/case.h"

#include "base/memory.h"
#include "support/check.h"

#define PLAIN "op=selu device=cpu dtype=float32 shape=8x16 pattern=usual seed=7 variant=avx2"

static cause why;
static test_case item;

TEST(a_case_comes_back_from_its_text) {
    static const char *const rows[] = {
        ("op=a.b device=gpu-0 dtype=bool shape=():0x3 attr.axis=[0,-1] attr.s=(2,94) attr.n=none "
         "attr.k=true attr.e=0.30000000000000004 attr.w=tanh pattern=every "
         "seed=18446744073709551615 variant=v layout=aliased:1 origin=4294967296"),
        PLAIN, PLAIN " layout=offset:0"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        text written = {0};
        assert_true(case_parse(rows[i], &item, &why));
        case_write(&item, &written);
        assert_string_equal(written.data, rows[i]);
        text_free(&written);
    }
    assert_true(item.dtype == OPVET_FLOAT32 && item.seed == 7 && item.layout.kind == LAYOUT_OFFSET);
}

TEST(a_damaged_case_is_refused) {
    static const char *const rows[][2] = {
        {"", "copy it whole"},
        {"op=selu device=cpu dtype=float32 shape=8x16 pattern=usual", "copy it whole"},
        {PLAIN " junk", "key=value"},
        {PLAIN " colour=red", "unknown field"},
        {PLAIN " seed=-1", "whole number"},
        {PLAIN " layout=ofset:1", "did you mean 'offset'"},
        {PLAIN " layout=offset:4294967296", "too large"},
        {PLAIN " op=$(x)", "can't name"},
        {PLAIN " op=abcdefghijklmnopqrstuvwxyz012345", "can't name"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_false(case_parse(rows[i][0], &item, &why));
        assert_contains(why.text, rows[i][1]);
    }
    char source[CASE_MAX_TEXT + 1] = {0};
    assert_false(case_parse(memset(source, ' ', CASE_MAX_TEXT), &item, &why));
    assert_contains(why.text, "longer");
}

TEST(a_form_is_shapes_and_attributes_only) {
    assert_true(case_parse_form("188 attr.out_shape=2x94", &item.form, &why));
    assert_true(item.form.inputs.each[0].dims[0] == 188 && item.form.attribute_count == 1);
    assert_int_equal(item.form.attributes[0].list.dims[1], 94);
    assert_false(case_parse_form("188 seed=1", &item.form, &why));
}

TEST(an_id_covers_the_test_and_the_case) {
    assert_true(case_id("a", PLAIN) != case_id("b", PLAIN));
    assert_true(case_id("a", PLAIN) != case_id("a", PLAIN " origin=1"));
    assert_true(case_id("ab", "c") != case_id("a", "bc"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_case_comes_back_from_its_text),
        cmocka_unit_test(a_damaged_case_is_refused),
        cmocka_unit_test(a_form_is_shapes_and_attributes_only),
        cmocka_unit_test(an_id_covers_the_test_and_the_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
