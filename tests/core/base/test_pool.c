#include "base/pool.h"

#include <stdatomic.h>

#include "support/check.h"

enum { MOST = 100 };

static pool *threads;
static atomic_int calls[MOST], running[4], misuses;

static void count_call(void *context, size_t index, size_t thread) {
    (void)index, (void)thread;
    ++*(atomic_int *)context;
}

static void run_nested(void *context, size_t index, size_t thread) {
    (void)context;
    if (thread >= pool_width(threads) || running[thread]++) misuses++;
    pool_run(threads, 3, count_call, &calls[index]);
    running[thread]--;
}

TEST(each_index_runs_once_on_a_thread_of_its_own_number) {
    threads = pool_new(4);
    for (size_t turn = 0; turn < 700; turn++) {
        size_t count = turn % MOST;
        pool_set_width(threads, turn % 7);
        assert_true(pool_width(threads) >= 1 && pool_width(threads) <= 4);
        pool_run(threads, count, run_nested, NULL);
        for (size_t i = 0; i < MOST; i++)
            assert_int_equal(atomic_exchange(&calls[i], 0), i < count ? 3 : 0);
    }
    assert_int_equal(misuses, 0);
    pool_free(threads);
}

TEST(no_pool_is_the_calling_thread) {
    atomic_int total = 0;
    pool_run(NULL, 5, count_call, &total);
    assert_int_equal(total, 5);
    assert_int_equal(pool_width(NULL), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_index_runs_once_on_a_thread_of_its_own_number),
        cmocka_unit_test(no_pool_is_the_calling_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
