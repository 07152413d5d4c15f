/* The device "opencl", on PoCL: its options, and what it refuses. */
#include "base/memory.h"
#include "support/program.h"

#define OPERATORS "acos_grad discontinous_mov mean_square equal selu"
#define ZOO "\"$SOURCE_DIR\"/tests/zoo/opencl/"

static outcome run_on(const char *device_keys) {
    scratch_write("a.ini", formatted("[device mine]\ntype = opencl\n%s\n[test t]\nop = selu\n"
                                     "device = mine\ndtype = float32\nshape = 100\n",
                                     device_keys));
    return RUN("a.ini");
}

TEST(a_device_is_listed_and_chosen_by_index_or_name) {
    assert_contains(shell("opvet list devices").out, "Portable Computing Language");
    assert_status(run_on("index = 0"), 0);
    assert_status(run_on("name = Portable"), 0);
    assert_refused(run_on("index = 99"), "index 99");
    assert_refused(run_on("name = abacus"), "abacus");
    assert_refused(run_on("option.memory = lent"), "option.memory = auto or copied");
}

TEST(without_a_driver_nothing_passes) {
    outcome ran = shell("mkdir none && OCL_ICD_VENDORS=none opvet run selu --device opencl");
    assert_refused(ran, "no OpenCL driver is installed");
}

/* What a GPU gets: copies, canaries and whole work-groups. */
TEST(copied_memory_and_parallel_blocks_give_the_same_verdicts) {
    scratch_write("gpu.ini", "[device opencl]\noption.memory = copied\noption.blocks = parallel\n");
    assert_status(RUN("--config gpu.ini " OPERATORS " --device opencl --level smoke "
                      "--dtype float16,float32 --shape '1, 3x67, 130x1031'"),
                  0);
    static const char *const faults[][2] = {{"guard_off_by_one", "out_of_bounds"},
                                            {"scratch_in_input", "input_modified"},
                                            {"short_grid", "unwritten"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        outcome ran = RUN("--config gpu.ini " ZOO "selu.ini --test wrong_selu_%s", faults[i][0]);
        assert_status(ran, 1);
        assert_field(last_line(ran, "type=case"), "fault", faults[i][1]);
    }
}

static outcome run_user(const char *keys) {
    scratch_write("my copy.cl", "kernel void copy(global float *x, global float *y, uint n) {\n"
                                "    y[0] = y[1] = x[0] * FACTOR;\n}\n");
    scratch_write("a.ini", formatted("[defaults]\nop = discontinous_mov\ndevice = opencl\n"
                                     "dtype = float32\nshape = 1\nsource = my copy.cl\nglobal = 1\n"
                                     "level = smoke\ncflags = -DFACTOR=1\n"
                                     "call = copy(x, y, (uint) x.size)\n[test t]\n%s\n",
                                     keys));
    return RUN("a.ini");
}

TEST(a_call_that_cannot_be_right_is_refused_with_its_cause) {
    static const char *const rows[][2] = {
        {"cflags = -w", "my copy.cl:2:"},
        {"call = cpy(x, y, (uint) x.size)", "has no kernel 'cpy'; it has: copy"},
        {"call = copy(x, y)", "takes 3 arguments, and the call has 2"},
        {"call = copy(x, y, (float) x.size)", "cast it with (uint)"},
        {"call = copy(1, y, (uint) x.size)", "pass a tensor, or NULL"},
        {"global = 1 << 20\nlocal = 1 << 20", "`local` is too large"},
        {"global =", "global"},
    };
    assert_status(run_user(""), 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) assert_refused(run_user(rows[i][0]), rows[i][1]);
}

TEST(the_monitor_names_both_sides_of_a_race_unless_it_is_off) {
    const char *flags = ZOO "mean_square.ini --test '*_local_sum_not_atomic' --shape 2";
    outcome ran = RUN("%s", flags);
    assert_status(ran, 1);
    assert_contains(ran.out, "a race on total: mean_square.cl:");
    assert_contains(ran.out, "reads what mean_square.cl:");
    scratch_write("off.ini", "[device opencl]\noption.monitor = off\n");
    assert_status(RUN("--config off.ini %s", flags), 0);
}

/* With 16 threads, a launch of 20 ms is too long to watch whole. */
TEST(the_monitor_watches_one_group_of_a_long_launch) {
    for (int tiles = 1; tiles <= 2; tiles++) {
        outcome ran =
            shell("POCL_MAX_PTHREAD_COUNT=16 opvet run " ZOO "mean_square.ini --test '*_two_tiles' "
                  "--call 'tiled_slowly(x, y, (uint) x.cols, %d, 50000000)' --case 'op=mean_square "
                  "device=opencl dtype=float32 shape=2x200 attr.axis=-1 pattern=usual seed=1 "
                  "variant=call'",
                  tiles);
        assert_status(ran, tiles == 1);
        assert_contains(ran.out, tiles == 1 ? "a race on tiles" : "1 passed");
        assert_lacks(ran.err, "warning");
    }
}

TEST(a_kernel_that_the_monitor_cannot_watch_is_warned_of) {
    outcome ran = run_user("level = full\ncflags = -DFACTOR=1 -Dopvet_identify=other");
    assert_status(ran, 0);
    assert_contains(ran.err, "warning: the monitor can't watch copy");
}

TEST(a_dump_has_the_binary_of_each_build) {
    assert_status(RUN(ZOO "others.ini --test '*_built_for_its_shape' --level smoke --build-only "
                          "--dump out"),
                  0);
    assert_string_equal(shell("grep -l '\"kernel.bin\"' out/*/case.json | wc -l").out, "2\n");
    assert_string_equal(shell("grep -l acos_grad_fixed out/*/kernel.bin | wc -l").out, "2\n");
    assert_status(shell("cmp out/*/kernel.bin"), 1);
}

TEST(a_kernel_is_timed) {
    outcome ran = shell("opvet bench selu --device opencl --dtype float32 --shape 4096 "
                        "--level smoke --json results.jsonl");
    assert_status(ran, 0);
    assert_true(strtod(field(last_line(ran, "type=case status=pass"), "median_s"), NULL) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(a_device_is_listed_and_chosen_by_index_or_name),
        program_test(without_a_driver_nothing_passes),
        program_test(copied_memory_and_parallel_blocks_give_the_same_verdicts),
        program_test(a_call_that_cannot_be_right_is_refused_with_its_cause),
        program_test(the_monitor_names_both_sides_of_a_race_unless_it_is_off),
        program_test(the_monitor_watches_one_group_of_a_long_launch),
        program_test(a_kernel_that_the_monitor_cannot_watch_is_warned_of),
        program_test(a_dump_has_the_binary_of_each_build),
        program_test(a_kernel_is_timed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
