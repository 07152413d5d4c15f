#include "expr/c_type.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/nearest.h"
#include "expr/tree.h"

#define SIGNED_LIKE(type) OPVET_DTYPE(OPVET_CODE_INT, CHAR_BIT * sizeof(type))
#define UNSIGNED_LIKE(type) OPVET_DTYPE(OPVET_CODE_UINT, CHAR_BIT * sizeof(type))

static const c_type types[] = {
    {"int", OPVET_INT32},
    {"size_t", UNSIGNED_LIKE(size_t)},
    {"float", OPVET_FLOAT32},
    {"double", OPVET_FLOAT64},
    {"bool", OPVET_BOOL},
    {"_Bool", OPVET_BOOL},
    {"char", CHAR_MIN < 0 ? OPVET_INT8 : OPVET_UINT8},
    {"signed char", OPVET_INT8},
    {"unsigned char", OPVET_UINT8},
    {"short", OPVET_INT16},
    {"unsigned short", OPVET_UINT16},
    {"unsigned", OPVET_UINT32},
    {"long", SIGNED_LIKE(long)},
    {"unsigned long", UNSIGNED_LIKE(long)},
    {"long long", OPVET_INT64},
    {"unsigned long long", OPVET_UINT64},
    {"int8_t", OPVET_INT8},
    {"int16_t", OPVET_INT16},
    {"int32_t", OPVET_INT32},
    {"int64_t", OPVET_INT64},
    {"uint8_t", OPVET_UINT8},
    {"uint16_t", OPVET_UINT16},
    {"uint32_t", OPVET_UINT32},
    {"uint64_t", OPVET_UINT64},
    {"ssize_t", SIGNED_LIKE(size_t)},
    {"ptrdiff_t", SIGNED_LIKE(ptrdiff_t)},
    {"intptr_t", SIGNED_LIKE(intptr_t)},
    {"uintptr_t", UNSIGNED_LIKE(uintptr_t)},
    {"intmax_t", SIGNED_LIKE(intmax_t)},
    {"uintmax_t", UNSIGNED_LIKE(uintmax_t)},
    {"uchar", OPVET_UINT8},
    {"ushort", OPVET_UINT16},
    {"uint", OPVET_UINT32},
    {"ulong", OPVET_UINT64},
};

/* The words that combine into a type's name. */
enum { CONST, SIGNED, UNSIGNED, CHAR, SHORT, INT, LONG, KEYWORD_COUNT };
static const char *const keywords[] = {"const", "signed", "unsigned", "char",
                                       "short", "int",    "long"};

static bool is_word(const char *name, const char *word, size_t length) {
    return strlen(name) == length && memcmp(name, word, length) == 0;
}

static const c_type *find_named(const char *word, size_t length) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (is_word(types[i].name, word, length)) return &types[i];
    return NULL;
}

static size_t find_keyword(const char *word, size_t length) {
    size_t i = 0;
    while (i < KEYWORD_COUNT && !is_word(keywords[i], word, length)) i++;
    return i;
}

/* The table's spelling of the type made of so many of each keyword, or "" for none. */
static const char *spelling(const int counts[KEYWORD_COUNT]) {
    static const char *const by_longs[][2] = {
        {"int", "unsigned"}, {"long", "unsigned long"}, {"long long", "unsigned long long"}};
    if (counts[SIGNED] + counts[UNSIGNED] > 1 || counts[INT] + counts[CHAR] > 1 ||
        counts[LONG] > 2 || counts[CHAR] + counts[SHORT] + (counts[LONG] > 0) > 1)
        return "";
    if (counts[CHAR])
        return counts[UNSIGNED] ? "unsigned char" : counts[SIGNED] ? "signed char" : "char";
    if (counts[SHORT]) return counts[UNSIGNED] ? "unsigned short" : "short";
    return by_longs[counts[LONG]][counts[UNSIGNED]];
}

const c_type *c_type_find(const char *words) {
    int counts[KEYWORD_COUNT + 1] = {0}, total = 0;
    const c_type *named = NULL;
    while (*words) {
        size_t length = strcspn(words, " "), keyword = find_keyword(words, length);
        if (keyword == KEYWORD_COUNT) named = find_named(words, length);
        counts[keyword]++;
        total += keyword != CONST;
        words += length + (words[length] == ' ');
    }
    if (counts[KEYWORD_COUNT] || !total) return total == 1 ? named : NULL;
    const char *name = spelling(counts);
    return find_named(name, strlen(name));
}

bool c_type_starts_with(const char *word) {
    return find_keyword(word, strlen(word)) < KEYWORD_COUNT || find_named(word, strlen(word));
}

void c_type_suggest(const char *words, cause *why) {
    nearest search = {.word = words};
    for (size_t i = 0; i < COUNT_OF(types); i++) nearest_offer(&search, types[i].name);
    nearest_suggest(&search, why);
}

static bool is_signed(const c_type *type) {
    return opvet_dtype_code(type->dtype) == OPVET_CODE_INT;
}

uint64_t c_type_highest(const c_type *type) {
    if (type->dtype == OPVET_BOOL) return 1;
    return UINT64_MAX >> (64 - CHAR_BIT * opvet_dtype_size(type->dtype) + is_signed(type));
}

int64_t c_type_lowest(const c_type *type) {
    return is_signed(type) ? -(int64_t)c_type_highest(type) - 1 : 0;
}

bool c_type_convert(const c_type *type, expr_number *value) {
    if (type->dtype == OPVET_BOOL) {
        *value = expr_integer(value->real != 0);
    } else if (type->dtype == OPVET_FLOAT64) {
        *value = expr_real(value->real);
    } else if (type->dtype == OPVET_FLOAT32) {
        float rounded = value->is_real ? (float)value->real : (float)value->integer;
        if (isinf(rounded) && !isinf(value->real)) return false;
        *value = expr_real(rounded);
    } else {
        if (value->is_real && !(value->real >= -0x1p63 && value->real < 0x1p63)) return false;
        int64_t whole = value->is_real ? (int64_t)value->real : value->integer;
        if (whole < 0 ? whole < c_type_lowest(type) : (uint64_t)whole > c_type_highest(type))
            return false;
        *value = expr_integer(whole);
    }
    return true;
}
