/* cum_sum. */
#include "plugins/support/plain_rows.h"
#include "plugins/support/verdicts.h"

#define PLUGIN BUILTIN_PLUGIN("cum_sum")

static void running_sum(plain_row *row) {
    long double sum = 0;
    for (size_t i = 0; i < row->n; i++) row->out[0][i] = sum += row->in[0][i];
    row->out[0][row->n] = sum; /* where a dropped term's result goes */
}

TEST(the_plain_formula_passes_and_its_flaws_fail) {
    check_formula(PLUGIN, "cum_sum", running_sum, ALONG_AN_AXIS, COUNT_OF(ALONG_AN_AXIS));
}

TEST(worked_examples) {
    static const example table[] = {
        {"cum_sum 3 attr.exclusive=true", "1 2 4", "0 1 3", "1 3 7"},
        {"cum_sum 3 attr.reverse=true", "1 2 4", "7 6 4", "4 6 7"},
        {"cum_sum 3x2 attr.axis=0 attr.reverse=true attr.exclusive=true", "1 10 2 20 4 40",
         "6 60 4 40 0 0", "7 70 6 60 4 40"},
        {"cum_sum 4", "1 inf 1 -inf", "1 inf inf nan", "1 inf nan nan | nan nan nan nan"},
        {"cum_sum 2", "1 1e10", "1 1e10", "0 1e10"},
        {"cum_sum 2", "9007199254740992 1", "9007199254740992 9007199254740993",
         "9007199254740992 9007199254740992", OPVET_INT64},
        {"cum_sum 2", "2147483647 1", "2147483647 -2147483648", "2147483647 2147483647",
         OPVET_INT32},
    };
    check_examples(PLUGIN, table, COUNT_OF(table));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_formula_passes_and_its_flaws_fail),
        cmocka_unit_test(worked_examples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
