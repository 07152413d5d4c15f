#include "data/npy.h"

#include <sys/stat.h>

#include "base/file.h"
#include "support/scratch_folder.h"

/* Files as NumPy saved them. */

/* np.array([1.5, -2, 3], 'f4') */
static const char plain[] =
    "\x93NUMPY\x01\x00\x76\x00"
    "{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }                       "
    "                                     \n"
    "\x00\x00\xc0\x3f\x00\x00\x00\xc0\x00\x00\x40\x40";

/* np.arange(12, dtype='>i2').reshape(2, 3, 2).T, as version 2 */
static const char transposed[] =
    "\x93NUMPY\x02\x00\x74\x00\x00\x00"
    "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3, 2), }                   "
    "                                   \n"
    "\x00\x00\x00\x01\x00\x02\x00\x03\x00\x04\x00\x05\x00\x06\x00\x07\x00\x08\x00\x09"
    "\x00\x0a\x00\x0b";

/* np.array(0.1, '>f8'), as version 3 */
static const char scalar[] =
    "\x93NUMPY\x03\x00\x74\x00\x00\x00"
    "{'descr': '>f8', 'fortran_order': False, 'shape': (), }                         "
    "                                   \n"
    "\x3f\xb9\x99\x99\x99\x99\x99\x9a";

/* np.zeros((0, 3), bool) */
static const char empty[] =
    "\x93NUMPY\x01\x00\x76\x00"
    "{'descr': '|b1', 'fortran_order': False, 'shape': (0, 3), }                     "
    "                                     \n";

/* np.array([0x3fc0, 0xc000], 'u2').view('V2') */
static const char bfloat[] =
    "\x93NUMPY\x01\x00\x76\x00"
    "{'descr': '|V2', 'fortran_order': False, 'shape': (2,), }                       "
    "                                     \n"
    "\xc0\x3f\x00\xc0";

#define SAVE(bytes) scratch_write_bytes("a.npy", bytes, sizeof(bytes) - 1)

static cause why;
static npy_header header;

static bool load(opvet_dtype dtype, void *elements) {
    return npy_read_header("a.npy", &header, &why) &&
           npy_read("a.npy", &header, dtype, elements, &why);
}

static void save(const char *dictionary, const void *data, size_t bytes) {
    char start[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)strlen(dictionary), 0};
    file_part parts[] = {{start, sizeof start}, {dictionary, strlen(dictionary)}, {data, bytes}};
    assert_true(file_replace("a.npy", parts, COUNT_OF(parts), &why));
}

static void refuse(const char *path, const char *part) {
    assert_false(npy_read_header(path, &header, &why));
    assert_memory_equal(why.text, path, strlen(path));
    assert_contains(why.text, part);
}

TEST(numpys_files_are_read) {
    double values[12] = {0};
    SAVE(plain);
    assert_true(load(OPVET_FLOAT64, values));
    assert_true(header.dtype == OPVET_FLOAT32 && header.shape.rank == 1);
    assert_memory_equal(values, ((double[]){1.5, -2, 3}), 3 * sizeof *values);
    SAVE(transposed);
    assert_true(load(OPVET_FLOAT64, values));
    assert_memory_equal(values, ((double[]){0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}), sizeof values);
    SAVE(scalar);
    assert_true(load(OPVET_FLOAT64, values) && header.shape.rank == 0 && values[0] == 0.1);
    SAVE(bfloat);
    assert_true(load(OPVET_FLOAT64, values) && header.dtype == OPVET_BFLOAT16);
    assert_true(values[0] == 1.5 && values[1] == -2);
    SAVE(empty);
    assert_true(load(OPVET_FLOAT64, NULL) && header.dtype == OPVET_BOOL);
    assert_true(header.shape.rank == 2 && header.shape.dims[1] == 3);
}

TEST(other_writers_headers_are_read) {
    save("{\"shape\":(2L,1L),\"fortran_order\":True,\"descr\":\">u4\"}", "\0\0\1\2\0\0\0\3", 8);
    uint32_t values[2] = {0};
    assert_true(load(OPVET_UINT32, values) && values[0] == 258 && values[1] == 3);
}

static void expect_written(opvet_tensor tensor, const char *bytes, size_t count) {
    text contents = {0};
    assert_true(npy_write("b.npy", &tensor, &why) && file_read("b.npy", 1000, &contents, &why));
    assert_int_equal(contents.length, count);
    assert_memory_equal(contents.data, bytes, count);
    text_free(&contents);
}

TEST(written_files_are_numpys_byte_for_byte) {
    expect_written((opvet_tensor){(float[]){1.5F, -2, 3}, .rank = 1, OPVET_FLOAT32, (int64_t[]){3}},
                   plain, sizeof plain - 1);
    opvet_tensor none = {.rank = 2, OPVET_BOOL, (int64_t[]){0, 3}};
    expect_written(none, empty, sizeof empty - 1);
    assert_false(npy_write("absent/b.npy", &none, &why));
    assert_contains(why.text, "absent/b.npy");
}

/* Each element of the file holds its own place in the file. */
static void check_fortran_order(const size_t dims[4], opvet_dtype dtype) {
    size_t count = dims[0] * dims[1] * dims[2] * dims[3];
    int32_t *stored = memory_new(count, sizeof *stored);
    for (size_t i = 0; i < count; i++) stored[i] = (int32_t)i;
    char dictionary[128];
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '<i4', 'fortran_order': True, 'shape': (%zu, %zu, %zu, %zu)}", dims[0],
             dims[1], dims[2], dims[3]);
    save(dictionary, stored, count * sizeof *stored);
    void *elements = memory_new(count, opvet_dtype_size(dtype));
    assert_true(load(dtype, elements));
    for (size_t i = 0; i < count; i++) {
        size_t place = 0, rest = i;
        for (int axis = 3; axis >= 0; rest /= dims[axis--])
            place = place * dims[axis] + rest % dims[axis];
        int64_t got = dtype == OPVET_INT32 ? ((int32_t *)elements)[i] : ((int64_t *)elements)[i];
        if (got != (int64_t)place) fail_msg("element %zu of %s", i, dictionary);
    }
    free(elements);
    free(stored);
}

TEST(fortran_order_is_undone_across_tiles) {
    static const size_t shapes[][4] = {{2, 3, 4, 5},     {1, 7, 1, 1},    {3, 1, 50001, 1},
                                       {70001, 1, 1, 2}, {2100, 3, 5, 7}, {33, 35, 3, 50},
                                       {1, 1, 1, 1},     {5, 0, 2, 3}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_fortran_order(shapes[i], OPVET_INT32);
        check_fortran_order(shapes[i], OPVET_INT64);
    }
}

static bool convert(opvet_dtype from, void *value, opvet_dtype to, void *result) {
    assert_true(npy_write("a.npy", &(opvet_tensor){value, .dtype = from}, &why));
    return load(to, result);
}

TEST(integers_convert_exactly_or_not_at_all) {
    int64_t result = 0;
    assert_true(convert(OPVET_UINT64, &(uint64_t){INT64_MAX}, OPVET_INT64, &result));
    assert_true(result == INT64_MAX);
    assert_true(convert(OPVET_FLOAT32, &(float){-3}, OPVET_INT64, &result) && result == -3);
    assert_false(convert(OPVET_INT64, &(int64_t){-1}, OPVET_UINT64, &result));
    assert_false(convert(OPVET_FLOAT64, &(double){0x1p63}, OPVET_INT64, &result));
    assert_false(convert(OPVET_FLOAT32, &(float){NAN}, OPVET_INT32, &result));
    assert_false(convert(OPVET_INT32, &(int32_t){2}, OPVET_BOOL, &result));
    assert_false(convert(OPVET_INT32, &(int32_t){128}, OPVET_INT8, &result));
    assert_false(convert(OPVET_FLOAT32, &(float){1.5F}, OPVET_INT8, &result));
    assert_string_equal(why.text, "a.npy: it holds 1.5, which int8 can't hold");
}

TEST(floats_round_once) {
    float result = 0;
    int64_t past_a_tie = -((INT64_C(1) << 60) + (INT64_C(1) << 36) + 1);
    assert_true(convert(OPVET_INT64, &past_a_tie, OPVET_FLOAT32, &result));
    assert_true(result == -0x1.000002p60F);
}

TEST(bad_headers_have_their_own_causes) {
    static const char *const rows[][2] = {
        {"{'descr': '|O'}", "Python objects"},
        {"{'descr': '<c8'}", "complex"},
        {"{'descr': '<U3'}", "'<U3'"},
        {"{'descr': [('a', '<f4')]}", "structured"},
        {"{'descr': '<f4', 'shape': ()}", "no 'fortran_order'"},
        {"{'shape': (-1,)}", "malformed"},
        {"{'shape': (1 2)}", "malformed"},
        {"{'shape': (), 'shape': ()}", "malformed"},
        {"{'shape': (1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)}", "limit of 16"},
        {"{'shape': (99999999999999999999,)}", "overflows"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}",
         "overflows"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        save(rows[i][0], "data", 4);
        refuse("a.npy", rows[i][1]);
    }
}

TEST(bad_files_have_their_own_causes) {
    refuse("a.npy", "No such file");
    refuse(".", "a directory");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    refuse("pipe", "a pipe");
    SAVE("PK\3\4");
    refuse("a.npy", ".npz");
    SAVE("\x93NUMPY\4\0\0\0\0\0");
    refuse("a.npy", "version 4.0");
    for (size_t length = 0; length < sizeof plain - 1; length++) {
        scratch_write_bytes("a.npy", plain, length);
        refuse("a.npy", length < 6 ? "not a .npy file" : "truncated");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(numpys_files_are_read),
        scratch_test(other_writers_headers_are_read),
        scratch_test(written_files_are_numpys_byte_for_byte),
        scratch_test(fortran_order_is_undone_across_tiles),
        scratch_test(integers_convert_exactly_or_not_at_all),
        scratch_test(floats_round_once),
        scratch_test(bad_headers_have_their_own_causes),
        scratch_test(bad_files_have_their_own_causes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
