#include "registry/descriptor.h"

#include "support/check.h"

static cause why;

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    (void)problem, (void)first, (void)count, (void)sink;
    return OPVET_OK;
}

static opvet_status gen(const opvet_problem *problem, const opvet_fill *fill) {
    (void)problem, (void)fill;
    return OPVET_DECLINED;
}

static const opvet_operator SOUND = {
    "f", .dtypes = {OPVET_FLOAT32}, .inputs = {{"x"}}, .outputs = {{"y"}}, .gen = gen, .ref = ref};
static opvet_operator op;

/* Checks what a test has done to `op`, and undoes it. */
static void assert_refused(const char *words) {
    assert_false(descriptor_check_operator(&op, &why));
    assert_contains(why.text, words);
    op = SOUND;
}

TEST(an_operator_must_be_whole) {
    op = SOUND;
    assert_true(descriptor_check_operator(&op, &why));
    op.name = NULL, assert_refused("has no name");
    op.ref = NULL, assert_refused("operator 'f': it has no `ref`");
    op.dtypes[0] = 0, assert_refused("no dtypes");
    op.dtypes[1] = 7, assert_refused("unknown dtype");
    op.inputs[0].dtype = 7, assert_refused("unknown dtype");
    op.outputs[0].name = NULL, assert_refused("an input and an output");
    op.attributes[0].name = "axis", assert_refused("'axis' has no default");
    op.patterns[0].name = "own", op.gen = NULL, assert_refused("no `gen`");
}

TEST(an_operator_uses_a_name_once) {
    op = SOUND;
    op.inputs[1].name = "x", assert_refused("'x' is used twice");
    op.outputs[0].name = "x", assert_refused("'x' is used twice");
    op.attributes[0] = op.attributes[1] = (opvet_attribute){"axis", .fallback = "0"};
    assert_refused("'axis' is used twice");
}

TEST(heads_kernels_and_devices_must_be_whole) {
    assert_true(
        descriptor_check_head(&(opvet_plugin){OPVET_ABI_MAJOR, sizeof(opvet_plugin)}, &why));
    assert_false(descriptor_check_head(&(opvet_plugin){OPVET_ABI_MAJOR, 8}, &why));
    assert_false(descriptor_check_kernel(&(opvet_kernel){"f"}, &why));
    assert_false(descriptor_check_device(&(opvet_device){"cpu"}, &why));
    assert_contains(why.text, "device 'cpu' needs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_operator_must_be_whole),
        cmocka_unit_test(an_operator_uses_a_name_once),
        cmocka_unit_test(heads_kernels_and_devices_must_be_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
