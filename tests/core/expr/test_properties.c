/* Random trees against an evaluator of their own in 128 bits, and random text. */
#include "base/hash.h"
#include "base/text.h"
#include "sample.h"

__extension__ typedef __int128 wide;

/* A value past int64_t stands for any error. */
static const wide error = (wide)1 << 100;

enum { CHOICE = 0, UNARY = 11 };

/* From the loosest to the tightest. Those after the last level are functions. */
static const struct {
    const char *mark;
    int level;
} operators[] = {{"||", 1},   {"&&", 2},   {"|", 3},        {"^", 4},  {"&", 5},  {"==", 6},
                 {"!=", 6},   {"<", 7},    {"<=", 7},       {">", 7},  {">=", 7}, {"<<", 8},
                 {">>", 8},   {"+", 9},    {"-", 9},        {"*", 10}, {"/", 10}, {"%", 10},
                 {"min", 12}, {"max", 12}, {"ceil_div", 12}};

static size_t pick(size_t count) {
    static uint64_t counter;
    return hash_mix(++counter) % count;
}

static bool is_error(wide value) { return value < INT64_MIN || value > INT64_MAX; }

static wide floor_divide(wide a, wide b) { return (a - (a % b + b) % b) / b; }

static wide apply(const char *mark, wide a, wide b) {
#define IS(name) (strcmp(mark, name) == 0)
    if (is_error(a)) return error;
    if ((IS("||") && a) || (IS("&&") && !a)) return a != 0;
    if (is_error(b)) return error;
    if (IS("||") || IS("&&")) return b != 0;
    if (IS("<<") || IS(">>")) {
        if (b < 0 || b > 63) return error;
        return IS("<<") ? a * ((wide)1 << b) : floor_divide(a, (wide)1 << b);
    }
    if (IS("/") || IS("%") || IS("ceil_div")) {
        if (b == 0 || is_error(a / b)) return error;
        return IS("/") ? a / b : IS("%") ? a % b : -floor_divide(-a, b);
    }
    if (IS("min") || IS("max")) return (a < b) == IS("min") ? a : b;
    switch (mark[0]) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '=': return a == b;
    case '!': return a != b;
    case '<': return mark[1] ? a <= b : a < b;
    case '>': return mark[1] ? a >= b : a > b;
    case '+': return a + b;
    case '-': return a - b;
    default: return a * b;
    }
}

static wide write_tree(text *out, int depth, int least_level);

static wide write_leaf(text *out) {
    static const struct {
        const char *source;
        int64_t value;
    } leaves[] = {{"0", 0},
                  {"1", 1},
                  {"2", 2},
                  {"7", 7},
                  {"63", 63},
                  {"axis", -1},
                  {"x.size", 30},
                  {"x.shape[1]", 3},
                  {"big.size", 5000000000},
                  {"0x7fffffffffffffff", INT64_MAX}};
    size_t i = pick(COUNT_OF(leaves));
    text_add(out, leaves[i].source);
    return leaves[i].value;
}

static wide write_unary(text *out, int depth) {
    static const char *const marks[] = {"- ", "~", "!", "(int) "};
    size_t i = pick(COUNT_OF(marks));
    text_add(out, marks[i]);
    wide a = write_tree(out, depth, UNARY);
    wide results[] = {-a, -a - 1, a == 0, a >= INT32_MIN && a <= INT32_MAX ? a : error};
    return is_error(a) ? error : results[i];
}

static wide write_choice(text *out, int depth) {
    wide condition = write_tree(out, depth, CHOICE + 1);
    text_add(out, " ? ");
    wide chosen = write_tree(out, depth, CHOICE);
    text_add(out, " : ");
    wide other = write_tree(out, depth, CHOICE);
    return is_error(condition) ? error : condition ? chosen : other;
}

static wide write_binary(text *out, int depth, const char *mark, int level) {
    bool is_function = level > UNARY;
    if (is_function) text_add_format(out, "%s(", mark);
    wide a = write_tree(out, depth, is_function ? CHOICE : level);
    text_add_format(out, " %s ", is_function ? "," : mark);
    wide b = write_tree(out, depth, is_function ? CHOICE : level + 1);
    if (is_function) text_add(out, ")");
    return apply(mark, a, b);
}

/* Writes a tree with only the parentheses that it needs, and gives its value. */
static wide write_tree(text *out, int depth, int least_level) {
    if (depth == 0 || pick(6) == 0) return write_leaf(out);
    size_t i = pick(COUNT_OF(operators) + 5);
    if (i > COUNT_OF(operators)) return write_unary(out, depth - 1);
    int level = i < COUNT_OF(operators) ? operators[i].level : CHOICE;
    if (level < least_level) text_add(out, "(");
    wide value = i < COUNT_OF(operators) ? write_binary(out, depth - 1, operators[i].mark, level)
                                         : write_choice(out, depth - 1);
    if (level < least_level) text_add(out, ")");
    return value;
}

TEST(random_trees_have_the_right_value_or_fail) {
    text source = {0};
    int valid = 0;
    for (int round = 0; round < 20000; round++) {
        text_truncate(&source, 0);
        wide expected = write_tree(&source, 1 + round % 5, CHOICE);
        expr_number result;
        bool ok = evaluate(source.data, &result);
        if (ok == is_error(expected) || (ok && result.integer != expected))
            fail_msg("%s: %s", source.data, ok ? "wrong value" : why.text);
        valid += ok;
    }
    assert_true(valid > 10000 && valid < 20000);
    text_free(&source);
}

/* Whatever the text, there is a value or a cause. */
static void survive(const char *source) {
    expr_number result;
    call parsed;
    opvet_argument arguments[CALL_MAX_ARGUMENTS];
    why.text[0] = '\0';
    assert_true(evaluate(source, &result) || why.text[0]);
    why.text[0] = '\0';
    assert_true(parse_and_bind(source, &parsed, arguments) || why.text[0]);
}

TEST(mutated_text_never_crashes) {
    static const char *const seeds[] = {
        "y[i] = ns::f<float, 4>(x[i], (const void *) big, NULL, 'N', '\\n', -1.5e+3f, 0x1fUL)",
        "y = f((unsigned long) x.shape[axis] * 2, (float) epsilon / 3, (bool) keep);",
        "x.rank == 3 && !(min(x.stride[0], 2.5) >= ceil_div(big.rows, 8) << 1) ? ~1 : unset"};
    static const char alphabet[] = "()[]<>,.'\\*-=:?01exy ";
    for (int round = 0; round < 20000; round++) {
        char source[128] = "";
        size_t length = strlen(seeds[round % 3]);
        memcpy(source, seeds[round % 3], length);
        for (size_t edits = 1 + pick(3); edits > 0; edits--) {
            size_t at = pick(length), kind = pick(4);
            if (kind == 0) memmove(source + at, source + at + 1, length - at);
            if (kind == 1) source[at] = (char)pick(256);
            if (kind >= 2) source[at] = alphabet[pick(sizeof alphabet)];
        }
        survive(source);
    }
}

TEST(random_tokens_never_crash) {
    static const char *const tokens[] = {
        "f(",    "(",       ")", ")",    ",",       "x",    "x.size", "x.shape[", "]", "[",
        "(int)", "(float)", "*", "-",    "/",       "<<",   "?",      ":",        "=", "1",
        "0",     "1e308",   "'", "min(", "epsilon", "long", " ",      "\xff"};
    text source = {0};
    for (int round = 0; round < 20000; round++) {
        text_truncate(&source, 0);
        text_add(&source, round % 2 ? "f(" : "");
        for (size_t count = pick(10); count > 0; count--)
            text_add(&source, tokens[pick(COUNT_OF(tokens))]);
        survive(source.data);
    }
    text_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_trees_have_the_right_value_or_fail),
        cmocka_unit_test(mutated_text_never_crashes),
        cmocka_unit_test(random_tokens_never_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
