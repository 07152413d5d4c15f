/* Arithmetic on two inputs: floats against MPFR, and integers by hand. */
#include "plugins/support/map_trial.h"

#define PLUGIN BUILTIN_PLUGIN("arithmetic")
#define BINARY(name) static int name(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t r)

BINARY(floored_mod) {
    mpfr_fmod(y, a, b, r);
    return !mpfr_nan_p(y) && mpfr_sgn(y) * mpfr_sgn(b) < 0 ? mpfr_add(y, y, b, r) : 0;
}

BINARY(max) { return mpfr_unordered_p(a, b) ? mpfr_add(y, a, b, r) : mpfr_max(y, a, b, r); }
BINARY(min) { return mpfr_unordered_p(a, b) ? mpfr_add(y, a, b, r) : mpfr_min(y, a, b, r); }

TEST(each_operator_follows_mpfr) {
    static const definition rows[] = {
        {"add", NULL, mpfr_add}, {"sub", NULL, mpfr_sub},    {"mul", NULL, mpfr_mul},
        {"div", NULL, mpfr_div}, {"pow", NULL, mpfr_pow},    {"max", NULL, max},
        {"min", NULL, min},      {"mod", NULL, floored_mod}, {"mod", NULL, mpfr_fmod, {true}},
    };
    assert_follow(PLUGIN, rows, COUNT_OF(rows));
}

TEST(sound_answers_pass) {
    static const example rows[] = {
        {"add", OPVET_INT8, {100, 100}, -56},
        {"add", OPVET_INT64, {INT64_MAX, 1}, INT64_MIN},
        {"sub", OPVET_UINT32, {1, 2}, UINT32_MAX},
        {"mul", OPVET_UINT16, {65535, 65535}, 1},
        {"mul", OPVET_INT64, {0x100000001, -3}, -0x300000003},
        {"div", OPVET_INT32, {-7, 2}, -3},
        {"div", OPVET_INT8, {-7, -2}, 3},
        {"div", OPVET_UINT64, {UINT64_MAX, 2}, INT64_MAX},
        {"div", OPVET_INT64, {INT64_MIN, -1}, INT64_MIN},
        {"div", OPVET_INT32, {5, 0}, 0},
        {"mod", OPVET_INT32, {-7, 3}, 2},
        {"mod", OPVET_INT16, {7, -3}, -2},
        {"mod", OPVET_INT32, {-6, 3}, 0},
        {"mod", OPVET_INT32, {-7, 3}, -1, {true}},
        {"mod", OPVET_INT64, {INT64_MIN, -1}, 0},
        {"mod", OPVET_UINT64, {UINT64_MAX, 10}, 5},
        {"pow", OPVET_INT32, {-3, 5}, -243},
        {"pow", OPVET_INT32, {0, 0}, 1},
        {"pow", OPVET_INT32, {-1, -3}, -1},
        {"pow", OPVET_INT32, {2, -1}, 0},
        {"pow", OPVET_INT64, {3, 39}, 4052555153018976267},
        {"max", OPVET_UINT64, {UINT64_MAX, 1}, UINT64_MAX},
        {"min", OPVET_UINT64, {UINT64_MAX, 1}, 1},
        {"min", OPVET_INT8, {-128, 1}, -128},
        {"max", OPVET_FLOAT32, {NAN, -2}, -2},
        {"max", OPVET_FLOAT32, {0, -0.0}, 0},
        {"max", OPVET_FLOAT32, {0, -0.0}, -0.0},
    };
    assert_examples(PLUGIN, rows, COUNT_OF(rows), true);
}

TEST(wrong_answers_fail) {
    static const example rows[] = {
        {"add", OPVET_INT8, {100, 100}, 127},
        {"add", OPVET_FLOAT32, {1, 0x1.8p-24}, 1},
        {"div", OPVET_INT32, {-7, 2}, -4},
        {"mod", OPVET_INT32, {-7, 3}, -1},
        {"pow", OPVET_FLOAT32, {-2, 3}, NAN},
        {"pow", OPVET_INT64, {3, 39}, 4052555153018976256},
        {"max", OPVET_FLOAT32, {NAN, -2}, -2, {true}},
        {"max", OPVET_FLOAT32, {NAN, -2}, 0},
        {"min", OPVET_FLOAT32, {1, 0}, -0.0},
    };
    assert_examples(PLUGIN, rows, COUNT_OF(rows), false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operator_follows_mpfr),
        cmocka_unit_test(sound_answers_pass),
        cmocka_unit_test(wrong_answers_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
