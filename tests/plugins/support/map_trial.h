/* Tries elementwise operators under the default rule: against MPFR, and on worked examples. */
#pragma once

#include <float.h>
#include <mpfr.h>

#include "numeric/dtype.h"
#include "plugins/support/trial.h"

#define NEAR MPFR_RNDN
#define NO_VALUE NAN /* for an attribute that is `none` */

enum { DIGITS = 160 };

static inline void open_map(trial *t, const char *plugin, const char *op, opvet_dtype dtype,
                            const double attributes[3]) {
    trial_open(t, plugin, op, dtype);
    for (int i = 0; i < 3; i++)
        if (!isnan(attributes[i]))
            t->attributes[i] = (opvet_value){OPVET_VALUE_REAL, (int64_t)attributes[i],
                                             attributes[i], SHAPE((int64_t)attributes[i])};
}

static inline void add_map_output(trial *t, opvet_shape shape) {
    const opvet_operator *op = t->builds[0];
    opvet_result result = {op->outputs[0].dtype ? op->outputs[0].dtype : t->problem.dtype};
    if (op->infer) assert_int_equal(op->infer(&t->problem, &result), OPVET_OK);
    trial_output(t, result.dtype, shape);
}

/* The elements of the output that are wrong, by the last build's reference. */
static inline finding judged(trial *t) { return trial_judge(t, t->build_count - 1, 0).wrong[0]; }

static inline void assert_kernels_pass(trial *t) {
    for (size_t build = 0; build < t->build_count; build++) {
        trial_launch(t, build);
        finding wrong = judged(t);
        if (wrong.count)
            fail_msg("%s %s, build %zu: element %zu is not %.17g", t->builds[0]->name,
                     dtype_name(t->problem.dtype), build, wrong.first, wrong.exact);
    }
}

typedef struct definition {
    const char *op;
    int (*unary)(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding); /* or else: */
    int (*binary)(mpfr_ptr y, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding);
    double attributes[3];
    double own_share; /* of |b|, where the reference's error is no share of its result */
} definition;

static const double EXTREMES[] = {
    0,      DBL_TRUE_MIN, 1e-310,      DBL_MIN,     1e-45, FLT_MIN, 6e-8,   0.5,      1,      2,
    3,      65504,        FLT_MAX,     DBL_MAX,     NAN,   1e153,   1e-160, INFINITY, 0.7518, 1.5,
    2.5,    M_PI_2,       1 - 0x1p-53, 1 + 0x1p-52, M_PI,  20,      37,     38.4,     87.4,   88.72,
    88.73,  103.9,        708.4,       709.78,      709.8, 710.47,  710.48, 730,      745.1,  746,
    0x1p23, 0x1p23 - 0.5, 0x1p52 - 0.5};

enum {
    PAIRED = 18, /* the first extremes meet each other, with either sign */
    SPREAD = 300,
    ORDINARY = 300,
    MOST_POINTS = ORDINARY + SPREAD + 2 * COUNT_OF(EXTREMES) + 4 * (size_t)PAIRED * PAIRED
};

static inline double signed_extreme(size_t i) { return i % 2 ? -EXTREMES[i / 2] : EXTREMES[i / 2]; }

/* The ordinary points come first. */
static inline size_t make_points(opvet_dtype dtype, bool is_binary, double *a, double *b) {
    size_t count = 0;
    double reach = log2(dtype_find(dtype)->highest) + 8;
    for (int i = 0; i < ORDINARY + SPREAD; i++, count++) {
        double share = 2 * fmod(0.3 + i * M_SQRT2, 1) - 1, other = 2 * fmod(0.1 + i * M_PI, 1) - 1;
        a[count] = i < ORDINARY ? share * (i % 3 ? 1 : 9) : (i % 2 ? -1 : 1) * exp2(share * reach);
        b[count] = i % 4 || i < ORDINARY ? 3 * other : exp2(other * reach);
    }
    for (size_t i = 0; i < 2 * COUNT_OF(EXTREMES); i++, count++)
        a[count] = signed_extreme(i), b[count] = 0.75;
    for (size_t i = 0; is_binary && i < 4 * (size_t)PAIRED * PAIRED; i++, count++)
        a[count] = signed_extreme(i / 2 / PAIRED), b[count] = signed_extreme(i % (2UL * PAIRED));
    return count;
}

typedef struct mpfr_sink {
    opvet_sink sink;
    const definition *row;
    const double *a, *b;
    const long double *exact;
    size_t seen;
} mpfr_sink;

static inline void check_against_mpfr(opvet_sink *sink, const opvet_tile *tile) {
    mpfr_sink *self = (mpfr_sink *)sink;
    assert_true(tile->own_relative < 1e-12 && tile->own_absolute < 1e-319);
    for (size_t i = 0; i < tile->count; i++, self->seen++) {
        size_t at = tile->first + i;
        double got = tile->exact[i], a = self->a[at], b = self->b[at];
        long double exact = self->exact[at];
        /* Only float64 has a floor of its own. No other dtype can show 1e-100. */
        long double limit = tile->own_relative * fabsl(exact) +
                            (tile->own_absolute > 0 ? 16 * tile->own_absolute : 1e-100);
        if (self->row->own_share > 0) limit += self->row->own_share * fabs(b);
        if (isnan(exact) ? isnan(got) : got == (double)exact || fabsl(got - exact) <= limit)
            continue;
        /* A slope or a gate that has underflowed, or has no certain sign, meets an infinity. */
        if (self->row->own_share > 0 && isinf(b) && !isfinite(got)) continue;
        fail_msg("%s(%.17g, %.17g) is %.20Lg, not %.17g", self->row->op, a, b, exact, got);
    }
}

static inline long double truth_at(const definition *row, double a, double b) {
    MPFR_DECL_INIT(first, DIGITS);
    MPFR_DECL_INIT(second, DIGITS);
    MPFR_DECL_INIT(y, DIGITS);
    mpfr_set_d(first, a, NEAR);
    mpfr_set_d(second, b, NEAR);
    if (row->unary)
        row->unary(y, first, NEAR);
    else
        row->binary(y, first, second, NEAR);
    return mpfr_get_ld(y, NEAR);
}

/* Brings an input within what the operator asks for. */
static inline void confine(const trial *t, int32_t input, double *values, size_t count) {
    opvet_values asked = t->builds[0]->inputs[input].values;
    if (t->builds[0]->tailor) asked = trial_tailor(t, input);
    for (size_t i = 0; i < count; i++) {
        bool is_large = asked.largest > 0 && fabs(values[i]) > asked.largest;
        if (isfinite(values[i]) ? is_large : asked.is_finite) values[i] = 0.3;
    }
}

static inline size_t count_rejected(trial *t, const double *results) {
    const opvet_tensor *output = t->problem.outputs;
    t->problem.host->store(output->dtype, results, opvet_size(output), output->data);
    return judged(t).count;
}

/* The truth passes. On the ordinary points zeros don't, and nor do results of a narrower dtype. */
static inline void assert_bound_is_tight(trial *t, const long double *exact) {
    static double results[MOST_POINTS];
    opvet_dtype dtype = t->problem.dtype;
    size_t count = opvet_size(t->problem.outputs), nonzero = 0, changed = 0;
    for (size_t i = 0; i < count; i++) results[i] = (double)exact[i];
    size_t unsettled = count_rejected(t, results);
    if (unsettled) fail_msg("%s: the truth fails at %zu", t->builds[0]->name, judged(t).first);
    if (opvet_dtype_size(dtype) > 2) {
        t->problem.host->round(dtype == OPVET_FLOAT64 ? OPVET_FLOAT32 : OPVET_FLOAT16, results,
                               ORDINARY);
        for (size_t i = 0; i < ORDINARY; i++) changed += fabsl(results[i] - exact[i]) > 0;
        assert_true(2 * count_rejected(t, results) >= changed);
    }
    for (size_t i = 0; i < ORDINARY; i++) {
        nonzero += fabsl(exact[i]) > 1e-3;
        results[i] = 0;
    }
    assert_true(nonzero > 0 && count_rejected(t, results) >= nonzero);
}

static inline void assert_follows_in(const char *plugin, const definition *row, opvet_dtype dtype) {
    static double a[MOST_POINTS], b[MOST_POINTS];
    static long double exact[MOST_POINTS];
    size_t count = make_points(dtype, row->binary, a, b);
    opvet_shape shape = SHAPE((int64_t)count);
    trial t;
    open_map(&t, plugin, row->op, dtype, row->attributes);
    confine(&t, 0, a, count);
    trial_input(&t, shape, a);
    if (row->binary) {
        confine(&t, 1, b, count);
        trial_input(&t, shape, b);
    }
    add_map_output(&t, shape);
    for (size_t i = 0; i < count; i++) exact[i] = truth_at(row, a[i], b[i]);
    for (size_t build = 0; build < t.build_count; build++) {
        mpfr_sink checker = {{check_against_mpfr}, row, a, b, exact};
        assert_int_equal(t.builds[build]->ref(&t.problem, 0, count, &checker.sink), OPVET_OK);
        assert_int_equal(checker.seen, count);
    }
    assert_kernels_pass(&t);
    assert_bound_is_tight(&t, exact);
    trial_close(&t);
}

/* In each float dtype and each build: the reference is within the error that it declares of MPFR's
 * result, the kernel passes, and the bound is tight. */
static inline void assert_follow(const char *plugin, const definition *rows, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t d = 0; d < COUNT_OF(FLOATS); d++)
            assert_follows_in(plugin, &rows[i], FLOATS[d]);
    mpfr_free_cache();
}

/* An answer worked by hand. */
typedef struct example {
    const char *op;
    opvet_dtype dtype;
    long double x[3], y;
    double attributes[3];
} example;

static inline void fill_with(const trial *t, const opvet_tensor *tensor, long double value) {
    for (size_t i = 0; i < opvet_size(tensor); i++) trial_put(t, tensor, i, value);
}

/* Right answers pass and wrong ones fail, in a vector's body and in its tail. The kernels pass. */
static inline void assert_examples(const char *plugin, const example *rows, size_t count,
                                   bool are_right) {
    const opvet_shape shape = SHAPE(67);
    for (const example *row = rows; row < rows + count; row++) {
        trial t;
        open_map(&t, plugin, row->op, row->dtype, row->attributes);
        for (int i = 0; i < 3 && t.builds[0]->inputs[i].name; i++) {
            opvet_dtype own = t.builds[0]->inputs[i].dtype;
            t.problem.dtype = own ? own : row->dtype;
            trial_input(&t, shape, NULL);
            fill_with(&t, &t.tensors[i], row->x[i]);
        }
        t.problem.dtype = row->dtype;
        add_map_output(&t, shape);
        fill_with(&t, t.problem.outputs, row->y);
        if (judged(&t).count != (are_right ? 0 : elements_in(shape)))
            fail_msg("%s %s (%Lg, %Lg): %Lg is judged %s", row->op, dtype_name(row->dtype),
                     row->x[0], row->x[1], row->y, are_right ? "wrong" : "right");
        assert_kernels_pass(&t);
        trial_close(&t);
    }
}
