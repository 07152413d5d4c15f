/* The norms and their gradients. */
#include "plugins/support/plain_rows.h"
#include "plugins/support/verdicts.h"

#define PLUGIN BUILTIN_PLUGIN("norms")

/* Leaves the normalised x in out[1], and returns its factor. */
static long double normalise(plain_row *row, bool is_centred) {
    long double sum = 0, squares = 0, *h = row->out[1];
    for (size_t i = 0; is_centred && i < row->n; i++) sum += row->in[0][i];
    for (size_t i = 0; i < row->n; i++) h[i] = row->in[0][i] - sum / row->n;
    for (size_t i = 0; i < row->n; i++) squares += h[i] * h[i];
    long double r = 1 / sqrtl(squares / row->n + 1e-5);
    for (size_t i = 0; i < row->n; i++) h[i] *= r;
    return r;
}

static void layer_norm(plain_row *row) {
    normalise(row, true);
    for (size_t i = 0; i < row->n; i++)
        row->out[0][i] = row->out[1][i] * row->in[1][i] + row->in[2][i];
}

static void rms_norm(plain_row *row) {
    normalise(row, false);
    for (size_t i = 0; i < row->n; i++) row->out[0][i] = row->out[1][i] * row->in[1][i];
}

static void gradient(plain_row *row, bool is_centred) {
    long double r = normalise(row, is_centred), sum = 0, dot = 0, *g = row->out[0];
    for (size_t i = 0; i < row->n; i++) {
        g[i] = row->in[1][i] * row->in[2][i];
        sum += is_centred * g[i];
        dot += g[i] * row->out[1][i];
    }
    for (size_t i = 0; i < row->n; i++) g[i] = r * (g[i] - (sum + row->out[1][i] * dot) / row->n);
}

static void layer_norm_grad(plain_row *row) { gradient(row, true); }

static void rms_norm_grad(plain_row *row) { gradient(row, false); }

static void batch_norm(plain_row *row) {
    row->out[0][0] = (row->in[0][0] - row->in[3][0]) / sqrtl(row->in[4][0] + 1e-5) * row->in[1][0] +
                     row->in[2][0];
}

TEST(the_plain_formulas_pass_and_their_flaws_fail) {
    static const row_layout trailing[] = {{"70x7", 7, 1, 1},
                                          {"300x3x5 attr.axis=1", 15, 1, 1},
                                          {"45x51", 51, 1, 1},
                                          {"19x4099", 4099, 1, 1},
                                          {"3x700 attr.axis=0", 2100, 1, 1}};
    check_formula(PLUGIN, "layer_norm", layer_norm, trailing, COUNT_OF(trailing));
    check_formula(PLUGIN, "rms_norm", rms_norm, trailing, COUNT_OF(trailing));
    check_formula(PLUGIN, "layer_norm_grad", layer_norm_grad, trailing, COUNT_OF(trailing));
    check_formula(PLUGIN, "rms_norm_grad", rms_norm_grad, trailing, COUNT_OF(trailing));

    static const row_layout groups[] = {{"3x6x5 attr.num_groups=3", 10, 1, 5},
                                        {"300x15 attr.num_groups=3", 5, 1, 1},
                                        {"40x7x3x3", 63, 1, 9},
                                        {"5x6x37x37 attr.num_groups=2", 4107, 1, 1369}};
    check_formula(PLUGIN, "group_norm", layer_norm, groups, COUNT_OF(groups));

    static const row_layout channels[] = {
        {"3x6x5", 1, 1, 5}, {"300x13", 1, 1, 1}, {"3000x1", 1, 1, 1}, {"5x6x37x37", 1, 1, 1369}};
    check_formula(PLUGIN, "batch_norm", batch_norm, channels, COUNT_OF(channels));
}

TEST(worked_examples) {
    static const example table[] = {
        {"layer_norm 2 attr.epsilon=3", "1 3; 2 4; 10 20", "9 22", "9.106 21.79 | 8 24"},
        {"layer_norm 2", "1 inf; 1 1; 0 0", "nan nan", "-inf nan | 0 0"},
        {"rms_norm 2 attr.epsilon=0", "1 7; 5 10", "1 14", "1.00001 14"},
        {"rms_norm 2", "1 inf; 1 1", "0 nan", "nan nan"},
        {"group_norm 1x2x2 attr.num_groups=2 attr.epsilon=3", "1 3 7 5; 2 4; 10 20", "9 11 22 18",
         "9 22 11 18"},
        {"batch_norm 1x2x1 attr.epsilon=1", "5 7; 2 4; 10 20; 1 3; 3 15", "14 24", "14 24.0001"},
        {"layer_norm_grad 2 attr.epsilon=3", "1 3; 2 1; 4 0", "1.5 -1.5", "2 -2"},
        {"rms_norm_grad 2 attr.epsilon=0", "1 7; 5 1; 1 0", "0.98 -0.14", "1 0"},
    };
    check_examples(PLUGIN, table, COUNT_OF(table));
}

TEST(bad_shapes_and_attributes_are_named) {
    assert_rejected(PLUGIN, "layer_norm 2x3:3:2", "beta must have the shape of x from axis 1 on");
    assert_rejected(PLUGIN, "layer_norm 2x3 attr.axis=-3", "axis -3 is out of range");
    assert_rejected(PLUGIN, "rms_norm 2x3 attr.epsilon=-1", "must not be negative");
    assert_rejected(PLUGIN, "rms_norm_grad 2x3:3:3", "dy must have the shape of x");
    assert_rejected(PLUGIN, "group_norm 2x6x3 attr.num_groups=4", "must divide the 6 channels");
    assert_rejected(PLUGIN, "group_norm 2x6x3 attr.num_groups=0", "must divide the 6 channels");
    assert_rejected(PLUGIN, "batch_norm 6", "batch x channels");
    assert_rejected(PLUGIN, "batch_norm 2x6:6:6:6:2", "var must have the shape 6");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_formulas_pass_and_their_flaws_fail),
        cmocka_unit_test(worked_examples),
        cmocka_unit_test(bad_shapes_and_attributes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
