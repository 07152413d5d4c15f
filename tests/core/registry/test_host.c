#include "registry/host.h"

#include <fenv.h>
#include <pthread.h>

#include "support/check.h"

static host lender;

TEST(every_service_is_there) {
    host_init(&lender, NULL);
    const opvet_host *lent = &lender.services;
    assert_int_equal(lent->size, sizeof *lent);
    assert_true(lent->fail && lent->parallel_for && lent->cpu_has && lent->random && lent->gather &&
                lent->load && lent->load_integers && lent->scatter && lent->store && lent->math &&
                lent->compile);
    double value = 0.1;
    lent->round(OPVET_FLOAT16, &value, 1);
    assert_near(value, 0.0999755859375, 0);
    host_free(&lender);
}

static pthread_barrier_t both;

/* The barrier gives each of the two tasks its own thread. */
static void change_rounding(void *context, size_t index) {
    ((int *)context)[index] = fegetround();
    pthread_barrier_wait(&both);
    fesetround(FE_UPWARD);
}

TEST(a_mode_that_a_task_leaves_is_noted_and_undone) {
    pool *threads = pool_new(2);
    pool_set_width(threads, 2);
    host_init(&lender, threads);
    pthread_barrier_init(&both, NULL, 2);
    for (int turn = 0; turn < 2; turn++) {
        int found[2] = {-1, -1};
        lender.services.parallel_for(&lender.services, 2, change_rounding, found);
        assert_int_equal(fegetround(), FE_UPWARD);
        fesetround(FE_TONEAREST);
        assert_true(found[0] == FE_TONEAREST && found[1] == FE_TONEAREST);
        assert_true(lender.task_changed_state);
    }
    host_free(&lender);
    pool_free(threads);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_service_is_there),
        cmocka_unit_test(a_mode_that_a_task_leaves_is_noted_and_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
