/* Tests, logic, shifts and where, by hand. */
#include "plugins/support/map_trial.h"

#define PLUGIN BUILTIN_PLUGIN("predicates")

/* The opposite answer must fail. */
static void assert_decided(example row) {
    assert_examples(PLUGIN, &row, 1, true);
    row.y = row.y == 0;
    assert_examples(PLUGIN, &row, 1, false);
}

TEST(comparisons_order_each_dtype) {
    static const struct {
        opvet_dtype dtype;
        long double low, high;
    } pairs[] = {
        {OPVET_FLOAT16, -2, -1},
        {OPVET_BFLOAT16, 0, 1e-40},
        {OPVET_FLOAT32, FLT_MAX, INFINITY},
        {OPVET_FLOAT64, 1, 1 + 0x1p-52},
        {OPVET_INT8, -128, 127},
        {OPVET_INT16, -1, 0},
        {OPVET_INT32, 0x1000000, 0x1000001},
        {OPVET_INT64, INT64_MAX - 1, INT64_MAX},
        {OPVET_UINT8, 1, 255},
        {OPVET_UINT16, 1, 65535},
        {OPVET_UINT32, 1, UINT32_MAX},
        {OPVET_UINT64, 1, UINT64_MAX},
    };
    static const struct {
        const char *op;
        bool below, equal, above;
    } relations[] = {{"less", 1, 0, 0},
                     {"less_or_equal", 1, 1, 0},
                     {"greater", 0, 0, 1},
                     {"greater_or_equal", 0, 1, 1}};
    for (size_t r = 0; r < COUNT_OF(relations); r++) {
        const char *op = relations[r].op;
        for (size_t i = 0; i < COUNT_OF(pairs); i++) {
            long double low = pairs[i].low, high = pairs[i].high;
            assert_decided((example){op, pairs[i].dtype, {low, high}, relations[r].below});
            assert_decided((example){op, pairs[i].dtype, {high, high}, relations[r].equal});
            assert_decided((example){op, pairs[i].dtype, {high, low}, relations[r].above});
        }
        assert_decided((example){op, OPVET_FLOAT32, {-0.0, 0}, relations[r].equal});
        assert_decided((example){op, OPVET_FLOAT32, {NAN, 0}, false});
        assert_decided((example){op, OPVET_FLOAT16, {0, NAN}, false});
    }
}

TEST(logic_follows_its_truth_tables) {
    for (int i = 0; i < 4; i++) {
        int a = i / 2, b = i % 2;
        assert_decided((example){"and", OPVET_BOOL, {a, b}, i == 3});
        assert_decided((example){"or", OPVET_BOOL, {a, b}, i != 0});
        assert_decided((example){"xor", OPVET_BOOL, {a, b}, a != b});
        assert_decided((example){"not", OPVET_BOOL, {a}, !a});
    }
}

TEST(tests_bits_and_choices_are_exact) {
    static const example rows[] = {
        {"is_nan", OPVET_FLOAT16, {NAN}, true},
        {"is_nan", OPVET_FLOAT64, {INFINITY}, false},
        {"is_inf", OPVET_FLOAT32, {NAN}, false, {true, true}},
        {"is_inf", OPVET_FLOAT64, {DBL_MAX}, false, {true, true}},
        {"is_inf", OPVET_BFLOAT16, {-INFINITY}, true, {true, false}},
        {"is_inf", OPVET_BFLOAT16, {INFINITY}, false, {true, false}},
        {"is_inf", OPVET_FLOAT32, {-INFINITY}, false, {false, true}},
        {"bitwise_and", OPVET_INT8, {-4, 7}, 4},
        {"bitwise_or", OPVET_UINT16, {0x8003, 6}, 0x8007},
        {"bitwise_xor", OPVET_INT64, {-1, INT64_MAX}, INT64_MIN},
        {"bitwise_not", OPVET_UINT32, {1}, 0xfffffffe},
        {"bitwise_not", OPVET_INT16, {-1}, 0},
        {"bit_shift", OPVET_UINT8, {0x81, 1}, 2},
        {"bit_shift", OPVET_INT8, {1, 7}, -128},
        {"bit_shift", OPVET_UINT32, {1, 32}, 0},
        {"bit_shift", OPVET_UINT64, {UINT64_MAX, 63}, 1, {1}},
        {"bit_shift", OPVET_INT32, {-9, 1}, -5, {1}},
        {"bit_shift", OPVET_INT64, {-9, 64}, -1, {1}},
        {"bit_shift", OPVET_INT16, {9, -1}, 0, {1}},
        {"where", OPVET_FLOAT16, {true, 3, NAN}, 3},
        {"where", OPVET_FLOAT64, {false, INFINITY, -0.0}, -0.0},
        {"where", OPVET_INT64, {false, 1, INT64_MAX}, INT64_MAX},
        {"where", OPVET_BOOL, {true, false, true}, false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) assert_decided(rows[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comparisons_order_each_dtype),
        cmocka_unit_test(logic_follows_its_truth_tables),
        cmocka_unit_test(tests_bits_and_choices_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
