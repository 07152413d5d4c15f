#include "expr/scanner.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { QUOTED_LENGTH = 200 };

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool starts_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool continues_name(char c) { return starts_name(c) || is_digit(c); }

bool scanner_start(scanner *in, arena *owner, const char *source, const expr_names *names,
                   cause *why) {
    size_t length = strlen(source);
    if (length > EXPR_MAX_LENGTH)
        return FAIL(why, "'%.40s...' has %zu characters, and the limit is %d", source, length,
                    EXPR_MAX_LENGTH);
    if (names->tensors.count > 64 || names->variables.count > EXPR_MAX_VARIABLES)
        return FAIL(why, "an expression can't choose among more than 64 tensors or %d variables",
                    EXPR_MAX_VARIABLES);
    source = arena_copy(owner, source);
    *in = (scanner){.owner = owner, .names = names, .why = why, .source = source, .next = source};
    scanner_skip(in, 0);
    return true;
}

bool scanner_quote(const scanner *in) {
    return FAIL_IN(in->why, "in '%.*s%s'", QUOTED_LENGTH, in->source,
                   strlen(in->source) > QUOTED_LENGTH ? "..." : "");
}

void scanner_skip(scanner *in, size_t length) {
    in->end = in->next + length;
    in->next = in->end + strspn(in->end, " \t\r\n");
}

span scanner_since(const scanner *in, const char *start) {
    return (span){start, (int)(in->end - start)};
}

static size_t mark_length(const char *next) {
    static const char *const pairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strncmp(next, pairs[i], 2) == 0) return 2;
    return 1;
}

bool scanner_take(scanner *in, const char *mark) {
    size_t length = strlen(mark);
    if (strncmp(in->next, mark, length) != 0 || mark_length(in->next) != length) return false;
    scanner_skip(in, length);
    return true;
}

bool scanner_expect(scanner *in, const char *mark) {
    return scanner_take(in, mark) || scanner_fail(in, arena_format(in->owner, "'%s'", mark));
}

bool scanner_fail(const scanner *in, const char *wanted) {
    if (!*in->next) return FAIL(in->why, "expected %s at the end", wanted);
    return FAIL(in->why, "expected %s at '%.24s'", wanted, in->next);
}

const char *scanner_take_name(scanner *in) {
    if (!starts_name(*in->next)) return NULL;
    size_t length = 1;
    while (continues_name(in->next[length])) length++;
    const char *name = arena_copy_part(in->owner, in->next, length);
    scanner_skip(in, length);
    return name;
}

bool scanner_at_literal(const scanner *in) {
    const char *next = in->next;
    return is_digit(next[0]) || (next[0] == '.' && is_digit(next[1])) || next[0] == '\'';
}

static bool take_character(scanner *in, expr_number *number) {
    static const char letters[] = "0nrt\\'\"", meanings[] = "\0\n\r\t\\'\"";
    const char *next = in->next + 1;
    bool is_escaped = *next == '\\';
    next += is_escaped;
    const char *letter = strchr(letters, *next);
    if (!*next || next[1] != '\'' || (is_escaped ? !letter : *next == '\''))
        return scanner_fail(in, "one character between the quotes");
    *number = expr_integer(is_escaped ? meanings[letter - letters] : *next);
    scanner_skip(in, (size_t)(next + 2 - in->next));
    return true;
}

static bool read_real(const char *digits, expr_number *number, const c_type **type, cause *why) {
    char *suffix;
    double value = strtod(digits, &suffix);
    bool is_float = strcasecmp(suffix, "f") == 0;
    if (is_float) value = strtof(digits, NULL);
    if (*suffix && !is_float) return FAIL(why, "'%s' is not a number", digits);
    *type = c_type_find(is_float ? "float" : "double");
    *number = expr_real(value);
    return !isinf(value) || FAIL(why, "%s is too large for a %s", digits, (*type)->name);
}

/* The type is the first that holds the value among those that C allows for the suffix and base. */
static bool read_integer(const char *digits, expr_number *number, const c_type **type, cause *why) {
    static const char *const suffixes[] = {"", "u", "l", "ul", "ll", "ull", "lu", "llu"};
    static const char *const ladder[] = {"int",           "unsigned",  "long",
                                         "unsigned long", "long long", "unsigned long long"};
    char *suffix;
    errno = 0;
    uint64_t value = strtoull(digits, &suffix, 0);
    bool overflowed = errno == ERANGE;
    size_t known = 0;
    while (known < COUNT_OF(suffixes) && strcasecmp(suffix, suffixes[known]) != 0) known++;
    if (known == COUNT_OF(suffixes)) return FAIL(why, "'%s' is not a number", digits);

    bool has_u = strpbrk(suffix, "uU") != NULL, is_decimal = digits[0] != '0';
    for (size_t i = 2 * (strlen(suffix) - has_u); i < COUNT_OF(ladder) && !overflowed; i++) {
        bool is_allowed = i % 2 ? has_u || !is_decimal : !has_u;
        *type = c_type_find(ladder[i]);
        *number = expr_integer((int64_t)value);
        if (is_allowed && value <= c_type_highest(*type)) return true;
    }
    return FAIL(why, "%s is too large for a 64-bit integer", digits);
}

bool scanner_take_literal(scanner *in, expr_number *number, const c_type **type) {
    const char *next = in->next;
    if (*next == '\'') {
        *type = c_type_find("int");
        return take_character(in, number);
    }
    bool is_hexadecimal = strncasecmp(next, "0x", 2) == 0;
    const char *exponents = is_hexadecimal ? "pP" : "eE";
    size_t length = 1;
    while (continues_name(next[length]) || next[length] == '.' ||
           ((next[length] == '+' || next[length] == '-') && strchr(exponents, next[length - 1])))
        length++;
    const char *digits = arena_copy_part(in->owner, next, length);
    scanner_skip(in, length);
    bool is_real = strchr(digits, '.') || strpbrk(digits, exponents);
    return (is_real ? read_real : read_integer)(digits, number, type, in->why);
}
