#include "report/json_lines.h"

#include <jansson.h>

#include "fixture.h"

static json_t *line_for(title under, result item) {
    text fields = {0}, out = {0};
    json_lines_title(&under, &fields);
    json_lines_case(&under, &fields, &item, &out);
    assert_ptr_equal(strchr(out.data, '\n'), out.data + out.length - 1);
    json_t *line = json_loads(out.data, JSON_REJECT_DUPLICATES, NULL);
    if (!line) fail_msg("not JSON: %s", out.data);
    text_free(&fields);
    text_free(&out);
    return line;
}

static void assert_json(const json_t *line, const char *key, const char *expected) {
    json_t *value = json_loads(expected, JSON_DECODE_ANY, NULL);
    if (!json_equal(json_object_get(line, key), value)) fail_msg("%s is not %s", key, expected);
    json_decref(value);
}

TEST(shapes_and_attributes_keep_their_types) {
    json_t *line = line_for(
        MINE,
        (result){
            .encoded = CASE_AT(
                "2x3:() attr.a=-1 attr.b=[0,1] attr.c=none attr.d=true attr.e=0.5 attr.f=tanh")});
    assert_json(line, "shapes", "[[2, 3], []]");
    assert_json(
        line, "attrs",
        "{\"a\": -1, \"b\": [0, 1], \"c\": null, \"d\": true, \"e\": 0.5, \"f\": \"tanh\"}");
    assert_null(json_object_get(line, "fault"));
    json_decref(line);
}

TEST(any_text_and_any_error_make_valid_json) {
    json_t *line = line_for((title){"\"é\\", "sum", "cpu"},
                            (result){STATUS_ERROR, .max_ulp = INFINITY, .message = "a\n\x01\xff"});
    assert_json(line, "test", "\"\\\"é\\\\\"");
    assert_json(line, "message", "\"a\\n\\u0001?\"");
    assert_json(line, "shapes", "[]");
    assert_true(json_number_value(json_object_get(line, "max_ulp")) > 1e300);
    json_decref(line);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_and_attributes_keep_their_types),
        cmocka_unit_test(any_text_and_any_error_make_valid_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
