#include "model/case.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/words.h"
#include "model/value.h"
#include "numeric/dtype.h"

static const char *const LAYOUTS[] = {"dense", "offset", "strided", "inplace", "aliased", NULL};

bool case_check_label(const char *what, const char *name, cause *why) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("_-.", name[length])))
        length++;
    if (length > 0 && length < LABEL_BYTES && !name[length]) return true;
    return FAIL(why, "'%.80s' can't name %s: use 1 to %d letters, digits, '_', '-' or '.'", name,
                what, LABEL_BYTES - 1);
}

void case_set_label(label target, const char *name) {
    size_t length = strnlen(name, LABEL_BYTES - 1);
    memcpy(target, name, length);
    target[length] = '\0';
}

static void write_field(text *out, const char *key, const char *value) {
    text_add(out, key);
    text_add(out, value);
}

void case_write_entry(const form *item, text *out) {
    for (int32_t i = 0; i < item->inputs.count; i++) {
        if (i) text_add(out, ":");
        shape_write(&item->inputs.each[i], out);
    }
    for (int32_t i = 0; i < item->attribute_count; i++) {
        write_field(out, " attr.", item->names[i]);
        text_add(out, "=");
        value_write(&item->attributes[i], out);
    }
}

void case_write_form(const form *item, text *out) {
    text_add(out, "shape=");
    case_write_entry(item, out);
}

void case_write_layout(layout item, text *out) {
    text_add(out, LAYOUTS[item.kind]);
    if (item.kind == LAYOUT_DENSE) return;
    text_add(out, ":");
    text_add_integer(out, item.which);
}

void case_write(const test_case *item, text *out) {
    write_field(out, "op=", item->op);
    write_field(out, " device=", item->device);
    write_field(out, " dtype=", dtype_name(item->dtype));
    text_add(out, " ");
    case_write_form(&item->form, out);
    write_field(out, " pattern=", item->pattern);
    text_add(out, " seed=");
    text_add_unsigned(out, item->seed);
    write_field(out, " variant=", item->variant);
    if (item->layout.kind != LAYOUT_DENSE) {
        text_add(out, " layout=");
        case_write_layout(item->layout, out);
    }
    if (item->origin) {
        text_add(out, " origin=");
        text_add_unsigned(out, item->origin);
    }
}

static bool parse_label(const char *what, const char *value, label target, cause *why) {
    if (!case_check_label(what, value, why)) return false;
    case_set_label(target, value);
    return true;
}

static bool parse_layout(char *value, layout *item, cause *why) {
    const char *name = strsep(&value, ":");
    int kind;
    uint64_t which = 0;
    if (!words_choose(name, LAYOUTS, "layout", &kind, why)) return false;
    if (value && !words_to_unsigned(value, &which, why)) return false;
    *item = (layout){(layout_kind)kind, (int32_t)which};
    return which < 64 || FAIL(why, "the layout's number is too large");
}

static bool parse_attribute(const char *key, const char *value, form *item, cause *why) {
    if (strncmp(key, "attr.", 5) != 0) return FAIL(why, "unknown field '%.80s'", key);
    if (item->attribute_count == OPVET_MAX_ATTRIBUTES) return FAIL(why, "too many attributes");
    int32_t i = item->attribute_count++;
    return parse_label("an attribute", key + 5, item->names[i], why) &&
           value_parse(value, &item->attributes[i], why);
}

/* `whole` is NULL where only attributes are allowed. */
static bool parse_field(const char *key, char *value, form *item, test_case *whole, cause *why) {
    if (!whole) return parse_attribute(key, value, item, why);
    if (!strcmp(key, "op")) return parse_label("an operator", value, whole->op, why);
    if (!strcmp(key, "device")) return parse_label("a device", value, whole->device, why);
    if (!strcmp(key, "dtype")) return dtype_parse(value, &whole->dtype, why);
    if (!strcmp(key, "shape")) return shapes_parse(value, &item->inputs, why);
    if (!strcmp(key, "pattern")) return parse_label("a pattern", value, whole->pattern, why);
    if (!strcmp(key, "seed")) return words_to_unsigned(value, &whole->seed, why);
    if (!strcmp(key, "variant")) return parse_label("a variant", value, whole->variant, why);
    if (!strcmp(key, "layout")) return parse_layout(value, &whole->layout, why);
    if (!strcmp(key, "origin")) return words_to_unsigned(value, &whole->origin, why);
    return parse_attribute(key, value, item, why);
}

static bool parse_fields(const char *source, form *item, test_case *whole, cause *why) {
    char copy[CASE_MAX_TEXT], *rest = copy;
    size_t length = strlen(source);
    if (length >= sizeof copy) return FAIL(why, "it is longer than %d bytes", CASE_MAX_TEXT - 1);
    memcpy(copy, source, length + 1);
    item->inputs.count = item->attribute_count = 0;
    if (!whole && !shapes_parse(strsep(&rest, " "), &item->inputs, why)) return false;
    for (char *field; (field = strsep(&rest, " "));) {
        const char *key = strsep(&field, "=");
        if (*key && !field) return FAIL(why, "'%.80s' is not of the form key=value", key);
        if (field && !parse_field(key, field, item, whole, why)) return false;
    }
    return true;
}

bool case_parse(const char *source, test_case *item, cause *why) {
    item->op[0] = item->device[0] = item->pattern[0] = item->variant[0] = '\0';
    item->dtype = 0;
    item->layout = (layout){LAYOUT_DENSE, 0};
    item->seed = item->origin = 0;
    if (!parse_fields(source, &item->form, item, why)) return false;
    if (*item->op && *item->device && item->dtype && item->form.inputs.count && *item->pattern &&
        *item->variant)
        return true;
    return FAIL(why, "a case needs op, device, dtype, shape, pattern and variant; copy it whole "
                     "from a replay command");
}

bool case_parse_form(const char *source, form *item, cause *why) {
    return parse_fields(source, item, NULL, why);
}

uint64_t case_id(const char *test_name, const char *encoded) {
    return hash_string(encoded, hash_string(test_name, 0));
}

void case_write_id(const char *test_name, const char *encoded, char id[CASE_ID_BYTES]) {
    uint64_t bits = case_id(test_name, encoded);
    id[CASE_ID_BYTES - 1] = '\0';
    for (int i = CASE_ID_BYTES - 2; i >= 0; i--, bits >>= 4) id[i] = "0123456789abcdef"[bits & 15];
}

const char *case_folder(arena *owner, const char *parent, const char *test_name,
                        const char *encoded) {
    char id[CASE_ID_BYTES];
    case_write_id(test_name, encoded, id);
    char *name = arena_format(owner, "%.100s-%s", test_name, id);
    for (char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && *letter != '-') *letter = '_';
    return path_resolve(owner, parent, name);
}
