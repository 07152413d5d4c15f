/* An operator whose reference is a table that each test fills in. */
#pragma once

#include "judge/judge.h"
#include "model/hook.h"
#include "support/check.h"

enum { MOST = 40000 };

static cause why;
static hook_host services = {{.fail = hook_fail}};
static double exact[MOST], error[MOST], own_relative;
static int64_t integers[MOST], dims[2];
static double inputs[MOST], outputs[MOST]; /* room for any dtype */
static opvet_tensor input, output;
static opvet_problem problem = {&services.services, 0, 1, 1, &input, &output};

static inline opvet_status emit_table(const opvet_problem *asked, size_t first, size_t count,
                                      opvet_sink *sink) {
    (void)asked;
    sink->emit(sink, &(opvet_tile){0, first, count, exact + first, integers + first, error + first,
                                   own_relative});
    return OPVET_OK;
}

static opvet_operator op;

/* Starts afresh, with zeros expected and given. */
static inline void set_up(opvet_dtype dtype, int64_t rows, int64_t columns) {
    op = (opvet_operator){"table", .inputs = {{"x"}}, .outputs = {{"y"}}, .ref = emit_table};
    dims[0] = rows, dims[1] = columns;
    input = (opvet_tensor){inputs, 1, 0, rows == 1 ? 1 : 2, dtype, dims + (rows == 1)};
    output = input;
    output.data = outputs;
    own_relative = 0;
    for (int64_t i = 0; i < rows * columns; i++)
        exact[i] = error[i] = outputs[i] = 0, integers[i] = 0;
}

static inline void give(size_t index, double value) {
    array_best()->narrow(output.dtype, &value, 1,
                         (char *)outputs + index * opvet_dtype_size(output.dtype));
}

static inline hearing hearing_of(test asked, const char *compute) {
    const float_format *format;
    assert_true(float_format_parse(compute, &format, &why));
    return (hearing){&op, &problem, {rule_for(&asked, &op, output.dtype, format)}};
}

static inline verdict heard(const hearing *matter, size_t width) {
    verdict verdicts[4];
    pool *threads = pool_new(width);
    pool_set_width(threads, width);
    bool ok = judge(matter, threads, verdicts, &why);
    pool_free(threads);
    if (!ok) fail_msg("%s", why.text);
    return verdicts[0];
}

static const test PLAIN = {.equal_nan = true};
