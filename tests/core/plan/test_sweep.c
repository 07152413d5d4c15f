#include "plan/sweep.h"

#include "fixture.h"

static strings entries;
static form forms[2000];

static void sweep(const opvet_operator *op) {
    entries = (strings){0};
    must_bind(strcmp(op->name, "binary") == 0 ? BINARY : UNARY, (test){.shapes = LIST("1")});
    subject of_op = bound;
    of_op.op = op;
    sweep_shapes(&memory, &of_op, &entries);
    assert_true(entries.count <= COUNT_OF(forms));
    for (size_t i = 0; i < entries.count; i++) {
        assert_true(case_parse_form(entries.items[i], &forms[i], &why));
        assert_int_equal(strings_find(&entries, entries.items[i]), i);
    }
}

/* Whether a shape of this rank, with no other dimension under `others`, has the length on `axis`.
 */
static bool has(int32_t rank, int32_t axis, int64_t length, int64_t others) {
    for (size_t i = 0; i < entries.count; i++) {
        const opvet_shape *shape = &forms[i].inputs.each[0];
        bool fits = shape->rank == rank;
        for (int32_t j = 0; fits && j < rank; j++)
            fits = j == axis ? shape->dims[j] == length : shape->dims[j] >= others;
        if (fits) return true;
    }
    return false;
}

TEST(the_sweep_holds_what_level_full_promises) {
    for (int op = UNARY; op <= TOTAL; op++) {
        sweep(&OPERATORS[op]);
        for (int length = 0; length <= 131; length++)
            assert_true(has(1, 0, length, 0) && has(2, 1, length, 2));
        for (int k = 8; k <= 16; k++)
            for (int length = (1 << k) - 1; length <= (1 << k) + 1; length++)
                assert_true(has(1, 0, length, 0) && (k > 12 || has(2, 1, length, 2)));
        for (int rank = 0; rank <= 8; rank++) assert_true(has(rank, -1, 0, 1));
        for (int rank = 2; rank <= 4; rank++)
            for (int axis = 0; axis < rank; axis++)
                assert_true(has(rank, axis, 0, 2) && has(rank, axis, 1, 2));
        assert_true(has(1, -1, 0, (1 << 20) + 1) && (op != TOTAL || has(1, 0, (1 << 17) + 1, 0)));
    }
}

TEST(each_input_broadcasts_where_the_operator_does) {
    opvet_operator op = OPERATORS[BINARY];
    static const char *const pairs[] = {"131:1", "1:131", "5x7:()", "5x1:1x7", "3:1025x3"};
    for (int same = 0; same < 2; same++) {
        op.traits = same ? OPVET_SAME_SHAPES : 0;
        sweep(&op);
        for (size_t i = 0; i < COUNT_OF(pairs); i++)
            assert_int_equal(strings_find(&entries, pairs[i]) < 0, same);
    }
}

static void own_cases(opvet_sweep *into) {
    into->add(into, "%dx3 attr.axis=0", 999);
    into->add_standard(into);
    into->add(into, "16");
}

TEST(an_operator_may_add_its_own) {
    sweep(&OPERATORS[TOTAL]);
    size_t standard = entries.count;
    opvet_operator op = OPERATORS[TOTAL];
    op.cases = own_cases;
    sweep(&op);
    assert_int_equal(entries.count, standard + 1);
    assert_string_equal(entries.items[0], "999x3 attr.axis=0");
}

static void cases_in_three_forms(opvet_sweep *into) {
    for (int turn = 0; into->wants(into, turn, 3); turn++) into->add(into, "%dx7", 2 + turn);
}

TEST(a_size_comes_in_the_first_form_that_the_test_takes) {
    static const char *const table[][2] = {
        {NULL, "2x7"}, {"x.rows > 2", "3x7"}, {"x.rows > 3", "4x7"}};
    opvet_operator op = OPERATORS[UNARY];
    op.cases = cases_in_three_forms;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        must_bind(UNARY, (test){.shapes = LIST("1"), .requirement = table[i][0]});
        bound.op = &op;
        entries = (strings){0};
        sweep_shapes(&memory, &bound, &entries);
        assert_string_equal(entries.items[0], "2x7");
        assert_int_equal(strings_find(&entries, table[i][1]), entries.count - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sweep_holds_what_level_full_promises),
        cmocka_unit_test(each_input_broadcasts_where_the_operator_does),
        cmocka_unit_test(an_operator_may_add_its_own),
        cmocka_unit_test(a_size_comes_in_the_first_form_that_the_test_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
