/* One worker process. The test program is its own worker, and does what a request says. */
#include "supervisor/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/check.h"

static int be_worker(void) {
    board *shared = mmap(NULL, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED, WORKER_BOARD, 0);
    static text request;
    while (wire_receive(WORKER_SOCKET, &request)) {
        memcpy(shared->results, request.data, request.length);
        shared->result_bytes = request.length;
        shared->phase = PHASE_LAUNCHING;
        if (strcmp(request.data, "exit") == 0) _exit(3);
        if (strcmp(request.data, "hang") == 0) {
            shared->deadline = vigil_read(&shared->clock).watched + 1e-3;
            pause();
        }
        wire_send(WORKER_SOCKET, &request);
    }
    return 5;
}

static void ask(child *worker, const char *words) {
    cause why;
    if (worker->state == CHILD_NONE &&
        !child_start(worker, &(child_recipe){"/proc/self/exe"}, &why))
        fail_msg("%s", why.text);
    text request = {0}, posted = {0};
    text_add(&request, words);
    child_send(worker, &request);
    while (worker->state == CHILD_BUSY) child_await(worker, 1);
    child_take_results(worker, &posted);
    child_take_results(worker, &posted);
    assert_string_equal(text_string(&posted), words);
    text_free(&request);
    text_free(&posted);
}

static void assert_no_child(void) { assert_true(wait(NULL) < 0 && errno == ECHILD); }

TEST(a_worker_replies_and_is_waited_for) {
    child worker = {0};
    ask(&worker, "first");
    ask(&worker, "second");
    assert_int_equal(worker.state, CHILD_REPLIED);
    assert_string_equal(worker.reply.data, "second");
    assert_int_equal(child_end(&worker, 1), 5);
    assert_no_child();
}

TEST(the_results_of_a_worker_outlive_it) {
    for (int hangs = 0; hangs < 2; hangs++) {
        child worker = {0};
        ask(&worker, hangs ? "hang" : "exit");
        assert_int_equal(worker.state, CHILD_DEAD);
        assert_int_equal(worker.end.timed_out, hangs);
        assert_int_equal(worker.end.status, hangs ? SIGKILL : W_EXITCODE(3, 0));
        assert_int_equal(worker.end.phase, PHASE_LAUNCHING);
        assert_int_equal(child_end(&worker, 1), 0);
        assert_no_child();
    }
}

TEST(a_missing_program_is_named) {
    child worker = {0};
    cause why;
    assert_false(child_start(&worker, &(child_recipe){"/absent"}, &why));
    assert_contains(why.text, "/absent");
    assert_int_equal(worker.state, CHILD_NONE);
}

int main(int count, char **arguments) {
    if (count > 1 && child_is_this_process((const char *const *)arguments + 1)) return be_worker();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_replies_and_is_waited_for),
        cmocka_unit_test(the_results_of_a_worker_outlive_it),
        cmocka_unit_test(a_missing_program_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
