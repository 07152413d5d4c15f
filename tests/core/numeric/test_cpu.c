#include "support/check.h"

#include <stdlib.h>

#include "numeric/array.h"
#include "numeric/cpu.h"

TEST(agrees_with_the_compiler) {
    unsetenv("OPVET_ISA");
#if defined(__x86_64__)
    assert_true(cpu_has("x86_64") && cpu_has("X86-64") && cpu_has("SSE2"));
    assert_false(cpu_has("neon"));
    assert_int_equal(cpu_has("AVX2"), !!__builtin_cpu_supports("avx2"));
    assert_int_equal(cpu_has("fma"), !!__builtin_cpu_supports("fma"));
    assert_int_equal(cpu_has("avx512vl"), !!__builtin_cpu_supports("avx512vl"));
    assert_int_equal(cpu_has("sse4.1"), !!__builtin_cpu_supports("sse4.1"));
    assert_int_equal(cpu_has("sse4_1"), !!__builtin_cpu_supports("sse4.1"));
    /* These come from /proc/cpuinfo, which spells them otherwise. */
    assert_int_equal(cpu_has("sse3"), !!__builtin_cpu_supports("sse3"));
    assert_int_equal(cpu_has("avx512vnni"), !!__builtin_cpu_supports("avx512vnni"));
#elif defined(__aarch64__)
    assert_true(cpu_has("aarch64") && cpu_has("NEON"));
    assert_false(cpu_has("sse2"));
#endif
}

TEST(lacks_what_it_does_not_know) {
    assert_false(cpu_has(""));
    assert_false(cpu_has("av"));
    assert_false(cpu_has("a_name_that_is_far_longer_than_that_of_any_feature"));
    assert_true(cpu_has_all(NULL) && cpu_has_all("") && cpu_has_all(" baseline  baseline "));
    assert_false(cpu_has_all("baseline teleport"));
}

TEST(the_environment_hides_features) {
    unsetenv("OPVET_ISA");
    bool has_avx2 = cpu_has("avx2");
    setenv("OPVET_ISA", "avx2", 1);
    assert_int_equal(cpu_has("avx2"), has_avx2);
    assert_false(cpu_has("avx512f") || cpu_has("avx512_vnni"));
    assert_null(array_at(2));
    setenv("OPVET_ISA", "baseline", 1);
    assert_false(cpu_has("avx2") || cpu_has("sse4.2"));
    assert_null(array_at(1));
    assert_string_equal(array_best()->isa, "baseline");
}

TEST(describes_and_identifies) {
    text first = {0};
    text second = {0};
    cpu_identify(&first);
    cpu_identify(&second);
    assert_true(first.length > 0);
    assert_string_equal(text_string(&first), text_string(&second));
    text_truncate(&first, 0);
    cpu_describe(&first);
    assert_true(first.length > 0 && first.length == strlen(text_string(&first)));
    text_free(&first);
    text_free(&second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_compiler),
        cmocka_unit_test(lacks_what_it_does_not_know),
        cmocka_unit_test(the_environment_hides_features),
        cmocka_unit_test(describes_and_identifies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
