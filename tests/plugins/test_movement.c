#include "plugins/support/worked.h"

#define MOVEMENT BUILTIN_PLUGIN("movement")
#define SIX "1 2 3 4 5 6"

static const worked EXAMPLES[] = {
    {"transpose", "2x3", SIX, "3x2", "1 4 2 5 3 6"},
    {"transpose", "2x1x3 attr.perm=[1,2,0]", SIX, "1x3x2", "1 4 2 5 3 6"},
    {"transpose", "()", "7", "()", "7"},
    {"slice", "6 attr.starts=1 attr.ends=-1 attr.steps=2", SIX, "2", "2 4"},
    {"slice", "2x3 attr.starts=99 attr.ends=-99 attr.steps=-2 attr.axes=-1", SIX, "2x2", "3 1 6 4"},
    {"slice", "6 attr.steps=-9223372036854775807", SIX, "1", "6"},
    {"slice", "6 attr.starts=4 attr.ends=2", SIX, "0", ""},
    {"tile", "2x1 attr.repeats=[2,3]", "1 2", "4x3", "1 1 1 2 2 2 1 1 1 2 2 2"},
    {"expand", "2x1 attr.shape=2x1x2", "1 2", "2x2x2", "1 1 2 2 1 1 2 2"},
    {"concat", "2x1:2x2:2x0:2x1 attr.axis=-1", "1 2 | 3 4 5 6 | | 7 8", "2x4", "1 3 4 7 2 5 6 8"},
    {"pad", "1x2 attr.pads=[1,0,0,1] attr.constant_value=9", "1 2", "2x3", "9 9 9 1 2 9"},
    {"pad", "3 attr.pads=[5,1] attr.mode=reflect", "1 2 3", "9", "2 1 2 3 2 1 2 3 2"},
    {"pad", "3 attr.pads=[4,1] attr.mode=wrap", "1 2 3", "8", "3 1 2 3 1 2 3 1"},
    {"pad", "2x3 attr.pads=[-1,2] attr.axes=1 attr.mode=edge", SIX, "2x4", "2 3 3 3 5 6 6 6"},
    {"gather", "3x2:1x2", SIX " | -1 0", "1x2x2", "5 6 1 2"},
    {"gather", "2x3:() attr.axis=1", SIX " | 1", "2", "2 5"},
    {"scatter_elements", "2x3:1x2:1x2", SIX " | 1 -2 | 8 9", "2x3", "1 9 3 8 5 6"},
    {"scatter_elements", "2x3:1x2:1x2 attr.axis=1 attr.reduction=add", SIX " | 2 2 | 8 9", "2x3",
     "1 2 20 4 5 6"},
    {"scatter_elements", "2:2:2 attr.reduction=mul", "2 3 | 0 0 | 4 5", "2", "40 3"},
    {"scatter_elements", "2:2:2 attr.reduction=max", "2 3 | 0 1 | 4 1", "2", "4 3"},
    {"scatter_elements", "2:2:2 attr.reduction=min", "2 3 | 0 1 | 4 1", "2", "2 1"},
};

static const worked REFUSED[] = {
    {"transpose", "2x3 attr.perm=[1,1]", "", NULL, "axis 1 is given twice"},
    {"transpose", "2x3 attr.perm=[0,1,2]", "", NULL, "perm has 3 axes"},
    {"slice", "6 attr.steps=0", "", NULL, "can't be 0"},
    {"slice", "6 attr.starts=[0,0]", "", NULL, "x has 1 axes"},
    {"tile", "6 attr.repeats=-1", "", NULL, "can't be repeated"},
    {"expand", "6 attr.shape=2x3", "", NULL, "does not broadcast"},
    {"concat", "2x3:3x2", "", NULL, "along axis 0 only"},
    {"pad", "0 attr.mode=edge", "", NULL, "only a constant"},
    {"pad", "2 attr.pads=-2", "", NULL, "cut more"},
    {"gather", "2:1", "1 2 | 2", NULL, "index 2 is out of range"},
    {"gather", "0:1", "", NULL, "is empty"},
    {"scatter_elements", "2:1:1", "1 2 | -3 | 0", NULL, "index -3 is out of range"},
    {"scatter_elements", "2x2:1x3:1x3", "", NULL, "longer than x along axis 1"},
};

TEST(examples_hold_at_each_size_of_element) {
    static const opvet_dtype tried[] = {OPVET_FLOATS, OPVET_INT8, OPVET_UINT8, OPVET_INT64};
    for (size_t i = 0; i < COUNT_OF(EXAMPLES); i++)
        for (size_t j = 0; j < COUNT_OF(tried); j++) worked_check(MOVEMENT, &EXAMPLES[i], tried[j]);
}

TEST(a_scattered_sum_of_integers_wraps) {
    worked row = {"scatter_elements", "1:1:1 attr.reduction=add", "127 | 0 | 2", "1", "-127"};
    worked_check(MOVEMENT, &row, OPVET_INT8);
}

/* The reference and the kernel cut the tensors up alike, so here plain loops judge both. */
static void check_scattered_sums(const char *inputs, int32_t axis) {
    char asked[128];
    snprintf(asked, sizeof asked, "scatter_elements %s attr.axis=%d attr.reduction=add", inputs,
             axis);
    sitting self;
    assert_true(sitting_open(&self, MOVEMENT, OPVET_INT64, asked));
    const opvet_tensor *x = self.tensors, *indices = x + 1;
    int64_t *from = x->data, *places = indices->data, *updates = x[2].data, *y = x[3].data;
    for (size_t i = 0; i < opvet_size(x); i++) y[i] = from[i] = (int64_t)i << 32;
    for (size_t i = 0; i < opvet_size(indices); i++) {
        places[i] = (int64_t)(i * i / 7) % x->shape[axis];
        updates[i] = (int64_t)i + 1;
        int64_t to = 0;
        for (int32_t j = 0; j < x->rank; j++) {
            int64_t own = (int64_t)i / opvet_stride(indices, j) % indices->shape[j];
            to += (j == axis ? places[i] : own) * opvet_stride(x, j);
        }
        y[to] += updates[i];
    }
    assert_verdict(&self, true, 0, asked);
    assert_own_kernels_pass(&self, asked);
    sitting_close(&self);
}

TEST(a_scatter_holds_across_sheets) {
    static const char *const forms[] = {"700x3x2:700x3x2:700x3x2", "700x3x5:450x2x4:450x2x4",
                                        "3x2x1100:2x2x1030:2x2x1030", "2x1100x70:2x9x70:2x9x70"};
    for (size_t i = 0; i < 3 * COUNT_OF(forms); i++)
        check_scattered_sums(forms[i / 3], (int32_t)(i % 3));
}

TEST(bad_shapes_attributes_and_indices_are_refused) {
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++)
        worked_check(MOVEMENT, &REFUSED[i], OPVET_FLOAT32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_hold_at_each_size_of_element),
        cmocka_unit_test(a_scattered_sum_of_integers_wraps),
        cmocka_unit_test(a_scatter_holds_across_sheets),
        cmocka_unit_test(bad_shapes_attributes_and_indices_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
