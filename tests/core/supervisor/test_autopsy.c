/* Whose fault a worker's death was. */
#include "supervisor/autopsy.h"

#include <signal.h>
#include <sys/wait.h>

#include "support/check.h"

/* Each tensor is ten floats at the end of a page. */
enum { X_PAGE = 0x10000000, X = X_PAGE + 4056, Y_PAGE = 0x20000000, Y = Y_PAGE + 4056 };
enum { STACK = 0x70000000 };

static board left;
static arena memory;

static void start(int number, int code, uintptr_t address, int access) {
    left =
        (board){.has_case = true,
                .subject = "op=a",
                .stack_start = STACK,
                .signal = number,
                .signal_code = code,
                .address = address,
                .access = access,
                .landmark_count = 2,
                .landmarks = {{"x", X, X_PAGE, 40, 4096, 4, true}, {"y", Y, Y_PAGE, 40, 4096, 4}}};
}

static void expect(demise end, status outcome, fault kind, const char *words) {
    result found = autopsy(&memory, &left, &end);
    assert_contains(found.message, words);
    assert_int_equal(found.status, outcome);
    if (outcome == STATUS_FAIL) assert_int_equal(found.fault, kind);
    arena_free(&memory);
}

TEST(an_address_names_the_tensor_and_the_element) {
    static const struct {
        uintptr_t address;
        int access;
        fault kind;
        const char *words;
    } rows[] = {
        {Y + 40, 'w', FAULT_OUT_OF_BOUNDS, "wrote y[10], past the end of its 10 elements"},
        {Y + 44, 0, FAULT_OUT_OF_BOUNDS, "touched y[11]"},
        {X + 40, 'r', FAULT_OUT_OF_BOUNDS, "overread = BYTES"},
        {X_PAGE - 4, 'r', FAULT_OUT_OF_BOUNDS, "read x[-1015], before its start"},
        {X + 36, 0, FAULT_INPUT_MODIFIED, "wrote x[9], which is an input"},
        {X - 4, 0, FAULT_OUT_OF_BOUNDS, "wrote x[-1]"},
        {8, 'r', FAULT_CRASH, "on a null pointer"},
        {STACK - (8 << 20), 'w', FAULT_CRASH, "overflowed its stack"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        start(SIGSEGV, SEGV_ACCERR, rows[i].address, rows[i].access);
        expect((demise){.phase = PHASE_LAUNCHING}, STATUS_FAIL, rows[i].kind, rows[i].words);
    }
}

TEST(a_slow_compiler_is_no_timeout_of_the_kernel) {
    const demise late = {.phase = PHASE_LAUNCHING, .timed_out = true, .time_limit = 5};
    start(0, 0, 0, 0);
    expect(late, STATUS_FAIL, FAULT_TIMEOUT, "the kernel did not return within 5 s");
    left.allowance = 900;
    expect(late, STATUS_ERROR, 0, "the device took over 905 s to compile");
}

TEST(a_compiler_that_aborts_is_no_crash_of_the_kernel) {
    const demise died = {.phase = PHASE_LAUNCHING};
    start(SIGABRT, SI_TKILL, 0, 0);
    expect(died, STATUS_FAIL, FAULT_CRASH, "the kernel crashed with signal 6");
    left.allowance = 900;
    expect(died, STATUS_ERROR, 0, "driver aborted");
    start(SIGSEGV, SEGV_MAPERR, 8, 'r');
    left.allowance = 60;
    expect(died, STATUS_FAIL, FAULT_CRASH, "null pointer");
}

TEST(a_death_with_no_address_gets_its_likely_cause) {
    start(SIGSEGV, SI_KERNEL, Y + 40, 0);
    expect((demise){.phase = PHASE_LAUNCHING}, STATUS_FAIL, FAULT_CRASH, "align = BYTES");
    start(SIGILL, ILL_ILLOPN, 0, 0);
    expect((demise){.phase = PHASE_LAUNCHING}, STATUS_FAIL, FAULT_CRASH, "needs = FEATURE");
    start(0, 0, 0, 0);
    expect((demise){.status = SIGKILL, .phase = PHASE_LAUNCHING}, STATUS_FAIL, FAULT_CRASH,
           "signal 9");
    expect((demise){.status = SIGKILL, .lacked_memory = true, .phase = PHASE_LAUNCHING},
           STATUS_ERROR, 0, "ran out of memory");
    expect(
        (demise){.status = SIGKILL, .timed_out = true, .phase = PHASE_LAUNCHING, .time_limit = 2},
        STATUS_FAIL, FAULT_TIMEOUT, "within 2 s");
}

TEST(outside_a_launch_the_kernel_is_not_accused) {
    start(SIGSEGV, SEGV_ACCERR, Y + 40, 'w');
    for (phase doing = PHASE_IDLE; doing <= PHASE_JUDGING; doing++)
        if (doing != PHASE_LAUNCHING)
            expect((demise){.phase = doing}, STATUS_ERROR, 0, "signal 11");
}

TEST(a_board_that_was_written_over_is_read_within_its_bounds) {
    memset(&left, 'z', sizeof left);
    left.has_case = true;
    left.has_preload = false;
    expect((demise){.phase = PHASE_LAUNCHING}, STATUS_FAIL, FAULT_CRASH, "zzz");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_names_the_tensor_and_the_element),
        cmocka_unit_test(a_slow_compiler_is_no_timeout_of_the_kernel),
        cmocka_unit_test(a_compiler_that_aborts_is_no_crash_of_the_kernel),
        cmocka_unit_test(a_death_with_no_address_gets_its_likely_cause),
        cmocka_unit_test(outside_a_launch_the_kernel_is_not_accused),
        cmocka_unit_test(a_board_that_was_written_over_is_read_within_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
