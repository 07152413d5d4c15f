/* equal, and with it the kit's broadcasting and pairs, against MPFR. */
#include <float.h>
#include <mpfr.h>
#include <stdlib.h>

#include "plugins/support/trial.h"

static const opvet_dtype DTYPES[] = {OPVET_FLOATS, OPVET_INT8, OPVET_UINT8, OPVET_INT32};

typedef struct pairing {
    opvet_shape a, b, y;
} pairing;

static void open_equal(trial *t, opvet_dtype dtype, const pairing *shapes, double *a, double *b) {
    trial_open(t, BUILTIN_PLUGIN("equal"), "equal", dtype);
    trial_input(t, shapes->a, a);
    trial_input(t, shapes->b, b);
    trial_output(t, OPVET_BOOL, shapes->y);
}

/* The element of an input that NumPy's broadcasting gives to an element of y. */
static size_t source_of(const opvet_shape *input, const opvet_shape *y, size_t index) {
    size_t source = 0, stride = 1;
    for (int32_t i = 1; i <= input->rank; i++) {
        size_t size = (size_t)y->dims[y->rank - i], own = (size_t)input->dims[input->rank - i];
        source += index % size % own * stride;
        index /= size;
        stride *= own;
    }
    return source;
}

static void check(opvet_dtype dtype, const pairing *shapes, double *a, double *b) {
    trial t;
    open_equal(&t, dtype, shapes, a, b);
    size_t size = elements_in(shapes->y);
    truth *expected = test_calloc(size + 1, sizeof *expected);
    MPFR_DECL_INIT(left, 53);
    MPFR_DECL_INIT(right, 53);
    for (size_t i = 0; i < size; i++) {
        mpfr_set_d(left, a[source_of(&shapes->a, &shapes->y, i)], MPFR_RNDN);
        mpfr_set_d(right, b[source_of(&shapes->b, &shapes->y, i)], MPFR_RNDN);
        expected[i].value = mpfr_equal_p(left, right) != 0;
    }
    trial_check(&t, expected);
    test_free(expected);
    trial_close(&t);
}

TEST(every_pair_of_extremes_is_right) {
    const double values[] = {0,
                             -0.0,
                             NAN,
                             INFINITY,
                             -INFINITY,
                             1,
                             -1,
                             1 + 0x1p-10,
                             1 + 0x1p-23,
                             1 + 0x1p-52,
                             0x1p-24,
                             FLT_TRUE_MIN,
                             DBL_TRUE_MIN,
                             65504,
                             127,
                             -128,
                             255,
                             0x1p24,
                             0x1p24 + 1,
                             INT32_MAX,
                             INT32_MAX - 1,
                             INT32_MIN};
    enum { COUNT = COUNT_OF(values) };
    const pairing shapes = {SHAPE(COUNT, 1), SHAPE(COUNT), SHAPE(COUNT, COUNT)};
    for (size_t d = 0; d < COUNT_OF(DTYPES); d++) {
        double a[COUNT], b[COUNT];
        memcpy(a, values, sizeof a);
        memcpy(b, values, sizeof b);
        check(DTYPES[d], &shapes, a, b);
    }
}

static double *few_values(opvet_shape shape, double high) {
    double *values = random_values(elements_in(shape), 0, high);
    for (size_t i = 0; i < elements_in(shape); i++) values[i] = floor(values[i]);
    return values;
}

TEST(broadcasts_are_right) {
    const pairing cases[] = {{SCALAR, SCALAR, SCALAR},
                             {SHAPE(0, 3), SHAPE(3), SHAPE(0, 3)},
                             {SHAPE(131), SHAPE(1, 131), SHAPE(1, 131)},
                             {SHAPE(70001), SHAPE(1), SHAPE(70001)},
                             {SCALAR, SHAPE(2, 1025), SHAPE(2, 1025)},
                             {SHAPE(3, 700), SHAPE(700), SHAPE(3, 700)},
                             {SHAPE(5, 1, 33), SHAPE(17, 1), SHAPE(5, 17, 33)}};
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(DTYPES); i++) {
        const pairing *shapes = &cases[i / COUNT_OF(DTYPES)];
        double *a = few_values(shapes->a, 3), *b = few_values(shapes->b, 2);
        check(DTYPES[i % COUNT_OF(DTYPES)], shapes, a, b);
        free(a);
        free(b);
    }
}

/* Stands in for the core's pattern: normal numbers that depend on the input and the index. */
static double drawn(int32_t input, size_t index) { return (double)(index % 47 + 3) + 50 * input; }

typedef struct test_fill {
    opvet_fill fill;
    const opvet_problem *problem;
} test_fill;

static void draw(const opvet_fill *fill, int32_t input, size_t first, size_t count,
                 void *elements) {
    const opvet_problem *problem = ((const test_fill *)fill)->problem;
    assert_true(count <= OPVET_BLOCK && first + count <= opvet_size(&problem->inputs[input]));
    double values[OPVET_BLOCK];
    for (size_t i = 0; i < count; i++) values[i] = drawn(input, first + i);
    problem->host->store(problem->dtype, values, count, elements);
}

/* Fills both inputs as the core would, and returns a bit for each that `gen` made. */
static unsigned generate(trial *t, size_t build, const char *pattern, size_t step) {
    unsigned made = 0;
    for (int32_t input = 0; input < 2; input++) {
        size_t size = opvet_size(&t->tensors[input]);
        for (size_t first = 0; first < size; first += step) {
            size_t count = size - first < step ? size - first : step;
            char *elements =
                (char *)t->tensors[input].data + first * opvet_dtype_size(t->problem.dtype);
            test_fill range = {{pattern, 1, input, first, count, elements, draw}, &t->problem};
            if (t->builds[build]->gen(&t->problem, &range.fill) == OPVET_OK)
                made |= 1u << input;
            else
                draw(&range.fill, input, first, count, elements);
        }
    }
    return made;
}

TEST(self_copies_a_and_core_patterns_are_declined) {
    const pairing shapes = {SHAPE(3000), SHAPE(3000), SHAPE(3000)};
    trial t;
    open_equal(&t, OPVET_FLOAT32, &shapes, NULL, NULL);
    assert_int_equal(generate(&t, 0, "usual", OPVET_BLOCK), 0);
    assert_int_equal(generate(&t, 0, "self", OPVET_BLOCK), 2);
    assert_memory_equal(t.tensors[0].data, t.tensors[1].data, 3000 * sizeof(float));
    trial_close(&t);
}

enum { PAIRED = 6000 };

static uint64_t bits_of(const opvet_tensor *tensor, size_t index) {
    size_t size = opvet_dtype_size(tensor->dtype);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)tensor->data + index * size, size);
    return bits;
}

static void assert_paired(const trial *t, const pairing *shapes) {
    size_t equal_in_lane[64] = {0}, equal = 0, neighbours = 0;
    uint64_t lone_bits = 0, sign = UINT64_C(1) << (8 * opvet_dtype_size(t->problem.dtype) - 1);
    for (size_t i = 0; i < PAIRED; i++) {
        uint64_t a = bits_of(&t->tensors[0], source_of(&shapes->a, &shapes->y, i));
        uint64_t b = bits_of(&t->tensors[1], source_of(&shapes->b, &shapes->y, i));
        equal += a == b;
        equal_in_lane[i % 64] += a == b;
        neighbours += a == b + 1 || b == a + 1;
        if (__builtin_popcountll(a ^ b) == 1) lone_bits |= a ^ b;
    }
    assert_near((double)equal / PAIRED, 0.5, 0.05);
    assert_near((double)neighbours / PAIRED, 0.27, 0.05);
    for (size_t lane = 0; lane < 64; lane++) assert_true(equal_in_lane[lane] > 0);
    /* The exponent's top bit may make a subnormal of these values, which is not done. */
    assert_int_equal(lone_bits | sign >> 1, sign | (sign - 1));
}

TEST(pairs_are_equal_or_nearly_whichever_input_is_larger) {
    const pairing cases[] = {{SHAPE(PAIRED), SHAPE(PAIRED), SHAPE(PAIRED)},
                             {SHAPE(PAIRED), SHAPE(1), SHAPE(PAIRED)},
                             {SCALAR, SHAPE(PAIRED), SHAPE(PAIRED)},
                             {SHAPE(10, 600), SHAPE(600), SHAPE(10, 600)},
                             {SHAPE(20, 1, 30), SHAPE(20, 10, 30), SHAPE(20, 10, 30)}};
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(DTYPES); i++) {
        const pairing *shapes = &cases[i / COUNT_OF(DTYPES)];
        trial t;
        open_equal(&t, DTYPES[i % COUNT_OF(DTYPES)], shapes, NULL, NULL);
        int follower = elements_in(shapes->b) == PAIRED;
        assert_int_equal(generate(&t, 0, "pairs_special", OPVET_BLOCK), 1 << follower);
        assert_paired(&t, shapes);

        static uint64_t first[PAIRED];
        size_t bytes = PAIRED * opvet_dtype_size(t.problem.dtype);
        memcpy(first, t.tensors[follower].data, bytes);
        generate(&t, t.build_count - 1, "pairs_special", 77);
        assert_memory_equal(t.tensors[follower].data, first, bytes);
        trial_close(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_extremes_is_right),
        cmocka_unit_test(broadcasts_are_right),
        cmocka_unit_test(self_copies_a_and_core_patterns_are_declined),
        cmocka_unit_test(pairs_are_equal_or_nearly_whichever_input_is_larger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
