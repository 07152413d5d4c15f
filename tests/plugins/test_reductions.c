/* The reductions that do arithmetic, and with them the kit's folds. */
#include "plugins/support/plain_rows.h"
#include "plugins/support/verdicts.h"

#define PLUGIN BUILTIN_PLUGIN("reductions")

#define PLAIN(name, start, step, result)                                                           \
    static void name(plain_row *row) {                                                             \
        long double total = (start);                                                               \
        for (size_t i = 0; i < row->n; i++) {                                                      \
            long double x = row->in[0][i];                                                         \
            total = (step);                                                                        \
        }                                                                                          \
        row->out[0][0] = (result);                                                                 \
    }

PLAIN(sum, 0, total + x, total)
PLAIN(mean, 0, total + x, total / row->n)
PLAIN(l1, 0, total + fabsl(x), total)
PLAIN(sum_square, 0, total + x * x, total)
PLAIN(l2, 0, total + x * x, sqrtl(total))
PLAIN(prod, 1, (total * x), total)
PLAIN(log_sum_exp, 0, total + expl(x), logl(total))

TEST(the_plain_formulas_pass_and_their_flaws_fail) {
    static const struct {
        const char *op;
        plain_formula *formula;
    } table[] = {{"reduce_sum", sum},
                 {"reduce_mean", mean},
                 {"reduce_l1", l1},
                 {"reduce_sum_square", sum_square},
                 {"reduce_l2", l2},
                 {"reduce_prod", prod},
                 {"reduce_log_sum_exp", log_sum_exp}};
    static const row_layout several[] = {{"9x3x5 attr.axis=[1,2]", 15, 1, 1},
                                         {"7x11x3 attr.axis=[1,0] attr.keepdims=true", 77, 3, 1},
                                         {"2x66000", 132000, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        check_formula(PLUGIN, table[i].op, table[i].formula, ALONG_AN_AXIS,
                      COUNT_OF(ALONG_AN_AXIS));
        check_formula(PLUGIN, table[i].op, table[i].formula, several, COUNT_OF(several));
    }
}

TEST(worked_examples) {
    static const example table[] = {
        {"reduce_sum 2x2x2 attr.axis=[0,2]", "1 2 3 4 5 6 7 8", "14 22", "10 26"},
        {"reduce_sum 3", "1e10 1 -1e10", "1 | 0", "1e5"},
        {"reduce_sum 2x2 attr.axis=1", "inf 1 inf -inf", "inf nan", "nan nan | inf inf"},
        {"reduce_sum 0", "", "0", "nan"},
        {"reduce_sum 2", "9007199254740993 -2", "9007199254740991", "9007199254740990",
         OPVET_INT64},
        {"reduce_sum 2", "2147483647 1", "-2147483648", "2147483647", OPVET_INT32},
        {"reduce_mean 0", "", "nan", "0"},
        {"reduce_l1 2", "-3 4", "7", "1"},
        {"reduce_l2 2", "-3 4", "5", "25"},
        {"reduce_l2 1", "1e-30", "1e-30 | 0", "1e-29"},
        {"reduce_sum_square 2", "-3 4", "25", "25.0001"},
        {"reduce_prod 0", "", "1", "0"},
        {"reduce_prod 2x2 attr.axis=1", "-3 4 0 inf", "-12 nan", "12 nan | -12 0"},
        {"reduce_log_sum_exp 2", "1000 1000", "1000.69315", "inf | 1000"},
        {"reduce_log_sum_exp 3x2 attr.axis=1", "-inf -inf inf 1 inf nan", "-inf inf nan",
         "nan inf nan | -inf nan nan | -inf inf inf"},
        {"reduce_log_sum_exp 0", "", "-inf", "0"},
    };
    check_examples(PLUGIN, table, COUNT_OF(table));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_formulas_pass_and_their_flaws_fail),
        cmocka_unit_test(worked_examples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
