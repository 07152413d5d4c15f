/* On mock trees of /proc and /sys, which need no privileges. */
#include "base/cgroup.h"

#include "base/file.h"
#include "support/scratch_folder.h"

static void put(const char *path, const char *contents) {
    arena scratch = {0};
    cause why;
    assert_true(directory_make(path_directory(&scratch, path), 0700, &why));
    arena_free(&scratch);
    scratch_write(path, contents);
}

static void expect(double cores, double bytes) {
    assert_near(cgroup_cores("."), cores, 0);
    assert_near(cgroup_free_bytes("."), bytes, 0);
}

TEST(the_tightest_group_of_version_2_counts) {
    expect(INFINITY, INFINITY);
    put("proc/self/cgroup", "0::/slice/job/step\n");
    put("proc/self/mountinfo", "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n"
                               "2 1 0:2 / /groups rw shared:9 - cgroup2 cgroup2 rw,nsdelegate\n");
    put("groups/slice/job/step/memory.max", "max\n");
    put("groups/slice/job/step/cpu.max", "max 100000\n");
    put("groups/slice/other/memory.max", "1\n");
    expect(INFINITY, INFINITY);

    put("groups/slice/job/memory.max", "5000\n");
    put("groups/slice/job/memory.stat", "anon 1000\nfile 3000\nshmem 200\ninactive_anon 7\n");
    put("groups/slice/job/cpu.max", "125000 50000\n");
    expect(3, 3800);

    put("groups/slice/memory.max", "9000\n");
    put("groups/slice/memory.stat", "anon 8000\n");
    put("groups/slice/cpu.max", "200000 100000\n");
    expect(2, 1000);

    put("groups/slice/job/step/memory.high", "600\n");
    expect(2, 600);
}

static void mount_version_1(const char *top) {
    char mounts[512];
    snprintf(mounts, sizeof mounts,
             "2 1 0:2 / /sys/unified rw - cgroup2 cgroup2 rw\n"
             "3 1 0:3 %s /sys/cpuset rw - cgroup cgroup rw,cpuset\n"
             "4 1 0:4 %s /sys/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
             "5 1 0:5 %s /sys/memory rw - cgroup cgroup rw,memory\n",
             top, top, top);
    put("proc/self/mountinfo", mounts);
}

TEST(so_does_that_of_version_1) {
    mount_version_1("/");
    put("proc/self/cgroup", "5:cpuset:/\n4:memory:/job/step\n3:cpu,cpuacct:/quota\n0::/\n");
    put("sys/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
    put("sys/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    expect(INFINITY, INFINITY);

    put("sys/memory/job/memory.limit_in_bytes", "5000\n");
    put("sys/memory/job/memory.stat",
        "rss 1\nshmem 2\ntotal_cache 3000\ntotal_rss 1000\ntotal_rss_huge 4\ntotal_shmem 200\n");
    put("sys/cpu,cpuacct/quota/cpu.cfs_quota_us", "75000\n");
    put("sys/cpu,cpuacct/quota/cpu.cfs_period_us", "50000\n");
    expect(2, 3800);
}

TEST(a_container_sees_only_its_own_part) {
    mount_version_1("/docker/id");
    put("proc/self/cgroup", "4:memory:/docker/id/job\n3:cpu,cpuacct:/docker/id\n");
    put("sys/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
    put("sys/memory/memory.stat", "hierarchical_memory_limit 7000\ntotal_rss 1000\n");
    expect(4, 6000);
    put("sys/memory/job/memory.limit_in_bytes", "2000\n");
    expect(4, 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_tightest_group_of_version_2_counts),
        scratch_test(so_does_that_of_version_1),
        scratch_test(a_container_sees_only_its_own_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
