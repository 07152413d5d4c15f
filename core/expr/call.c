#include "expr/call.h"

#include <string.h>

#include "expr/parse.h"

/* The type that an argument has: a literal's, with or without a sign, or that of the cast that it
 * starts with. NULL if it has none. */
static const c_type *type_of(const expr *value) {
    if (value->kind == EXPR_NEGATE || value->kind == EXPR_PLUS)
        return value->operands[0]->kind == EXPR_LITERAL ? value->operands[0]->type : NULL;
    if (value->kind == EXPR_LITERAL) return value->type;
    /* Only an operator that stands after its first operand starts with that operand. */
    while (value->operands[1] && value->kind != EXPR_MIN && value->kind != EXPR_MAX &&
           value->kind != EXPR_CEIL_DIV)
        value = value->operands[0];
    return value->kind == EXPR_CAST ? value->type : NULL;
}

static bool fail_without_cast(const scanner *in, const expr *value, span written) {
    const char *type = value->variables && !value->tensors ? "int" : "size_t";
    bool needs_parentheses = value->operands[1] != NULL && written.start == value->source.start;
    return FAIL(in->why,
                "missing cast: the C type of '%.*s' is unknown; write the parameter's type before "
                "it, as in (%s) %s%.*s%s%s",
                SPAN(written), type, needs_parentheses ? "(" : "", SPAN(written),
                needs_parentheses ? ")" : "", value->variables ? ", or (float) for a real" : "");
}

static bool parse_value(scanner *in, call *parsed, call_argument *argument) {
    const char *start = in->next;
    const expr *value = parse_expression(in);
    if (!value) return false;
    const c_type *type = type_of(value);
    if (!type) return fail_without_cast(in, value, scanner_since(in, start));
    argument->kind = OPVET_ARGUMENT_VALUE;
    argument->dtype = type->dtype;
    argument->value = value;
    parsed->variables |= value->variables;
    return true;
}

/* Any type will do, since every pointer is passed alike. */
static bool take_pointer_cast(scanner *in) {
    scanner ahead = *in;
    if (!scanner_take(&ahead, "(") || !scanner_take_name(&ahead)) return false;
    bool has_star = false;
    for (bool more = true; more;) {
        bool is_star = scanner_take(&ahead, "*");
        has_star = has_star || is_star;
        const char *word = is_star ? NULL : scanner_take_name(&ahead);
        /* (rows * cols) is a product. */
        if (word && has_star && strcmp(word, "const") != 0 && !strstr(word, "restrict"))
            return false;
        more = is_star || word || scanner_take(&ahead, "::");
    }
    if (!has_star || !scanner_take(&ahead, ")")) return false;
    *in = ahead;
    return true;
}

static bool use_tensor(const scanner *in, const char *name, call *parsed, int *place) {
    *place = parse_find_tensor(in, name);
    if (*place < 0) return false;
    parsed->passed |= UINT64_C(1) << *place;
    return true;
}

static bool is_null(const char *name) {
    return strcmp(name, "NULL") == 0 || strcmp(name, "nullptr") == 0;
}

static bool parse_pointer(scanner *in, call *parsed, call_argument *argument) {
    argument->kind = OPVET_ARGUMENT_POINTER;
    if (scanner_take(in, "0")) return true;
    const char *name = scanner_take_name(in);
    if (!name) return scanner_fail(in, "a tensor or NULL after a pointer cast");
    return is_null(name) || use_tensor(in, name, parsed, &argument->tensor);
}

/* `index` is the name that the result is indexed by, or NULL. */
static bool parse_element(scanner *in, const char *index, call *parsed, call_argument *argument) {
    const char *name = scanner_take_name(in);
    argument->kind = OPVET_ARGUMENT_ELEMENT;
    if (!use_tensor(in, name, parsed, &argument->tensor)) return false;
    if (!index)
        return FAIL(in->why,
                    "an element is an argument only in the form y[i] = f(%s[i]); to pass the "
                    "pointer, write %s",
                    name, name);
    scanner_take(in, "[");
    const char *own = scanner_take_name(in);
    if (own && strcmp(own, index) == 0 && scanner_take(in, "]")) return true;
    return FAIL(in->why, "an element must have the result's index: %s[%s]", name, index);
}

static bool parse_local(scanner *in, call *parsed, call_argument *argument) {
    scanner_take_name(in);
    scanner_take(in, "(");
    argument->kind = OPVET_ARGUMENT_LOCAL;
    argument->value = parse_expression(in);
    if (!argument->value) return false;
    parsed->variables |= argument->value->variables;
    return scanner_expect(in, ")");
}

/* Any cast will do, as for a pointer: (void *) stream, (stream_t) stream. */
static bool take_stream(scanner *in) {
    scanner ahead = *in, cast = *in;
    if (!take_pointer_cast(&ahead) && scanner_take(&cast, "(") && scanner_take_name(&cast) &&
        scanner_take(&cast, ")"))
        ahead = cast;
    const char *name = scanner_take_name(&ahead);
    if (!name || strcmp(name, "stream") != 0 || strings_find(&in->names->tensors, name) >= 0 ||
        strings_find(&in->names->variables, name) >= 0)
        return false;
    *in = ahead;
    return true;
}

static bool parse_argument(scanner *in, const char *index, call *parsed, call_argument *argument) {
    if (take_stream(in)) {
        argument->kind = OPVET_ARGUMENT_STREAM;
        return true;
    }
    if (take_pointer_cast(in)) return parse_pointer(in, parsed, argument);
    scanner ahead = *in;
    const char *name = scanner_take_name(&ahead);
    if (name && *ahead.next == '[') return parse_element(in, index, parsed, argument);
    if (name && *ahead.next == '(' && strcmp(name, "local") == 0)
        return parse_local(in, parsed, argument);
    bool is_alone = name && (!*ahead.next || *ahead.next == ',' || *ahead.next == ')');
    if (is_alone && (is_null(name) || strings_find(&in->names->tensors, name) >= 0))
        return parse_pointer(in, parsed, argument);
    return parse_value(in, parsed, argument);
}

static bool parse_arguments(scanner *in, const char *index, call *parsed) {
    if (!scanner_take(in, "(")) return scanner_fail(in, "'(' and the arguments");
    if (scanner_take(in, ")")) return true;
    do {
        if (parsed->argument_count == CALL_MAX_ARGUMENTS)
            return FAIL(in->why, "a call takes at most %d arguments", CALL_MAX_ARGUMENTS);
        call_argument *argument = ARENA_PUSH(in->owner, parsed->arguments, parsed->argument_count);
        const char *start = in->next;
        argument->tensor = -1;
        if (!parse_argument(in, index, parsed, argument)) return false;
        argument->source = arena_copy_part(in->owner, start, (size_t)(in->end - start));
    } while (scanner_take(in, ","));
    return scanner_take(in, ")") || scanner_fail(in, "',' or ')'");
}

/* Takes "y =" or "y[i] =", if the call starts with one. */
static bool parse_result(scanner *in, call *parsed, const char **index) {
    scanner ahead = *in;
    const char *name = scanner_take_name(&ahead);
    if (!name || (*ahead.next != '=' && *ahead.next != '[')) return true;
    *in = ahead;
    parsed->form = scanner_take(in, "[") ? CALL_ELEMENTS : CALL_RETURNS;
    if (parsed->form == CALL_ELEMENTS) {
        *index = scanner_take_name(in);
        if (!*index) return scanner_fail(in, "the name of an index, as in y[i],");
        if (!scanner_expect(in, "]")) return false;
    }
    return scanner_expect(in, "=") && use_tensor(in, name, parsed, &parsed->result);
}

/* A template's arguments are for the device's compiler to read. */
static bool skip_template_arguments(scanner *in) {
    if (*in->next != '<') return true;
    size_t length = 0;
    for (int depth = 0; depth > 0 || length == 0; length++) {
        char c = in->next[length];
        if (!c) return FAIL(in->why, "the template's '<' has no '>'");
        depth += (c == '<') - (c == '>');
    }
    scanner_skip(in, length);
    return true;
}

static bool parse_symbol(scanner *in, call *parsed) {
    const char *start = in->next;
    scanner_take(in, "::");
    do {
        if (!scanner_take_name(in)) return scanner_fail(in, "a function's name");
        if (!skip_template_arguments(in)) return false;
    } while (scanner_take(in, "::"));
    parsed->symbol = arena_copy_part(in->owner, start, (size_t)(in->end - start));
    return true;
}

bool call_parse(arena *owner, const char *source, const expr_names *names, call *parsed,
                cause *why) {
    scanner in;
    if (!scanner_start(&in, owner, source, names, why)) return false;
    *parsed = (call){.form = CALL_PLAIN, .result = -1};
    const char *index = NULL;
    if (!parse_result(&in, parsed, &index) || !parse_symbol(&in, parsed) ||
        !parse_arguments(&in, index, parsed))
        return scanner_quote(&in);
    scanner_take(&in, ";"); /* as pasted from C */
    if (!*in.next) return true;
    scanner_fail(&in, "nothing after the call");
    return scanner_quote(&in);
}

static uint64_t bits_of(opvet_dtype dtype, expr_number value) {
    union {
        float narrow;
        double wide;
        uint32_t narrow_bits;
        uint64_t wide_bits;
    } pun;
    if (dtype == OPVET_FLOAT32) {
        pun.narrow = (float)value.real;
        return pun.narrow_bits;
    }
    pun.wide = value.real;
    return dtype == OPVET_FLOAT64 ? pun.wide_bits : (uint64_t)value.integer;
}

static bool bind_value(const expr *value, const expr_values *values, uint64_t *bits, cause *why) {
    const c_type *type = type_of(value);
    expr_number number = value->number;
    /* A literal is in its type already, and may be past INT64_MAX. */
    if (value->kind != EXPR_LITERAL) {
        expr_number exact;
        if (!expr_evaluate(value, values, &exact, why)) return false;
        number = exact;
        /* Dropping a fraction takes a cast of its own. */
        if (!c_type_convert(type, &number) || (!number.is_real && number.real != exact.real))
            return expr_fail_to_fit(value, exact, type, why);
    }
    *bits = bits_of(type->dtype, number);
    return true;
}

bool call_bind(const call *parsed, const expr_values *values,
               opvet_argument arguments[CALL_MAX_ARGUMENTS], cause *why) {
    size_t results =
        parsed->form == CALL_RETURNS ? opvet_size(&values->tensors[parsed->result]) : 0;
    if (results > 1)
        return FAIL(why,
                    "%s returns one value, but its result has %zu elements here; leave such cases "
                    "out with `requires`, or write y[i] = %s(x[i]) for a scalar function",
                    parsed->symbol, results, parsed->symbol);
    for (size_t i = 0; i < parsed->argument_count; i++) {
        const call_argument *argument = &parsed->arguments[i];
        const opvet_tensor *tensor =
            argument->tensor < 0 ? NULL : &values->tensors[argument->tensor];
        arguments[i] = (opvet_argument){.kind = argument->kind,
                                        .dtype = tensor ? tensor->dtype : argument->dtype,
                                        .tensor = tensor};
        if (argument->value && !(argument->kind == OPVET_ARGUMENT_LOCAL ? expr_count : bind_value)(
                                   argument->value, values, &arguments[i].bits, why))
            return false;
    }
    return true;
}
