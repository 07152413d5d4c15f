/* PROGRAM, PLUGIN and SETTINGS are paths, from CMakeLists.txt. */
#include <math.h>
#include <opvet/testing.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define OPVET(...)                                                                                 \
    opvet_test_run((const char *[]){PROGRAM, __VA_ARGS__, "--plugin_path", PLUGIN, NULL})

/* Kernels are held against the reference, so it needs values from elsewhere: here, by hand. */
static void the_reference_gives_known_values(void **state) {
    (void)state;
    enum { COUNT = 4 };
    const double x[COUNT] = {0, 1, -3, 9}, right[COUNT] = {0, 0.5, -0.75, 0.9};
    double y[COUNT] = {0};
    assert_true(opvet_test_save("x.npy", x, COUNT));
    assert_int_equal(OPVET("ref", "my_operator", "--input", "x=x.npy", "--output", "y=y.npy"), 0);
    assert_true(opvet_test_load("y.npy", y, COUNT));
    for (int i = 0; i < COUNT; i++)
        if (!(fabs(y[i] - right[i]) <= 1e-15 * fabs(right[i])))
            fail_msg("at %g it gives %.17g, not %.17g", x[i], y[i], right[i]);
}

static void the_plugin_conforms(void **state) {
    (void)state;
    assert_int_equal(OPVET("conform", PLUGIN), 0);
}

static void the_kernel_is_right(void **state) {
    (void)state;
    assert_int_equal(OPVET("run", SETTINGS), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_gives_known_values),
        cmocka_unit_test(the_plugin_conforms),
        cmocka_unit_test(the_kernel_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
