#include "judge/reference.h"

#include "fixture.h"

static const opvet_tile *script;

static opvet_status emit_script(const opvet_problem *asked, size_t first, size_t count,
                                opvet_sink *sink) {
    (void)first, (void)count;
    assert_null(asked->outputs[0].data);
    for (size_t i = 0; i < 3; i++) sink->emit(sink, &script[i]);
    return OPVET_OK;
}

static bool store(void) { return reference_store(&op, &problem, NULL, &output, &why); }

TEST(tiles_must_give_each_element_once) {
    static const struct {
        opvet_tile tiles[3];
        const char *defect;
    } rows[] = {
        {{{0, 6, 4, exact}, {0, 0, 1, exact}, {0, 1, 5, exact}}, NULL},
        {{{0}}, "exactly once"},
        {{{0, 0, 9, exact}}, "exactly once"},
        {{{0, 1, 9, exact}}, "exactly once"},
        {{{0, 0, 10, exact}, {0, 0, 10, exact}}, "exactly once"},
        {{{0, 0, 5, exact}, {0, 4, 5, exact}}, "exactly once"},
        {{{0, 0, 4, exact}, {0, 3, 1, exact}, {0, 5, 5, exact}}, "exactly once"},
        {{{0, 0, 11, exact}}, "past the end"},
        {{{0, 2, SIZE_MAX, exact}}, "past the end"},
        {{{1, 0, 10, exact}}, "does not exist"},
        {{{0, 0, 10, NULL, integers}}, "without `exact`"},
        {{{0, 0, 10, exact, .own_absolute = INFINITY}}, "own error"},
        {{{0, 0, 10, exact, .own_relative = NAN}}, "own error"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        set_up(OPVET_FLOAT32, 1, 10);
        op.ref = emit_script;
        script = rows[i].tiles;
        assert_int_equal(store(), !rows[i].defect);
        if (rows[i].defect) assert_contains(why.text, rows[i].defect);
    }
}

TEST(a_second_output_may_not_be_forgotten) {
    set_up(OPVET_FLOAT32, 1, 10);
    const opvet_tensor both[] = {output, output};
    opvet_problem wider = problem;
    wider.outputs = both, wider.output_count = 2;
    assert_false(reference_store(&op, &wider, NULL, both, &why));
    assert_contains(why.text, "exactly once");
}

TEST(results_are_stored_in_the_dtype) {
    set_up(OPVET_FLOAT32, 1, MOST);
    for (int i = 0; i < MOST; i++) exact[i] = i / 3.0, integers[i] = -i;
    assert_true(store());
    float stored[MOST];
    memcpy(stored, outputs, sizeof stored);
    for (int i = 0; i < MOST; i++) assert_near(stored[i], (float)(i / 3.0), 0);
    output.dtype = OPVET_INT64;
    assert_true(store());
    assert_memory_equal(outputs, integers, sizeof integers);
}

static int releases;

static opvet_status prepare_rows(const opvet_problem *asked, opvet_work *work) {
    if (dims[0] == 1) return hook_fail(asked->host, "no rows");
    *work = (opvet_work){(size_t)dims[0], 0, &releases};
    return OPVET_OK;
}

static void count_release(void *state) { ++*(int *)state; }

static opvet_status emit_rows(const opvet_problem *asked, size_t first, size_t count,
                              opvet_sink *sink) {
    assert_ptr_equal(asked->state, &releases);
    if (first == 3) return hook_fail(asked->host, "row 3");
    return emit_table(asked, first * 7, count * 7, sink);
}

TEST(prepare_chooses_the_unit_and_failures_keep_their_cause) {
    static const char *const causes[] = {"the `prepare` of table: no rows", NULL, NULL,
                                         "the `ref` of table: row 3"};
    for (int rows = 1; rows <= 4; rows++) {
        set_up(OPVET_FLOAT32, rows, 7);
        op.prepare = prepare_rows, op.release = count_release, op.ref = emit_rows;
        assert_int_equal(store(), !causes[rows - 1]);
        if (causes[rows - 1]) assert_string_equal(why.text, causes[rows - 1]);
        assert_int_equal(releases, rows - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_must_give_each_element_once),
        cmocka_unit_test(a_second_output_may_not_be_forgotten),
        cmocka_unit_test(results_are_stored_in_the_dtype),
        cmocka_unit_test(prepare_chooses_the_unit_and_failures_keep_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
