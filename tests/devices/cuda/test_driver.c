/* The plugin against the double of the driver: see double/double.h. */
#include "base/memory.h"
#include "devices/cuda/fixture.h"

/* A kernel in PTX needs no compiler, which would take most of each run's time. */
static const char COPY[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                           ".visible .entry copy(.param .u64 x, .param .u64 y, .param .u32 step)\n"
                           "{\n.reg .u32 %i, %step, %value;\n.reg .u64 %from, %to;\n"
                           "ld.param.u64 %from, [x];\nld.param.u64 %to, [y];\n"
                           "ld.param.u32 %step, [step];\nmov.u32 %i, %tid.x;\n"
                           "mad.wide.u32 %to, %i, %step, %to;\nld.global.u32 %value, [%from];\n"
                           "st.global.u32 [%to], %value;\nret;\n}\n";

static const char TESTS[] = "[defaults]\nop = discontinous_mov\ndevice = cuda\ndtype = float32\n"
                            "source = copy.ptx\nshape = 2\ngrid = 1\nblock = 2\n"
                            "[test strays]\ncall = copy(x, y, 1024)\n"
                            "[test mine]\ncall = copy(x, y, 4)\n";

#define MINE "copy.ini --test mine --json results.jsonl "
#define TIMED "--level smoke --samples 2 --cache cold "

static int enter(void **state) {
    if (program_enter(state) != 0) return -1;
    scratch_write("copy.ptx", COPY);
    scratch_write("copy.ini", TESTS);
    return 0;
}

#define driver_test(name) cmocka_unit_test_setup_teardown(name, enter, program_leave)

static void assert_clean(outcome ran, int status) {
    assert_status(ran, status);
    assert_lacks(ran.err, "the double");
    assert_lacks(ran.err, "warning");
}

TEST(a_run_gives_back_all_that_it_took) {
    assert_clean(shell("opvet run " MINE), 0);
    assert_clean(shell("DOUBLE_VIRTUAL_MEMORY=0 DOUBLE_VERSION=12000 opvet run " MINE), 0);
}

TEST(gpus_are_listed_and_chosen) {
    assert_contains(shell("DOUBLE_GPUS=2 opvet list devices").out,
                    "index 1  Test double B (no GPU), sm_80, 2.0 GiB");
    scratch_write("second.ini", "[device cuda]\nindex = 1\n");
    assert_status(shell("DOUBLE_GPUS=2 opvet run " MINE "second.ini"), 0);
    assert_status(shell("opvet run " MINE "second.ini"), 2);
    assert_refused(shell("DOUBLE_GPUS=0 opvet run " MINE), "offers no GPU");
}

TEST(any_call_that_fails_is_named_and_blames_no_kernel) {
    // clang-format off
    static const char *const named[] = {
        "cuDeviceGet", "cuDevicePrimaryCtxRetain", "cuCtxSetCurrent", "cuStreamCreate",
        "cuEventCreate", "cuModuleGetFunction", "cuFuncGetAttribute", "cuFuncSetAttribute",
        "cuFuncGetParamInfo", "cuMemcpyHtoD", "cuMemcpyDtoH", "cuLaunchKernel", "cuEventRecord",
        "cuCtxSynchronize", "cuEventElapsedTime", "cuMemcpyDtoDAsync"};
    static const char *const worded[][2] = {
        {"cuInit", "offers no GPU"}, {"cuDeviceGetCount", "offers no GPU"},
        {"cuMemAddressReserve", "can't allocate"}, {"cuMemCreate", "can't allocate"},
        {"cuMemMap", "can't allocate"}, {"cuMemSetAccess", "can't allocate"},
        {"cuModuleLoadDataEx", "the double's log of the load"}};
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(named) + COUNT_OF(worded); i++) {
        bool is_named = i < COUNT_OF(named);
        const char *function = is_named ? named[i] : worded[i - COUNT_OF(named)][0];
        outcome ran = shell("DOUBLE_FAIL='%s 2' opvet bench " MINE TIMED, function);
        assert_refused(ran, is_named ? function : worded[i - COUNT_OF(named)][1]);
        assert_contains(ran.err, "CUDA_ERROR_OUT_OF_MEMORY");
        assert_lacks(ran.err, "never given back");
        assert_int_equal(count_lines(ran, "status=fail"), 0);
    }
}

TEST(the_run_goes_on_after_a_sticky_error) {
    outcome ran = RUN("copy.ini");
    assert_status(ran, 1);
    const json_t *failure = last_line(ran, "type=case test=strays fault=out_of_bounds");
    assert_contains(field(failure, "message"), "CUDA_ERROR_ILLEGAL_ADDRESS");
    last_line(ran, "type=test test=mine verdict=pass");
    assert_replays(failure);
}

TEST(a_sticky_error_is_the_kernels_fault_and_bad_hardware_is_not) {
    static const char *const rows[][2] = {{"702", "timeout"}, {"710", "crash"}, {"715", "crash"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        outcome ran = shell("DOUBLE_FAIL='cuCtxSynchronize %s' opvet run " MINE, rows[i][0]);
        assert_status(ran, 1);
        last_line(ran, formatted("type=case fault=%s", rows[i][1]));
    }
    assert_refused(shell("DOUBLE_FAIL='cuCtxSynchronize 214' opvet run " MINE), "ECC");
}

TEST(canaries_stand_in_for_guard_pages) {
    outcome ran = shell("DOUBLE_VIRTUAL_MEMORY=0 opvet run copy.ini --test strays");
    assert_status(ran, 1);
    assert_contains(ran.out, "out_of_bounds: wrote y[256]");
}

TEST(a_launch_that_the_gpu_would_refuse_is_explained) {
    static const char *const rows[][2] = {
        {"--call 'copy(x, y)'", "copy takes 3 arguments, and the call gives 2"},
        {"--call 'copy(x, y, (size_t) 4)'", "argument 3 of copy has 4 bytes, and the call gives 8"},
        {"--block 64,32", "the number of threads in a block is 2048"},
        {"--grid 1,70000", "grid y is 70000"},
        {"--shared 70000", "shared is 70000"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_refused(shell("opvet run " MINE "%s", rows[i][0]), rows[i][1]);
    assert_refused(shell("DOUBLE_CAPABILITY=75 opvet run " MINE), "build it for that architecture");
    assert_clean(shell("opvet run " MINE "--shared 60000 --level smoke"), 0);
}

TEST(times_are_those_of_the_gpus_events) {
    outcome ran = shell("DOUBLE_MILLISECONDS=250 opvet bench " MINE TIMED);
    assert_clean(ran, 0);
    const json_t *timed = last_line(ran, "type=case cache=cold");
    assert_near(json_number_value(json_object_get(timed, "median_s")), 0.25, 1e-6);
    assert_true(json_number_value(json_object_get(timed, "roofline_gb_per_s")) > 0);
}

/* The double is a lax reader of PTX. */
TEST(nvidias_assembler_takes_the_ptx_that_the_plugin_writes) {
    assert_clean(shell("DOUBLE_KEEPS=1 opvet run " ZOO "sums.ini --test 'right_*_tree' --shape 7"),
                 0);
    assert_status(
        shell("grep -q 'entry soil' loaded.0.ptx && grep -q opvet_wait_1 loaded.1.ptx && "
              "for file in loaded.*.ptx; do '%s/bin/ptxas' -arch sm_90 $file || exit; done",
              TOOLKIT),
        0);
}

TEST(sources_with_host_code_are_judged) {
    outcome ran = RUN(ZOO "host_code.ini --shape 7,5x67");
    assert_clean(ran, 1);
    assert_int_equal(count_lines(ran, "type=test verdict=pass"), 2);
    last_line(ran, "test=wrong_mean_square_launcher_clears_bytes fault=mismatch");
}

int main(void) {
    if (!use_double()) return STATUS_SKIPPED;
    const struct CMUnitTest tests[] = {
        driver_test(a_run_gives_back_all_that_it_took),
        driver_test(gpus_are_listed_and_chosen),
        driver_test(any_call_that_fails_is_named_and_blames_no_kernel),
        driver_test(the_run_goes_on_after_a_sticky_error),
        driver_test(a_sticky_error_is_the_kernels_fault_and_bad_hardware_is_not),
        driver_test(canaries_stand_in_for_guard_pages),
        driver_test(a_launch_that_the_gpu_would_refuse_is_explained),
        driver_test(times_are_those_of_the_gpus_events),
        driver_test(nvidias_assembler_takes_the_ptx_that_the_plugin_writes),
        driver_test(sources_with_host_code_are_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
