#include "registry/search.h"

#include <sys/stat.h>

#include "support/scratch_folder.h"

TEST(plugins_come_in_name_order_and_once) {
    static const char *const files[] = {"d/b.so", "d/a.so", "d/.a.so", "d/a.so.txt", "c.dylib"};
    arena memory = {0};
    strings paths = {0};
    cause why;
    assert_int_equal(mkdir("d", 0700), 0);
    for (size_t i = 0; i < COUNT_OF(files); i++) scratch_write(files[i], "");
    assert_int_equal(symlink("a.so", "d/link.so"), 0);
    assert_true(search_plugins(&memory, "d", &paths, &why));
    assert_true(search_plugins(&memory, "d/b.so", &paths, &why));
    assert_true(search_plugins(&memory, "c.dylib", &paths, &why));
    assert_int_equal(paths.count, 3);
    assert_contains(paths.items[0], "/d/a.so");
    assert_contains(paths.items[1], "/d/b.so");
    assert_contains(paths.items[2], "/c.dylib");
    assert_false(search_plugins(&memory, "missing", &paths, &why));
    assert_contains(why.text, "missing: No such file");
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(plugins_come_in_name_order_and_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
