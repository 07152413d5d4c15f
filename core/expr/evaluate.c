/* Evaluates an expression as C would in int64_t and double, but fails where C is undefined. */
#include <inttypes.h>
#include <math.h>

#include "expr/tree.h"

static bool fail_overflow(const expr *node, cause *why) {
    return FAIL(why, "'%.*s' overflows 64 bits", SPAN(node->source));
}

static bool fail_zero_divisor(const expr *node, cause *why) {
    return FAIL(why, "'%.*s' divides by zero", SPAN(node->source));
}

static bool fail_real_operand(const expr *node, cause *why) {
    return FAIL(why, "'%.*s' takes integers, not reals; cast with (long)", SPAN(node->source));
}

bool expr_fail_to_fit(const expr *parsed, expr_number value, const c_type *type, cause *why) {
    cause_write(why, "in '%.*s': ", SPAN(parsed->source));
    if (value.is_real)
        cause_append(why, "%.15g does not fit %s", value.real, type->name);
    else
        cause_append(why, "%" PRId64 " does not fit %s", value.integer, type->name);
    if (!opvet_dtype_is_float(type->dtype))
        cause_append(why, " (%" PRId64 " to %" PRIu64 ")", c_type_lowest(type),
                     c_type_highest(type));
    cause_append(why, "; use a type that holds it, in the kernel too, or leave such cases out with "
                      "`requires`");
    return false;
}

static bool read_variable(const expr *node, const opvet_value *value, expr_number *result,
                          cause *why) {
    switch (node->has_choices ? OPVET_VALUE_INTEGER : value->kind) {
    case OPVET_VALUE_INTEGER:
    case OPVET_VALUE_BOOL: *result = expr_integer(value->integer); return true;
    case OPVET_VALUE_REAL: *result = expr_real(value->real); return true;
    default:
        return FAIL(why, "'%.*s' is %s here, not a number; give it numbers with attr.%.*s",
                    SPAN(node->source),
                    value->kind == OPVET_VALUE_NONE   ? "none"
                    : value->kind == OPVET_VALUE_WORD ? "a word"
                                                      : "a list",
                    SPAN(node->source));
    }
}

/* One value stands for a list of that value. */
static bool read_entry(const expr *node, const opvet_value *value, expr_number *index, cause *why) {
    bool is_list = value->kind == OPVET_VALUE_LIST || value->kind == OPVET_VALUE_SHAPE;
    int32_t count = value->list.rank;
    if (index->is_real) return fail_real_operand(node, why);
    if (value->kind != OPVET_VALUE_INTEGER && !is_list)
        return FAIL(why, "in '%.*s': the attribute is no list here", SPAN(node->source));
    if (is_list && (index->integer < -count || index->integer >= count))
        return FAIL(why, "in '%.*s': the list has %d entries here", SPAN(node->source), count);
    *index =
        expr_integer(is_list ? value->list.dims[(index->integer + count) % count] : value->integer);
    return true;
}

/* `factor` times the dimensions from `first` to before `last`. */
static bool multiply_dimensions(const expr *node, const opvet_tensor *tensor, int32_t first,
                                int32_t last, int64_t factor, expr_number *result, cause *why) {
    bool overflowed = false, is_empty = false;
    for (int32_t i = first; i < last; i++) {
        overflowed |= __builtin_mul_overflow(factor, tensor->shape[i], &factor);
        is_empty |= tensor->shape[i] == 0;
    }
    *result = expr_integer(factor);
    return !overflowed || is_empty || fail_overflow(node, why);
}

static bool read_axis(const expr *node, const opvet_tensor *tensor, expr_number index,
                      expr_number *result, cause *why) {
    if (index.is_real) return fail_real_operand(node, why);
    if (index.integer < -tensor->rank || index.integer >= tensor->rank)
        return FAIL(why,
                    "in '%.*s': there is no axis %" PRId64 " at rank %d; leave such cases out by "
                    "testing the rank first in `requires`",
                    SPAN(node->source), index.integer, (int)tensor->rank);
    int32_t axis = (int32_t)(index.integer < 0 ? index.integer + tensor->rank : index.integer);
    if (node->kind == EXPR_STRIDE && !tensor->strides)
        return multiply_dimensions(node, tensor, axis + 1, tensor->rank, 1, result, why);
    *result = expr_integer(node->kind == EXPR_SHAPE ? tensor->shape[axis] : tensor->strides[axis]);
    return true;
}

static bool read_property(const expr *node, const opvet_tensor *tensor, expr_number *result,
                          cause *why) {
    int32_t rank = tensor->rank;
    if (node->kind == EXPR_RANK) {
        *result = expr_integer(rank);
        return true;
    }
    int32_t first = node->kind == EXPR_COLS && rank > 0 ? rank - 1 : 0;
    int32_t last = node->kind == EXPR_ROWS ? rank - 1 : rank;
    int64_t factor = node->kind == EXPR_BYTES ? (int64_t)opvet_dtype_size(tensor->dtype) : 1;
    return multiply_dimensions(node, tensor, first, last, factor, result, why);
}

static bool apply_unary(const expr *node, expr_number *value, cause *why) {
    switch (node->kind) {
    case EXPR_CAST:
        return c_type_convert(node->type, value) || expr_fail_to_fit(node, *value, node->type, why);
    case EXPR_NOT: *value = expr_integer(value->real == 0); return true;
    case EXPR_NEGATE:
        if (!value->is_real && value->integer == INT64_MIN) return fail_overflow(node, why);
        *value = value->is_real ? expr_real(-value->real) : expr_integer(-value->integer);
        return true;
    case EXPR_COMPLEMENT:
        if (value->is_real) return fail_real_operand(node, why);
        *value = expr_integer(~value->integer);
        return true;
    default: return true;
    }
}

static bool divide(const expr *node, int64_t a, int64_t b, int64_t *result, cause *why) {
    if (b == 0) return fail_zero_divisor(node, why);
    if (a == INT64_MIN && b == -1) return fail_overflow(node, why);
    *result = node->kind == EXPR_REMAINDER ? a % b : a / b;
    if (node->kind == EXPR_CEIL_DIV && a % b != 0 && (a < 0) == (b < 0)) ++*result;
    return true;
}

static bool shift(const expr *node, int64_t a, int64_t count, int64_t *result, cause *why) {
    if (count < 0 || count > 63)
        return FAIL(why, "'%.*s' shifts by %" PRId64 ", which is not from 0 to 63",
                    SPAN(node->source), count);
    *result = node->kind == EXPR_SHIFT_RIGHT ? a >> count : (int64_t)((uint64_t)a << count);
    return node->kind == EXPR_SHIFT_RIGHT || *result >> count == a || fail_overflow(node, why);
}

static bool apply_to_integers(const expr *node, int64_t a, int64_t b, int64_t *result, cause *why) {
    switch (node->kind) {
    case EXPR_ADD: return !__builtin_add_overflow(a, b, result) || fail_overflow(node, why);
    case EXPR_SUBTRACT: return !__builtin_sub_overflow(a, b, result) || fail_overflow(node, why);
    case EXPR_MULTIPLY: return !__builtin_mul_overflow(a, b, result) || fail_overflow(node, why);
    case EXPR_MIN: *result = a < b ? a : b; return true;
    case EXPR_MAX: *result = a > b ? a : b; return true;
    case EXPR_BIT_AND: *result = a & b; return true;
    case EXPR_BIT_OR: *result = a | b; return true;
    case EXPR_BIT_XOR: *result = a ^ b; return true;
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT: return shift(node, a, b, result, why);
    default: return divide(node, a, b, result, why);
    }
}

static bool apply_to_reals(const expr *node, double a, double b, double *result, cause *why) {
    switch (node->kind) {
    case EXPR_ADD: *result = a + b; break;
    case EXPR_SUBTRACT: *result = a - b; break;
    case EXPR_MULTIPLY: *result = a * b; break;
    case EXPR_MIN: *result = fmin(a, b); break;
    case EXPR_MAX: *result = fmax(a, b); break;
    case EXPR_DIVIDE:
        if (b == 0) return fail_zero_divisor(node, why);
        *result = a / b;
        break;
    default: return fail_real_operand(node, why);
    }
    return !isinf(*result) || isinf(a) || isinf(b) || fail_overflow(node, why);
}

static bool compare(expr_kind kind, expr_number a, expr_number b) {
    bool as_reals = a.is_real || b.is_real;
    bool less = as_reals ? a.real < b.real : a.integer < b.integer;
    bool equal = as_reals ? a.real == b.real : a.integer == b.integer;
    bool greater = as_reals ? a.real > b.real : a.integer > b.integer;
    switch (kind) {
    case EXPR_LESS: return less;
    case EXPR_LESS_EQUAL: return less || equal;
    case EXPR_GREATER: return greater;
    case EXPR_GREATER_EQUAL: return greater || equal;
    case EXPR_EQUAL: return equal;
    default: return !equal;
    }
}

static bool apply_binary(const expr *node, expr_number a, expr_number b, expr_number *result,
                         cause *why) {
    if (node->kind >= EXPR_LESS) {
        *result = expr_integer(compare(node->kind, a, b));
        return true;
    }
    if (a.is_real || b.is_real) {
        *result = expr_real(0);
        return apply_to_reals(node, a.real, b.real, &result->real, why);
    }
    int64_t integer = 0;
    if (!apply_to_integers(node, a.integer, b.integer, &integer, why)) return false;
    *result = expr_integer(integer);
    return true;
}

/* Without evaluating it. In C the branch of ?: that is not taken still decides the type. */
static bool is_real(const expr *node, const expr_values *values) {
    const expr *const *operands = node->operands;
    switch (node->kind) {
    case EXPR_LITERAL:
    case EXPR_CAST: return opvet_dtype_is_float(node->type->dtype);
    case EXPR_VARIABLE: return values->variables[node->place].kind == OPVET_VALUE_REAL;
    case EXPR_PLUS:
    case EXPR_NEGATE: return is_real(operands[0], values);
    case EXPR_CHOICE: return is_real(operands[1], values) || is_real(operands[2], values);
    default:
        return node->kind >= EXPR_ADD && node->kind <= EXPR_MAX &&
               (is_real(operands[0], values) || is_real(operands[1], values));
    }
}

/* &&, || and ?: evaluate only the operands that they need. */
static bool apply_lazily(const expr *node, const expr_values *values, bool condition,
                         expr_number *result, cause *why) {
    if (node->kind == EXPR_CHOICE) {
        if (!expr_evaluate(node->operands[condition ? 1 : 2], values, result, why)) return false;
        if (is_real(node->operands[condition ? 2 : 1], values)) *result = expr_real(result->real);
        return true;
    }
    if (condition == (node->kind == EXPR_AND)) {
        if (!expr_evaluate(node->operands[1], values, result, why)) return false;
        condition = result->real != 0;
    }
    *result = expr_integer(condition);
    return true;
}

static bool evaluate_leaf(const expr *node, const expr_values *values, expr_number *result,
                          cause *why) {
    if (node->kind == EXPR_VARIABLE)
        return read_variable(node, &values->variables[node->place], result, why);
    if (node->kind != EXPR_LITERAL)
        return read_property(node, &values->tensors[node->place], result, why);
    *result = node->number;
    return node->type->dtype != OPVET_UINT64 || result->integer >= 0 || fail_overflow(node, why);
}

bool expr_evaluate(const expr *parsed, const expr_values *values, expr_number *result, cause *why) {
    if (!parsed->operands[0]) return evaluate_leaf(parsed, values, result, why);
    if (!expr_evaluate(parsed->operands[0], values, result, why)) return false;
    if (parsed->kind == EXPR_SHAPE || parsed->kind == EXPR_STRIDE)
        return read_axis(parsed, &values->tensors[parsed->place], *result, result, why);
    if (parsed->kind == EXPR_ENTRY)
        return read_entry(parsed, &values->variables[parsed->place], result, why);
    if (!parsed->operands[1]) return apply_unary(parsed, result, why);
    if (parsed->kind >= EXPR_AND)
        return apply_lazily(parsed, values, result->real != 0, result, why);
    expr_number right;
    return expr_evaluate(parsed->operands[1], values, &right, why) &&
           apply_binary(parsed, *result, right, result, why);
}

bool expr_count(const expr *parsed, const expr_values *values, uint64_t *count, cause *why) {
    expr_number number;
    if (!expr_evaluate(parsed, values, &number, why)) return false;
    *count = (uint64_t)number.integer;
    return (!number.is_real && number.integer >= 0) ||
           FAIL(why, "'%.*s' is %s%g, and a size must be an integer of 0 or more",
                SPAN(parsed->source), number.is_real ? "the real " : "", number.real);
}
