#include "fixture.h"

static form shaped;
static instance made;

static fit lay_out(const char *source, layout wanted) {
    assert_true(case_parse_form(source, &shaped, &why));
    assert_true(instance_spread_shapes(&bound, &shaped, &why));
    fit fits = instance_shape(&bound, &shaped, &made, &why);
    return fits == FIT_OK ? instance_lay_out(&bound, wanted, &made, &why) : fits;
}

TEST(outputs_broadcast_and_buffers_follow_their_expressions) {
    must_bind(BINARY, (test){.call = "f(a, b, y, t)",
                             .supports = OPVET_SUPPORTS_BROADCAST,
                             .own_dtypes = ONE("y", .dtype = OPVET_FLOAT16),
                             .buffers = ONE("t", "y.rows - 1", .dtype = OPVET_INT64)});
    assert_int_equal(lay_out("3x1x7:5x1", (layout){0}), FIT_OK);
    assert_memory_equal(made.tensors[2].shape, ((int64_t[]){3, 5, 7}), 3 * sizeof(int64_t));
    assert_int_equal(made.bytes, 21 * 4 + 5 * 4 + 105 * 2 + 14 * 8);
    assert_int_equal(lay_out("0x1", (layout){0}), FIT_ERROR);
    assert_contains(why.text, "negative");
    assert_int_equal(lay_out("4294967296x1:4294967296", (layout){0}), FIT_REJECTED);
}

TEST(strided_elements_lie_apart_and_inside_the_span) {
    must_bind(BINARY, (test){.call = "f(a, b, y)", .layouts = ONE("b", .column_major = true)});
    assert_int_equal(lay_out("3x5x7", (layout){0}), FIT_OK);
    assert_null(made.placed[0].strides);
    assert_memory_equal(made.placed[1].strides, ((int64_t[]){1, 3, 15}), 3 * sizeof(int64_t));
    for (int32_t kind = 0; kind < STRIDE_KINDS; kind++) {
        assert_int_equal(lay_out("3x5x7", (layout){LAYOUT_STRIDED, kind}), FIT_OK);
        for (int i = 0; i < 3; i++) {
            const int64_t *strides = made.placed[i].strides;
            bool taken[1024] = {0};
            int64_t at = 0;
            assert_non_null(strides);
            for (int64_t j = 0; j < 105; j++) {
                at = j / 35 * strides[0] + j / 7 % 5 * strides[1] + j % 7 * strides[2];
                assert_false(taken[at]);
                taken[at] = true;
            }
            assert_int_equal(made.spans[i], 4 * (at + 1));
        }
    }
}

static bool takes(const char *source, layout_kind kind, int32_t which) {
    assert_int_equal(lay_out(source, (layout){0}), FIT_OK);
    return instance_takes_layout(&bound, &made, (layout){kind, which}, OPVET_SUPPORTS_INPLACE);
}

TEST(only_tensors_that_are_alike_share_memory) {
    must_bind(BINARY, (test){0});
    assert_true(takes("4:1", LAYOUT_INPLACE, 0) && takes("4", LAYOUT_ALIASED, 1));
    assert_false(takes("4:1", LAYOUT_INPLACE, 1) || takes("4:1", LAYOUT_ALIASED, 1));
    must_bind(BINARY, (test){.call = "f(a, b, y)", .own_dtypes = ONE("a", .dtype = OPVET_FLOAT16)});
    assert_false(takes("4", LAYOUT_INPLACE, 0) || takes("4", LAYOUT_ALIASED, 1));
    must_bind(BINARY, (test){.call = "f(b, y)", .inits = ONE("y", "a")});
    assert_true(takes("4", LAYOUT_INPLACE, 0) && !takes("4", LAYOUT_INPLACE, 1));
    must_bind(BINARY, (test){.domains = ONE("b", .low = 1, .high = 2)});
    assert_false(takes("4", LAYOUT_ALIASED, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outputs_broadcast_and_buffers_follow_their_expressions),
        cmocka_unit_test(strided_elements_lie_apart_and_inside_the_span),
        cmocka_unit_test(only_tensors_that_are_alike_share_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
