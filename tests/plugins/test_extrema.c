/* reduce_max, reduce_min, arg_max, arg_min and top_k. */
#include "plugins/support/plain_rows.h"
#include "plugins/support/verdicts.h"

#define PLUGIN BUILTIN_PLUGIN("extrema")

static size_t best_place(const plain_row *row, int sign) {
    size_t best = 0;
    for (size_t i = 1; i < row->n; i++)
        if (sign * row->in[0][i] > sign * row->in[0][best]) best = i;
    return best;
}

static void maximum(plain_row *row) { row->out[0][0] = row->in[0][best_place(row, 1)]; }
static void minimum(plain_row *row) { row->out[0][0] = row->in[0][best_place(row, -1)]; }
static void arg_max(plain_row *row) { row->out[0][0] = best_place(row, 1); }
static void arg_min(plain_row *row) { row->out[0][0] = best_place(row, -1); }

static void top_three(plain_row *row) {
    for (size_t i = 0; i < 3; i++) {
        size_t best = best_place(row, 1);
        row->out[0][i] = row->in[0][best];
        row->out[1][i] = best;
        row->in[0][best] = -INFINITY;
    }
    for (size_t i = 0; i < 3; i++) row->in[0][(size_t)row->out[1][i]] = row->out[0][i];
}

TEST(the_plain_formulas_pass_and_their_flaws_fail) {
    size_t count = COUNT_OF(ALONG_AN_AXIS);
    check_formula(PLUGIN, "reduce_max", maximum, ALONG_AN_AXIS, count);
    check_formula(PLUGIN, "reduce_min", minimum, ALONG_AN_AXIS, count);
    check_formula(PLUGIN, "arg_max", arg_max, ALONG_AN_AXIS, count);
    check_formula(PLUGIN, "arg_min", arg_min, ALONG_AN_AXIS, count);
    check_layout(PLUGIN, "arg_max", arg_max, &(row_layout){"2x66000", 132000, 1, 1}, OPVET_FLOAT32,
                 NO_FLAW);
    row_layout layouts[COUNT_OF(ALONG_AN_AXIS)];
    char asked[COUNT_OF(ALONG_AN_AXIS)][64];
    for (size_t i = 0; i < count; i++) {
        layouts[i] = ALONG_AN_AXIS[i];
        snprintf(asked[i], sizeof asked[i], "%s attr.k=3", layouts[i].asked);
        layouts[i].asked = asked[i];
    }
    check_formula(PLUGIN, "top_k", top_three, layouts, count);
}

TEST(values_allow_each_sound_answer_and_no_other) {
    static const example table[] = {
        {"reduce_max 3", "2 nan 1", "nan | 2", "1 | inf"},
        {"reduce_min 2x2x2 attr.axis=[0,2]", "5 nan 3 4 1 6 7 8", "nan 3 | 1 3", "3 3 | 5 3"},
        {"reduce_max 2", "nan nan", "nan | -inf", "inf | 0"},
        {"reduce_max 2", "-0 0", "0 | -0", "1e-45"},
        {"reduce_max 2", "-0 -1", "-0", "0"},
        {"reduce_max 2", "1 2", "2", "nan | 2.0000002"},
        {"reduce_max 0", "", "-inf", "0"},
        {"reduce_min 0", "", "inf", "0"},
        {"reduce_max 0", "", "-128", "0", OPVET_INT8},
        {"reduce_min 0", "", "255", "127", OPVET_UINT8},
        {"reduce_min 0", "", "1", "0", OPVET_BOOL},
        {"reduce_max 2", "9007199254740992 9007199254740993", "9007199254740993",
         "9007199254740992", OPVET_INT64},
    };
    check_examples(PLUGIN, table, COUNT_OF(table));
}

TEST(places_allow_each_sound_answer_and_no_other) {
    static const example table[] = {
        {"arg_max 4", "7 1 7 7", "0 | 2 | 3", "1 | 4 | -1"},
        {"arg_max 4 attr.ties=first", "1 7 7 7", "1", "2 | 3"},
        {"arg_min 4 attr.ties=last", "0 -0 0 7", "2", "0 | 1"},
        {"arg_max 2x2", "1 2 4 3", "2", "0"},
        {"arg_max 4", "1 nan 2 nan", "1 | 3 | 2", "0"},
        {"arg_min 5 attr.ties=last", "1 nan 1 nan 2", "3 | 2", "0 | 1 | 4"},
        {"arg_max 2", "-inf -inf", "0 | 1", "2"},
        {"arg_min 2 attr.ties=first", "2147483647 2147483647", "0", "1", OPVET_INT32},
    };
    check_examples(PLUGIN, table, COUNT_OF(table));
}

TEST(top_k_allows_each_sound_answer_and_no_other) {
    static const example table[] = {
        {"top_k 4 attr.k=2", "5 9 5 1", "9 5; 1 0 | 9 5; 1 2",
         "5 9; 0 1 | 9 5; 1 3 | 9 1; 1 3 | 9 5; 1 4"},
        {"top_k 3 attr.k=2", "7 7 7", "7 7; 0 1 | 7 7; 2 0", "7 7; 0 0 | 7 7; 0 -1"},
        {"top_k 4 attr.k=2 attr.sorted=false", "5 9 6 1", "9 6; 1 2 | 6 9; 2 1",
         "6 9; 1 2 | 5 9; 0 1"},
        {"top_k 3x2 attr.k=1 attr.axis=0 attr.largest=false", "3 1 2 1 2 5", "2 1; 1 0 | 2 1; 2 1",
         "2 1; 1 2"},
        {"top_k 3 attr.k=2", "1 nan 2", "nan 2; 1 2 | 2 1; 2 0", "2 nan; 2 1 | nan 1; 1 0"},
        {"top_k 2", "-0 0", "-0; 0 | 0; 1", "1; 0"},
        {"top_k 2", "9007199254740992 9007199254740993", "9007199254740993; 1",
         "9007199254740992; 0", OPVET_INT64},
    };
    check_examples(PLUGIN, table, COUNT_OF(table));
}

TEST(bad_attributes_are_named) {
    assert_rejected(PLUGIN, "arg_max 2x3 attr.axis=[0,1]", "one axis, or none");
    assert_rejected(PLUGIN, "arg_min 2x0 attr.axis=1", "an empty row");
    assert_rejected(PLUGIN, "top_k 2x3 attr.k=4", "k is 4, and a row has 3 elements");
    assert_rejected(PLUGIN, "top_k 2x3 attr.k=-1", "k is -1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_formulas_pass_and_their_flaws_fail),
        cmocka_unit_test(values_allow_each_sound_answer_and_no_other),
        cmocka_unit_test(places_allow_each_sound_answer_and_no_other),
        cmocka_unit_test(top_k_allows_each_sound_answer_and_no_other),
        cmocka_unit_test(bad_attributes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
