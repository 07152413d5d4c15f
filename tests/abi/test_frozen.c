/* Version 1 of the plugin ABI and of the results, as v1/ holds them, still holds. */
#include "support/program.h"

#define FROZEN "--plugin_path \"$BUILD_DIR/tests/abi/frozen.so\" "
#define HERE "\"$SOURCE_DIR/tests/abi\""

TEST(a_plugin_built_on_the_frozen_headers_works) {
    outcome ran = RUN(FROZEN "frozen --device cpu,heap --variant baseline");
    assert_status(ran, 0);
    last_line(ran, "device=heap pattern=ramp status=pass");
    last_line(ran, "shapes=[[7]] attrs={\"factor\":-4} status=pass");
    ran = RUN(FROZEN "frozen --device heap --variant wrong");
    assert_status(ran, 1);
    assert_replays(last_line(ran, "fault=mismatch"));
    assert_refused(RUN(FROZEN "frozen --shape 2x2"), "x is no vector");
    assert_status(shell("opvet conform \"$BUILD_DIR/tests/abi/frozen.so\""), 0);
}

/* The facts of version 1 that the headers under `folder` have lost. */
static const char *lost_in(const char *folder) {
    outcome ran = shell(HERE "/layout.sh " HERE "/v1 >then && " HERE
                             "/layout.sh %s >now && LC_ALL=C comm -23 then now",
                        folder);
    assert_status(ran, 0);
    return ran.out;
}

TEST(no_field_has_moved_and_no_constant_has_changed) {
    skip_without("gdb --version");
    assert_string_equal(lost_in("\"$SOURCE_DIR/include\""), "");

    assert_status(
        shell("cp -r " HERE "/v1 changed && sed -i 's/OPVET_EXP,/OPVET_NEW, &/; "
              "s/^} opvet_result;/int more; &/; s/^    bool runs_host_code;/int more; &/' "
              "changed/opvet/*.h"),
        0);
    const char *lost = lost_in("changed");
    assert_contains(lost, "OPVET_LOG = 2");
    assert_contains(lost, "opvet_result: /* total size");
    assert_contains(lost, "runs_host_code");
}

static bool is_same_kind(const json_t *a, const json_t *b) {
    return b && (json_typeof(a) == json_typeof(b) || (json_is_number(a) && json_is_number(b)) ||
                 (json_is_boolean(a) && json_is_boolean(b)));
}

static bool has_fields_of(json_t *old, const json_t *line) {
    const char *key;
    const json_t *value;
    json_object_foreach(old, key, value) {
        if (!is_same_kind(value, json_object_get(line, key))) return false;
    }
    return strcmp(field(old, "type"), field(line, "type")) == 0 &&
           strcmp(field(old, "status"), field(line, "status")) == 0;
}

TEST(each_kind_of_line_keeps_its_fields_and_their_types) {
    outcome then = shell("cp " HERE "/v1/results.jsonl .");
    outcome now = RUN(FROZEN HERE "/v1/results.ini");
    assert_status(now, 1);
    assert_field(last_line(now, "type=run"), "format", "1");
    last_line(then, "type=end");
    for (size_t i = 0; i < json_array_size(then.lines); i++) {
        json_t *old = json_array_get(then.lines, i);
        bool is_kept = false;
        for (size_t j = 0; j < json_array_size(now.lines); j++)
            is_kept |= has_fields_of(old, json_array_get(now.lines, j));
        if (!is_kept) fail_msg("no line has the fields of line %zu of v1/results.jsonl", i + 1);
    }
}

TEST(frozen_results_are_still_read) {
    outcome ran = shell("opvet report " HERE "/v1/results.jsonl");
    assert_status(ran, 1);
    assert_contains(ran.out, "FAIL  fails  frozen float32 on cpu  shape 1");
    assert_contains(ran.out, "1 passed, 1 failed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(a_plugin_built_on_the_frozen_headers_works),
        program_test(no_field_has_moved_and_no_constant_has_changed),
        program_test(each_kind_of_line_keeps_its_fields_and_their_types),
        program_test(frozen_results_are_still_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
