#include "support/check.h"

#include "base/memory.h"
#include "numeric/view.h"

enum { STORAGE = 20000, ORIGIN = 5000, MOST = 4096 };

typedef struct view_case {
    int32_t rank;
    int64_t shape[OPVET_MAX_RANK], strides[OPVET_MAX_RANK];
} view_case;

static const view_case cases[] = {
    {0},
    {1, {1}, {9}},
    {1, {2500}, {0}},
    {1, {2500}, {1}},
    {1, {2500}, {2}},
    {1, {300}, {-3}},
    {2, {700, 3}, {0, 1}},
    {2, {700, 3}, {1, 0}},
    {2, {9, 70}, {0, 1}},
    {2, {9, 70}, {1, 0}},
    {2, {40, 50}, {1, 40}},
    {2, {40, 50}, {100, 1}},
    {2, {40, 5}, {-10, -2}},
    {3, {5, 1, 7}, {7, 99, 1}},
    {4, {3, 4, 5, 2}, {0, 10, 0, 1}},
    {4, {3, 4, 5, 20}, {900, 200, 20, 1}},
    {16,
     {2, 2, 2, 2, 2, 1, 2, 2, 1, 2, 2, 1, 2, 1, 2, 2},
     {1, 2, 4, 8, 16, 0, 32, 64, 0, 128, 256, 0, 512, 0, 1024, 2048}},
};

static ptrdiff_t place_of(const view_case *view, size_t index) {
    ptrdiff_t place = ORIGIN;
    for (int32_t axis = view->rank - 1; axis >= 0; axis--) {
        place += (ptrdiff_t)(index % (size_t)view->shape[axis]) * view->strides[axis];
        index /= (size_t)view->shape[axis];
    }
    return place;
}

static opvet_tensor tensor_of(const view_case *view, opvet_dtype dtype, void *storage) {
    return (opvet_tensor){.data = storage,
                          .rank = view->rank,
                          .dtype = dtype,
                          .shape = view->shape,
                          .strides = view->strides,
                          .byte_offset = ORIGIN * opvet_dtype_size(dtype)};
}

static void scramble(uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)((i * i + 7) * 2654435761U >> 13);
}

static void check_range(const view_case *view, opvet_dtype dtype, size_t first, size_t count) {
    static _Alignas(8) uint8_t storage[STORAGE * 8];
    static _Alignas(8) uint8_t expected[STORAGE * 8];
    static _Alignas(8) uint8_t packed[MOST * 8 + 1];
    size_t size = opvet_dtype_size(dtype);
    opvet_tensor tensor = tensor_of(view, dtype, storage);
    scramble(storage, STORAGE * size);
    memset(packed, 0x5a, sizeof packed);
    view_gather(&tensor, first, count, packed);
    assert_int_equal(packed[count * size], 0x5a);

    memset(expected, 0, STORAGE * size);
    for (size_t i = 0; i < count; i++) {
        size_t at = (size_t)place_of(view, first + i) * size;
        assert_int_equal(memcmp(packed + i * size, storage + at, size), 0);
        memcpy(expected + at, storage + at, size);
    }
    memset(storage, 0, STORAGE * size);
    view_scatter(&tensor, first, count, packed);
    assert_int_equal(memcmp(storage, expected, STORAGE * size), 0);
}

TEST(gathers_and_scatters_any_range) {
    const opvet_dtype dtypes[] = {OPVET_BOOL, OPVET_FLOAT16, OPVET_INT32, OPVET_FLOAT64};
    for (const view_case *view = cases; view < cases + COUNT_OF(cases); view++) {
        opvet_tensor tensor = tensor_of(view, OPVET_BOOL, NULL);
        size_t size = opvet_size(&tensor);
        for (size_t k = 0; k < COUNT_OF(dtypes); k++) {
            for (size_t first = 0; first < size; first += 1 + 3 * first) {
                check_range(view, dtypes[k], first, size - first);
                check_range(view, dtypes[k], first, (size - first) / 3);
                check_range(view, dtypes[k], first, 1);
            }
        }
    }
}

TEST(loads_as_reals_and_as_integers) {
    static int16_t storage[STORAGE];
    static double reals[MOST];
    static int64_t integers[MOST];
    for (int i = 0; i < STORAGE; i++) storage[i] = (int16_t)-i;
    for (const view_case *view = cases; view < cases + COUNT_OF(cases); view++) {
        opvet_tensor tensor = tensor_of(view, OPVET_INT16, storage);
        size_t first = opvet_size(&tensor) / 7;
        size_t count = opvet_size(&tensor) - first;
        view_load(&tensor, first, count, reals);
        view_load_integers(&tensor, first, count, integers);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(integers[i], -place_of(view, first + i));
            assert_near(reals[i], (double)-place_of(view, first + i), 0);
        }
    }
}

TEST(takes_dense_and_empty_tensors) {
    int32_t storage[6] = {0, 1, 2, 3, 4, 5};
    opvet_tensor tensor = {
        .data = storage, .rank = 2, .dtype = OPVET_INT32, .shape = (int64_t[]){2, 3}};
    int32_t elements[2];
    double reals[2];
    int64_t integers[2];
    view_gather(&tensor, 2, 2, elements);
    view_scatter(&tensor, 4, 2, elements);
    view_load(&tensor, 3, 2, reals);
    view_load_integers(&tensor, 4, 2, integers);
    assert_true(reals[0] == 3 && reals[1] == 2 && integers[0] == 2 && integers[1] == 3);

    opvet_tensor empty = {
        .rank = 1, .dtype = OPVET_INT32, .shape = (int64_t[]){0}, .strides = (int64_t[]){2}};
    view_gather(&empty, 0, 0, NULL);
    view_scatter(&empty, 0, 0, NULL);
    view_load(&empty, 0, 0, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gathers_and_scatters_any_range),
        cmocka_unit_test(loads_as_reals_and_as_integers),
        cmocka_unit_test(takes_dense_and_empty_tensors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
