/* The elementwise operators' portable kernels, on PoCL. It takes a second to build each kernel, so
 * these are a sample: one for each kind of arithmetic, of attribute and of result. */
#include "base/memory.h"
#include "support/program.h"

static const char *const SAMPLE[][2] = {
    {"sin", "float32"},   {"gelu", "float16"},    {"clip", "bfloat16"}, {"clip", "int64"},
    {"mul", "int8"},      {"mod", "int32"},       {"less", "uint32"},   {"is_inf", "float64"},
    {"where", "float64"}, {"bit_shift", "int16"}, {"xor", "bool"},
};

TEST(a_sample_passes_with_each_pattern_and_layout) {
    FILE *file = fopen("sample.ini", "w");
    assert_non_null(file);
    for (size_t i = 0; i < COUNT_OF(SAMPLE); i++)
        fprintf(file, "[test t%zu]\nop = %s\ndtype = %s\n", i, SAMPLE[i][0], SAMPLE[i][1]);
    fputs("[test broadcast]\nop = where\ndtype = float64\nshape = 5x1:37:(), 37:5x37:5x1\n"
          "[test limits]\nop = clip\ndtype = bfloat16, int64\nshape = 99\n"
          "attr.min = -1.3, none\nattr.max = 2.7, none\n"
          "[test right]\nop = bit_shift\ndtype = int16\nshape = 99\nattr.direction = right\n"
          "[test tanh]\nop = gelu\ndtype = float16\nshape = 99\nattr.approximate = tanh\n"
          "[defaults]\ndevice = opencl\nshape = 1, 7x131\n",
          file);
    assert_int_equal(fclose(file), 0);
    outcome ran = RUN("sample.ini");
    assert_status(ran, 0);
    assert_int_equal(count_lines(ran, "type=test verdict=pass"), COUNT_OF(SAMPLE) + 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {program_test(a_sample_passes_with_each_pattern_and_layout)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
