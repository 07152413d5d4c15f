#include "fixture.h"

TEST(smoke_is_usual_inputs_on_the_fastest_variant) {
    assert_contains(walked(UNARY, (test){.shapes = LIST("(8, 16)")}),
                    "op=unary device=cpu dtype=float32 shape=8x16 pattern=usual seed=");
    assert_contains(listed.data, " variant=fast\n");
    assert_int_equal(case_count, 1);
    assert_contains(walked(BINARY, (test){.shapes = LIST("4", "4:1")}), "shape=4:4 pattern=twins");
    assert_int_equal(case_count, 3);
}

TEST(full_is_every_pattern_on_every_variant) {
    static const char *const common[] = {"=usual", "=dense", "=magnitudes", "=special",
                                         "=integers"};
    static const char *const of_rows[] = {"=constant", "=offset ", "=tiny",
                                          "=negative", "=masked",  "=spike"};
    for (int op = UNARY; op <= TOTAL; op++) {
        walked(op, (test){.shapes = LIST("3x5"), .level = LEVEL_FULL});
        for (size_t i = 0; i < COUNT_OF(common); i++) assert_contains(listed.data, common[i]);
        for (size_t i = 0; i < COUNT_OF(of_rows); i++)
            assert_int_equal(strstr(listed.data, of_rows[i]) != NULL, op == TOTAL);
        assert_int_equal(strstr(listed.data, "=ties") != NULL, op != TOTAL);
        assert_int_equal(strstr(listed.data, "=near") != NULL, op == BINARY);
        assert_int_equal(strstr(listed.data, "=aliased:1") != NULL, op == BINARY);
        assert_int_equal(strstr(listed.data, "=slow") && strstr(listed.data, "=fast"), op == UNARY);
        assert_contains(listed.data, "layout=offset:1");
    }
}

TEST(given_inputs_replace_the_patterns) {
    walked(UNARY, (test){.shapes = LIST("5"),
                         .level = LEVEL_FULL,
                         .inputs = ONE("x", .distribution = {OPVET_NORMAL, 0, 1})});
    for (const char *at = listed.data; (at = strstr(at, "pattern=")); at++)
        assert_memory_equal(at, "pattern=usual ", 14);
    assert_true(case_count > 0);
}

TEST(a_case_depends_on_the_seed_and_not_on_its_neighbours) {
    const char *alone = arena_copy(&memory, walked(UNARY, (test){.shapes = LIST("7")}));
    assert_contains(walked(UNARY, (test){.shapes = LIST("3", "7")}), alone);
    assert_lacks(walked(UNARY, (test){.shapes = LIST("7"), .run.seed = 2}), alone);
}

TEST(a_call_gets_only_the_layouts_that_it_supports) {
    test given = {.level = LEVEL_FULL, .call = "f(a, b, y)", .requirement = "y.size == 35"};
    assert_contains(walked(BINARY, given), "shape=5x7:5x7");
    static const char *const extras[] = {"shape=5x1:1x7", "inplace:1", "strided:2"};
    for (int i = 0; i < 3; i++) {
        given.supports = 1U << i;
        walked(BINARY, given);
        for (int j = 0; j < 3; j++) assert_int_equal(!!strstr(listed.data, extras[j]), i == j);
    }
}

TEST(requires_leaves_cases_out_and_counts_them) {
    test given = {.shapes = LIST("4", "6", "8", "2x5"), .requirement = "x.size % 4 == 0"};
    assert_lacks(walked(UNARY, given), "shape=6");
    assert_true(case_count == 2 && left_out == 2);
    given.requirement = "x.shape[1] == 5";
    assert_contains(refused(UNARY, given), "(at shape=4)");
}

TEST(a_named_shape_that_does_not_fit_is_an_error) {
    assert_contains(refused(BINARY, (test){.shapes = LIST("3:4")}), "do not broadcast");
    assert_contains(refused(UNARY, (test){.shapes = LIST("3:3")}), "unary has 1 input");
    assert_contains(refused(BINARY, (test){.shapes = LIST("3:1"), .call = "f(a, b, y)"}),
                    "supports = broadcast");
    assert_contains(refused(UNARY, (test){.shapes = LIST("300"), .call = "f(y, (int8_t) y.size)"}),
                    "(at shape=300)");
    assert_contains(refused(UNARY, (test){.shapes = LIST("2"), .call = "y = f(x)"}), "one value");
    assert_contains(refused(UNARY, (test){.domains = ONE("x", .low = 1e39, .high = 1e40)}),
                    "a.ini:9: domain.x: no value");
    test given = {.shapes = LIST("3"), .attributes = ONE("axis", .items = LIST("1"))};
    assert_contains(refused(TOTAL, given), "total rejects this: no such axis");
    given.shapes = (strings){0};
    assert_contains(walked(TOTAL, given), "shape=5x7 attr.axis=1");
}

TEST(the_longest_sum_gets_only_sparse_terms) {
    test given = {.level = LEVEL_FULL, .call = "f(x, y)", .requirement = "x.size > 1 << 20"};
    assert_contains(walked(TOTAL, given), "pattern=sparse");
    assert_int_equal(case_count, 1);
    given.domains = (members)ONE("x", .low = 1, .high = 100);
    assert_string_equal(walked(TOTAL, given), "");
}

static bool check_every(void *context, planned *next) {
    uint64_t *covered = context;
    if (strcmp(next->item.pattern, PATTERN_EVERY) != 0) return false;
    assert_int_equal(next->item.origin, *covered);
    assert_true(plan_is_brief(&bound, next));
    *covered += next->tensors.largest;
    return true;
}

TEST(exhaustive_holds_every_bit_pattern) {
    static const opvet_dtype types[] = {OPVET_INT8, OPVET_FLOAT16, OPVET_FLOAT32, OPVET_FLOAT64};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        must_bind(UNARY, (test){.dtypes = {{types[i]}},
                                .level = LEVEL_EXHAUSTIVE,
                                .call = "f(x, y)",
                                .requirement = i ? "x.rank == 1" : "x.rank == 2"});
        uint64_t covered = 0;
        for (uint64_t entry = 0; entry < cases.entry_count; entry++)
            assert_true(plan_walk(&cases, entry, check_every, &covered, &left_out, &why));
        assert_int_equal(covered, i < 3 ? (uint64_t)1 << (8 << i) : 0);
    }
}

static bool keep_case(void *context, planned *next) {
    *(planned *)context = *next;
    return false;
}

TEST(exhaustive_holds_a_huge_tensor_or_a_visible_skip) {
    const struct {
        int op;
        bool skips;
        test given;
    } table[] = {{UNARY, false, {.call = "f(x, y, (size_t) y.size)"}},
                 {TOTAL, false, {0}},
                 {UNARY, true, {.call = "f(x, y, (int) y.size)"}},
                 {UNARY, true, {.requirement = "x.size < 100"}}};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        test given = table[i].given;
        given.level = LEVEL_EXHAUSTIVE;
        must_bind(table[i].op, given);
        planned last = {0};
        assert_true(plan_is_huge(&cases, cases.entry_count - 1));
        assert_true(plan_walk(&cases, cases.entry_count - 1, keep_case, &last, &left_out, &why));
        assert_int_equal(last.skip != NULL, table[i].skips);
        assert_true(shape_size(&last.item.form.inputs.each[0]) > (size_t)1 << 31);
    }
}

TEST(every_planned_case_can_be_replayed) {
    for (int op = UNARY; op <= TOTAL; op++) {
        walked(op, (test){.shapes = LIST("()", "0", "3x1x5"), .level = LEVEL_FULL});
        text again = {0};
        planned next;
        for (char *rest = arena_copy(&memory, listed.data); *rest; text_add(&again, "\n")) {
            assert_int_equal(plan_admit(&bound, strsep(&rest, "\n"), &next, &why), FIT_OK);
            case_write(&next.item, &again);
        }
        assert_string_equal(text_string(&again), listed.data);
        text_free(&again);
    }
}

TEST(a_replay_stays_within_the_test) {
    static const char *const table[][2] = {
        {"shape=3", "`requires`"},          {"variant=fats", "did you mean 'fast'"},
        {"pattern=odd", "unknown pattern"}, {"layout=inplace:0", "layout"},
        {"layout=offset:2", "layout"},      {"attr.axis=0", "no attribute"}};
    must_bind(UNARY, (test){.requirement = "x.size > 3"});
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        planned next;
        const char *encoded = arena_format(
            &memory, "op=unary device=cpu dtype=f32 shape=4 pattern=usual variant=fast %s",
            table[i][0]);
        assert_int_not_equal(plan_admit(&bound, encoded, &next, &why), FIT_OK);
        assert_contains(why.text, table[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(smoke_is_usual_inputs_on_the_fastest_variant),
        cmocka_unit_test(full_is_every_pattern_on_every_variant),
        cmocka_unit_test(given_inputs_replace_the_patterns),
        cmocka_unit_test(a_case_depends_on_the_seed_and_not_on_its_neighbours),
        cmocka_unit_test(a_call_gets_only_the_layouts_that_it_supports),
        cmocka_unit_test(requires_leaves_cases_out_and_counts_them),
        cmocka_unit_test(a_named_shape_that_does_not_fit_is_an_error),
        cmocka_unit_test(the_longest_sum_gets_only_sparse_terms),
        cmocka_unit_test(exhaustive_holds_every_bit_pattern),
        cmocka_unit_test(exhaustive_holds_a_huge_tensor_or_a_visible_skip),
        cmocka_unit_test(every_planned_case_can_be_replayed),
        cmocka_unit_test(a_replay_stays_within_the_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
