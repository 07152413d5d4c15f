/* What a dying worker leaves on its board. */
#include "worker/watch.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/check.h"

static char *sealed;

/* The board is a mapping that the test leaves to its end. */
static const board *board_after(void (*deed)(void), int expected_status) {
    int page = memfd_create("board", 0), wait_status;
    assert_int_equal(ftruncate(page, sizeof(board)), 0);
    pid_t worker = fork();
    if (worker == 0) {
        dup2(page, WORKER_BOARD);
        board *shared = watch_start();
        watch_set_subject(shared, "op=a", true);
        watch_enter(shared, PHASE_LAUNCHING, 5);
        deed();
        _exit(0);
    }
    assert_int_equal(waitpid(worker, &wait_status, 0), worker);
    assert_true(WIFEXITED(wait_status));
    assert_int_equal(WEXITSTATUS(wait_status), expected_status);
    const board *left = mmap(NULL, sizeof(board), PROT_READ, MAP_SHARED, page, 0);
    close(page);
    return left;
}

static void write_sealed(void) { ((volatile char *)sealed)[40] = 1; }

static void crash_in_a_fork(void) {
    if (fork() == 0) abort();
    wait(NULL);
}

TEST(a_fault_leaves_its_address_its_case_and_its_phase) {
    sealed = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const board *left = board_after(write_sealed, 128 + SIGSEGV);
    assert_int_equal(left->signal, SIGSEGV);
    assert_int_equal(left->address, (uintptr_t)sealed + 40);
    assert_int_not_equal(left->access, 'r');
    assert_int_equal(left->phase, PHASE_LAUNCHING);
    assert_string_equal(left->subject, "op=a");
}

TEST(the_crash_of_a_kernels_child_is_not_the_workers) {
    assert_int_equal(board_after(crash_in_a_fork, 0)->signal, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_leaves_its_address_its_case_and_its_phase),
        cmocka_unit_test(the_crash_of_a_kernels_child_is_not_the_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
