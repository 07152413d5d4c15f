#include "fixture.h"

static const selection SELU = {"selu", "cpu", OPVET_FLOAT16};

TEST(the_first_layer_wins) {
    for (int first = 1; first <= 7; first++) {
        char layers[7][24] = {""}, source[256];
        for (int i = first; i <= 6; i++) snprintf(layers[i], sizeof *layers, "rtol = %d", i);
        snprintf(source, sizeof source, "[defaults]\n%s\n[tolerance]\n%s", layers[6], layers[5]);
        scratch_write("default.ini", source);
        snprintf(source, sizeof source, "[test t]\n%s\n[tolerance]\n%s\n[defaults]\n%s", layers[2],
                 layers[3], layers[4]);
        scratch_write("a.ini", source);
        must_load(first == 1 ? WORDS("a.ini", "--rtol", "1") : WORDS("a.ini"));
        assert_near(merged(0, SELU).rtol.value, first % 7, 0);
    }
}

TEST(a_list_replaces_those_below_it) {
    scratch_write("a.ini", "[defaults]\nshape = 1, 2\nattr.a = 1\nattr.b = 2\nxfail = crash\n"
                           "[test t]\nshape = 3\nattr.a = 5\nxfail =\n");
    must_load(WORDS("a.ini"));
    test read = merged(0, SELU);
    assert_string_equal(joined(&read.shapes), "3");
    assert_string_equal(joined(&read.attributes.items[0].items), "5");
    assert_string_equal(joined(&read.attributes.items[1].items), "2");
    assert_int_equal(read.xfail.faults, 0);
    must_load(WORDS("a.ini", "--shape", "7", "--shape", "8"));
    read = merged(0, SELU);
    assert_string_equal(joined(&read.shapes), "7|8");
}

TEST(the_last_matching_tolerance_holds_alone) {
    scratch_write("a.ini", "[test t]\n[device gpu0]\ntype = cuda\n[device gpu1]\ntype = \"cuda\"\n"
                           "[tolerance all]\nrtol = 1\natol = 9\n"
                           "[tolerance half]\ndtype = half, bf16\nrtol = 2\n"
                           "[tolerance gpus]\ndevice = cuda\nrtol = 3\n"
                           "[tolerance one]\ndevice = gpu0\nop = exp\nrtol = 4\n"
                           "[tolerance named]\nop = copy\nrtol = 5\n");
    must_load(WORDS("a.ini"));
    static const struct {
        selection chosen;
        double rtol;
    } rows[] = {
        {{"selu", "cpu", OPVET_FLOAT32}, 1},        {{"selu", "cpu", OPVET_BFLOAT16}, 2},
        {{"selu", "gpu0", OPVET_FLOAT16}, 3},       {{"exp", "gpu1", OPVET_FLOAT32}, 3},
        {{"exp", "gpu0", OPVET_FLOAT32}, 4},        {{"copy", "cpu", OPVET_FLOAT16, true}, 5},
        {{"equal", "cpu", OPVET_FLOAT16, true}, 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        test read = merged(0, rows[i].chosen);
        assert_near(read.rtol.value, rows[i].rtol, 0);
        assert_int_equal(read.atol.is_set, rows[i].rtol == 1);
        assert_string_equal(joined(&read.ops), rows[i].chosen.op);
        assert_true(read.dtypes.items[0] == rows[i].chosen.dtype && !read.dtypes.items[1]);
    }
}

TEST(the_higher_layer_chooses_between_ulp_and_allclose) {
    scratch_write("a.ini", "[defaults]\nrtol = 1\natol = 1\n[test t]\nulp = 4\n");
    must_load(WORDS("a.ini"));
    test read = merged(0, SELU);
    assert_true(read.ulp.value == 4 && !read.rtol.is_set && !read.atol.is_set);
    must_load(WORDS("a.ini", "--rtol", "2"));
    read = merged(0, SELU);
    assert_true(read.rtol.value == 2 && !read.ulp.is_set);
}

TEST(one_file_does_not_loosen_the_tests_of_another) {
    scratch_write("loose.ini", "[defaults]\natol = 1\n[tolerance]\nrtol = 1\n[test a]\n");
    scratch_write("strict.ini", "[test b]\n");
    scratch_write("shared.ini", "[tolerance]\nulp = 2\n");
    must_load(WORDS("loose.ini", "strict.ini", "selu"));
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(merged(i, SELU).rtol.is_set, i == 0);
        assert_int_equal(merged(i, SELU).atol.is_set, i == 0);
    }
    must_load(WORDS("shared.ini", "strict.ini", "selu"));
    for (size_t i = 0; i < 2; i++) assert_near(merged(i, SELU).ulp.value, 2, 0);
}

TEST(a_device_brings_its_keys) {
    scratch_write("a.ini", "[test t]\n[device gpu1]\ntype = cuda\nindex = 1\noption.Mode = x\n");
    must_load(WORDS("a.ini"));
    device_options device = merged(0, (selection){.device = "gpu1"}).device;
    assert_string_equal(device.type, "cuda");
    assert_int_equal(device.index, 1);
    assert_string_equal(device.options.items[0].name, "Mode");
    assert_string_equal(merged(0, SELU).device.type, "cpu");
}

TEST(a_tolerance_for_nothing_is_an_error) {
    const strings ops = {(const char *[]){"selu"}, 1}, types = {(const char *[]){"cpu"}, 1};
    static const char *const rows[][2] = {
        {"op = selu\ndevice = cpu, gpu0", NULL},
        {"op = sleu", "a.ini:4: op: unknown operator 'sleu'; did you mean 'selu'?"},
        {"device = gpu", "a.ini:4: device: unknown device 'gpu'; did you mean 'gpu0'?"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        scratch_write(
            "a.ini",
            arena_format(&loaded.memory, "[test t]\n[device gpu0]\n[tolerance]\n%s", rows[i][0]));
        must_load(WORDS("a.ini"));
        assert_int_equal(merge_check_tolerances(&loaded, &ops, &types, &why), !rows[i][1]);
        if (rows[i][1]) assert_string_equal(why.text, rows[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_first_layer_wins),
        scratch_test(a_list_replaces_those_below_it),
        scratch_test(the_last_matching_tolerance_holds_alone),
        scratch_test(the_higher_layer_chooses_between_ulp_and_allclose),
        scratch_test(one_file_does_not_loosen_the_tests_of_another),
        scratch_test(a_device_brings_its_keys),
        scratch_test(a_tolerance_for_nothing_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
