#include "support/check.h"

#include "model/hook.h"
#include "worker/kept_inputs.h"

enum { COUNT = 100 };

static hook_host services = {{.fail = hook_fail}};
static size_t draws;
static kept_set *set;
static uint32_t skipped;

static opvet_status count_draws(const opvet_problem *problem, const opvet_fill *fill) {
    (void)problem;
    draws += fill->input == 0;
    return OPVET_DECLINED;
}

/* Whether the inputs were drawn. Either way they must be those that supply_fill gives. */
static bool is_drawn(kept_inputs *kept, int64_t length, const char *name, uint64_t seed) {
    static const opvet_operator op = {"pair", .inputs = {{"a"}, {"b"}}, .gen = count_draws};
    static const input_source sources[2];
    float values[2][COUNT] = {0}, got[2][COUNT];
    const opvet_tensor tensors[] = {{values[0], 1, 0, 1, OPVET_FLOAT32, &length},
                                    {values[1], 1, 0, 1, OPVET_FLOAT32, &length}};
    const opvet_problem problem = {&services.services, OPVET_FLOAT32, 2, 0, tensors};
    const supply from = {&op,   &problem, sources, dtype_find(OPVET_FLOAT32)->format,
                         false, name,     seed};
    const form shaped = {{2, {{1, {length}}, {1, {length}}}}};
    pool *threads = pool_new(1);
    cause why;
    draws = 0;
    assert_true(kept_inputs_fill(kept, &shaped, &from, skipped, threads, &set, &why));
    bool was_drawn = draws > 0;
    memcpy(got, values, sizeof got);
    memset(values, 0, sizeof values);
    assert_true(supply_fill(&from, skipped, threads, &why));
    assert_memory_equal(got, values, sizeof got);
    pool_free(threads);
    return was_drawn;
}

TEST(only_the_same_form_pattern_and_seed_are_copied) {
    kept_inputs kept = {0};
    assert_true(is_drawn(&kept, COUNT, "usual", 1));
    assert_true(is_drawn(&kept, COUNT, "usual", 2));
    assert_true(is_drawn(&kept, COUNT, "dense", 1));
    assert_false(is_drawn(&kept, COUNT, "usual", 1));
    assert_false(is_drawn(&kept, COUNT, "dense", 1));
    assert_true(is_drawn(&kept, COUNT - 1, "usual", 1));
    kept_inputs_forget(&kept);
    assert_true(is_drawn(&kept, COUNT - 1, "usual", 1));
    assert_false(is_drawn(&kept, COUNT - 1, "usual", 1));
    kept_inputs_free(&kept);
}

TEST(when_it_is_full_the_first_sets_stay) {
    kept_inputs kept = {0};
    for (uint64_t seed = 0; seed <= KEPT_INPUTS_SETS; seed++)
        assert_true(is_drawn(&kept, COUNT, "usual", seed));
    assert_true(is_drawn(&kept, COUNT, "usual", KEPT_INPUTS_SETS));
    assert_null(set);
    assert_false(is_drawn(&kept, COUNT, "usual", 0));
    kept_inputs_free(&kept);
}

TEST(a_pass_is_recalled_for_the_same_inputs_and_outputs_alone) {
    kept_inputs kept = {0};
    verdict heard = {0};
    is_drawn(&kept, COUNT, "usual", 1);
    kept_set_note(set, 7, &(verdict){.max_ulp = 0.25, .saw_nan = true});
    kept_set_note(set, 8, &(verdict){.wrong[1].count = 1});
    kept_set_note(set, 9, &(verdict){.unwritten[0].count = 1});
    is_drawn(&kept, COUNT, "usual", 2);
    assert_false(kept_set_recall(set, 7, &heard));
    is_drawn(&kept, COUNT, "usual", 1);
    assert_false(kept_set_recall(set, 8, &heard) || kept_set_recall(set, 9, &heard));
    assert_true(kept_set_recall(set, 7, &heard) && heard.max_ulp == 0.25 && heard.saw_nan);
    is_drawn(&kept, COUNT - 1, "usual", 1);
    assert_false(kept_set_recall(set, 7, &heard));
    kept_inputs_free(&kept);
}

TEST(a_skipped_input_is_left_alone_and_has_passes_of_its_own) {
    kept_inputs kept = {0};
    verdict heard = {0};
    is_drawn(&kept, COUNT, "usual", 1);
    kept_set_note(set, 7, &heard);
    skipped = 2;
    assert_true(is_drawn(&kept, COUNT, "usual", 2));
    assert_null(set);
    assert_false(is_drawn(&kept, COUNT, "usual", 1));
    assert_false(kept_set_recall(set, 7, &heard));
    kept_set_note(set, 8, &heard);
    assert_true(kept_set_recall(set, 8, &heard));
    skipped = 0;
    is_drawn(&kept, COUNT, "usual", 1);
    assert_true(kept_set_recall(set, 7, &heard) && !kept_set_recall(set, 8, &heard));
    kept_inputs_free(&kept);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pass_is_recalled_for_the_same_inputs_and_outputs_alone),
        cmocka_unit_test(a_skipped_input_is_left_alone_and_has_passes_of_its_own),
        cmocka_unit_test(only_the_same_form_pattern_and_seed_are_copied),
        cmocka_unit_test(when_it_is_full_the_first_sets_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
