#include "plugins/support/worked.h"

#define HEAVY BUILTIN_PLUGIN("heavy")
#define NINE "1 2 3 4 5 6 7 8 9"

/* 1 / (1 + e) and e / (1 + e). */
#define LOW "0.2689414213699951"
#define HIGH "0.7310585786300049"

static const worked EXAMPLES[] = {
    {"matmul", "2x3:3x2", "1 2 3 4 5 6 | 1 0 -1 2 3 1", "2x2", "8 7 17 16"},
    {"matmul", "3:3", "1 2 3 | 4 5 6", "()", "32"},
    {"matmul", "2:2x2x1", "1 2 | 3 4 5 6", "2x1", "11 17"},
    {"matmul", "2x1x1x2:2x2x1", "1 2 3 4 | 1 0 0 1", "2x2x1x1", "1 2 3 4"},
    {"matmul", "2x0:0x1", "|", "2x1", "0 0"},
    {"matmul", "2x2:2", "0 1 1 1 | inf 1", "2", "nan inf"},
    {"gemm", "2x2:2x2:2 attr.alpha=2 attr.beta=-1 attr.trans_b=true", "1 2 3 4 | 1 1 0 1 | 1 2",
     "2x2", "5 2 13 6"},
    {"gemm", "1x2:1x2:2x1 attr.trans_a=true", "1 2 | 3 4 | 10 20", "2x2", "13 14 26 28"},
    {"gemm", "1x1:1x1:1 attr.beta=0", "2 | 3 | nan", "1x1", "6"},
    {"attention", "1x4:2x4:2x2", "1 1 0 0 | 0 0 5 5 1 1 0 0 | 1 0 0 1", "1x2", LOW " " HIGH},
    {"attention", "1x1:2x1:2x2:2 attr.scale=2", "1 | 0 1 | 1 0 0 1 | 3 0", "1x2", HIGH " " LOW},
    {"attention", "2x1:3x1:3x1 attr.is_causal=true", "0 0 | 1 2 3 | 2 4 9", "2x1", "2 3"},
    {"attention", "2x1:3x1:3x1 attr.is_causal=true attr.causal_corner=bottom_right",
     "0 0 | 1 2 3 | 2 4 9", "2x1", "3 5"},
    {"attention", "2x1:2x1:2x1:0:2x2", "1 1 | 1 2 | 5 7 | | 0 1 0 0", "2x1", "7 0"},
    {"attention", "4x1x1:2x1x1:2x1x1", "1 1 1 1 | 1 1 | 5 7", "4x1x1", "5 5 7 7"},
    {"conv", "1x1x3x3:1x1x2x2:1", NINE " | 1 0 0 2 | 10", "1x1x2x2", "21 24 30 33"},
    {"conv", "1x1x3x3:1x1x2x2 attr.pads=[1,0,0,1] attr.strides=2", NINE " | 1 1 1 1", "1x1x2x2",
     "3 3 24 15"},
    {"conv", "1x2x3:2x1x2 attr.group=2 attr.dilations=2", "1 2 3 4 5 6 | 1 2 3 4", "1x2x1", "7 36"},
    {"conv", "1x1x3:1x1x2 attr.auto_pad=same_lower", "1 2 3 | 1 2", "1x1x3", "2 5 8"},
    {"max_pool", "1x1x3x3", NINE, "1x1x2x2", "5 6 8 9"},
    {"max_pool", "1x1x3 attr.strides=2 attr.pads=1 attr.ceil_mode=true", "-3 -2 -1", "1x1x2",
     "-3 -1"},
    {"max_pool", "1x1x4", "1 nan 2 3", "1x1x3", "nan nan 3"},
    {"average_pool", "1x1x3x3 attr.strides=2 attr.ceil_mode=true", NINE, "1x1x2x2", "3 4.5 7.5 9"},
    {"average_pool", "1x1x2 attr.pads=1", "2 4", "1x1x3", "2 3 4"},
    {"average_pool", "1x1x2 attr.pads=1 attr.count_include_pad=true", "2 4", "1x1x3", "1 3 2"},
    {"rotary_embedding", "1x1x1x4:1x2:1x2", "1 2 3 4 | 0 0.5 | 1 0.25", "1x1x1x4", "-3 0 1 2.5"},
    {"rotary_embedding", "1x1x1x4:1x2:1x2 attr.interleaved=true", "1 2 3 4 | 0 0.5 | 1 0.25",
     "1x1x1x4", "-2 1 0.5 2.75"},
    {"rotary_embedding", "1x1x6:2x1:2x1:1x1 attr.num_heads=2 attr.rotary_embedding_dim=2",
     "1 2 3 4 5 6 | 1 0 | 0 1 | 1", "1x1x6", "-2 1 3 -5 4 6"},
};

static const worked REFUSED[] = {
    {"matmul", "2x3:2x3", "", NULL, "a has 3 terms for each sum and b has 2"},
    {"matmul", "2x1x1:3x1x1", "", NULL, "do not broadcast"},
    {"gemm", "2x2:2x2:3", "", NULL, "c does not broadcast to 2x2"},
    {"attention", "3x1x2:2x1x2:2x1x2", "", NULL, "do not make groups"},
    {"attention", "2x2:3x2:3x2:2x2", "", NULL, "mask does not broadcast"},
    {"conv", "1x3x4:2x2x1", "", NULL, "do not make 1 groups"},
    {"conv", "1x1x2:1x1x3", "", NULL, "a window of 3 does not fit the 2 of axis 2"},
    {"conv", "1x1x2:1x1x1 attr.strides=0", "", NULL, "strides must be from 1"},
    {"max_pool", "1x1x4 attr.pads=2", "", NULL, "nothing but padding"},
    {"average_pool", "4x4", "", NULL, "it has rank 2"},
    {"rotary_embedding", "1x1x1x3:1x1:1x1", "", NULL, "even number"},
    {"rotary_embedding", "1x1x1x2:1x1:1x1:1x1", "1 1 | 1 | 1 | 1", NULL, "from 0 to 0"},
};

TEST(examples_hold_in_each_float) {
    for (size_t i = 0; i < COUNT_OF(EXAMPLES); i++)
        for (size_t j = 0; j < COUNT_OF(FLOATS); j++) worked_check(HEAVY, &EXAMPLES[i], FLOATS[j]);
}

TEST(a_product_of_bytes_does_not_wrap) {
    worked row = {"matmul", "2:2", "-128 127 | -128 127", "()", "32513"};
    worked_check(HEAVY, &row, OPVET_INT8);
}

TEST(bad_shapes_attributes_and_positions_are_refused) {
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) worked_check(HEAVY, &REFUSED[i], OPVET_FLOAT32);
}

typedef struct first_result {
    opvet_sink sink;
    double exact, error, own;
} first_result;

static void keep_first(opvet_sink *sink, const opvet_tile *tile) {
    if (tile->first == 0)
        *(first_result *)sink =
            (first_result){*sink, *tile->exact, *tile->error, tile->own_absolute};
}

static first_result dot(opvet_dtype dtype, int64_t depth, double *a, double *b) {
    trial self;
    first_result result = {{keep_first}};
    trial_open(&self, HEAVY, "matmul", dtype);
    trial_input(&self, (opvet_shape)SHAPE(depth), a);
    trial_input(&self, (opvet_shape)SHAPE(depth), b);
    assert_true(trial_infer(&self));
    assert_int_equal(self.builds[self.build_count - 1]->ref(&self.problem, 0, 1, &result.sink),
                     OPVET_OK);
    trial_close(&self);
    return result;
}

enum { DEPTH = 16384 };

TEST(the_bound_counts_only_terms_that_are_not_zero_and_is_0_for_signs) {
    static double a[DEPTH], b[DEPTH];
    for (size_t i = 0; i < DEPTH; i++) b[i] = i % 2 ? 1 : -1;
    a[5] = 3, a[9000] = 5;
    first_result few = dot(OPVET_FLOAT32, DEPTH, a, b);
    assert_near(few.exact, -2, 0);
    assert_near(few.error, (3 + 2) * 0x1p-24 * 8, 1e-20);
    first_result signs = dot(OPVET_FLOAT32, DEPTH, b, b);
    assert_near(signs.exact, DEPTH, 0);
    assert_near(signs.error, 0, 0);
}

/* Added to the first in float64, each of the others would be lost. */
TEST(a_float64_reference_keeps_what_a_plain_sum_loses) {
    static double a[DEPTH], b[DEPTH];
    for (size_t i = 0; i < DEPTH; i++) a[i] = i ? 0x1p-62 : 1, b[i] = 1;
    first_result result = dot(OPVET_FLOAT64, DEPTH, a, b);
    assert_near(result.exact, 1 + 0x1p-48, 0x1p-52);
    assert_true(result.own >= 0x1p-52 && result.own < result.error / 400);
}

/* 3 x 3 windows, 2 apart, with 1 of padding. */
static double plain_pool(const double *x, int64_t height, int64_t width, int64_t row,
                         int64_t column, bool averages) {
    double sum = 0, terms = 0, most = -INFINITY;
    for (int64_t tap = 0; tap < 9; tap++) {
        int64_t down = 2 * row + tap / 3 - 1, across = 2 * column + tap % 3 - 1;
        if (down < 0 || down >= height || across < 0 || across >= width) continue;
        sum += x[down * width + across], terms++;
        most = fmax(most, x[down * width + across]);
    }
    return averages ? sum / terms : most;
}

/* The reference and the kernel may cut the tensors up alike, so here plain loops judge both. */
TEST(pools_hold_across_blocks) {
    static const char *const inputs[] = {"2x300x3x3", "1x2x1500x3", "1x2x5x4500", "1x3x90x70"};
    for (size_t i = 0; i < 2 * COUNT_OF(inputs); i++) {
        char asked[128];
        snprintf(asked, sizeof asked, "%s_pool %s attr.kernel_shape=3 attr.strides=2 attr.pads=1",
                 i % 2 ? "average" : "max", inputs[i / 2]);
        sitting self;
        assert_true(sitting_open(&self, HEAVY, OPVET_FLOAT64, asked));
        const int64_t *in = self.tensors[0].shape, *out = self.tensors[1].shape;
        double *x = self.tensors[0].data, *y = self.tensors[1].data;
        for (size_t j = 0; j < opvet_size(self.tensors); j++) x[j] = sin((double)j);
        for (int64_t j = 0; j < (int64_t)opvet_size(self.tensors + 1); j++)
            y[j] = plain_pool(x + j / out[3] / out[2] * in[2] * in[3], in[2], in[3],
                              j / out[3] % out[2], j % out[3], i % 2);
        assert_verdict(&self, true, 0, asked);
        assert_own_kernels_pass(&self, asked);
        sitting_close(&self);
    }
}

/* (1 + e)^2 - (1 - e)^2 is 4 e, and float64 holds neither square. */
TEST(a_float64_rotation_keeps_what_cancels) {
    sitting self;
    assert_true(sitting_open(&self, HEAVY, OPVET_FLOAT64, "rotary_embedding 1x1x1x2:1x1:1x1"));
    double *x = self.tensors[0].data, *cosine = self.tensors[1].data, *sine = self.tensors[2].data;
    const double step = 0x1.5555554p-26;
    x[0] = *cosine = 1 + step, x[1] = *sine = 1 - step;
    for (size_t build = 0; build < self.builds.build_count; build++) {
        first_result result = {{keep_first}};
        assert_int_equal(self.builds.builds[build]->ref(self.problem, 0, 1, &result.sink),
                         OPVET_OK);
        assert_near(result.exact, 4 * step, 0x1p-50 * step);
    }
    sitting_close(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_hold_in_each_float),
        cmocka_unit_test(a_product_of_bytes_does_not_wrap),
        cmocka_unit_test(bad_shapes_attributes_and_positions_are_refused),
        cmocka_unit_test(the_bound_counts_only_terms_that_are_not_zero_and_is_0_for_signs),
        cmocka_unit_test(a_float64_reference_keeps_what_a_plain_sum_loses),
        cmocka_unit_test(pools_hold_across_blocks),
        cmocka_unit_test(a_float64_rotation_keeps_what_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
