#include "base/memory.h"

#include "support/check.h"

TEST(allocations_are_zeroed_aligned_and_apart) {
    arena memory = {0};
    static const char zeros[20000];
    for (size_t bytes = 1; bytes < sizeof zeros; bytes += 1 + bytes / 8) {
        char *given = arena_new(&memory, bytes, 1);
        assert_int_equal((uintptr_t)given % _Alignof(max_align_t), 0);
        assert_memory_equal(given, zeros, bytes);
        memset(given, 0xff, bytes);
    }
    assert_string_equal(arena_copy_part(&memory, "abc", 2), "ab");
    arena_free(&memory);
}

TEST(a_list_always_ends_with_null) {
    arena memory = {0};
    strings list = {0};
    for (int i = 0; i < 300; i++) {
        assert_null(strings_terminated(&list)[i]);
        strings_add(&memory, &list, arena_format(&memory, "%d", i));
    }
    assert_int_equal(strings_find(&list, "0"), 0);
    assert_int_equal(strings_find(&list, "299"), 299);
    assert_int_equal(strings_find(&list, "300"), -1);
    arena_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_are_zeroed_aligned_and_apart),
        cmocka_unit_test(a_list_always_ends_with_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
