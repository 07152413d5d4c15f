#include "support/scratch_folder.h"

#include "fixture.h"

TEST(dtypes_are_the_tests_a_files_or_the_operators) {
    const opvet_operator *op = &OPERATORS[UNARY];
    dtypes found;
    assert_true(subject_dtypes(&(test){0}, op, &found, &why));
    assert_memory_equal(found.items, op->dtypes, sizeof found.items);
    assert_false(subject_dtypes(&(test){.call = "f(x, y)"}, op, &found, &why));
    assert_contains(why.text, "must name its dtype");
    assert_false(subject_dtypes(&(test){.dtypes = {{OPVET_INT8, OPVET_BOOL}}}, op, &found, &why));
    assert_contains(why.text, "unary does not take bool; it takes float16");

    opvet_tensor x = {(int8_t[6]){0}, 1, 0, 2, OPVET_INT8, (const int64_t[]){2, 3}};
    assert_true(npy_write("x.npy", &x, &why));
    test given = {.inputs = ONE("x", "x.npy")};
    assert_true(subject_dtypes(&given, op, &found, &why));
    assert_true(found.items[0] == OPVET_INT8 && !found.items[1]);
    assert_contains(walked(UNARY, given), "shape=2x3 ");
    assert_int_equal(case_count, 1);
    given.shapes = (strings)LIST("6");
    assert_contains(refused(UNARY, given), "x.npy has another shape");
}

TEST(precision_is_float32_but_for_float64) {
    must_bind(UNARY, (test){.dtypes = {{OPVET_FLOAT16}}});
    assert_true(bound.compute->digits == 24 && bound.accumulate->digits == 24);
    must_bind(UNARY, (test){.dtypes = {{OPVET_FLOAT64}}});
    assert_true(bound.compute->digits == 53 && bound.accumulate->digits == 53);
    must_bind(UNARY, (test){.compute = dtype_find(OPVET_FLOAT16)->format});
    assert_true(bound.compute->digits == 11 && bound.accumulate->digits == 24);
}

TEST(names_and_values_are_checked_against_the_operator) {
    assert_contains(refused(TOTAL, (test){.attributes = ONE("axes", .items = LIST("0"))}),
                    "a.ini:9: axes: total has no attribute 'axes'; did you mean 'axis'?");
    assert_contains(refused(TOTAL, (test){.attributes = ONE("axis", .items = LIST("0.5"))}),
                    "not an integer");
    member scale = {"scale", &(setting){"attr.scale", "0,5"}, .items = LIST("0", "5")};
    assert_contains(refused(TOTAL, (test){.attributes = {&scale, 1}}), "decimal comma");
    assert_contains(refused(UNARY, (test){.domains = ONE("y", .high = 1)}), "has no input 'y'");
    assert_contains(refused(UNARY, (test){.inputs = ONE("x", "none.npy")}), "none.npy");
    assert_contains(
        refused(UNARY, (test){.call = "f(x, y)", .own_dtypes = ONE("y", .dtype = OPVET_INT8)}),
        "can't stand in");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(dtypes_are_the_tests_a_files_or_the_operators),
        scratch_test(precision_is_float32_but_for_float64),
        scratch_test(names_and_values_are_checked_against_the_operator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
