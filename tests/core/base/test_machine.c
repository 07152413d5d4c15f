#include "base/machine.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "support/check.h"

TEST(cores_follow_the_affinity) {
    cpu_set_t before, one = {0};
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_true(machine_cores() >= 1 && machine_cores() <= (size_t)CPU_COUNT(&before));
    for (int i = 0; !CPU_COUNT(&one); i++)
        if (CPU_ISSET(i, &before)) CPU_SET(i, &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(machine_cores(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
}

TEST(free_memory_follows_ulimit) {
    struct rlimit before;
    assert_true(machine_free_memory() > 1 << 20);
    assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
    text sizes = {0};
    cause why;
    assert_true(file_read("/proc/self/statm", 4096, &sizes, &why));
    rlim_t mapped = strtoull(text_string(&sizes), NULL, 10) * (rlim_t)getpagesize();
    text_free(&sizes);
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){mapped + (64 << 20), before.rlim_max}),
                     0);
    size_t limited = machine_free_memory();
    assert_int_equal(setrlimit(RLIMIT_AS, &before), 0);
    assert_near((double)limited, 64 << 20, 16 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cores_follow_the_affinity),
        cmocka_unit_test(free_memory_follows_ulimit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
