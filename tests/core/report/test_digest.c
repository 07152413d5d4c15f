/* Result lines that opvet would not write. */
#include "report/digest.h"

#include <jansson.h>

#include "support/check.h"

static void take(digest *all, const char *line) {
    cause why;
    if (!digest_take(all, line, strlen(line), &why)) fail_msg("%s", why.text);
}

/* Lines are freed by recursion, so a long chain of them would overflow the stack. */
TEST(a_shrunk_failure_holds_only_the_one_before_it) {
    digest all = {0};
    digest_begin_source(&all);
    take(&all, "{\"type\":\"run\",\"format\":1}");
    for (int i = 0; i < 3; i++)
        take(&all, "{\"type\":\"case\",\"status\":\"fail\",\"id\":\"a\",\"shrunk_from\":\"a\"}");
    assert_int_equal(digest_problem_count(all.entries), 1);
    const json_t *original = json_object_get(json_array_get(all.entries->problems, 0), "original");
    assert_non_null(original);
    assert_null(json_object_get(original, "original"));
    digest_free(&all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shrunk_failure_holds_only_the_one_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
