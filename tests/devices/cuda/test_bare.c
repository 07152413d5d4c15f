/* A machine with no GPU and no toolkit. */
#include "devices/cuda/fixture.h"

TEST(a_run_names_the_missing_driver_and_checks_nothing) {
    outcome ran = RUN("selu --device cuda");
    assert_refused(ran, "NVIDIA's driver");
    assert_int_equal(count_lines(ran, "status=pass"), 0);
}

TEST(the_list_says_why_there_is_none) {
    outcome ran = shell("opvet list devices | grep '^cuda'");
    assert_status(ran, 0);
    assert_contains(ran.out, "none: NVIDIA's driver");
}

TEST(a_build_names_the_missing_compiler) {
    assert_refused(RUN("selu --device cuda --build-only"), "without NVRTC");
    assert_refused(RUN(ZOO "host_code.ini --test '*_launcher' --build-only"), "without nvcc");
}

TEST(bad_options_are_refused) {
    static const char *const rows[][2] = {{"option.speed = 1", "remove option.speed"},
                                          {"option.arch = hopper", "is not like sm_90a"},
                                          {"option.keep = .", "needs an option.arch"}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        scratch_write("device.ini", formatted("[device cuda]\n%s\n", rows[i][0]));
        assert_refused(RUN("selu device.ini --device cuda --build-only"), rows[i][1]);
    }
}

TEST(files_that_hold_no_kernel_are_refused) {
    static const char *const rows[][2] = {
        {"source = a.ptx", "a.ptx is neither PTX nor a whole cubin"},
        {"source = a.cubin", "a.cubin is neither PTX nor a whole cubin"},
        {"source = a.c", "a host function needs `launcher = host`"},
        {"source = a.ptx, a.c", "it goes with no other source"},
        {"source = b.ptx", "has no __global__ function 'f'; its kernels are:"}};
    scratch_write("a.ptx", "words");
    scratch_write("a.cubin", "\177ELF, cut short");
    scratch_write("a.c", "");
    scratch_write("b.ptx", ".version 6.0\n// .entry f()\n.entry g() { ret; }\n");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        write_test(formatted("%s\ncall = f(x, y)", rows[i][0]));
        assert_refused(RUN("mine.ini --build-only"), rows[i][1]);
    }
}

int main(void) {
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    setenv("OPVET_CUDA_TOOLKIT", "", 1);
    const struct CMUnitTest tests[] = {
        program_test(a_run_names_the_missing_driver_and_checks_nothing),
        program_test(the_list_says_why_there_is_none),
        program_test(a_build_names_the_missing_compiler),
        program_test(bad_options_are_refused),
        program_test(files_that_hold_no_kernel_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
