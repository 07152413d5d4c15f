#include "base/pages.h"

#include "support/check.h"

TEST(pages_are_kept_until_they_are_too_few) {
    pages memory = {0};
    cause why;
    assert_true(pages_reserve(&memory, 1 << 20, &why));
    memory.data[(1 << 20) - 1] = 7;
    assert_true(pages_reserve(&memory, 0, &why) && memory.data[(1 << 20) - 1] == 7);
    assert_false(pages_reserve(&memory, (size_t)1 << 62, &why));
    assert_contains(why.text, "no memory");
    pages_free(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_are_kept_until_they_are_too_few),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
