/* A toolkit and no GPU. test_bundle.c compiles the own kernels and the rest of the zoo. */
#include "devices/cuda/fixture.h"

TEST(a_template_is_built_and_not_run) {
    scratch_write("mine.cu", "namespace a { template <typename T, int N> __global__ void f(T *) {\n"
                             "    static_assert(N == WIDTH, \"as defined\"); } }\n");
    write_test("source = mine.cu\ndefine.WIDTH = x.size / 25\ncall = a::f<float, 4>(y)");
    outcome ran = RUN("mine.ini --build-only");
    assert_status(ran, 0);
    assert_contains(ran.out, "BUILT");
    assert_refused(RUN("mine.ini"), "NVIDIA's driver");
}

TEST(an_error_is_shown_against_the_users_file) {
    scratch_write("mine.cu", "\n__global__ void f(float *y) { *y = misspelt; }\n");
    write_test("source = mine.cu\ncall = f(y)");
    outcome ran = RUN("mine.ini --build-only");
    assert_refused(ran, "mine.cu(2)");
    assert_contains(ran.err, "misspelt");
}

TEST(an_error_in_ptx_is_found) {
    scratch_write("mine.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n"
                              ".visible .entry f(.param .u64 y) { bra nowhere; }\n");
    write_test("source = mine.ptx\ncall = f(y)");
    assert_refused(RUN("mine.ini --build-only"), "nowhere");
}

TEST(the_example_for_cublas_builds) {
    skip_without("test -e '" TOOLKIT "/include/cublas_v2.h'");
    assert_status(
        RUN("\"$SOURCE_DIR\"/conf/examples/cublas.ini --test '*_mean_square' --build-only"), 0);
}

int main(void) {
    if (!use_toolkit()) return STATUS_SKIPPED;
    const struct CMUnitTest tests[] = {
        program_test(a_template_is_built_and_not_run),
        program_test(an_error_is_shown_against_the_users_file),
        program_test(an_error_in_ptx_is_found),
        program_test(the_example_for_cublas_builds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
