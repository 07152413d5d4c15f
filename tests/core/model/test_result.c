#include "model/result.h"

#include "support/check.h"

TEST(a_result_crosses_the_wire_whole_or_not_at_all) {
    text message = {0};
    arena memory = {0};
    result got;
    result_put(&message,
               &(result){STATUS_XFAIL, FAULT_TIMEOUT, 2.5, 0.25, true, 9, "case", NULL, "x"});
    for (size_t length = 0; length <= message.length; length++)
        assert_int_equal(result_get(&(wire){message.data, message.data + length}, &got),
                         length == message.length);
    result_keep(&memory, &got);
    text_free(&message);
    assert_true(got.status == STATUS_XFAIL && got.fault == FAULT_TIMEOUT && got.max_ulp == 2.5);
    assert_true(got.limit_share == 0.25 && got.passes_zeros && got.first_wrong == 9 &&
                !got.message);
    assert_string_equal(got.encoded, "case");
    assert_string_equal(got.worst, "x");
    arena_free(&memory);
}

TEST(junk_is_no_result) {
    static const char fills[] = {0, 0x7f};
    for (size_t i = 0; i < sizeof fills; i++) {
        char junk[64];
        memset(junk, fills[i], sizeof junk);
        assert_false(result_get(&(wire){junk, junk + sizeof junk}, &(result){0}));
    }
}

TEST(names_are_those_of_the_reports) {
    static const char *const names[] = {
        "mismatch", "unwritten", "out_of_bounds", "input_modified", "nondeterministic",
        "fp_state", "registers", "crash",         "timeout"};
    cause why;
    fault parsed;
    for (fault each = 0; each <= FAULT_TIMEOUT; each++) {
        assert_string_equal(fault_name(each), names[each]);
        assert_true(fault_parse(names[each], &parsed, &why) && parsed == each);
    }
    assert_false(fault_parse(fault_name(FAULT_UNEXPECTED_PASS), &parsed, &why));
    assert_string_equal(status_name(STATUS_XFAIL), "xfail");
    assert_string_equal(status_name(STATUS_ERROR), "error");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_crosses_the_wire_whole_or_not_at_all),
        cmocka_unit_test(junk_is_no_result),
        cmocka_unit_test(names_are_those_of_the_reports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
