/* Every operator's bound rejects the kernels of mutants.c, on rows long enough to hide a fault. */
#include "base/memory.h"
#include "support/program.h"

#define ROWS "3x16384"
#define SHORT_ROWS "3x1031" /* where the length hides nothing */

/* The flags of the operators that can't take ROWS alone. */
static const char *const FORMS[][2] = {
    {"attention", "--shape 2x64:4096x64:4096x8"},
    {"average_pool", "--shape 1x2x64x64 --attr kernel_shape=64"},
    {"max_pool", "--shape 1x2x64x64"},
    {"cast", "--shape " SHORT_ROWS " --attr to=float64"},
    {"conv", "--shape 1x2048x4x4:3x2048x3x3"},
    {"gather", "--shape " ROWS ":5"},
    {"gemm", "--shape 3x16384:16384x5"},
    {"matmul", "--shape 3x16384:16384x5"},
    {"group_norm", "--shape 2x2x8192"},
    {"rotary_embedding", "--shape 1x2x64x64:64x32:64x32"},
};

/* Their results are the same from narrower numbers, or nearly always so. */
static const char IGNORE_DIGITS[] = " is_inf is_nan sign ";

static const char USUALLY_FALSE[] = " is_inf is_nan ";

/* Their outputs are no floats. */
static const char GIVE_INTEGERS[] =
    " arg_max arg_min equal greater greater_or_equal less less_or_equal ";

/* Each result sums terms along the first input's last axis. */
static const char SUM[] =
    " attention average_pool conv cum_sum gemm layer_norm layer_norm_grad log_softmax matmul "
    "mean_square reduce_l1 reduce_l2 reduce_log_sum_exp reduce_mean reduce_prod reduce_sum "
    "reduce_sum_square rms_norm rms_norm_grad softmax softmax_grad ";

static bool is_in(const char *list, const char *op) { return strstr(list, formatted(" %s ", op)); }

static const char *flags_of(const char *op, const char *description) {
    for (size_t i = 0; i < COUNT_OF(FORMS); i++)
        if (strcmp(FORMS[i][0], op) == 0) return FORMS[i][1];
    return strstr(description, "attr.axis") ? "--shape " ROWS " --attr axis=-1"
                                            : "--shape " SHORT_ROWS;
}

static void add_test(FILE *file, const char *op, const char *mutant, const char *dtype) {
    fprintf(file, "[test %s]\nop = %s\nvariant = %s\nxfail = mismatch: a mutant\n", mutant, op,
            mutant);
    if (dtype) fprintf(file, "dtype = %s\n", dtype);
}

/* Prints the mutants that pass. */
static bool rejects_mutants(const char *op) {
    const char *description = shell("opvet describe %s", op).out;
    const char *dtypes = strstr(description, "\ndtypes");
    assert_non_null(dtypes);
    bool has_floats = strstr(formatted("%.*s", (int)strcspn(dtypes + 1, "\n"), dtypes), "float32");
    FILE *file = fopen("mutants.ini", "w");
    assert_non_null(file);
    fprintf(file, "[test faithful]\nop = %s\nvariant = faithful\nlevel = smoke\n", op);
    add_test(file, op, "zeros", NULL);
    /* On usual inputs, where no NaN gives the zeros away. */
    if (!is_in(USUALLY_FALSE, op)) fputs("level = smoke\n", file);
    if (has_floats && !is_in(IGNORE_DIGITS, op)) {
        add_test(file, op, "narrow_inputs", "float32, float64");
        if (!is_in(GIVE_INTEGERS, op)) add_test(file, op, "narrow_output", "float32, float64");
    }
    if (is_in(SUM, op)) add_test(file, op, "dropped_term", "float32");
    assert_int_equal(fclose(file), 0);
    outcome ran = shell("MUTATED=%s opvet run mutants.ini --plugin-path \"$BUILD_DIR\"/tests/"
                        "catalogue/mutants.so %s",
                        op, flags_of(op, description));
    if (ran.status) print_error("%s%s", ran.out, ran.err);
    return ran.status == 0;
}

TEST(zeros_narrower_types_and_a_dropped_term_all_fail) {
    const char *line = shell("opvet list ops").out;
    size_t count = 0, loose = 0;
    for (; *line; line = strchr(line, '\n') + 1, count++)
        loose += !rejects_mutants(formatted("%.*s", (int)strcspn(line, " "), line));
    assert_int_equal(loose, 0);
    assert_true(count > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(zeros_narrower_types_and_a_dropped_term_all_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
