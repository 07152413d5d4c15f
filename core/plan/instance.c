#include "plan/instance.h"

#include "model/hook.h"

enum { DLPACK_HOST = 1 };

static bool is_passed(const subject *bound, int32_t input) {
    if (!bound->test->call) return false;
    for (int32_t i = bound->input_count; i < bound->tensor_count; i++)
        if (bound->tensors[i].start == input) return true;
    return bound->call.passed >> input & 1;
}

void instance_omit_inputs(const subject *bound, shapes *inputs) {
    bool is_one_for_all = inputs->count == 1;
    if (!bound->op->inputs[bound->input_count - 1].is_optional) return;
    for (int32_t i = inputs->count; i < bound->input_count; i++) {
        bool is_optional = bound->op->inputs[i].is_optional;
        if (!is_optional && !is_one_for_all) return;
        bool is_wanted = !is_optional || is_passed(bound, i) || bound->sources[i].file;
        inputs->each[inputs->count++] = is_one_for_all && is_wanted ? inputs->each[0] : ABSENT;
    }
}

/* A call that passes an optional input reads it, and one that does not can't. */
bool instance_suits_call(const subject *bound, const instance *shaped, bool is_swept, cause *why) {
    for (int32_t i = 0; bound->test->call && i < bound->input_count; i++) {
        if (!bound->op->inputs[i].is_optional) continue;
        bool is_absent = opvet_is_absent(&shaped->tensors[i]);
        if (is_absent ? is_swept && is_passed(bound, i) : !is_passed(bound, i))
            return FAIL(why, "the call does not pass %s", bound->tensors[i].name);
    }
    return true;
}

bool instance_spread_shapes(const subject *bound, form *shaped, cause *why) {
    shapes *inputs = &shaped->inputs;
    if (inputs->count != 1 && inputs->count != bound->input_count)
        return FAIL(why, "%d shapes are given, and %s has %d input%s", inputs->count,
                    bound->op->name, bound->input_count, bound->input_count == 1 ? "" : "s");
    while (inputs->count < bound->input_count) inputs->each[inputs->count++] = inputs->each[0];
    return true;
}

static bool infer_elementwise(const subject *bound, const shapes *inputs, opvet_result *outputs,
                              cause *why) {
    opvet_shape *shape = &outputs[0].shape;
    *shape = inputs->each[0];
    if (!shapes_all_equal(inputs)) {
        if (bound->op->traits & OPVET_SAME_SHAPES)
            return FAIL(why, "its inputs must have the same shape");
        for (int32_t i = 1; i < inputs->count; i++)
            if (!shape_broadcast(shape, &inputs->each[i]))
                return FAIL(why, "the shapes do not broadcast");
        if (bound->test->call && !(bound->test->supports & OPVET_SUPPORTS_BROADCAST))
            return FAIL(why,
                        "the shapes differ; if the kernel broadcasts, add `supports = broadcast`");
    }
    for (int32_t i = 1; i < bound->output_count; i++) outputs[i].shape = *shape;
    return true;
}

static bool set_tensor(const subject *bound, int32_t i, opvet_dtype dtype, const opvet_shape *shape,
                       instance *made, cause *why) {
    const tensor_rule *rule = &bound->tensors[i];
    if (!dtype_find(dtype))
        return FAIL(why, "the `infer` of %s gave an unknown dtype", bound->op->name);
    if (rule->dtype && opvet_dtype_is_float(rule->dtype) != opvet_dtype_is_float(dtype))
        return FAIL(why, "dtype.%s: %s can't stand in for %s: both must be floats, or neither",
                    rule->name, dtype_name(rule->dtype), dtype_name(dtype));
    made->tensors[i] = (opvet_tensor){.device_type = DLPACK_HOST,
                                      .rank = shape->rank,
                                      .dtype = rule->dtype ? rule->dtype : dtype,
                                      .shape = shape->dims};
    return true;
}

static bool set_buffer(const subject *bound, int32_t i, instance *made, cause *why) {
    const tensor_rule *rule = &bound->tensors[i];
    expr_number length;
    if (!expr_evaluate(rule->length, &(expr_values){made->tensors, made->problem.attributes},
                       &length, why))
        return false;
    if (length.is_real) return FAIL(why, "a length must be an integer");
    made->results[i].shape = (opvet_shape){1, {length.integer}};
    return shape_check(&made->results[i].shape, why) &&
           set_tensor(bound, i, rule->dtype, &made->results[i].shape, made, why);
}

static opvet_dtype dtype_of(const subject *bound, const opvet_operand *operand) {
    return operand->dtype ? operand->dtype : bound->dtype;
}

/* Expressions find a test's parameters after the operator's attributes. */
static const opvet_value *list_variables(const subject *bound, const form *shaped, instance *made) {
    if (!bound->test->tunes.count) return shaped->attributes;
    opvet_value *next = made->variables;
    for (int32_t i = 0; i < bound->attribute_count; i++) *next++ = shaped->attributes[i];
    for (size_t i = 0; i < bound->test->tunes.count; i++) *next++ = bound->parameters[i].value;
    return made->variables;
}

fit instance_shape(const subject *bound, const form *shaped, instance *made, cause *why) {
    const opvet_operator *op = bound->op;
    int32_t inputs = bound->input_count;
    made->problem = (opvet_problem){.host = bound->host,
                                    .dtype = bound->dtype,
                                    .input_count = inputs,
                                    .inputs = made->tensors,
                                    .attributes = list_variables(bound, shaped, made),
                                    .compute = bound->compute->precision,
                                    .accumulate = bound->accumulate->precision};
    for (int32_t i = 0; i < inputs; i++) {
        const input_source *source = &bound->sources[i];
        if (source->file && !shape_equal(&source->header.shape, &shaped->inputs.each[i])) {
            cause_write(why, "%s has another shape", source->file);
            return FIT_REJECTED;
        }
        if (!set_tensor(bound, i, dtype_of(bound, &op->inputs[i]), &shaped->inputs.each[i], made,
                        why))
            return FIT_ERROR;
    }
    opvet_result *outputs = made->results + inputs;
    for (int32_t i = 0; i < bound->output_count; i++)
        outputs[i] = (opvet_result){dtype_of(bound, &op->outputs[i])};
    if (op->infer ? !hook_check(bound->host, op->infer(&made->problem, outputs), why)
                  : !infer_elementwise(bound, &shaped->inputs, outputs, why))
        return FIT_REJECTED;
    for (int32_t i = 0; i < bound->output_count; i++) {
        if (!shape_check(&outputs[i].shape, why)) return FIT_REJECTED;
        if (!set_tensor(bound, inputs + i, outputs[i].dtype, &outputs[i].shape, made, why))
            return FIT_ERROR;
    }
    made->largest = made->elements = 0;
    for (int32_t i = 0; i < inputs + bound->output_count; i++) {
        made->largest = size_max(made->largest, opvet_size(&made->tensors[i]));
        made->elements += opvet_size(&made->tensors[i]);
    }
    made->problem.outputs = made->tensors + inputs;
    made->problem.output_count = bound->output_count;
    return FIT_OK;
}

static bool are_alike(const subject *bound, const instance *shaped, int32_t a, int32_t b) {
    const opvet_tensor *first = &shaped->tensors[a], *second = &shaped->tensors[b];
    bool alike = first->dtype == second->dtype && first->rank == second->rank &&
                 bound->tensors[a].column_major == bound->tensors[b].column_major;
    for (int32_t i = 0; alike && i < first->rank; i++) alike = first->shape[i] == second->shape[i];
    return alike;
}

/* The first input's values must do for the other too. */
static bool can_alias(const subject *bound, const instance *shaped, int32_t input) {
    const input_source *first = &bound->sources[0], *other = &bound->sources[input];
    return !bound->op->infer && !(bound->op->traits & OPVET_UNLIKE_INPUTS) &&
           are_alike(bound, shaped, 0, input) && !source_is_given(other) &&
           (!other->has_domain || (first->has_domain && !first->file && first->low >= other->low &&
                                   first->high <= other->high));
}

bool instance_takes_layout(const subject *bound, const instance *shaped, layout wanted,
                           uint32_t supports) {
    int32_t which = wanted.which, output = bound->input_count;
    switch (wanted.kind) {
    case LAYOUT_DENSE: return which == 0;
    case LAYOUT_OFFSET: return which < bound->tensor_count;
    case LAYOUT_STRIDED:
        return supports & OPVET_SUPPORTS_STRIDES && which < STRIDE_KINDS &&
               shaped->tensors[0].rank >= (which == STRIDE_STEPPED ? 1 : 2);
    case LAYOUT_INPLACE:
        return supports & OPVET_SUPPORTS_INPLACE && which < output &&
               are_alike(bound, shaped, which, output) &&
               (bound->tensors[output].start == START_POISONED ||
                bound->tensors[output].start == which);
    case LAYOUT_ALIASED: return which > 0 && which < output && can_alias(bound, shaped, which);
    }
    return false;
}

/* Each tensor gets other gaps, so that one's strides can't pass for another's. */
static void set_strides(const tensor_rule *rule, layout wanted, int32_t i, instance *shaped) {
    opvet_tensor *tensor = &shaped->placed[i];
    bool is_strided = wanted.kind == LAYOUT_STRIDED && rule->may_stride;
    bool is_reversed =
        rule->column_major != (is_strided && wanted.which == STRIDE_REVERSED && i % 2 == 0);
    int64_t stride = is_strided && wanted.which == STRIDE_STEPPED ? 2 + i % 2 : 1, last = 0;
    int64_t padding = is_strided && wanted.which == STRIDE_PADDED ? 1 + 2 * i : 0;
    bool is_dense = true;
    for (int32_t turn = 0; turn < tensor->rank; turn++) {
        int32_t axis = is_reversed ? turn : tensor->rank - 1 - turn;
        int64_t length = tensor->shape[axis];
        shaped->strides[i][axis] = stride;
        is_dense &= stride == opvet_stride(&shaped->tensors[i], axis);
        last += (length - 1) * stride;
        stride = stride * length + (turn < 2 ? padding : 0);
    }
    if (!is_dense) tensor->strides = shaped->strides[i];
    shaped->spans[i] =
        opvet_size(tensor) ? (size_t)(last + 1) * opvet_dtype_size(tensor->dtype) : 0;
}

static void place_tensor(const subject *bound, layout wanted, int32_t i, instance *shaped) {
    shaped->placed[i] = shaped->tensors[i];
    set_strides(&bound->tensors[i], wanted, i, shaped);
    shaped->bytes += shaped->spans[i];
    if (shaped->placed[i].strides)
        shaped->bytes +=
            opvet_size(&shaped->tensors[i]) * opvet_dtype_size(shaped->tensors[i].dtype);
}

/* An input that a tensor starts with must fill it: as many elements, or a shape that broadcasts. */
static bool check_start(const subject *bound, const instance *shaped, int32_t i, cause *why) {
    int start = bound->tensors[i].start;
    if (start < 0) return true;
    const opvet_tensor *from = &shaped->tensors[start], *to = &shaped->tensors[i];
    bool fits = from->rank <= to->rank;
    for (int32_t back = 1; fits && back <= from->rank; back++) {
        int64_t length = from->shape[from->rank - back];
        fits = length == 1 || length == to->shape[to->rank - back];
    }
    if (from->dtype == to->dtype && (fits || opvet_size(from) == opvet_size(to))) return true;
    return FAIL(why, "init.%s: %s has another dtype or size", bound->tensors[i].name,
                bound->tensors[start].name);
}

fit instance_lay_out(const subject *bound, layout wanted, instance *shaped, cause *why) {
    int32_t first_buffer = bound->input_count + bound->output_count;
    shaped->bytes = 0;
    for (int32_t i = 0; i < first_buffer; i++) place_tensor(bound, wanted, i, shaped);
    expr_number holds = {.real = 1};
    if (bound->requirement &&
        !expr_evaluate(bound->requirement,
                       &(expr_values){shaped->placed, shaped->problem.attributes}, &holds, why)) {
        test_blame(bound->test, "requires", why);
        return FIT_ERROR;
    }
    if (holds.real == 0) return FIT_LEFT_OUT;
    for (int32_t i = first_buffer; i < bound->tensor_count; i++) {
        if (!set_buffer(bound, i, shaped, why)) {
            setting_blame(bound->test->buffers.items[i - first_buffer].from, why);
            return FIT_ERROR;
        }
        place_tensor(bound, wanted, i, shaped);
    }
    for (int32_t i = bound->input_count; i < bound->tensor_count; i++)
        if (!check_start(bound, shaped, i, why)) return FIT_ERROR;
    return FIT_OK;
}

bool instance_bind_call(const subject *bound, const instance *laid_out,
                        opvet_argument arguments[CALL_MAX_ARGUMENTS], cause *why) {
    const call *parsed = &bound->call;
    bool ok = call_bind(parsed, &(expr_values){laid_out->placed, laid_out->problem.attributes},
                        arguments, why);
    if (ok && parsed->form == CALL_RETURNS && opvet_size(&laid_out->placed[parsed->result]) != 1)
        ok =
            FAIL(why, "a function returns one value, and %s has %zu; add `requires = %s.size == 1`",
                 bound->tensors[parsed->result].name, opvet_size(&laid_out->placed[parsed->result]),
                 bound->tensors[parsed->result].name);
    if (ok && parsed->form == CALL_ELEMENTS && bound->op->infer)
        for (size_t i = 0; ok && i < parsed->argument_count; i++)
            if (arguments[i].kind == OPVET_ARGUMENT_ELEMENT &&
                opvet_size(arguments[i].tensor) != opvet_size(&laid_out->placed[parsed->result]))
                ok = FAIL(why, "%s is not elementwise, so [i] means nothing", bound->op->name);
    return ok || test_blame(bound->test, "call", why);
}

supply instance_supply(const subject *bound, const instance *shaped, const test_case *item) {
    return (supply){bound->op,      &shaped->problem,     bound->sources,
                    bound->compute, bound->test->flushes, item->pattern,
                    item->seed,     item->origin};
}
