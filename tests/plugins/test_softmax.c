/* softmax, log_softmax and softmax_grad, and with them the kit's rows and panels. */
#include "plugins/support/plain_rows.h"
#include "plugins/support/verdicts.h"

#define PLUGIN BUILTIN_PLUGIN("softmax")

static void softmax(plain_row *row) {
    long double sum = 0;
    for (size_t i = 0; i < row->n; i++) sum += row->out[0][i] = expl(row->in[0][i]);
    for (size_t i = 0; i < row->n; i++) row->out[0][i] /= sum;
}

static void log_softmax(plain_row *row) {
    softmax(row);
    for (size_t i = 0; i < row->n; i++) row->out[0][i] = logl(row->out[0][i]);
}

static void softmax_grad(plain_row *row) {
    long double sum = 0;
    for (size_t i = 0; i < row->n; i++) sum += row->in[0][i] * row->in[1][i];
    for (size_t i = 0; i < row->n; i++) row->out[0][i] = row->in[0][i] * (row->in[1][i] - sum);
}

TEST(the_plain_formulas_pass_and_their_flaws_fail) {
    check_formula(PLUGIN, "softmax", softmax, ALONG_AN_AXIS, COUNT_OF(ALONG_AN_AXIS));
    check_formula(PLUGIN, "log_softmax", log_softmax, ALONG_AN_AXIS, COUNT_OF(ALONG_AN_AXIS));
    check_formula(PLUGIN, "softmax_grad", softmax_grad, ALONG_AN_AXIS, COUNT_OF(ALONG_AN_AXIS));
}

TEST(worked_examples) {
    static const example table[] = {
        {"softmax 2", "0 1.0986123", "0.25 0.75", "0.25001 0.74999"},
        {"softmax 2x2 attr.axis=0", "1e30 -5 1e30 -inf", "0.5 1 0.5 0",
         "1 1 0 0 | 0.5 1 0.5 1e-30"},
        {"softmax 2", "-inf -inf", "nan nan | 0 0", "0.5 0.5 | 1 0"},
        {"softmax 3", "1 inf -inf", "nan nan nan | 0 nan 0", "0 0 0 | 1 nan 0"},
        {"softmax 2x2", "1 nan 1 inf", "nan nan 0 nan", "0 nan 0 nan | nan 0 nan nan"},
        {"log_softmax 2", "0 1.0986123", "-1.3862944 -0.28768207", "-1.3863 -0.2877"},
        {"log_softmax 2", "0 -1000", "0 -1000", "0 -inf"},
        {"log_softmax 2", "-inf -inf", "nan nan | -inf -inf", "0 0"},
        {"softmax_grad 2", "0.25 0.75; 4 0", "0.75 -0.75", "0.75 0"},
        {"softmax_grad 2", "0.5 0.5; inf 0", "nan -inf | nan nan", "nan 0 | nan inf"},
    };
    check_examples(PLUGIN, table, COUNT_OF(table));
}

TEST(bad_shapes_are_named) {
    assert_rejected(PLUGIN, "softmax 2x3 attr.axis=2", "axis 2 is out of range");
    assert_rejected(PLUGIN, "softmax ()", "rank 0");
    assert_rejected(PLUGIN, "softmax_grad 2x3:3", "dy must have the shape of y");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_formulas_pass_and_their_flaws_fail),
        cmocka_unit_test(worked_examples),
        cmocka_unit_test(bad_shapes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
