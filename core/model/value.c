#include "model/value.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/words.h"
#include "model/case.h"
#include "model/shape.h"

opvet_value value_of_integer(int64_t integer) {
    return (opvet_value){OPVET_VALUE_INTEGER, integer, (double)integer, {1, {integer}}};
}

bool value_parse_bool(const char *source, bool *value, cause *why) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int choice;
    if (!words_choose(source, words, "value", &choice, why))
        return FAIL(why, "'%s' is neither true nor false", source);
    *value = choice % 2;
    return true;
}

static bool read_integer(const char *source, int64_t *integer, const char **rest) {
    char *end;
    errno = 0;
    *integer = strtoll(source, &end, 10);
    *rest = end + strspn(end, " \t");
    return end != source && errno == 0;
}

static bool parse_list(const char *source, opvet_value *value, cause *why) {
    opvet_shape *list = &value->list;
    value->kind = *source == '[' ? OPVET_VALUE_LIST : OPVET_VALUE_SHAPE;
    const char *closing = *source == '[' ? "]" : ")";
    for (const char *at = source + 1; strcmp(at += strspn(at, " \t"), closing) != 0;) {
        if (list->rank == OPVET_MAX_RANK)
            return FAIL(why, "a list has at most %d entries", OPVET_MAX_RANK);
        if (!read_integer(at, &list->dims[list->rank++], &at) || (*at != ',' && *at != *closing))
            return FAIL(why, "'%s' is not a list of integers, such as [0, 1]", source);
        at += *at == ',';
    }
    return true;
}

bool value_parse(const char *source, opvet_value *value, cause *why) {
    *value = (opvet_value){OPVET_VALUE_NONE};
    if (strcasecmp(source, "none") == 0) return true;
    if (strcasecmp(source, "true") == 0 || strcasecmp(source, "false") == 0) {
        *value = value_of_integer(tolower((unsigned char)*source) == 't');
        value->kind = OPVET_VALUE_BOOL;
        return true;
    }
    if (*source == '[' || *source == '(') return parse_list(source, value, why);
    if (isalpha((unsigned char)*source)) {
        if (!case_check_label("a value", source, why)) return false;
        value->kind = OPVET_VALUE_WORD;
        memcpy(value->word, source, strlen(source));
        return true;
    }
    int64_t integer;
    const char *rest;
    bool starts_as_integer = read_integer(source, &integer, &rest);
    if (starts_as_integer && !*rest) {
        *value = value_of_integer(integer);
        return true;
    }
    bool is_shape = starts_as_integer && (*rest == 'x' || *rest == 'X');
    value->kind = is_shape ? OPVET_VALUE_SHAPE : OPVET_VALUE_REAL;
    return is_shape ? shape_parse(source, &value->list, why)
                    : words_to_real(source, &value->real, why);
}

/* A choice may look like another kind of value, as "none" does, so it is matched as text. */
static bool conform_word(const opvet_attribute *attribute, const char *word, opvet_value *value,
                         cause *why) {
    arena memory = {0};
    strings choices = {0};
    int choice;
    bool ok = words_split_list(&memory, attribute->sweep ? attribute->sweep : "", &choices, why) &&
              words_choose(word, strings_terminated(&choices), "value", &choice, why) &&
              case_check_label("a value", choices.items[choice], why);
    if (ok) {
        *value = value_of_integer(choice);
        value->kind = OPVET_VALUE_WORD;
        memcpy(value->word, choices.items[choice], strlen(choices.items[choice]));
    }
    arena_free(&memory);
    return ok;
}

static bool conform_text(const opvet_attribute *attribute, const char *written, opvet_value *value,
                         cause *why) {
    opvet_value_kind kind = value->kind;
    bool is_integer = kind == OPVET_VALUE_INTEGER, truth;
    bool is_list = kind == OPVET_VALUE_LIST || kind == OPVET_VALUE_SHAPE;
    switch (attribute->type) {
    case OPVET_ATTRIBUTE_INTEGER:
    case OPVET_ATTRIBUTE_AXIS: return is_integer || FAIL(why, "'%s' is not an integer", written);
    case OPVET_ATTRIBUTE_REAL:
        if (kind == OPVET_VALUE_NONE && attribute->fallback && !strcmp(attribute->fallback, "none"))
            return true;
        value->kind = OPVET_VALUE_REAL;
        return is_integer || kind == OPVET_VALUE_REAL || FAIL(why, "'%s' is not a number", written);
    case OPVET_ATTRIBUTE_BOOL:
        if (!value_parse_bool(written, &truth, why)) return false;
        *value = value_of_integer(truth);
        value->kind = OPVET_VALUE_BOOL;
        return true;
    case OPVET_ATTRIBUTE_WORD: return conform_word(attribute, written, value, why);
    case OPVET_ATTRIBUTE_INTEGERS:
    case OPVET_ATTRIBUTE_AXES:
        if (is_list) value->kind = OPVET_VALUE_LIST;
        return is_list || is_integer || kind == OPVET_VALUE_NONE ||
               FAIL(why, "'%s' is not an integer, a list such as [0, 1], or none", written);
    case OPVET_ATTRIBUTE_SHAPE:
        if (kind == OPVET_VALUE_NONE) return true;
        value->kind = OPVET_VALUE_SHAPE;
        if (is_list || is_integer) return shape_check(&value->list, why);
        return FAIL(why, "'%s' is not a shape or none", written);
    }
    return FAIL(why, "the attribute is of a type that this opvet does not know");
}

bool value_conform(const opvet_attribute *attribute, opvet_value *value, cause *why) {
    text written = {0};
    value_write(value, &written);
    bool ok = conform_text(attribute, text_string(&written), value, why);
    text_free(&written);
    return ok;
}

void value_write(const opvet_value *value, text *out) {
    size_t start = out->length;
    switch (value->kind) {
    case OPVET_VALUE_NONE: text_add(out, "none"); break;
    case OPVET_VALUE_BOOL: text_add(out, value->integer ? "true" : "false"); break;
    case OPVET_VALUE_INTEGER: text_add_integer(out, value->integer); break;
    case OPVET_VALUE_WORD: text_add(out, value->word); break;
    case OPVET_VALUE_REAL:
        text_add_real(out, value->real);
        if (!strpbrk(out->data + start, ".e")) text_add(out, ".0");
        break;
    case OPVET_VALUE_LIST:
    case OPVET_VALUE_SHAPE:
        text_add(out, value->kind == OPVET_VALUE_LIST ? "[" : "(");
        shape_write_numbers(&value->list, out);
        text_add(out, value->kind == OPVET_VALUE_LIST ? "]" : ")");
        break;
    }
}
