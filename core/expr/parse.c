/* Recursive descent over C's grammar. Each function gives a tree, or NULL with the cause set. */
#include "expr/parse.h"

#include <string.h>

#include "base/nearest.h"
#include "base/text.h"

typedef struct spelling {
    const char *text;
    expr_kind kind;
    int precedence; /* of a binary operator: the higher binds tighter */
} spelling;

static const spelling binary_operators[] = {{"||", EXPR_OR, 1},
                                            {"&&", EXPR_AND, 2},
                                            {"|", EXPR_BIT_OR, 3},
                                            {"^", EXPR_BIT_XOR, 4},
                                            {"&", EXPR_BIT_AND, 5},
                                            {"==", EXPR_EQUAL, 6},
                                            {"!=", EXPR_NOT_EQUAL, 6},
                                            {"<", EXPR_LESS, 7},
                                            {"<=", EXPR_LESS_EQUAL, 7},
                                            {">", EXPR_GREATER, 7},
                                            {">=", EXPR_GREATER_EQUAL, 7},
                                            {"<<", EXPR_SHIFT_LEFT, 8},
                                            {">>", EXPR_SHIFT_RIGHT, 8},
                                            {"+", EXPR_ADD, 9},
                                            {"-", EXPR_SUBTRACT, 9},
                                            {"*", EXPR_MULTIPLY, 10},
                                            {"/", EXPR_DIVIDE, 10},
                                            {"%", EXPR_REMAINDER, 10},
                                            {NULL}};

static const spelling unary_operators[] = {
    {"+", EXPR_PLUS}, {"-", EXPR_NEGATE}, {"!", EXPR_NOT}, {"~", EXPR_COMPLEMENT}, {NULL}};

static const spelling functions[] = {
    {"min", EXPR_MIN}, {"max", EXPR_MAX}, {"ceil_div", EXPR_CEIL_DIV}, {NULL}};

static const spelling properties[] = {
    {"size", EXPR_SIZE}, {"bytes", EXPR_BYTES}, {"rank", EXPR_RANK},     {"rows", EXPR_ROWS},
    {"cols", EXPR_COLS}, {"shape", EXPR_SHAPE}, {"stride", EXPR_STRIDE}, {NULL}};

static const expr *fail_too_deep(const scanner *in) {
    cause_write(in->why, "nested too deeply: the limit is %d levels of operators or parentheses",
                EXPR_MAX_NESTING);
    return NULL;
}

/* A chain such as a + b + c is parsed by a loop, but is as deep as it is long to evaluate. */
static const expr *finish(scanner *in, const char *start, expr node) {
    node.source = scanner_since(in, start);
    for (size_t i = 0; i < COUNT_OF(node.operands) && node.operands[i]; i++) {
        const expr *operand = node.operands[i];
        if (operand->height >= node.height) node.height = operand->height + 1;
        node.variables |= operand->variables;
        node.tensors |= operand->tensors;
    }
    if (node.height > EXPR_MAX_NESTING) return fail_too_deep(in);
    return memcpy(arena_new(in->owner, 1, sizeof node), &node, sizeof node);
}

static const expr *parse_nested(scanner *in, const expr *(*parse)(scanner *in)) {
    if (in->nesting == EXPR_MAX_NESTING) return fail_too_deep(in);
    in->nesting++;
    const expr *inner = parse(in);
    in->nesting--;
    return inner;
}

static const expr *parse_until(scanner *in, const char *closer) {
    const expr *inner = parse_nested(in, parse_expression);
    return inner && scanner_expect(in, closer) ? inner : NULL;
}

static const spelling *find_spelling(const scanner *in, const spelling *rows, const char *what,
                                     const char *name) {
    nearest search = {.word = name};
    for (const spelling *row = rows; row->text; row++)
        if (strcmp(row->text, name) == 0) return row;
    for (const spelling *row = rows; row->text; row++) nearest_offer(&search, row->text);
    cause_write(in->why, "unknown %s '%s'", what, name);
    nearest_suggest(&search, in->why);
    return NULL;
}

static void offer_all(nearest *search, const strings *names) {
    for (size_t i = 0; i < names->count; i++) nearest_offer(search, names->items[i]);
}

int parse_find_tensor(const scanner *in, const char *name) {
    int place = strings_find(&in->names->tensors, name);
    if (place >= 0) return place;
    nearest search = {.word = name};
    offer_all(&search, &in->names->tensors);
    cause_write(in->why, "unknown tensor '%s'", name);
    nearest_suggest(&search, in->why);
    return -1;
}

static const expr *parse_property(scanner *in, const char *start, const char *tensor) {
    int place = parse_find_tensor(in, tensor);
    if (place < 0) return NULL;
    const char *name = scanner_take_name(in);
    if (!name) scanner_fail(in, "a property, such as size,");
    const spelling *property = name ? find_spelling(in, properties, "property", name) : NULL;
    if (!property) return NULL;
    expr node = {.kind = property->kind, .place = place, .tensors = UINT64_C(1) << place};
    if (node.kind == EXPR_SHAPE || node.kind == EXPR_STRIDE) {
        node.operands[0] = scanner_expect(in, "[") ? parse_until(in, "]") : NULL;
        if (!node.operands[0]) return NULL;
    }
    return finish(in, start, node);
}

/* min and max take two arguments or more. */
static const expr *parse_function(scanner *in, const char *start, const char *name) {
    const spelling *function = find_spelling(in, functions, "function", name);
    const expr *left = function ? parse_until(in, ",") : NULL;
    for (bool more = true; left && more;) {
        const expr *right = parse_nested(in, parse_expression);
        if (!right) return NULL;
        more = function->kind != EXPR_CEIL_DIV && scanner_take(in, ",");
        if (!more && !scanner_expect(in, ")")) return NULL;
        left = finish(in, start, (expr){function->kind, {left, right}});
    }
    return left;
}

/* The place of a word among a variable's choices: -1 if it is none, -2 if variables disagree. */
static int find_choice(const expr_names *names, const char *word) {
    int found = -1;
    for (size_t i = 0; i < names->variables.count; i++) {
        int place = strings_find(&names->choices[i], word);
        if (place >= 0) found = found == -1 || found == place ? place : -2;
    }
    return found;
}

static const expr *finish_int(scanner *in, const char *start, int value) {
    return finish(in, start,
                  (expr){EXPR_LITERAL, .type = c_type_find("int"), .number = expr_integer(value)});
}

static const expr *parse_name(scanner *in, const char *start, const char *name) {
    int place = strings_find(&in->names->variables, name);
    if (place >= 0 && scanner_take(in, "[")) {
        expr node = {EXPR_ENTRY,
                     {parse_until(in, "]")},
                     .place = place,
                     .variables = UINT64_C(1) << (EXPR_MAX_VARIABLES + place)};
        return node.operands[0] ? finish(in, start, node) : NULL;
    }
    if (place >= 0)
        return finish(in, start,
                      (expr){EXPR_VARIABLE, .place = place, .variables = UINT64_C(1) << place,
                             .has_choices = in->names->choices[place].count > 0});
    if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
        return finish_int(in, start, name[0] == 't');
    int choice = find_choice(in->names, name);
    if (choice >= 0) return finish_int(in, start, choice);
    if (choice == -2) {
        cause_write(in->why, "'%s' is a value of two attributes; write its number, from 0", name);
        return NULL;
    }
    if (strings_find(&in->names->tensors, name) >= 0) {
        cause_write(in->why, "%s is a tensor, not a number; did you mean %s.size or %s.shape[0]?",
                    name, name, name);
        return NULL;
    }
    nearest search = {.word = name};
    offer_all(&search, &in->names->variables);
    for (size_t i = 0; i < in->names->variables.count; i++)
        offer_all(&search, &in->names->choices[i]);
    offer_all(&search, &in->names->tensors);
    cause_write(in->why, "unknown name '%s'", name);
    nearest_suggest(&search, in->why);
    return NULL;
}

static const expr *parse_primary(scanner *in) {
    const char *start = in->next;
    if (scanner_take(in, "(")) return parse_until(in, ")");
    if (scanner_at_literal(in)) {
        expr node = {.kind = EXPR_LITERAL};
        return scanner_take_literal(in, &node.number, &node.type) ? finish(in, start, node) : NULL;
    }
    const char *name = scanner_take_name(in);
    if (!name) {
        scanner_fail(in, "a number or a name");
        return NULL;
    }
    if (scanner_take(in, ".")) return parse_property(in, start, name);
    if (scanner_take(in, "(")) return parse_function(in, start, name);
    return parse_name(in, start, name);
}

/* An unknown word in parentheses, with an operand right after it, is a misspelt type. */
static bool at_cast(scanner ahead) {
    const char *word = scanner_take(&ahead, "(") ? scanner_take_name(&ahead) : NULL;
    if (!word || strings_find(&ahead.names->variables, word) >= 0 || *ahead.next == '.')
        return false;
    if (c_type_starts_with(word)) return true;
    return scanner_take(&ahead, ")") &&
           (scanner_at_literal(&ahead) || scanner_take(&ahead, "(") || scanner_take_name(&ahead));
}

static const c_type *parse_type(scanner *in) {
    text words = {0};
    for (const char *word; (word = scanner_take_name(in));)
        text_add_format(&words, "%s%s", words.length ? " " : "", word);
    const c_type *type = c_type_find(text_string(&words));
    if (*in->next == '*') {
        cause_write(in->why, "a pointer cast can stand only before a whole argument of a call");
        type = NULL;
    } else if (!type) {
        cause_write(in->why, "unknown type '%s'", text_string(&words));
        c_type_suggest(text_string(&words), in->why);
    }
    text_free(&words);
    return type && scanner_expect(in, ")") ? type : NULL;
}

static const spelling *take_operator(scanner *in, const spelling *rows, int least_precedence) {
    for (const spelling *row = rows; row->text; row++)
        if (row->precedence >= least_precedence && scanner_take(in, row->text)) return row;
    return NULL;
}

static const expr *parse_unary(scanner *in) {
    const char *start = in->next;
    expr node = {.kind = EXPR_CAST};
    if (at_cast(*in)) {
        scanner_take(in, "(");
        node.type = parse_type(in);
        if (!node.type) return NULL;
    } else {
        const spelling *unary = take_operator(in, unary_operators, 0);
        if (!unary) return parse_primary(in);
        node.kind = unary->kind;
    }
    node.operands[0] = parse_nested(in, parse_unary);
    return node.operands[0] ? finish(in, start, node) : NULL;
}

static const expr *parse_binary(scanner *in, int least_precedence) {
    const char *start = in->next;
    const expr *left = parse_unary(in);
    while (left) {
        const spelling *binary = take_operator(in, binary_operators, least_precedence);
        if (!binary) break;
        const expr *right = parse_binary(in, binary->precedence + 1);
        left = right ? finish(in, start, (expr){binary->kind, {left, right}}) : NULL;
    }
    return left;
}

const expr *parse_expression(scanner *in) {
    const char *start = in->next;
    const expr *condition = parse_binary(in, 0);
    if (!condition || !scanner_take(in, "?")) return condition;
    const expr *chosen = parse_until(in, ":");
    const expr *other = chosen ? parse_nested(in, parse_expression) : NULL;
    return other ? finish(in, start, (expr){EXPR_CHOICE, {condition, chosen, other}}) : NULL;
}

bool expr_parse(arena *owner, const char *source, const expr_names *names, const expr **parsed,
                cause *why) {
    scanner in;
    if (!scanner_start(&in, owner, source, names, why)) return false;
    *parsed = parse_expression(&in);
    if (*parsed && !*in.next) return true;
    if (*parsed) scanner_fail(&in, *in.next == '=' ? "'==', to compare," : "an operator");
    return scanner_quote(&in);
}

uint64_t expr_variables(const expr *parsed) { return parsed->variables; }
