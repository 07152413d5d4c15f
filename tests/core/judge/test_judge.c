#include "fixture.h"

TEST(one_bad_element_is_found_anywhere) {
    static const size_t places[] = {0, 7, 1023, 1024, 16383, 16384, MOST - 4};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        set_up(OPVET_FLOAT32, 1, MOST - 3);
        exact[places[i]] = 1;
        give(places[i], 1 + 0x3p-23);
        hearing matter = hearing_of(PLAIN, "f32");
        matter.finds_worst = true;
        verdict found = heard(&matter, 1 + i % 4);
        assert_int_equal(found.wrong[0].count, 1);
        assert_int_equal(found.wrong[0].first, places[i]);
        assert_int_equal(found.worst, places[i]);
        assert_near(found.wrong[0].exact, 1, 0);
        assert_near(found.wrong[0].limit, 0x1p-24, 1e-30);
        assert_near(found.max_ulp, 3, 0);
    }
}

TEST(findings_do_not_depend_on_the_threads) {
    set_up(OPVET_INT16, 400, 100);
    for (size_t i = 106; i < MOST; i += 50) integers[i] = (int64_t)i % 1000;
    hearing matter = hearing_of(PLAIN, "f32");
    for (size_t width = 1; width <= 4; width++) {
        finding found = heard(&matter, width).wrong[0];
        assert_true(found.count == 798 && found.first == 106 && found.last == 39956);
        assert_true(found.step == 50 && found.first_column == 6 && found.last_column == 56);
        assert_int_equal(found.integer, 106);
    }
}

TEST(poison_tells_unwritten_from_wrong) {
    set_up(OPVET_FLOAT32, 1, 4);
    const uint32_t bits[] = {0, 0x7fc00000, 0x7fa5a5a5, 0x7fa5a5a5};
    memcpy(outputs, bits, sizeof bits);
    hearing matter = hearing_of(PLAIN, "f32");
    matter.poison[0] = 0x7fa5a5a5;
    assert_int_equal(heard(&matter, 1).wrong[0].count, 3);
    matter.is_poisoned[0] = true;
    verdict found = heard(&matter, 1);
    assert_true(found.wrong[0].count == 1 && found.wrong[0].first == 1 && found.saw_nan);
    assert_true(found.unwritten[0].count == 2 && found.unwritten[0].first == 2);
}

TEST(the_references_own_error_widens_every_limit) {
    set_up(OPVET_FLOAT64, 1, 1);
    exact[0] = 1;
    give(0, 1 + 0x1p-51);
    const test rules[] = {PLAIN, {.ulp = {true, 1}}, {.rtol = {true, 0}}};
    for (size_t i = 0; i < 2 * COUNT_OF(rules); i++) {
        own_relative = i % 2 ? 0x1p-51 : 0;
        hearing matter = hearing_of(rules[i / 2], "f64");
        assert_int_equal(heard(&matter, 1).wrong[0].count, !(i % 2));
    }
}

TEST(a_tolerance_that_passes_zeros_is_noticed) {
    set_up(OPVET_FLOAT32, 1, MOST);
    give(MOST - 1, exact[MOST - 1] = 0.25);
    hearing loose = hearing_of((test){.atol = {true, 0.5}}, "f32");
    hearing tight = hearing_of((test){.atol = {true, 0.1}}, "f32");
    assert_true(heard(&loose, 2).expects_nonzero && !heard(&loose, 2).rejects_zeros);
    assert_true(heard(&tight, 2).rejects_zeros);
}

static size_t accused = 2;

static opvet_status share_accused(const opvet_problem *asked, opvet_work *work) {
    (void)asked;
    work->state = &accused;
    return OPVET_OK;
}

static void accuse_one(const opvet_problem *asked, const opvet_tile *tile, bool *wrong) {
    assert_ptr_equal(asked->state, &accused);
    assert_ptr_equal(asked->outputs[0].data, outputs);
    for (size_t i = 0; i < tile->count; i++) wrong[i] = tile->first + i == accused;
}

TEST(an_operators_compare_has_the_last_word_and_the_prepared_state) {
    for (int given = 0; given < 2; given++) {
        set_up(OPVET_FLOAT32, 1, 5);
        op.prepare = share_accused, op.compare = accuse_one;
        give(4, given);
        hearing matter = hearing_of(PLAIN, "f32");
        finding found = heard(&matter, 1).wrong[0];
        assert_true(found.count == 1 && found.first == accused);
    }
}

static void forgive_the_first(const opvet_problem *asked, const opvet_tile *tile, bool *wrong) {
    (void)asked;
    wrong[0] &= tile->first > 0;
}

TEST(a_forgiven_element_is_not_the_worst) {
    set_up(OPVET_INT32, 1, 5);
    op.traits = OPVET_FORGIVES, op.compare = forgive_the_first;
    integers[0] = 1000;
    hearing matter = hearing_of(PLAIN, "f32");
    assert_int_equal(heard(&matter, 1).wrong[0].count, 0);
    assert_near(heard(&matter, 1).max_ulp, 0, 0);
    integers[3] = 2;
    assert_near(heard(&matter, 1).max_ulp, 2, 0);
}

static void give_up(const opvet_problem *asked, const opvet_tile *tile, bool *wrong) {
    wrong[tile->count - 1] = true;
    (asked->host->fail)(asked->host, "out of memory");
}

TEST(a_compare_that_fails_gives_no_verdict) {
    set_up(OPVET_INT32, 1, 5);
    op.compare = give_up;
    hearing matter = hearing_of(PLAIN, "f32");
    verdict unused;
    assert_false(judge(&matter, NULL, &unused, &why));
    assert_contains(why.text, "out of memory");
}

TEST(an_error_of_many_ulps_comes_with_its_share_of_the_limit) {
    set_up(OPVET_FLOAT32, 1, MOST);
    exact[5] = 1, error[5] = 0x1p-20;
    give(5, 1 + 0x1p-22);
    hearing matter = hearing_of(PLAIN, "f32");
    assert_near(heard(&matter, 1).limit_share, 0, 0);
    exact[MOST - 2] = 0x1p-30, error[MOST - 2] = 0x1p-20;
    give(MOST - 2, 0x1p-30 + 0x1p-22);
    for (size_t width = 1; width <= 4; width++) {
        assert_near(heard(&matter, width).max_ulp, 0x1p31, 0);
        assert_near(heard(&matter, width).limit_share, 0.25, 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_bad_element_is_found_anywhere),
        cmocka_unit_test(findings_do_not_depend_on_the_threads),
        cmocka_unit_test(poison_tells_unwritten_from_wrong),
        cmocka_unit_test(the_references_own_error_widens_every_limit),
        cmocka_unit_test(a_tolerance_that_passes_zeros_is_noticed),
        cmocka_unit_test(an_operators_compare_has_the_last_word_and_the_prepared_state),
        cmocka_unit_test(a_forgiven_element_is_not_the_worst),
        cmocka_unit_test(a_compare_that_fails_gives_no_verdict),
        cmocka_unit_test(an_error_of_many_ulps_comes_with_its_share_of_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
