#include "support/check.h"

#include <fenv.h>

#include "numeric/fp_state.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* The state has changed since `before`, as `words` say, and can be put back. */
static void check_change(fp_state before, const char *words) {
    fp_state after = fp_state_read();
    fp_state_write(before);
    assert_int_not_equal(after, before);
    assert_int_equal(fp_state_read(), before);
    text told = {0};
    fp_state_describe(before, after, &told);
    assert_contains(text_string(&told), words);
    text_free(&told);
}

TEST(ignores_sticky_flags) {
    fp_state before = fp_state_read();
    feraiseexcept(FE_ALL_EXCEPT);
    assert_int_equal(fp_state_read(), before);
    feclearexcept(FE_ALL_EXCEPT);
}

TEST(sees_rounding) {
    fp_state before = fp_state_read();
    fesetround(FE_UPWARD);
    check_change(before, "set rounding upward");
    assert_int_equal(fegetround(), FE_TONEAREST);
}

#ifdef __x86_64__
TEST(sees_flushing_and_traps) {
    fp_state before = fp_state_read();
    _mm_setcsr(_mm_getcsr() | 0x8040);
    check_change(before, "turned flush-to-zero on, turned denormals-are-zero on");
    feenableexcept(FE_DIVBYZERO);
    check_change(before, "changed which exceptions trap");
}

TEST(sees_the_x87) {
    fp_state before = fp_state_read();
    const uint16_t double_precision = 0x27f;
    __asm__ volatile("fldcw %0" : : "m"(double_precision));
    check_change(before, "x87 precision to 53 bits");
    __asm__ volatile("pxor %mm0, %mm0");
    check_change(before, "x87 stack in use");
    __asm__ volatile("fld1");
    check_change(before, "x87 stack in use");
    __asm__ volatile("pxor %mm0, %mm0; emms");
    assert_int_equal(fp_state_read(), before);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ignores_sticky_flags),
        cmocka_unit_test(sees_rounding),
#ifdef __x86_64__
        cmocka_unit_test(sees_flushing_and_traps),
        cmocka_unit_test(sees_the_x87),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
