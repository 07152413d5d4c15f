#include "plan/survey.h"

#include "fixture.h"

TEST(chunks_hold_each_entry_once) {
    survey found;
    must_bind(BINARY, (test){.level = LEVEL_FULL});
    assert_true(survey_plan(&memory, &cases, 4, &found, &why));
    assert_true(found.chunk_count >= 4);
    uint64_t next = 0;
    for (size_t i = 0; i < found.chunk_count; next = found.chunks[i++].end)
        assert_true(found.chunks[i].from.entry == next && found.chunks[i].from.ordinal == 0);
    assert_int_equal(next, cases.entry_count);
}

TEST(large_cases_run_alone_and_empty_entries_not_at_all) {
    survey found;
    must_bind(UNARY, (test){.shapes = LIST("1", "2", "4", "8192x4096", "6"),
                            .requirement = "x.size % 2 == 0"});
    assert_true(survey_plan(&memory, &cases, 2, &found, &why));
    assert_true(found.left_out == 1 && found.chunk_count == 3);
    assert_true(found.chunks[0].from.entry == 1 && found.chunks[0].end == 3);
    for (size_t i = 0; i < 3; i++) assert_int_equal(found.chunks[i].runs_alone, i == 1);
}

TEST(a_tensor_that_memory_cannot_hold_is_refused_at_once) {
    must_bind(UNARY, (test){.shapes = LIST("4", "16777216x16777216")});
    assert_false(survey_check_given(&cases, &why));
    assert_contains(why.text, "needs 2.0 PiB of memory");
    asked.run.build_only = true;
    assert_true(survey_check_given(&cases, &why));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chunks_hold_each_entry_once),
        cmocka_unit_test(large_cases_run_alone_and_empty_entries_not_at_all),
        cmocka_unit_test(a_tensor_that_memory_cannot_hold_is_refused_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
