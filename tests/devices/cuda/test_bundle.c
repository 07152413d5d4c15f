/* Packs a bundle, which compiles own kernels and the zoo, and checks the double with it. */
#include <sys/stat.h>

#include "devices/cuda/fixture.h"

/* The whole catalogue takes minutes to compile. */
#define OPERATORS "acos_grad discontinous_mov equal mean_square selu"
#define CHECK "'moved here'/check "

static void pack(void) {
    skip_without("command -v patchelf");
    assert_status(shell("OPVET_BUNDLE_OPERATORS='" OPERATORS "' "
                        "OPVET_BUNDLE_CUBINS=sm_80 \"$SOURCE_DIR\"/bundle/pack \"$BUILD_DIR\" b.tgz"
                        "&& tar -xzf b.tgz && mv opvet-bundle 'moved here'"),
                  0);
    struct stat archive;
    assert_int_equal(stat("b.tgz", &archive), 0);
    assert_true(archive.st_size < 50 << 20);
    assert_contains(shell("ldd 'moved here'/bin/opvet | grep jansson").out, "moved here");
    assert_status(shell("grep -x selu 'moved here'/operators.txt"), 0);
    assert_refused(shell("DOUBLE_GPUS=0 " CHECK), "there is no GPU to check");
}

/* The interpreter is too slow for a sweep. The library has NVIDIA's own runtime linked in. */
static void check_zoo(void) {
    outcome ran =
        shell(CHECK "zoo -- --shape 7,5x131 --exclude '*_library' --exclude '*_capped_grid'");
    assert_status(ran, 0);
    assert_contains(ran.out, "12 right kernels passed, 18 wrong ones were caught");

    /* The check itself can fail. */
    ran = shell(CHECK "zoo -- --shape 7 --test '*_capped_grid' --test '*guarded'");
    assert_status(ran, 1);
    assert_contains(ran.out, "BAD   wrong_selu_capped_grid: its verdict is pass");
    assert_status(shell("DOUBLE_FAIL='cuLaunchKernel 2' " CHECK "own -- --test selu"), 1);
}

static void check_own_kernels(void) {
    assert_status(shell(CHECK "--quick own -- --shape 3x37 --level smoke"), 0);
    outcome ran = shell("DOUBLE_MILLISECONDS=250 " CHECK
                        "--quick bandwidth -- --shape 2x32 --samples 1 --cache warm");
    assert_status(ran, 0);
    assert_contains(ran.out, "selu                     int8       250000.0");
    assert_contains(ran.out, "reach 85% of the copy bandwidth");
}

TEST(a_bundle_checks_a_gpu_from_any_folder) {
    pack();
    check_zoo();
    check_own_kernels();
}

int main(void) {
    if (!use_double()) return STATUS_SKIPPED;
    const struct CMUnitTest tests[] = {program_test(a_bundle_checks_a_gpu_from_any_folder)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
