#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static char *make_room(text *out, size_t count) {
    if (!out->data || out->length + count >= out->capacity) {
        out->capacity = size_max(2 * out->capacity, out->length + count + 128);
        out->data = memory_resize(out->data, out->capacity);
    }
    return out->data + out->length;
}

void text_add_bytes(text *out, const void *bytes, size_t count) {
    char *end = make_room(out, count);
    if (count) memcpy(end, bytes, count);
    end[count] = '\0';
    out->length += count;
}

void text_add(text *out, const char *string) { text_add_bytes(out, string, strlen(string)); }

void text_add_format(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t count = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(make_room(out, count), count + 1, format, arguments);
    va_end(arguments);
    out->length += count;
}

/* Every case is written out to be hashed, and printf would be a tenth of a small case's time. */
void text_add_unsigned(text *out, uint64_t value) {
    char digits[20];
    size_t start = sizeof digits;
    do digits[--start] = (char)('0' + value % 10);
    while (value /= 10);
    text_add_bytes(out, digits + start, sizeof digits - start);
}

void text_add_integer(text *out, int64_t value) {
    if (value < 0) text_add(out, "-");
    text_add_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void text_add_real(text *out, double value) {
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value) break;
    }
    text_add(out, digits);
}

void text_add_size(text *out, double bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++) bytes /= 1024;
    text_add_format(out, "%.*f %s", unit > 0, bytes, units[unit]);
}

void text_add_shell_word(text *out, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+./:,@%";
    if (*word && word[strspn(word, plain)] == '\0') {
        text_add(out, word);
        return;
    }
    text_add(out, "'");
    for (; *word; word++) {
        if (*word == '\'')
            text_add(out, "'\\''");
        else
            text_add_bytes(out, word, 1);
    }
    text_add(out, "'");
}

void text_truncate(text *out, size_t length) {
    if (length >= out->length) return;
    out->length = length;
    out->data[length] = '\0';
}

void text_free(text *out) {
    free(out->data);
    *out = (text){0};
}
