/* Small operators, a registry of their kernels, and a walk that lists a test's cases. */
#pragma once

#include "model/hook.h"
#include "plan/plan.h"
#include "support/check.h"

static cause why;
static arena memory;
static hook_host services = {{.fail = hook_fail}};

/* Drops one axis, or all of them. */
static inline opvet_status infer_total(const opvet_problem *problem, opvet_result *outputs) {
    const opvet_value *axis = &problem->attributes[0];
    const opvet_tensor *x = problem->inputs;
    if (axis->kind != OPVET_VALUE_INTEGER) return OPVET_OK;
    if (axis->integer >= x->rank) return hook_fail(problem->host, "no such axis");
    for (int32_t i = 0; i < x->rank; i++)
        if (i != (axis->integer + x->rank) % x->rank)
            outputs->shape.dims[outputs->shape.rank++] = x->shape[i];
    return OPVET_OK;
}

static const opvet_operator OPERATORS[] = {
    {"unary", .dtypes = {OPVET_FLOATS, OPVET_INT8}, .inputs = {{"x"}}, .outputs = {{"y"}}},
    {"binary", .dtypes = {OPVET_FLOAT32}, .inputs = {{"a"}, {"b"}}, .outputs = {{"y"}},
     .patterns = {{"twins", NULL, OPVET_PATTERN_SMOKE | OPVET_PATTERN_SAME_SHAPES}, {"near"}}},
    {"total", .traits = OPVET_SUMS, .dtypes = {OPVET_FLOAT32}, .inputs = {{"x"}},
     .outputs = {{"y"}},
     .attributes = {{"axis", OPVET_ATTRIBUTE_AXES, "none"},
                    {"keepdims", OPVET_ATTRIBUTE_BOOL, "false", "false, true"},
                    {"scale", OPVET_ATTRIBUTE_REAL, "1"}},
     .infer = infer_total},
};

enum { UNARY, BINARY, TOTAL };

static inline opvet_status build_nothing(void *device, const opvet_program *program, void **made) {
    (void)device, (void)program, (void)made;
    return OPVET_OK;
}

static inline opvet_status call_nothing(void *device, void *function, const opvet_call *made,
                                        opvet_observation *seen) {
    (void)device, (void)function, (void)made, (void)seen;
    return OPVET_OK;
}

static const opvet_device CPU = {"cpu", 1, true, .build = build_nothing, .call = call_nothing};
static const plugin FROM = {"ops.so"};
static kernel_entry kernels[] = {
    {{"unary", .variant = "fast", .speed = 2}, &FROM, true},
    {{"unary", .variant = "slow", .speed = 1}, &FROM, true},
    {{"unary", .variant = "future", .speed = 3}, &FROM, false},
    {{"unary", "cuda", "far", .speed = 4}, &FROM, true},
    {{"unary", .variant = "bytes", .dtypes = {OPVET_INT8}}, &FROM, true},
    {{"binary", .variant = "only"}, &FROM, true},
    {{"total", .variant = "only"}, &FROM, true},
};
static device_entry devices[] = {{&CPU, &FROM}};
static const registry PLUGINS = {
    .kernels = kernels, .kernel_count = COUNT_OF(kernels), .devices = devices, .device_count = 1};

#define LIST(...)                                                                                  \
    { (const char *[]){__VA_ARGS__, NULL}, COUNT_OF(((const char *[]){__VA_ARGS__})) }

/* A family of keys with one member. */
#define ONE(name, ...)                                                                             \
    { &(member){name, &(setting){name, "", {"a.ini", 9}}, __VA_ARGS__}, 1 }

static test asked;
static subject bound;
static plan cases;
static text listed; /* a line for each case */
static uint64_t case_count, left_out;

/* The dtype is the test's first, or float32; the level of a zeroed test is smoke. */
static inline bool bind_test(int op, test given) {
    static const char *cpu[] = {"cpu", NULL};
    asked = given;
    asked.at = (place){"a.ini", 1};
    asked.devices = (strings){cpu, 1};
    asked.device.type = "cpu";
    opvet_dtype dtype = asked.dtypes.items[0] ? asked.dtypes.items[0] : OPVET_FLOAT32;
    if (!subject_bind(&memory, &asked, &services.services, &OPERATORS[op], dtype, &bound, &why) ||
        !subject_choose_kernels(&memory, &PLUGINS, &bound, &why))
        return false;
    plan_make(&memory, &bound, &cases);
    return true;
}

static inline void must_bind(int op, test given) {
    if (!bind_test(op, given)) fail_msg("%s", why.text);
}

static inline bool list_case(void *context, planned *next) {
    (void)context;
    case_write(&next->item, &listed);
    text_add(&listed, next->skip ? " skipped\n" : "\n");
    case_count++;
    return true;
}

static inline bool try_walk(int op, test given) {
    text_truncate(&listed, 0);
    text_add(&listed, "");
    case_count = left_out = 0;
    bool ok = bind_test(op, given);
    for (uint64_t i = 0; ok && i < cases.entry_count; i++)
        ok = plan_walk(&cases, i, list_case, NULL, &left_out, &why);
    return ok;
}

static inline const char *walked(int op, test given) {
    if (!try_walk(op, given)) fail_msg("%s", why.text);
    return listed.data;
}

static inline const char *refused(int op, test given) {
    assert_false(try_walk(op, given));
    return why.text;
}
