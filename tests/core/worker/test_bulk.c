/* Whole-tensor work, at a size that takes several tasks and ends in a short one. */
#include "worker/bulk.h"

#include "support/check.h"

enum { ROWS = 601, COLUMNS = 503, COUNT = ROWS * COLUMNS };

static uint32_t first[COUNT + 1], second[COUNT];
static pool *threads;

static void start(size_t width) {
    if (!threads) threads = pool_new(3);
    pool_set_width(threads, width);
}

TEST(fill_sets_each_element_and_no_more) {
    start(3);
    bulk_fill(threads, first, 0x1122334455667788, sizeof *first, COUNT);
    for (size_t i = 0; i < COUNT; i++) assert_int_equal(first[i], 0x55667788);
    assert_int_equal(first[COUNT], 0);
}

TEST(copy_follows_the_strides_of_either_side) {
    start(3);
    static const int64_t shape[] = {ROWS, COLUMNS}, by_columns[] = {1, ROWS};
    opvet_tensor dense = {.data = first, .rank = 2, .dtype = OPVET_INT32, .shape = shape};
    opvet_tensor strided = dense;
    strided.data = second;
    strided.strides = by_columns;
    for (uint32_t i = 0; i < COUNT; i++) first[i] = i;
    bulk_copy(threads, &dense, &strided);
    for (size_t i = 0; i < COUNT; i++) assert_int_equal(second[i], i % ROWS * COLUMNS + i / ROWS);
    memset(first, 0, sizeof first);
    bulk_copy(threads, &strided, &dense);
    for (size_t i = 0; i < COUNT; i++) assert_int_equal(first[i], i);
}

TEST(a_hash_depends_on_each_place_and_not_on_the_threads) {
    memset(second, 0, sizeof second);
    start(1);
    uint64_t before = bulk_hash(threads, second, sizeof second);
    start(3);
    assert_int_equal(bulk_hash(threads, second, sizeof second), before);
    static const size_t places[] = {0, 1 << 15, 1 << 16, 1 << 17, COUNT - 1};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        second[places[i]] = 1;
        uint64_t after = bulk_hash(threads, second, sizeof second);
        second[places[i]] = 0;
        assert_int_not_equal(after, before);
        before = after;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fill_sets_each_element_and_no_more),
        cmocka_unit_test(copy_follows_the_strides_of_either_side),
        cmocka_unit_test(a_hash_depends_on_each_place_and_not_on_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
